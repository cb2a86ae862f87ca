"""Margins and growth beside an income statement's rows, as formulas."""

from __future__ import annotations

from typing import Any

from openpyxl.utils import get_column_letter

from sandbox.vocabulary.measures import MEASURES, USUAL_MARGINS
from sandbox.vocabulary.periods import Period


def margin_columns(fields: list[str], rows: list[dict[str, Any]], first_line: int) -> dict[str, dict[int, str]]:
    """For each added column, the formula on each line of the sheet that has the figures for one."""
    lines = {str(row.get("key")): (line, row) for line, row in enumerate(rows, first_line)}

    def cell(key: str, field: str, positive: bool = False) -> str | None:
        line, row = lines.get(key, (0, {}))
        usable = isinstance(value := row.get(field), int | float) and (value > 0 or not positive)
        return f"{get_column_letter(fields.index(field) + 1)}{line}" if usable else None

    columns: dict[str, dict[int, str]] = {name: {} for name in (*USUAL_MARGINS, "revenue_growth")}
    for key, (line, _) in lines.items():
        period, revenue = Period.parse(key), cell(key, "revenue", positive=True)
        if not period or not revenue:
            continue
        for name in USUAL_MARGINS:
            if (quotient := MEASURES[name].quotient) and (profit := cell(key, quotient[0])):
                columns[name][line] = f"={profit}/{revenue}"
        if before := cell(period.year_before().key, "revenue", positive=True):
            columns["revenue_growth"][line] = f"={revenue}/{before}-1"
    return {name: formulas for name, formulas in columns.items() if formulas and name not in fields}
