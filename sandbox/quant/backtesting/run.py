"""One backtest, from prices and a rule to its result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from sandbox.quant.backtesting.account import Account
from sandbox.quant.backtesting.allocation import strategy_targets
from sandbox.quant.backtesting.levels import rests_on_price_level
from sandbox.quant.backtesting.lookahead import Rule, rule_targets
from sandbox.quant.backtesting.notes import collect
from sandbox.quant.backtesting.orders import Targets, period_of, place_orders
from sandbox.quant.backtesting.outcome import Outcome
from sandbox.quant.backtesting.panel import LONGEST_CLOSURE, Panel, as_date
from sandbox.quant.backtesting.results import Backtest
from sandbox.quant.backtesting.settings import Strategy, Terms, split_options
from sandbox.quant.backtesting.signals import Signals
from sandbox.quant.backtesting.trading import fill
from sandbox.quant.backtesting.trials import Trial, trial
from sandbox.quant.errors import QuantError
from sandbox.vocabulary.notes import Note

FEWEST_CLOSES = 3


def backtest(
    prices: pd.DataFrame | pd.Series | Mapping[str, pd.Series],
    rule: Rule | str | None = None,
    *,
    start: Any = None,
    end: Any = None,
    benchmark: pd.Series | None = None,
    series: Mapping[str, Any] | None = None,
    earlier_trials: Iterable[Trial] = (),
    **options: Any,
) -> Backtest:
    """Test a rule on adjusted prices, which have a column for each asset and NaN where it has no price.

    `rule` is a signal such as "close > sma(200)", or a function from such a frame to a frame of weights, which is
    refused if it uses the future. `options` are the fields of `Strategy` and `Terms`. The test starts invested at the
    close of `start`, or once the rule has a value. `series` gives signals more names, such as {"pe": frame}, where
    each row is dated by the first close at which it was known. `earlier_trials` count in the deflated Sharpe ratio.
    """
    strategy, terms = split_options(rule, options, series)
    panel = Panel(prices, end)
    if callable(rule):
        targets = rule_targets(panel, rule, strategy.delay)
    else:
        targets = strategy_targets(Signals(panel, series), strategy, {})
    first = first_row(panel, start, targets.ready + targets.delay)
    account = Account(panel, terms)
    result = Backtest(Outcome(account, fill(account, place_orders(panel, strategy, targets, first))), benchmark)
    describe(result, panel, strategy, terms, targets, start, {})
    result.count_trials([trial({}, result["sharpe"])], earlier_trials)
    collect(result.notes)
    return result


def first_row(panel: Panel, start: Any, ready: int) -> int:
    """The first close on or after `start`, or with none given the first at which the rule can trade."""
    first = ready if start is None else int(panel.dates.searchsorted(as_date(start, "start")))
    if (left := len(panel.days) - max(first, ready)) < FEWEST_CLOSES:
        cause = f"after the rule's first {ready:,}" if ready > first or start is None else f"from {start!s:.10}"
        raise QuantError(
            f"The history is too short. A backtest needs {FEWEST_CLOSES} closes, and the prices from {panel.date(0)} "
            f"to {panel.date(-1)} have {max(left, 0)} {cause}. Use a longer history, other dates or a shorter window."
        )
    return first


def describe(
    result: Backtest,
    panel: Panel,
    strategy: Strategy,
    terms: Terms,
    targets: Targets,
    start: Any,
    parameters: Mapping[str, float],
) -> None:
    """Adds the settings that it ran with, and notes on where it began and how it traded."""
    result.settings = vars(strategy) | vars(terms) | {"rebalance": period_of(strategy, targets), "delay": targets.delay}
    texts, ready = [], panel.date(targets.ready + targets.delay)
    if start is not None and (panel.dates[0] - as_date(start, "start")).days > LONGEST_CLOSURE:
        texts.append(f"There are no prices before {panel.date(0)}, so the test starts then and not on {start!s:.10}.")
    if ready > result["start"]:
        texts.append(f"The rule has too little history to trade before {ready}, so the account waits in cash.")
    if not targets.delay and not targets.is_fixed:
        texts.append("Each signal is traded at the very close that gave it, which a real order could only approximate.")
    for text in filter(None, (strategy.signal, strategy.short, strategy.rank_by)):
        if rests_on_price_level(text, parameters):
            texts.append(
                f"The rule {text!r} rests on the level of a price. Adjusted prices were rewritten by later splits and "
                "dividends, so it saw levels that nobody saw at the time."
            )
    if (pd.Timestamp(result["end"]) - pd.Timestamp(result["start"])).days < 360:
        texts.append("The test covers less than a year, so its yearly rates are extrapolated.")
    result.notes += [Note(text, "caveat") for text in texts]
