"""A rule over a grid of parameters, reported so that the best of many tries is not mistaken for the only one."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.backtesting.account import Account
from sandbox.quant.backtesting.allocation import strategy_targets
from sandbox.quant.backtesting.lookahead import CUTS_OF_A_KIND, rule_targets
from sandbox.quant.backtesting.notes import collect
from sandbox.quant.backtesting.orders import Orders, Targets, place_orders, spliced
from sandbox.quant.backtesting.outcome import Outcome, measures, sharpe_ratio
from sandbox.quant.backtesting.panel import Panel
from sandbox.quant.backtesting.results import Backtest
from sandbox.quant.backtesting.run import describe, first_row
from sandbox.quant.backtesting.settings import STRATEGY_OPTIONS, Strategy, check_number, split_options
from sandbox.quant.backtesting.signals import PRICE_NAMES, Signals
from sandbox.quant.backtesting.syntax import names_in, parse
from sandbox.quant.backtesting.trading import depends_on_path, fill
from sandbox.quant.backtesting.trials import Trial, trial
from sandbox.quant.errors import Array, QuantError
from sandbox.quant.series import NO_MOVEMENT, years_between
from sandbox.vocabulary.notes import Note

MOST_VARIANTS = 5_000
MOST_PYTHON_VARIANTS = 200
MOST_WORK = 300_000_000
# Orders and cash flows that must be worked through one by one, which is some fifty times slower.
MOST_STEPS = 500_000
FEWEST_IN_A_FOLD = 10
GRID_MEASURES = ("growth", "cagr", "volatility", "sharpe", "max_drawdown", "turnover", "trade_count")
Variant = dict[str, Any]


class Sweep(dict[str, Any]):
    """A dict of the headline figures: `best_…` are in-sample, and `walk_forward_…` are not.

    `grid` has a row for every variant. `best` is the `Backtest` of the one with the highest Sharpe ratio, and
    `parameters` are its own. `walk_forward` is the `Backtest` of trading each of `folds` with the best before it.
    """

    grid: pd.DataFrame
    best: Backtest
    parameters: Variant
    walk_forward: Backtest
    folds: pd.DataFrame
    trials: list[Trial]
    notes: list[Note]


def sweep(
    prices: pd.DataFrame | pd.Series | Mapping[str, pd.Series],
    rule: Any = None,
    grid: Mapping[str, Iterable[Any]] | None = None,
    *,
    folds: int = 5,
    start: Any = None,
    end: Any = None,
    benchmark: pd.Series | None = None,
    series: Mapping[str, Any] | None = None,
    earlier_trials: Iterable[Trial] = (),
    **options: Any,
) -> Sweep:
    """`backtest` for every combination in `grid`, such as {"fast": [20, 50], "slow": [100, 200]}, over the same days.

    A name in the grid is one that the expressions use, as in "sma(fast) > sma(slow)", an argument of a Python rule, or
    an option of the strategy such as `top` or `rebalance`.
    """
    check_number("folds", folds, 1, 50, whole=True)
    panel = Panel(prices, end)
    variants = _variants(grid, panel, MOST_PYTHON_VARIANTS if callable(rule) else MOST_VARIANTS)
    trier = _Trier(panel, rule, options, series, variants[0])
    first = first_row(panel, start, max(trier.first_trade(variant) for variant in variants))
    edges = np.linspace(first, len(panel.days) - 1, int(folds) + 2).astype(int)
    if np.diff(edges).min() < FEWEST_IN_A_FOLD:
        raise QuantError(
            f"The history is too short. A walk forward in {folds} folds needs {FEWEST_IN_A_FOLD * (folds + 1) + 1} "
            f"closes, and the test has {len(panel.days) - first}. Use fewer folds or a longer history."
        )
    trier.check_steps(variants, first)
    rows, scores = trier.measure(variants, edges)
    if np.isneginf(scores[:, -1]).all():
        raise QuantError("No variant has a Sharpe ratio: each stays in cash or loses everything. Try other values.")
    chosen = scores.argmax(axis=0)
    found = Sweep()
    found.grid = pd.DataFrame([variant | row for variant, row in zip(variants, rows, strict=True)])
    found.parameters = variants[chosen[-1]]
    found.trials = _trials(variants, rows)
    checked = {number: trier.targets(variants[number], thorough=True) for number in set(chosen.tolist())}
    orders = {number: place_orders(panel, *both, first) for number, both in checked.items()}
    found.best = Backtest(trier.outcome(orders[chosen[-1]]), benchmark)
    strategy, targets = checked[chosen[-1]]
    describe(found.best, panel, strategy, trier.account.terms, targets, start, trier.numbers(found.parameters))
    found.best.count_trials(found.trials, earlier_trials)
    # A choice made at one close is traded after the rule's own delay, like any other signal.
    switches = [int(edge) + checked[number][1].delay for edge, number in zip(edges[1:-1], chosen, strict=False)]
    if max(switches) > len(panel.days) - 3 or (np.diff(switches) < 2).any():
        raise QuantError("The delay is as long as a fold of the walk forward. Use fewer folds or a shorter delay.")
    stops = [*switches[1:], len(panel.days)]
    walked = trier.outcome(spliced(list(zip(switches, stops, (orders[number] for number in chosen), strict=False))))
    found.walk_forward = Backtest(walked, benchmark)
    picks = [(variants[number], scores[number, fold]) for fold, number in enumerate(chosen[:-1])]
    found.folds = _folds(walked, switches, picks)
    found.update(variants=len(variants), start=found.best["start"], end=found.best["end"])
    found.update({f"best_{name}": found.best[name] for name in GRID_MEASURES[:5]})
    found.update({f"best_{name}": value for name, value in found.parameters.items()})
    found.update({name: found.best[name] for name in ("trials", "deflated_sharpe", "sharpe_threshold")})
    found.update(median_sharpe=float(found.grid["sharpe"].astype(float).median()))
    found.update({f"walk_forward_{name}": found.walk_forward[name] for name in ("start", *GRID_MEASURES[:5])})
    found.notes = [*found.best.notes, *_notes(found, rows)]
    collect(found.notes)
    return found


class _Trier:
    """Runs variants, sharing between them all that does not vary."""

    def __init__(self, panel: Panel, rule: Any, options: Mapping[str, Any], series: Any, example: Variant) -> None:
        self.panel, self.rule, self.signals = panel, rule, Signals(panel, series)
        texts = [text for text in (rule, *map(options.get, ("signal", "short", "rank_by"))) if isinstance(text, str)]
        used = set().union(*(names_in(parse(text)) for text in texts)) - {*PRICE_NAMES, *self.signals.series}
        self.options = [name for name in example if name in STRATEGY_OPTIONS and name not in used]
        if callable(rule):
            self.options = [name for name in self.options if name in ("rebalance", "band", "delay")]
        self.parameters = [name for name in example if name not in self.options]
        if not callable(rule) and (unused := [name for name in self.parameters if name.lower() not in used]):
            raise QuantError(
                f"The grid has {unused[0]}, which the rule does not use. Name it in an expression, as in "
                f"sma({unused[0]}), or vary one of: {', '.join(STRATEGY_OPTIONS)}."
            )
        self.strategy, terms = split_options(
            rule, {**options, **{name: example[name] for name in self.options}}, series
        )
        self.account = Account(panel, terms)

    def targets(self, variant: Variant, thorough: bool = False, cuts: int = 0) -> tuple[Strategy, Targets]:
        strategy = self.strategy
        if self.options:
            strategy = replace(strategy, **{name: variant[name] for name in self.options})
        if callable(self.rule):
            rule = partial(self.rule, **{name: variant[name] for name in self.parameters})
            return strategy, rule_targets(self.panel, rule, strategy.delay, CUTS_OF_A_KIND if thorough else cuts)
        return strategy, strategy_targets(self.signals, strategy, self.numbers(variant))

    def numbers(self, variant: Variant) -> dict[str, float]:
        """What the names in the expressions stand for."""
        if callable(self.rule):
            return {}
        for name in self.parameters:
            check_number(f"Each {name} in the grid", variant[name], -1e15, 1e15)
        return {name.lower(): variant[name] for name in self.parameters}

    def first_trade(self, variant: Variant) -> int:
        targets = self.targets(variant)[1]
        return targets.ready + targets.delay

    def check_steps(self, variants: list[Variant], first: int) -> None:
        terms, steps = self.account.terms, []
        flows = self.panel.period_ends(terms.contribution_every)[first:].sum() if terms.contribution else 0
        for variant in variants[:: -(-len(variants) // 7)]:
            orders = place_orders(self.panel, *self.targets(variant), first)
            steps.append(len(orders.rows) + flows if depends_on_path(self.account, orders) else 0)
        if np.mean(steps) * len(variants) > MOST_STEPS:
            raise QuantError(
                f"With its cash flows, band or differing calendars, this sweep may have about "
                f"{MOST_STEPS // np.mean(steps):,.0f} variants, and it has {len(variants):,}. Use fewer values."
            )

    def outcome(self, orders: Orders) -> Outcome:
        return Outcome(self.account, fill(self.account, orders))

    def measure(self, variants: list[Variant], edges: Any) -> tuple[list[dict[str, Any]], Array]:
        """Each variant's row of the grid, and its Sharpe ratio from the first edge to each later one."""
        panel, first = self.panel, int(edges[0])
        spans: dict[int, float] = {}
        rows, sums, squares = [], *np.full((2, len(variants), len(edges) - 1), np.nan)
        for number, variant in enumerate(variants):
            outcome = self.outcome(place_orders(panel, *self.targets(variant, cuts=2), first))
            if (last := outcome.book.last) not in spans:
                spans[last] = years_between(panel.dates[first], panel.dates[last])
            row = measures(outcome.growth, outcome.returns, outcome.excess, spans[last], panel.periods_a_year)
            trades = int(np.count_nonzero(outcome.book.traded))
            rows.append(row | {"turnover": outcome.turnover(spans[last]), "trade_count": trades})
            excess = np.zeros(edges[-1] - first)
            excess[: len(outcome.excess)] = outcome.excess
            if outcome.is_ruined:  # It can be chosen until then, since leaving it out earlier would be hindsight.
                excess[len(outcome.excess) - 1 :] = np.nan
            sums[number] = np.add.reduceat(excess, edges[:-1] - first)
            squares[number] = np.add.reduceat(excess * excess, edges[:-1] - first)
        counts = edges[1:] - first
        means = sums.cumsum(axis=1) / counts
        deviations = np.sqrt(np.maximum(squares.cumsum(axis=1) - counts * means**2, 0) / (counts - 1))
        with np.errstate(all="ignore"):
            return rows, np.where(deviations > NO_MOVEMENT, means / deviations * np.sqrt(panel.periods_a_year), -np.inf)


