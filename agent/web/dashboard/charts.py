"""The geometry of stacked bar charts. Widths are in percent, so a chart fits any screen with legible text."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import groupby
from typing import Any

from agent.ledger.sums import Amount
from agent.web.dashboard.selection import Selection
from agent.web.dashboard.spending import COUNT_TITLES, Spending
from agent.web.dashboard.tables import shown
from sandbox.vocabulary.formatting import brief

HEIGHT = 150
MOST_BARS = 93
MOST_MODELS = 4
Series = Mapping[str, Mapping[date, Any]]


@dataclass(frozen=True)
class Bar:
    left: float
    centre: float
    pieces: list[tuple[int, float, float]]
    top: float
    title: str
    url: str
    unknown: bool


def stacked(
    title: str,
    series: Series,
    selection: Selection,
    route: str,
    *,
    money: bool = False,
    unknown: Collection[date] = (),
    colours: str = "",
) -> dict[str, Any]:
    """Each bar opens to its rows at `route`. Days in `unknown` hold an amount that cannot be drawn."""
    unit, spans = _spans(selection)
    stacks = [[sum(days.get(day, 0) for day in span) for days in series.values()] for span in spans]
    step = _round_step(float(max(map(sum, stacks))) / 4, smallest=0.001 if money else 1)
    scale, width = HEIGHT / (4 * step), 100 / len(spans)
    bars, bar_width = [], min(width * 0.72, 12)
    for index, (span, stack) in enumerate(zip(spans, stacks, strict=True)):
        top, pieces = float(HEIGHT), []
        for colour, value in enumerate(stack):
            top -= float(value) * scale
            if value:
                pieces.append((colour, top, float(value) * scale))
        incomplete = any(day in unknown for day in span)
        total = Amount.of(Decimal(sum(stack)), int(incomplete), 0) if money else sum(stack)
        when = f"{span[0]}" if len(span) == 1 else f"{span[0]} to {span[-1]}"
        url = selection.url(route, start=span[0], end=span[-1])
        if pieces or incomplete:
            centre = (index + 0.5) * width
            bars.append(Bar(centre - bar_width / 2, centre, pieces, top, f"{when}: {shown(total)}", url, incomplete))
    label = {"day": "%d %b", "month": "%b %Y", "year": "%Y"}[unit]
    every = math.ceil(len(spans) / 4)
    return {
        "title": f"{title} by {unit}",
        "height": HEIGHT,
        "bar_width": bar_width,
        "bars": bars,
        "colours": colours,
        "legend": [(colour, name) for colour, (name, days) in enumerate(series.items()) if any(days.values())],
        "has_unknown": any(bar.unknown for bar in bars),
        "levels": [(HEIGHT - n * step * scale, _level(n * step, step, money)) for n in range(5)],
        "dates": [((n + 0.5) * width, spans[n][0].strftime(label).lstrip("0")) for n in range(0, len(spans), every)],
    }


def _spans(selection: Selection) -> tuple[str, list[list[date]]]:
    days = [selection.start + timedelta(n) for n in range((selection.end - selection.start).days + 1)]
    units: dict[str, Callable[[date], Any]] = {"day": date.toordinal, "month": lambda day: day.month}
    for unit, key in units.items():
        if len(spans := [list(span) for _, span in groupby(days, key)]) <= MOST_BARS:
            return unit, spans
    return "year", [list(span) for _, span in groupby(days, lambda day: day.year)]


def _round_step(least: float, smallest: float) -> float:
    least = max(least, smallest)
    power = 10 ** math.floor(math.log10(least))
    return next(multiple * power for multiple in (1, 2, 3, 5, 10) if multiple * power >= least)


def _level(height: float, step: float, money: bool) -> str:
    if money and height and step < 1:
        return f"${height:.{2 if step >= 0.01 else 3}f}"
    return ("$" if money else "") + (f"{height / 1e3:g}k" if 1e3 <= height < 1e6 else brief(height))


def cost(spending: Spending, route: str) -> dict[str, Any]:
    spends = spending.by("model")
    dearest = sorted(spends, key=lambda model: -spends[model].known_cost)[:MOST_MODELS]
    series: dict[str, dict[date, Decimal]] = {name: defaultdict(Decimal) for name in [*dearest, "Other models"]}
    unknown = set()
    for (day, model), spend in spending.by("day", "model").items():
        series[model if model in dearest else "Other models"][day] += spend.known_cost
        if spend.unpriced_calls:
            unknown.add(day)
    return stacked("Cost", series, spending.selection, route, money=True, unknown=unknown)


def tokens(spending: Spending, route: str) -> dict[str, Any]:
    days = spending.by("day")
    kinds = {name: title for name, title in COUNT_TITLES.items() if name != "searches"}
    series = {title: {day: getattr(spend, name) for day, spend in days.items()} for name, title in kinds.items()}
    return stacked("Tokens", series, spending.selection, route)
