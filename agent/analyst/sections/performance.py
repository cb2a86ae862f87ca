"""How a portfolio has done, from its transactions."""

from __future__ import annotations

from datetime import date, timedelta

from agent.analyst.citing import blocks, cite, day, facts, figure, plain, remark, sentences, table
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.sections.common import not_done, reach_back, span, window
from agent.analyst.sections.risk import MARKET
from agent.analyst.subjects import Subject
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence
from sandbox.vocabulary.notes import of_kind

# A fund's prices count its dividends, as the portfolio's return does. An index's level does not.
MARKET_FUND = "SPY"
HOLDING_FIELDS = ("quantity", "value", "weight", "unrealised_gain", "realised_gain", "income", "gain", "contribution")


def performance(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    """A ticker or a price file beside the portfolio is its benchmark."""
    portfolios = [subject for subject in subjects if subject.has_transactions]
    if not portfolios:
        return (
            "That needs a portfolio's transactions. Attach your broker's export of them, or save them as a portfolio."
        )
    named = [subject.symbol for subject in subjects if subject.kind in ("ticker", "prices")]
    return blocks(*(_one(fetcher, request, portfolio, named) for portfolio in portfolios))


def _one(fetcher: Fetcher, request: Request, portfolio: Subject, named: list[str]) -> str:
    dates = _dates(fetcher, request, portfolio)
    for benchmark in named[:1] or (MARKET_FUND, MARKET):
        terms = {"portfolio": portfolio.symbol, "benchmark": benchmark, **dates}
        outcome = fetcher.one("portfolio_performance", **terms)
        if not outcome.evidence or "benchmark" in outcome.evidence.result.values:
            break
    found = outcome.evidence
    if found is None:
        return not_done(f"The performance of {portfolio}", outcome)
    values = found.result.values
    has_years = values["start"][:4] != values["end"][:4] and values["twr"] is not None and not dates.get("start")
    years = fetcher.fetch(call("portfolio_performance", **terms, by="year"))[0].evidence if has_years else None
    return blocks(
        _returns(found, portfolio),
        _against(found),
        _money(found),
        _contributors(found),
        table("Holdings", found, HOLDING_FIELDS),
        years and table("By year", years, ("value", "net_deposits", "gain", "twr", "benchmark_return")),
        figure("Value, and the money put in", found, 1),
        figure("Time-weighted return", found, 2),
    )


def _dates(fetcher: Fetcher, request: Request, portfolio: Subject) -> dict[str, date | None]:
    """A year counts from the close before it. A recent stretch counts back from the last day that has prices."""
    when = request.when
    if when.named and not when.periods and not when.whole_history:
        whole = fetcher.one("portfolio_performance", portfolio=portfolio.symbol).evidence
        return {"start": reach_back(when, date.fromisoformat(whole.result.values["end"]) if whole else fetcher.today)}
    dates = window(fetcher, when, portfolio)
    if (start := dates.get("start")) and when.periods and not when.periods[0].day:
        dates["start"] = start - timedelta(1)
    return dates


def _returns(found: Evidence, portfolio: Subject) -> str:
    twr, yearly, irr, value = (cite(found, field) for field in ("twr", "twr_yearly", "irr", "value"))
    withheld = [note for note in of_kind(found.result.notes, "missing") if note.is_about("twr", "irr")]
    return sentences(
        twr and f"The time-weighted return of {portfolio} was {twr.written(2)}, {span(found)}.",
        not twr and f"The time-weighted return of {portfolio} could not be calculated.",
        yearly and f"That is an annualised return of {yearly.written(2)}.",
        irr and f"The money-weighted return, which counts when money went in and out, was {irr.written(2)} a year.",
        value and f"Its value was {value} on {day(found.result.values['end'])}.",
        *map(remark, withheld),
    )


def _against(found: Evidence) -> str:
    other, value = cite(found, "benchmark_return"), cite(found, "benchmark_value")
    if not other:
        return sentences(
            *(remark(note) for note in of_kind(found.result.notes, "missing") if "excess_return" in note.fields)
        )
    return sentences(
        f"Against {plain(found.result.values['benchmark'])}, the benchmark return was {other.written(2)}.",
        facts(found, excess_return="The excess return was {}."),
        value and f"With the same deposits and withdrawals, the benchmark value is {value}.",
    )


def _contributors(found: Evidence) -> str:
    rows = [row for row in found.result.rows if row["contribution"] is not None]
    if len(rows) < 2:
        return ""
    best, worst = (pick(rows, key=lambda row: row["contribution"]) for pick in (max, min))
    return sentences(
        f"The largest contribution was that of {plain(best['key'])}, at {cite(found, 'contribution', best)}.",
        f"The smallest contribution was that of {plain(worst['key'])}, at {cite(found, 'contribution', worst)}.",
    )


def _money(found: Evidence) -> str:
    opening = cite(found, "opening_value")
    gains = facts(found, realised_gain="the realised gain was {}", unrealised_gain="the unrealised gain is {}")
    others = facts(found, income="income came to {}", fees="fees to {}")
    risk = facts(found, volatility="volatility was {}", max_drawdown="the worst drawdown was {}")
    return sentences(
        opening and opening.value and f"The opening value was {opening}.",
        facts(found, net_deposits="Net deposits were {}."),
        facts(found, gain="The gain in all was {}."),
        gains and f"On the holdings, {gains}.",
        others and f"Over the span, {others}.",
        facts(found, cash="Cash is {}."),
        risk and f"Its {risk}.",
    )
