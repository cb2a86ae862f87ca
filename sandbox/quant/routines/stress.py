"""A portfolio's stress test, with its chart."""

from __future__ import annotations

from typing import Any, NamedTuple

import pandas as pd

from sandbox.quant import QuantError
from sandbox.quant.routines.drawing import BLUE, GREEN, RED, format_axis, new_axes
from sandbox.quant.routines.histories import History
from sandbox.quant.series import checked_prices
from sandbox.quant.stress import episode_path, levered_return, sensitivities, shocked_return
from sandbox.vocabulary.formatting import some_of


class Move(NamedTuple):
    """One holding's return in a scenario. `basis` is `actual`, `given`, `unmoved` or `estimated`."""

    change: float
    basis: str
    r_squared: float | None = None


def stress(
    histories: dict[str, History],
    weights: dict[str, float],
    benchmark: dict[str, History],
    episodes: dict[str, dict[str, str]],
    shock: dict[str, Any] | None,
) -> dict[str, Any]:
    """`shock` has its `label`, its `moves` by name, and the history of each as `drivers` if the rest follow them.

    `gaps` in the reply gives the reason for each episode that has no result.
    """
    held = {name: checked_prices(pd.Series(history, name=name)) for name, history in histories.items()}
    market = next((checked_prices(pd.Series(history, name=name)) for name, history in benchmark.items()), None)
    totals, details, gaps = [], [], {}

    def add(row: dict[str, Any], moves: dict[str, Move]) -> None:
        estimated = [name for name, move in moves.items() if move.basis == "estimated"]
        parts = {name: weights[name] * move.change for name, move in moves.items()}
        row["scenario_return"] = sum(parts.values())
        row["estimated_weight"] = float(sum(abs(weights[name]) for name in estimated))
        totals.append(row | {"estimated": ", ".join(estimated) or None})
        for name in sorted(parts, key=parts.__getitem__):
            change, basis, r_squared = moves[name]
            own = {"key": f"{row['key']}:{name}", "label": name, "scenario": row["label"], "weight": weights[name]}
            found = {"scenario_return": change, "contribution": parts[name], "basis": basis, "r_squared": r_squared}
            details.append(own | found)

    if shock:
        add({"key": "shock", "label": shock["label"]}, _under_shock(held, shock["moves"], shock["drivers"]))
    fits: dict[str, tuple[pd.Series, float]] = {}
    for key, episode in episodes.items():
        path = None if market is None else episode_path(market, episode["start"], episode["end"])
        row = {"key": key, **episode, "benchmark_return": None if path is None else path.iloc[-1] / path.iloc[0] - 1}
        try:
            add(row, _in_episode(held, episode, market, path, fits))
        except QuantError as reason:
            gaps[key] = str(reason)
            totals.append(row | dict.fromkeys(("scenario_return", "estimated_weight", "estimated")))
    if len(gaps) == len(totals):
        raise QuantError(f"No scenario could be worked out. {next(iter(gaps.values()))}")
    _chart([row for row in totals if row["key"] not in gaps], next(iter(benchmark), ""))
    return {"rows": totals + details, "gaps": gaps}


def _in_episode(
    held: dict[str, pd.Series],
    episode: dict[str, str],
    market: pd.Series | None,
    market_path: pd.Series | None,
    fits: dict[str, tuple[pd.Series, float]],
) -> dict[str, Move]:
    paths = {name: episode_path(prices, episode["start"], episode["end"]) for name, prices in held.items()}
    moves = {}
    for name, path in paths.items():
        if path is not None:
            moves[name] = Move(path.iloc[-1] / path.iloc[0] - 1, "actual")
            continue
        if market is None or market_path is None:
            lacking = some_of([name for name, path in paths.items() if path is None])
            raise QuantError(f"There are no prices on its dates for {lacking}, nor a benchmark's to estimate from.")
        slopes, r_squared = fits[name] = fits.get(name) or sensitivities(held[name], market.to_frame())
        moves[name] = Move(levered_return(market_path, slopes.iloc[0]), "estimated", r_squared)
    return moves


def _under_shock(held: dict[str, pd.Series], given: dict[str, float], drivers: dict[str, History]) -> dict[str, Move]:
    table = pd.DataFrame(drivers, dtype=float)
    table = table.set_axis(pd.to_datetime(table.index))
    moves = {}
    for name, prices in held.items():
        if name in given or not drivers:
            moves[name] = Move(given[name], "given") if name in given else Move(0.0, "unmoved")
        else:
            slopes, r_squared = sensitivities(prices, table)
            moves[name] = Move(shocked_return(slopes, given), "estimated", r_squared)
    return moves


def _chart(totals: list[dict[str, Any]], benchmark: str) -> None:
    axes = new_axes("Today's holdings in each scenario", "Return", height=max(2.4, 1.4 + 0.4 * len(totals)))
    returns = [row["scenario_return"] for row in totals]
    axes.barh(range(len(totals)), returns, 0.6, color=[RED if each < 0 else GREEN for each in returns])
    labels = [
        row["label"][:40] + f" ({row['estimated_weight']:.0%} estimated)" * bool(row["estimated"]) for row in totals
    ]
    axes.set_yticks(range(len(totals)), labels)
    marked = {place: row["benchmark_return"] for place, row in enumerate(totals) if row.get("benchmark_return")}
    if marked:
        axes.scatter(list(marked.values()), list(marked), color=BLUE, marker="D", zorder=3, label=benchmark)
        axes.legend(fontsize=9, loc="upper left", bbox_to_anchor=(1, 1))
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    axes.grid(axis="x", visible=True)
    format_axis(axes.xaxis, "fraction")
