"""Following each doubtful figure into the cells that rest on it."""

from __future__ import annotations

from functools import cache

from sandbox.forecast.grid import Cell
from sandbox.forecast.model import GIVEN, Model
from sandbox.vocabulary.doubts import joined, passed_on


def doubts(model: Model) -> dict[Cell, str]:
    """A default rests on the past years of its line. What was given rests on nothing."""
    basis, grid = model.basis, model.grid
    own: dict[Cell, str] = {}
    for year, figures in [*enumerate(basis.history), (None, basis.latest)]:
        own |= {(name, year): passed_on(name, figures.key, reason) for name, reason in figures.doubts.items()}
    own |= {(name, None): seen.doubt for name, seen in basis.observed.items() if seen.doubt and name not in model.given}
    if not own:
        return {}
    defaulted = {
        cell
        for setting in model.settings.values()
        if setting.assumption.by_year and setting.origin != GIVEN and not setting.computed
        for cell in model.cells_of(setting.assumption)
    }

    @cache
    def reasons(cell: Cell) -> tuple[str, ...]:
        if cell in own:
            return (own[cell],)
        behind = [(cell[0], year) for year in range(grid.future.start)] if cell in defaulted else grid.precedents(cell)
        return tuple(dict.fromkeys(reason for each in behind for reason in reasons(each)))

    return {cell: joined(found) for cell in grid.cells() if (found := reasons(cell))}
