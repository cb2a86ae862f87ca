"""The reverse DCF: what the share price implies."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from sandbox.forecast.assumptions import BY_SEGMENT
from sandbox.forecast.grid import Cell, Values
from sandbox.forecast.model import Model

# Value need not rise steadily with growth, so the answer is looked for between each of these and the next.
SEARCHED = {"revenue_growth": (-0.5, 0.0, 0.2, 0.5, 1.0, 3.0), "operating_margin": (-1.0, 0.0, 1.0)}
TOLERANCE = 1e-13
MOST_STEPS = 100


def implied(model: Model, name: str) -> float | None:
    """The one revenue growth or operating margin, in every year, at which the value is the price.

    All else stays as it is, and every segment grows alike. None if there is no price, or nothing in range gives it.
    """
    if not (price := model["price"]) or not model["shares"]:
        return None
    cells = cells_set(model, name)

    def gap(level: float) -> float:
        return Values(model.grid, dict.fromkeys(cells, level))["value_per_share", None] / price - 1

    for low, high in pairwise((level, gap(level)) for level in SEARCHED[name]):
        if low[1] * high[1] <= 0:
            return _root(gap, *low, *high)
    return None


def cells_set(model: Model, name: str) -> list[Cell]:
    """Those that take the implied value."""
    names = (name, BY_SEGMENT) if name == "revenue_growth" else name
    assumptions = [setting.assumption for each, setting in model.settings.items() if each.startswith(names)]
    return [cell for assumption in assumptions for cell in model.cells_of(assumption)]


def _root(function: Callable[[float], float], old: float, at_old: float, new: float, at_new: float) -> float:
    """The Illinois method, from two points on either side. SciPy's would cost the web process a second to import."""
    for _ in range(MOST_STEPS):
        if abs(at_new) < TOLERANCE or old == new:
            break
        point = new - at_new * (new - old) / (at_new - at_old)
        at_point = function(point)
        old, at_old = (new, at_new) if at_point * at_new < 0 else (old, at_old / 2)
        new, at_new = point, at_point
    return new
