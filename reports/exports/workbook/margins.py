"""Margins and growth beside an income statement's rows, as formulas."""

from __future__ import annotations

from typing import Any

from openpyxl.utils import get_column_letter

from sandbox.vocabulary.periods import Period

MARGINS = {"gross_margin": "gross_profit", "operating_margin": "operating_income", "net_margin": "net_income"}


def margin_columns(fields: list[str], rows: list[dict[str, Any]], first_line: int) -> dict[str, dict[int, str]]:
    """For each added column, the formula on each line of the sheet that has the figures for one."""
    lines = {str(row.get("key")): (line, row) for line, row in enumerate(rows, first_line)}

    def cell(key: str, field: str, positive: bool = False) -> str | None:
        line, row = lines.get(key, (0, {}))
        usable = isinstance(value := row.get(field), int | float) and (value > 0 or not positive)
        return f"{get_column_letter(fields.index(field) + 1)}{line}" if usable else None

    columns: dict[str, dict[int, str]] = {name: {} for name in (*MARGINS, "revenue_growth")}
    for key, (line, _) in lines.items():
        period, revenue = Period.parse(key), cell(key, "revenue", positive=True)
        if not period or not revenue:
            continue
        for name, field in MARGINS.items():
            if profit := cell(key, field):
                columns[name][line] = f"={profit}/{revenue}"
        if before := cell(period.year_before().key, "revenue", positive=True):
            columns["revenue_growth"][line] = f"={revenue}/{before}-1"
    return {name: formulas for name, formulas in columns.items() if formulas and name not in fields}
