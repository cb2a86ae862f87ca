"""The model's lines, read from `lines.toml` and fitted to one company."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sandbox.forecast.basis import Basis
from sandbox.forecast.expressions import Expression, parse
from sandbox.vocabulary.measures import MEASURES, label

UNALLOCATED = "unallocated_revenue"
NEEDING_GROSS_PROFIT = ("gross_margin", "operating_expense_ratio", "cost_of_revenue", "gross_profit")


@dataclass(frozen=True)
class Line:
    """An assumption or a filed figure takes the place of a line's formula. With none of the three, it is empty."""

    name: str
    section: str
    label: str
    unit: str  # `money`, `per_share`, `date`, `text`, `truth`, or a result's unit.
    formula: str = ""  # For a forecast year, or for a line that has a single value.
    past: str = ""  # For a past year. In the file, `always` sets both.
    only_if: str = ""  # A condition without which the formula has no value.
    total: bool = False
    deducted: bool = False  # Positive, and taken off the total below it.
    member: str = ""  # The segment that it is for.

    @cached_property
    def expression(self) -> Expression | None:
        if not self.formula:
            return None
        return parse(f"({self.formula}) if {self.only_if} else None" if self.only_if else self.formula)


def _line(name: str, section: str, given: dict[str, Any]) -> Line:
    both = dict.fromkeys(("formula", "past"), given.pop("always")) if "always" in given else {}
    usual: dict[str, Any] = {"label": label(name), "unit": MEASURES[name].unit if name in MEASURES else "money"}
    return Line(name, section, **usual | both | given)


def _read(sections: dict[str, dict[str, Any]]) -> dict[str, Line]:
    return {name: _line(name, section, given) for section, lines in sections.items() for name, given in lines.items()}


def _spelt_out(name: str) -> str:
    """A measure's formula, down to the lines of the statements."""
    measure = MEASURES.get(name)
    if not measure or not measure.formula:
        return name
    return "(" + re.sub(r"\w+", lambda word: _spelt_out(word[0]), measure.formula) + ")"


_FILE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
YEARLY, SINGLE = _read(_FILE["yearly"]), _read(_FILE["single"])
SINGLE["adjusted_net_debt"] = replace(SINGLE["adjusted_net_debt"], formula=_spelt_out("adjusted_net_debt"))


def growth_line(segment: str) -> str:
    return f"growth_of_{segment}"


def revenue_line(segment: str) -> str:
    return f"revenue_of_{segment}"


def yearly_lines(basis: Basis) -> dict[str, Line]:
    lines = dict(YEARLY) if basis.has_gross_profit else _without_gross_profit()
    return _by_segment(lines, basis.segments) if basis.segments else lines


def _without_gross_profit() -> dict[str, Line]:
    """Utilities, oil companies and others state one total of costs, on which inventory and payables then turn."""

    def rewritten(formula: str) -> str:
        return formula.replace("cost_of_revenue", "operating_expenses").replace("gross_profit", "revenue")

    lines = {
        name: replace(line, formula=rewritten(line.formula), past=rewritten(line.past))
        for name, line in YEARLY.items()
        if name not in NEEDING_GROSS_PROFIT
    }
    return lines | {"operating_expenses": replace(lines["operating_expenses"], label="Operating costs")}


def _by_segment(lines: dict[str, Line], segments: dict[str, str]) -> dict[str, Line]:
    added = []
    for key, member in segments.items():
        growth, revenue = growth_line(key), revenue_line(key)
        past = f"over({revenue} - last({revenue}), last({revenue}))"
        added.append(Line(growth, "drivers", f"{member}: revenue growth", "fraction", past=past, member=member))
        formula = f"last({revenue}) * (1 + {growth} + growth_shift)"
        added.append(Line(revenue, "segments", f"{member}: revenue", "money", formula, member=member))
    now = " + ".join(map(revenue_line, segments))
    before = " + ".join(f"last({revenue_line(key)})" for key in segments)
    in_proportion = f"last({UNALLOCATED}) * ({now}) / ({before}) if {before} > 0 else 0"
    added.append(
        Line(UNALLOCATED, "segments", "Eliminations and unallocated", "money", in_proportion, f"revenue - ({now})")
    )
    lines["revenue"] = replace(lines["revenue"], formula=f"{now} + {UNALLOCATED}")
    return {line.name: line for line in added} | {name: line for name, line in lines.items() if name != "base_growth"}
