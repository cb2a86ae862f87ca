"""What opens a review or an earnings note: a summary, and charts of the price, growth and margins."""

from __future__ import annotations

from agent.analyst.citing import blocks, cite, day, facts, figure, sentences
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.planning import Outcome
from agent.analyst.sections import company, fiscal
from agent.analyst.sections.common import no_data, reach_back
from agent.analyst.sections.prices import close_before, quoted_price
from agent.analyst.subjects import Subject
from agent.analyst.understanding.periods import When
from agent.analyst.understanding.request import Request
from agent.evidence.result import Row
from sandbox.vocabulary.measures import USUAL_MARGINS

PERIODS_CHARTED = 8


def summary(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    as_of, is_company = request.as_of, subject.kind == "ticker"
    quote, history = fetcher.fetch(
        call("get_quote", symbol=subject.symbol), call("get_price_history", symbol=subject.symbol)
    )
    last = close_before(history.evidence.result.rows, as_of or fetcher.today) if history.evidence else None
    if quote.evidence and cite(quote.evidence, "price") and not as_of:
        price = quoted_price(quote.evidence, subject)
    elif last:
        price = f"{subject.in_full} last closed at {cite(history.evidence, 'close', last)} on {day(last['key'])}."
    else:
        price = no_data(f"the price of {subject.in_full}", history)
    income, row = _reported(fetcher, request, subject) if is_company else (None, None)
    metrics = fetcher.one("get_key_metrics", symbol=subject.symbol).evidence if is_company and not as_of else None
    return sentences(
        price,
        income and income.evidence and row and company.earnings(income.evidence, row),
        facts(metrics, pe_ratio="Its P/E ratio is {}."),
        as_of and "Statements are as since restated. To see only what was known then, set **As of** in a new session.",
    )


def results(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    income, row = _reported(fetcher, request, subject)
    if income.evidence is None:
        return no_data(f"the results of {subject.in_full}", income)
    if row is None:
        return f"The results of {subject.in_full} are not available for that period."
    return f"{subject.in_full}: {company.earnings(income.evidence, row)}"


def charts(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    prices = fetcher.one("get_price_history", symbol=subject.symbol).evidence
    income, row = _reported(fetcher, request, subject) if subject.kind == "ticker" else (None, None)
    wanted = {}
    last = prices and close_before(prices.result.rows, request.as_of or fetcher.today)
    if last and "review" in request.topics:
        end = fetcher.today.fromisoformat(last["key"])
        dates = {"start": reach_back(When(recent=(1, "year")), end), "end": end}
        wanted["share price"] = call("draw_chart", kind="line", symbol=subject.symbol, **dates)
    if income and row:
        sources = fetcher.fetch(
            *(call(tool, **income.call.arguments) for tool in ("get_financial_growth", "get_ratios"))
        )
        shown = (("revenue growth", "bar", ["revenue_growth"]), ("margins", "line", list(USUAL_MARGINS)))
        for (title, kind, fields), held in zip(shown, (each.evidence for each in sources), strict=True):
            filled = [name for name in fields if held and any(each.get(name) is not None for each in held.result.rows)]
            if held and filled:
                span = {"last": PERIODS_CHARTED, "end": row["period_end"], "title": f"{subject.symbol} {title}"}
                wanted[title] = call("draw_chart", kind=kind, evidence=[held.id], fields=filled, **span)
    drawn = zip(wanted, fetcher.fetch(*wanted.values()), strict=True)
    return blocks(*(figure(f"{subject}: {title}", outcome.evidence) for title, outcome in drawn))


def _reported(fetcher: Fetcher, request: Request, subject: Subject) -> tuple[Outcome, Row | None]:
    """The income statement, and its row for the period that is asked about."""
    income = company.statements(fetcher, request, subject)[0]
    try:
        return income, fiscal.select(request, income.evidence.result.rows if income.evidence else [], instant=False)[-1]
    except fiscal.NotHeld:
        return income, None
