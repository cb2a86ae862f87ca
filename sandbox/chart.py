"""The description of a chart, from which both the page and the still image are drawn. Shares store it for years."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, model_validator

from sandbox.vocabulary.periods import Period, label_periods

DATED = re.compile(r"\d{4}-\d\d-\d\d(T[\d:]+)?")
MOST_PANELS = 4
GREY = 8

Mark = Literal["line", "bar", "candle", "band"]
Range = Literal["1M", "6M", "YTD", "1Y", "5Y", "10Y", "All"]


class ChartError(ValueError):
    """Series that cannot be charted together. The message is for the user."""


def _as_drawn(values: list[float | None]) -> list[float | None]:
    """Eight digits keep every cent of a price."""
    return [float(f"{value:.8g}") if value is not None and math.isfinite(value) else None for value in values]


Values = Annotated[list[float | None], AfterValidator(_as_drawn)]


class Series(BaseModel):
    """Each list has an entry for each of the chart's keys, or is empty.

    A line or a bar has `values`. A band has `lows` and `highs`. A candle has all four, with its closes in `values`.
    `colour` is a place in the house palette. Past its end the colours repeat, and lines are dashed.
    """

    name: str
    mark: Mark = "line"
    colour: int = 0
    values: Values = []
    opens: Values = []
    lows: Values = []
    highs: Values = []


class Panel(BaseModel):
    """Series on one scale. `height` is relative to the other panels, and `levels` are marked, such as an RSI of 70.

    A `rebased` panel shows each series as 100 at the first key in view that all of them have.
    """

    label: str
    unit: str | None = None
    series: list[Series]
    height: float = 1
    log: bool = False
    rebased: bool = False
    levels: list[float] = []


class Chart(BaseModel):
    """Panels, one above another, that share `keys`: ISO dates in order if `dated`, and otherwise labels.

    `footnote` says where the data came from, and `opening_range` is how much of a dated chart a page shows at first.
    """

    title: str
    keys: list[str]
    dated: bool = False
    panels: list[Panel]
    key_label: str = ""
    footnote: str = ""
    opening_range: Range = "All"

    @model_validator(mode="after")
    def _has_a_value_for_each_key(self) -> Chart:
        for series in self.series:
            if {len(series.values), len(series.opens), len(series.lows), len(series.highs)} - {0} != {len(self.keys)}:
                raise ValueError(f"{series.name} does not have one value for each key.")
        return self

    @property
    def series(self) -> list[Series]:
        return [series for panel in self.panels for series in panel.series]


@dataclass(frozen=True)
class Points:
    """One series as its source has it, by date, fiscal period (`FY2025`) or name. `label` is what it measures."""

    name: str
    unit: str | None
    values: Mapping[str, float | None]
    label: str = ""


def labelled(name: str, unit: str | None) -> str:
    return name if unit in (None, "", "fraction", "multiple", "ratio", "count") else f"{name} ({unit})"


def needs_log_scale(series: Sequence[Series]) -> bool:
    """Whether a plain scale would flatten the early part of what grew twentyfold."""
    values = [value for each in series for value in (*each.values, *each.lows, *each.highs) if value is not None]
    return max(values) > 20 * min(values) > 0


def chart_of(
    title: str,
    points: Sequence[Points],
    mark: Literal["line", "bar"] = "line",
    *,
    rebase: bool = False,
    footnote: str = "",
    opening_range: Range = "All",
) -> Chart:
    """Series in different units or currencies never share an axis: each unit has its own panel, unless rebased."""
    keys = list(dict.fromkeys(key for each in points for key in each.values))
    if all(value is None for each in points for value in each.values.values()):
        raise ChartError("There are no numbers to chart.")
    dated = all(map(DATED.fullmatch, keys))
    if dated:
        keys.sort()
    elif all(periods := [Period.parse(key) for key in keys]):
        keys = [key for _, key in sorted(zip(filter(None, periods), keys, strict=True))]
    if rebase:
        keys, points = _rebased(keys, points)
    series = [
        Series(name=each.name, mark=mark, colour=place, values=[each.values.get(key) for key in keys])
        for place, each in enumerate(points)
    ]
    units = list(dict.fromkeys(each.unit for each in points))
    if len(units) > MOST_PANELS:
        raise ChartError(f"These fields are in {len(units)} different units. Chart fewer at once, or set rebase.")
    panels = []
    for unit in units:
        labels = {each.label or each.name for each in points if each.unit == unit}
        label = labelled(labels.pop() if len(labels) == 1 else "Value", unit)
        members = [drawn for drawn, each in zip(series, points, strict=True) if each.unit == unit]
        log = rebase and mark == "line" and needs_log_scale(members)
        panels.append(Panel(label=label, unit=unit, series=members, rebased=rebase, log=log))
    shown = keys if dated else [label_periods(key) for key in keys]
    return Chart(title=title, keys=shown, dated=dated, panels=panels, footnote=footnote, opening_range=opening_range)


def _rebased(keys: list[str], points: Sequence[Points]) -> tuple[list[str], list[Points]]:
    first = next((key for key in keys if all(each.values.get(key) is not None for each in points)), "")
    bases = [each.values.get(first) or 0 for each in points]
    if min(bases) <= 0:
        raise ChartError("Rebasing needs a first row that every series has, with values above zero. Turn rebase off.")
    rebased = []
    for each, base in zip(points, bases, strict=True):
        values = {key: 100 * value / base for key, value in each.values.items() if value is not None}
        rebased.append(Points(each.name, None, values, "Start = 100"))
    return keys[keys.index(first) :], rebased
