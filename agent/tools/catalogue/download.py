"""Any result as a file."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from agent.evidence.printed_tables import printed_tables
from agent.evidence.result import Artifact, Evidence, Result, ToolError
from agent.tools.context import ToolContext
from agent.tools.registry import tool
from sandbox.vocabulary.csv_cells import as_text

Table = list[list[Any]]
Format = Annotated[Literal["csv", "xlsx", "json"], BeforeValidator(lambda name: str(name).lower())]

LONGEST_EXCEL_TEXT = 32_767
EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384


@tool("utilities", kind="utility", keywords="export save file spreadsheet Excel CSV XLSX JSON data table")
def download(
    context: ToolContext,
    evidence: Annotated[str, Field(description="The id of an earlier result, such as E3")],
    format: Format = "csv",
) -> Result:
    """Give the user the whole of an earlier result as a CSV, XLSX or JSON file."""
    stored = context.evidence(evidence)
    media_type, write = WRITERS[format]
    source = stored.result.source
    marks = ["sample"] * source.sample + ["stale"] * source.stale
    words = re.findall(r"[A-Za-z0-9]+", stored.result.title or stored.tool)
    name = "-".join([stored.id, "-".join(words)[:60], *marks])
    return Result(
        title=f"{stored.id} as {format.upper()}",
        source=source.model_copy(),
        files=[Artifact(name=f"{name}.{format}", media_type=media_type, data=write(stored))],
    )


def _json(evidence: Evidence) -> bytes:
    return evidence.result.public_json(indent=1).encode()


def _csv(evidence: Evidence) -> bytes:
    """The first table only."""
    text = io.StringIO()
    writer = csv.writer(text)
    for line in next(iter(_tables(evidence).values())):
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in line)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _xlsx(evidence: Evidence) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, table in (_tables(evidence) | {"Source": _source(evidence)}).items():
            if len(table) > EXCEL_ROWS or len(table[0]) > EXCEL_COLUMNS:
                raise ToolError(f"{evidence.id} is too large for an Excel sheet. Ask for CSV.")
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(table[0]) - 1, 20)
            for down, line in enumerate(table):
                for across, cell in enumerate(line):
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    write(down, across, cell, None if down else bold)
    return file.getvalue()


def _tables(evidence: Evidence) -> dict[str, Table]:
    result = evidence.result
    tables: dict[str, Table] = {}
    if result.rows:
        names = list(dict.fromkeys(name for row in result.rows for name in row))
        tables["Rows"] = [names, *([_cell(row.get(name)) for name in names] for row in result.rows)]
    texts = [(passage.title, passage.text) for passage in result.passages] + [("Output", result.output)]
    pieces = [
        [title, text[start : start + LONGEST_EXCEL_TEXT]]
        for title, text in texts
        for start in range(0, len(text), LONGEST_EXCEL_TEXT)
    ]
    others: dict[str, Table] = {}
    if result.values:
        lines = [[name, _cell(value), result.unit(name)] for name, value in result.values.items()]
        others["Values"] = [["name", "value", "unit"], *lines]
    if pieces:
        others["Text"] = [["title", "text"], *pieces]
    # In a filing or a transcript the text is the result, and the values only say whose it is.
    is_text = len(result.passages) > 1
    tables |= dict(reversed(others.items())) if is_text else others
    if is_text and printed_tables(result):
        tables = {"Text": tables["Text"]} | tables
    if not tables:
        raise ToolError(f"{evidence.id} holds no rows, values or text to put in a file.")
    return tables


def _source(evidence: Evidence) -> Table:
    result = evidence.result
    return [
        ["about", evidence.id],
        ["title", result.title],
        ["tool", evidence.tool],
        ["arguments", _cell(evidence.arguments)],
        *([name, value] for name, value in result.source.model_dump().items() if value),
        *([f"unit of {name}", unit] for name, unit in result.units.items()),
        *(["note", note] for note in result.notes),
    ]


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value if value is None or isinstance(value, int | float) else str(value)


WRITERS: dict[str, tuple[str, Callable[[Evidence], bytes]]] = {
    "csv": ("text/csv", _csv),
    "xlsx": ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _xlsx),
    "json": ("application/json", _json),
}
