"""A backtest or a sweep, with the rule as it was read."""

from __future__ import annotations

from datetime import date, timedelta
from typing import Any

from agent.analyst.citing import blocks, cite, day, facts, figure, listed, plain, quoted, sentences, sure, table
from agent.analyst.fetcher import Fetcher
from agent.analyst.sections.common import left_out, not_done, span, window
from agent.analyst.sections.holdings import in_written_order, symbol_named
from agent.analyst.subjects import Subject
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence
from sandbox.vocabulary.measures import label

COMPARED = ("cagr", "volatility", "sharpe", "max_drawdown")
# The results that lead the answer when the question has these words.
ON_REQUEST = {
    "final_value": (r"worth|would i have|(?:final|ending) (?:value|balance)", "the final value was {}"),
    "total_return": ("total return", "the total return was {}"),
}
TRADES_SHOWN = 10
VARIANTS_SHOWN = 20


def backtest(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    given = dict(request.settings["backtest"])
    subjects = in_written_order(request, subjects)
    is_one = len(subjects) == 1 and not subjects[0].is_portfolio
    given |= _rule(given.pop("rule", {}), is_one) | _dates(fetcher, request, subjects[0])
    if given.pop("purchase", False):
        given |= _held_since(request)
    if given.pop("against_holding", False) and not is_one:
        return "Holding is the benchmark only for one asset. Name a benchmark, as in `against SPY`."
    if "benchmark" in given and not (name := symbol_named(fetcher, given["benchmark"])):
        return f"No company or fund was found for the benchmark {quoted(given['benchmark'])}."
    given |= {"benchmark": name} if "benchmark" in given else {}
    if given.get("contribution", 0) > 0:
        given.setdefault("initial", given["contribution"])
    given |= {"basis": "nav"} if subjects[0].kind == "positions" else {}
    given["symbols"] = [subject.symbol for subject in subjects]
    second = "folds" if "sweep" in given else "trades"
    outcome = fetcher.one("backtest", **given)
    if outcome.evidence is None:
        return not_done("The backtest", outcome)
    details = fetcher.one("backtest", **given, table=second).evidence
    if "sweep" in given:
        return _sweep(outcome.evidence, details, listed(list(map(str, subjects))))
    return _single(outcome.evidence, details, listed(list(map(str, subjects))), request)


def _rule(rule: dict[str, Any], is_one: bool) -> dict[str, Any]:
    """With no count, momentum means the leader of several assets, or one asset while it has risen."""
    if "rank_by" not in rule or rule["top"]:
        return rule
    if is_one and rule["rank_by"].startswith("momentum") and "signal" not in rule:
        return {"signal": f"{rule['rank_by']} > 0"}
    return rule | {"top": 1}


def _dates(fetcher: Fetcher, request: Request, subject: Subject) -> dict[str, date | None]:
    """A year or a month counts from the last close before it."""
    dates, periods = window(fetcher, request.when, subject), request.when.periods
    if request.when.whole_history:
        return {}
    start = dates.get("start")
    if start and (request.when.year_to_date or (periods and not periods[0].day)):
        start -= timedelta(0 if request.when.year_to_date else 1)
        dates["start"] = start - timedelta(max(start.weekday() - 4, 0))
    return dates


def _held_since(request: Request) -> dict[str, date | None]:
    """The first period is when the money went in. With no other, it is held to the last price."""
    if not (periods := request.when.periods):
        return {}
    at_end = periods[0].day or request.question[: periods[0].position].lower().endswith(("end of ", "end "))
    start = periods[0].last if at_end else periods[0].first - timedelta(1)
    return {"start": start - timedelta(max(start.weekday() - 4, 0)), "end": periods[-1].last if periods[1:] else None}


def _single(test: Evidence, trades: Evidence | None, held: str, request: Request) -> str:
    values = test.result.values
    asked = {field: phrase for field, (words, phrase) in ON_REQUEST.items() if request.says(words)}
    usual = {"cagr": "the CAGR was {}", "sharpe": "the Sharpe ratio {}", "max_drawdown": "the worst drawdown {}"}
    results = facts(test, **asked, **usual)
    rival = facts(
        test,
        benchmark_cagr="The benchmark CAGR was {}",
        benchmark_max_drawdown="the benchmark max drawdown {}",
    )
    paid = facts(
        test,
        initial_value="The initial value was {}",
        **{name: f"the {name} {{}}" for name in ("contributions", "withdrawals") if values[name]},
        final_value="the final value {}",
    )
    fall = values["drawdown_trough"] and (
        f"The worst fall ran from {day(values['drawdown_peak'])} to {day(values['drawdown_trough'])}, and "
        + (f"was made up by {day(values['drawdown_recovery'])}." if values["drawdown_recovery"] else "was not made up.")
    )
    trading = facts(
        test,
        trade_count="The trade count was {}",
        turnover="the turnover {} a year",
        costs_paid="the costs paid {}",
        time_invested="the time invested {}",
    )
    count = len(test.result.figures)
    years = ("total_return", "benchmark_return", "partial")
    last_trades = trades.result.rows[-TRADES_SHOWN:] if trades else []
    return blocks(
        sentences(
            f"For the strategy, {results}, {span(test)}.",
            rival and f"{rival}.",
            rival and f"The benchmark is {plain(values['benchmark'])}, bought and held.",
            not rival and "There is no benchmark, and the notes say why.",
            left_out(test),
        ),
        _as_read(test, held),
        figure("Growth and drawdown", test, 1),
        _comparison(test),
        sentences(f"{paid}.", f"{trading}.", fall),
        _trials(test) if values["trials"] > 1 else "",
        table("Returns by year", test, years),
        *(figure("", test, position) for position in range(2, count + 1)),
        trades
        and last_trades
        and table("The latest trades", trades, ("date", "symbol", "side", "amount", "cost"), last_trades),
        "The daily values, the returns by month and all the trades come with this answer as CSV files.",
    )


def _sweep(test: Evidence, folds: Evidence | None, held: str) -> str:
    values, names = test.result.values, list(test.arguments["sweep"])
    best = listed([quoted(f"{name} = {values[f'best_{name}']}") for name in names])
    hindsight = facts(test, best_cagr="The best CAGR was {}", best_sharpe="the best Sharpe {}")
    forward = facts(
        test,
        walk_forward_cagr="The walk forward CAGR was {}",
        walk_forward_sharpe="the walk forward Sharpe {}",
        walk_forward_benchmark_cagr="the walk forward benchmark CAGR {}",
    )
    measures = ("sharpe", "cagr", "max_drawdown", "trade_count")
    shown = test.result.rows[:VARIANTS_SHOWN]
    return blocks(
        sentences(
            f"With hindsight, the variant with the highest Sharpe ratio {span(test)} was {best}.",
            f"{hindsight}.",
            f"The walk forward chooses only from the past, and starts on {day(values['walk_forward_start'])}.",
            f"{forward}.",
        ),
        _as_read(test, held),
        _trials(test),
        figure("The Sharpe ratio of every variant", test, len(test.result.figures)),
        table(
            "The variants" if len(shown) == values["variants"] else "The best variants",
            test,
            (*names, *measures),
            shown,
        ),
        figure("The walk forward", test, len(test.result.figures) - 1),
        folds and table("Each step of the walk forward", folds, ("period_start", "period_end", *names, "total_return")),
        "The whole grid, and the best variant's daily values and trades, come with this answer as CSV files.",
    )


def _trials(test: Evidence) -> str:
    deflated = cite(test, "deflated_sharpe")
    return sentences(
        f"The trials came to {sure(test, 'trials')}.",
        "That counts every variant tested in this session.",
        deflated and f"The deflated Sharpe was {deflated}.",
        deflated
        and "It is the probability that the true Sharpe ratio is above the best that luck would give in so many tries. "
        "It says whether the strategy beats cash, not the benchmark.",
    )


def _comparison(test: Evidence) -> str:
    whose = {"Strategy": ""} | ({"Benchmark": "benchmark_"} if test.result.values["benchmark"] else {})
    lines = [f"| Measure | {' | '.join(whose)} |", f"|---|{'--:|' * len(whose)}"]
    for field in COMPARED:
        cells = [cite(test, prefix + field) for prefix in whose.values()]
        name = {"sharpe": "Sharpe", "max_drawdown": "Max drawdown"}.get(field, label(field))
        lines += [f"| {name} | {' | '.join(map(str, cells))} |"] * all(cells)
    return "\n".join(lines)


def _as_read(test: Evidence, held: str) -> str:
    """Numbers of the rule stand in code, since they are the user's and not findings."""
    asked, values = test.arguments, test.result.values
    reads_prices = bool(asked.keys() & {"signal", "short", "rank_by"}) or asked["weighting"] != "equal"
    if "rank_by" in asked:
        what = f"Hold the `top {asked['top']}` of {held} by {quoted(asked['rank_by'])}"
        what += f", and sell the `bottom {asked['bottom']}` short" if "bottom" in asked else ""
    elif "weights" in asked:
        what = f"Hold {held} at {quoted('/'.join(f'{100 * weight:g}' for weight in asked['weights']))}"
    else:
        is_list = len(asked["symbols"]) > 1 and asked["weighting"] == "equal"
        parts = " at today's weights" if asked["basis"] == "nav" and not reads_prices else " in equal parts" * is_list
        what = f"Hold {held}{parts}" if "signal" in asked or "short" not in asked else ""
    what += ", weighted by inverse volatility" * (asked["weighting"] != "equal")
    what += f" while {quoted(asked['signal'])}, and cash otherwise" if "signal" in asked else ""
    period, paid = values["rebalance"], asked["contribution"]
    rebalancing = (
        f"{'Read the rule and trade' if reads_prices else 'Rebalance'} {period}."
        if period != "never"
        else "Trade only when the rule changes."
    )
    if "band" in asked:
        rebalancing = f"Rebalance when a weight drifts by `{100 * asked['band']:g} points`."
    grid = [quoted(f"{name} = {', '.join(map(str, each))}") for name, each in asked.get("sweep", {}).items()]
    return sentences(
        "**The rule as read.**",
        what and f"{what}.",
        "short" in asked and f"Sell {held} short while {quoted(asked['short'])}.",
        "hold(" in asked.get("signal", "") and "In `hold`, the first condition buys and the second sells.",
        reads_prices and "Windows count trading days." * ("(" in f"{asked.get('signal')}{asked.get('rank_by')}"),
        grid and f"Try {listed(grid)}.",
        (rebalancing if reads_prices or period != "never" else "Never rebalance.")
        * (reads_prices or values["holdings"] > 1),
        reads_prices and f"A signal is traded at the {'next' if values['delay'] else 'same'} close.",
        paid and f"Start with `{asked['initial']:,.10g}`.",
        paid and f"{'Add' if paid > 0 else 'Withdraw'} `{abs(paid):,.10g}` {asked['contribution_every']}.",
        f"Each trade costs `{asked['cost_bps']:g} basis points`.",
        "cash_rate" in asked and f"Cash earns `{100 * asked['cash_rate']:g}%` a year.",
    )