def _variants(grid: Any, panel: Panel, most: int) -> list[Variant]:
    example = "such as {'fast': [20, 50], 'slow': [100, 200]}"
    if not isinstance(grid, Mapping) or not grid:
        raise QuantError(f"A sweep needs a grid of values by name, {example}.")
    axes = {}
    for name, values in grid.items():
        listed = isinstance(values, Iterable) and not isinstance(values, str)
        given = list(itertools.islice(values, most + 1)) if listed else []
        if not given or name in GRID_MEASURES:
            raise QuantError(f"The grid's {name} must be a list of values, not named as a result, {example}.")
        plain = [value.item() if isinstance(value, np.generic) else value for value in given]
        axes[str(name)] = list({repr(value): value for value in plain}.values())
    count, most = math.prod(map(len, axes.values())), min(most, MOST_WORK // panel.closes.size)
    if count > most:
        raise QuantError(
            f"A sweep of this rule over these prices may have {most:,} variants, and this has at least {count:,}. "
            "Use fewer values."
        )
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _trials(variants: list[Variant], rows: list[dict[str, Any]]) -> list[Trial]:
    """A variant has the id that it would have as a single backtest, unless another has already earned the same."""
    found: dict[str, Trial] = {}
    for variant, row in zip(variants, rows, strict=True):
        made = trial({}, row["sharpe"])
        if made["id"] in found:
            made = trial(variant, row["sharpe"])
        found[made["id"]] = made
    return list(found.values())


def _folds(walked: Outcome, switches: list[int], picks: list[tuple[Variant, float]]) -> pd.DataFrame:
    panel, rows = walked.account.panel, []
    for since, until, (variant, score) in zip(switches, [*switches[1:], walked.book.last], picks, strict=True):
        until = min(until, walked.book.last)
        if until - since < 2:
            break
        begin, stop = since - walked.first, until - walked.first
        rows.append(
            {"start": panel.date(since), "end": panel.date(until), **variant}
            | {
                "sharpe_before": float(score) if np.isfinite(score) else None,
                "sharpe": sharpe_ratio(walked.excess[begin:stop], panel.periods_a_year),
                "return": float(walked.growth[stop] / walked.growth[begin] - 1),
            }
        )
    return pd.DataFrame(rows)


def _notes(found: Sweep, rows: list[dict[str, Any]]) -> list[Note]:
    texts = [
        f"The best of {len(rows):,} variants was chosen with hindsight, so its figures flatter it. The walk-forward "
        f"result chooses only from the past, and the deflated Sharpe ratio allows for {found['trials']:,} trials."
    ]
    if ruined := sum(row["growth"] == 0 for row in rows):
        texts.append(f"{ruined:,} of the variants lost everything.")
    return [Note(text, "caveat") for text in texts]
