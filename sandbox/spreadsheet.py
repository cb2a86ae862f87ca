"""Workbooks in which text stays text, and every formula carries its value."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Iterable
from datetime import date, datetime, time
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import formualizer
from openpyxl import Workbook
from openpyxl.cell.cell import Cell

from sandbox.vocabulary.csv_cells import STARTS_A_FORMULA

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
LONGEST_TITLE = 31


def write_text(cell: Cell, text: str) -> None:
    cell.value = NOT_IN_XML.sub("", text)
    cell.data_type = "s"
    if STARTS_A_FORMULA.match(text):
        cell.quotePrefix = True  # Or editing the cell would turn it into a formula.


def write_value(cell: Cell, value: Any) -> None:
    """A number, date or truth value keeps its type, a missing one leaves the cell blank, and all else is text."""
    if value is None or isinstance(value, bool):
        cell.value = value
    elif isinstance(value, Integral):
        cell.value = int(value)
    elif isinstance(value, Real | Decimal):
        cell.value = float(value) if math.isfinite(value) else None
    elif isinstance(value, datetime) and value.time() != time.min:
        cell.value = value.replace(tzinfo=None)
        cell.number_format = "yyyy-mm-dd hh:mm"
    elif isinstance(value, date):
        cell.value = date(value.year, value.month, value.day)
        cell.number_format = "yyyy-mm-dd"
    else:
        write_text(cell, str(value))


def sheet_title(name: str, taken: Iterable[str] = ()) -> str:
    """The nearest title that Excel accepts."""
    base = " ".join(re.sub(r"[\[\]:*?/\\]", " ", NOT_IN_XML.sub("", name)).split())
    base = base[:LONGEST_TITLE].strip("' ") or "Sheet"
    used = {title.lower() for title in taken} | {"history"}
    title, copy = base, 1
    while title.lower() in used:
        copy += 1
        title = f"{base[: LONGEST_TITLE - len(str(copy)) - 1]} {copy}"
    return title


def workbook_bytes(workbook: Workbook) -> bytes:
    return calculate(workbook)[0]


def calculate(workbook: Workbook) -> tuple[bytes, dict[str, list[str]]]:
    """The file with a stored value in every formula, and the cells that came to an error, such as #DIV/0!."""
    saved = io.BytesIO()
    workbook.save(saved)
    try:
        done = formualizer.recalculate_xlsx_bytes(saved.getvalue())
    except OSError as error:
        raise ValueError(f"The workbook's formulas could not be computed: {error}") from None
    summary = done["summary"]
    if unknown := summary.get("unknown_functions"):
        names = ", ".join(function["name"] for function in unknown)
        raise ValueError(f"The workbook uses functions that cannot be computed here: {names}.")
    return done["bytes"], {error: found["locations"] for error, found in summary.get("error_summary", {}).items()}
