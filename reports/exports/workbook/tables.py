"""One of the report's tables as a sheet: numbers with formats, and formulas wherever they give the printed number."""

from __future__ import annotations

import math

from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter

from reports.blocks import Spans, Table, plain, spans_of
from reports.document import Claim
from reports.exports import provenance
from reports.exports.job import ExportError, Job
from reports.exports.workbook import sheets
from reports.exports.workbook.data import DataSheets
from reports.exports.workbook.dcf import is_dcf
from reports.exports.workbook.inference import TOTAL, infer_formulas
from reports.exports.workbook.numbers import Number, read_number
from reports.exports.workbook.selection import MAX_COLUMNS
from reports.exports.workbook.stated import stated_models

HEADER_ROW = 3
BLANKS = ("", "-", "–", "—", "n/a", "N/A", "n.m.")


def write_table(place: sheets.Place, table: Table, title: str, data: DataSheets, job: Job) -> None:
    sheet, header = place.sheet, place.offset + HEADER_ROW
    texts = [[marked_text(cell, marks=False) for cell in row] for row in table.rows]
    width = len(table.aligns)
    if width > MAX_COLUMNS:
        raise ExportError(f"A table has {width:,} columns, and the limit for Excel is {MAX_COLUMNS}.")
    numbers: list[list[Number | None]] = [[None] * width]
    numbers += [[_number(cell, index) for index, cell in enumerate(row)] for row in table.rows[1:]]
    trusted = [
        [None if _has(cell, "mismatch") else number for cell, number in zip(row, line, strict=True)]
        for row, line in zip(table.rows, numbers, strict=True)
    ]
    formulas = infer_formulas(texts, trusted, lambda row, column: f"{get_column_letter(column + 1)}{row + header}")
    numeric = [
        any(line[index] for line in numbers)
        and all(line[index] or row[index] in BLANKS for row, line in zip(texts[1:], numbers[1:], strict=True))
        for index in range(width)
    ]

    sheets.fit_columns(sheet, texts)
    sheets.put(sheet, place.offset + 1, 1, title, sheets.TITLE)
    if job.report.as_of or any(dataset.sample for dataset in job.report.datasets):
        sheets.put(sheet, place.offset + 2, 1, job.footer, sheets.NOTICE)
    sheets.put_header(sheet, header, texts[0], numeric)
    for row in range(1, len(texts)):
        total = TOTAL.search(texts[row][0]) and any((row, column) in formulas for column in range(width))
        for column, spans in enumerate(table.rows[row]):
            number, claims = numbers[row][column], [span.claim for span in spans if span.claim]
            font = sheets.BOLD if spans and all(span.bold for span in spans) else sheets.TEXT
            at = (sheet, row + header, column + 1)
            if not number:
                cell = sheets.put(*at, marked_text(spans), font)
            elif formula := formulas.get((row, column)) or _cited_arithmetic(claims, number, data):
                cell = sheets.put_formula(*at, formula, number.format, font)
            else:
                cell = sheets.put(*at, number.value, font, number.format)
            side = "right" if numeric[column] else "left"
            cell.alignment = Alignment(
                horizontal=side, vertical="top", wrap_text=not number, indent=sheets.indent(numeric, column)
            )
            if total:
                cell.border = sheets.RULE_ABOVE
            if number and claims:
                sheets.mark(cell, claims[0].verdict, provenance.explanation(claims[0]))
        sheets.fit_row(sheet, row + header, width)
    last = header + len(texts) - 1
    if not place.is_shared:
        sheets.freeze_header(sheet, header)
    sheets.redden_negatives(sheet, f"A{header + 1}:{get_column_letter(width)}{last + 1}")
    for line, note in enumerate(filter(None, (plain(table.note), _source_line(table, job))), last + 2):
        sheets.put_note(sheet, line, note, max(width, 4))


def marked_text(spans: Spans, marks: bool = True) -> str:
    return "".join(
        f"[{span.text}]"
        if span.note
        else span.text + (provenance.written_mark(span.claim) if span.claim and marks else "")
        for span in spans
    )


def _has(spans: Spans, status: str) -> bool:
    return any(span.claim and span.claim.status == status for span in spans)


def _number(spans: Spans, column: int) -> Number | None:
    text = plain(span for span in spans if not span.note)
    if any(span.code or span.mathml or span.raised for span in spans if not span.note):
        return None
    number = read_number(text)
    claim = next((span.claim for span in spans if span.claim), None)
    # Among the labels, "3M" is a company or three months, not three million.
    if number and not claim and text[-1].isalpha() and text[0].isdigit() and not column:
        return None
    if number and claim and claim.status == "verified" and claim.value is not None:
        return number.refined(claim.value)
    return number


def _cited_arithmetic(claims: list[Claim], number: Number, data: DataSheets) -> str | None:
    for claim in claims:
        if claim.status == "verified" and len(claim.cited) > 1 and math.isclose(claim.value or 0, number.value):
            return data.formula(claim)
    return None


def _source_line(table: Table, job: Job) -> str:
    ids = {value.evidence_id for span in spans_of(table) if span.claim for value in span.claim.cited}
    used = [f"{each.id} {provenance.short_description(each)}" for each in job.report.datasets if each.id in ids]
    models = filter(is_dcf, stated_models(job.report))
    modelled = any(ids & {each.id, each.values.get("sensitivity")} for each in models)
    pointer = " These figures are as reported; the DCF sheet has the working model." if modelled else ""
    return f"Source: {'; '.join(used)}.{pointer}" if used else ""
