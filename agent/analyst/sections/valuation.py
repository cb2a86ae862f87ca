"""A discounted cash flow, and several companies side by side."""

from __future__ import annotations

from agent.analysis.valuation import PRICED
from agent.analyst.citing import blocks, cite, facts, figure, listed, plain, sentences, sure, table
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.sections.common import left_out, net_debt_bridge, no_data, not_done, only_latest, span, window
from agent.analyst.sections.multiples import against_peers
from agent.analyst.subjects import Subject
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence
from sandbox.vocabulary.notes import of_kind

ASSUMPTIONS = {
    "growth": "Growth in free cash flow",
    "years": "Years of that growth",
    "discount_rate": "Discount rate",
    "terminal_growth": "Terminal growth",
}
COMPARED = (
    "period_end",
    "market_cap",
    "revenue",
    "revenue_growth",
    "operating_margin",
    "net_margin",
    "pe_ratio",
    "ev_to_ebitda",
)


def dcf(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    given = request.settings["dcf"]
    if request.when.periods and "review" not in request.topics:
        return "A DCF from a named period is not available: the built-in analyst starts from the latest figures."
    outcome = fetcher.one("value_dcf", symbol=subject.symbol, **given)
    model = outcome.evidence
    if model is None:
        return not_done(f"The DCF of {subject.in_full}", outcome)
    price, upside, sensitivity = cite(model, "price"), cite(model, "upside"), model.result.values.get("sensitivity")
    adjusted = net_debt_bridge(model)
    debt = "adjusted_net_debt" if adjusted else "net_debt"
    return blocks(
        sentences(
            f"On the assumptions below, {subject.in_full} is worth {sure(model, 'value_per_share')} a share.",
            price and upside and f"Against a price of {price}, that is an upside of {upside}.",
        ),
        "\n".join(
            f"- {label}: {sure(model, name).as_given} ({'from the question' if name in given else 'a default'})"
            for name, label in ASSUMPTIONS.items()
        ),
        sentences(
            f"The base cash flow is {sure(model, 'base_cash_flow')}.",
            f"The enterprise value is {sure(model, 'enterprise_value')}.",
            facts(model, terminal_share="The terminal share, which lies beyond the years projected, is {}."),
            f"{debt.replace('_', ' ').capitalize()} of {sure(model, debt)}",
            f"leaves an equity value of {sure(model, 'equity_value')},",
            f"for {sure(model, 'shares')} shares.",
        ),
        adjusted,
        table("Projected cash flows", model, ("cash_flow", "discount_factor", "present_value")),
        figure("Cash flows and their present values", model, 1),
        sensitivity and f"![Value per share by discount rate and terminal growth](table:{sensitivity})",
        figure("Sensitivity of the value per share", model, 2),
    )


def comparison(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    """One company is compared with its peers."""
    symbols = [subject.symbol for subject in subjects]
    companies = [subject.symbol for subject in subjects if subject.kind == "ticker" and subject.symbol[0] != "^"]
    calls = []
    if len(symbols) > 1:
        calls.append(call("risk_metrics", symbols=symbols, **window(fetcher, request.when, subjects[0])))
    if (len(companies) > 1 or companies == symbols) and "risk" not in request.topics:
        calls.insert(0, call("compare_companies", symbols=companies))
    parts = []
    for outcome in sorted(fetcher.fetch(*calls), key=lambda outcome: outcome.evidence is None):
        if outcome.call.name == "compare_companies":
            parts.append(_companies(outcome.evidence) if outcome.evidence else no_data("their fundamentals", outcome))
            parts.append(only_latest(request.when) if outcome.evidence else "")
        else:
            parts.append("## Share price performance" if parts and outcome.evidence else "")
            parts.append(_performance(outcome.evidence) if outcome.evidence else not_done("Their returns", outcome))
    return blocks(*parts) or "A comparison needs two or more symbols."


def _leader(evidence: Evidence, field: str, words: str, *, lowest: bool = False) -> str:
    rows = [row for row in evidence.result.rows if row.get(field) is not None]
    if len(rows) < 2:
        return ""
    row = (min if lowest else max)(rows, key=lambda row: row[field])
    return f"{plain(row['key'])} has the {words} ({cite(evidence, field, row)})"


def _companies(compared: Evidence) -> str:
    # Multiples on one price date take the place of those on each company's own.
    multiples = against_peers(compared)
    fields = [field for field in COMPARED if not (multiples and field in PRICED)]
    leaders = [
        _leader(compared, "revenue_growth", "fastest revenue growth"),
        _leader(compared, "operating_margin", "widest operating margin"),
        _leader(compared, "ltm_pe_ratio" if multiples else "pe_ratio", "lowest P/E", lowest=True),
    ]
    apart = " ".join(of_kind(compared.result.notes, "periods_apart"))
    return blocks(
        sentences(
            any(leaders) and f"On the latest figures, {listed(list(filter(None, leaders)))}.",
            apart and f"**This is not like for like.** {plain(apart)}",
            left_out(compared),
        ),
        table("Size, growth and margins" if multiples else "Size, growth, margins and multiples", compared, fields),
        figure("The companies side by side", compared),
        multiples,
    )


def _performance(metrics: Evidence) -> str:
    leaders = [
        _leader(metrics, "total_return", "highest return"),
        _leader(metrics, "volatility", "lowest volatility", lowest=True),
        _leader(metrics, "sharpe", "best Sharpe ratio"),
    ]
    return blocks(
        sentences(
            f"Over their common dates, {span(metrics)}, {listed(list(filter(None, leaders)))}.",
            left_out(metrics),
        ),
        table("Return and risk", metrics, ("total_return", "cagr", "volatility", "sharpe", "max_drawdown")),
        figure("Growth of the same sum in each", metrics, 1),
    )
