"""The sheets that say where things came from: one row for each data set, and one for each checked number."""

from __future__ import annotations

from openpyxl.worksheet.worksheet import Worksheet

from reports import summary
from reports.blocks import Spans
from reports.document import Claim, Dataset, Report
from reports.exports import provenance
from reports.exports.workbook import sheets
from reports.exports.workbook.data import DataSheets
from reports.exports.workbook.numbers import unit_format
from reports.exports.workbook.selection import IN_THE_BUNDLE
from sandbox.vocabulary.note_wording import for_readers

HEADER_ROW = 3


def write_sources(sheet: Worksheet, report: Report, data: DataSheets, links: Spans) -> None:
    """`links` are the report's own links to the web."""
    rows = [_source_row(dataset) for dataset in report.datasets]
    rows += [["", span.text, "Linked in the report", "", "", span.url or "", ""] for span in links]
    _listing(sheet, "Sources", ["Id", "Source", "Provider", "As of", "Retrieved", "Address", "Notes"], rows)
    for line, row in enumerate(rows, HEADER_ROW + 1):
        if row[0] in data.places:
            sheets.link_to_place(sheet.cell(line, 1), data.places[row[0]])
        sheets.link_to_web(sheet.cell(line, 6), row[5])
    if not rows:
        sheets.put(sheet, HEADER_ROW + 1, 1, "The report cites no source.", sheets.SMALL)
    elif any(dataset.id not in data.places for dataset in report.datasets):
        sheets.put(sheet, 2, 1, f"A linked id leads to the data that the report uses. {IN_THE_BUNDLE}", sheets.SMALL)


def write_numbers(sheet: Worksheet, report: Report, data: DataSheets) -> None:
    """The flagged numbers come first."""
    order = ("mismatch", "doubtful", "unsourced", "assumed", "unconfirmed", "verified")
    claims = sorted(report.claims, key=lambda claim: order.index(claim.verdict))
    rows = [_claim_row(claim) for claim in claims]
    _listing(sheet, "Checked numbers", ["As written", "Status", "In the source", "Citation", "Filing", "Remark"], rows)
    sheet.column_dimensions["C"].width = 24
    for line, claim in enumerate(claims, HEADER_ROW + 1):
        sheets.mark(sheet.cell(line, 2), claim.verdict)
        if claim.value is not None:
            format = unit_format(claim.unit, abs(claim.value))
            if formula := data.formula(claim):
                sheets.put_formula(sheet, line, 3, formula, format)
            else:
                sheets.put(sheet, line, 3, claim.value, format=format)
        if sheet.cell(line, 5).value:
            sheets.link_to_web(sheet.cell(line, 5), next((value.url for value in claim.cited if value.url), None))
    sheet.auto_filter.ref = f"A{HEADER_ROW}:F{HEADER_ROW + len(rows)}"


def _source_row(dataset: Dataset) -> list[str]:
    names = [dataset.id, provenance.title(dataset), provenance.provider(dataset)]
    dates = [(dataset.as_of or "")[:10], dataset.retrieved_at[:10]]
    return [*names, *dates, summary.web_address(dataset.url) or "", "\n".join(for_readers(dataset.notes))]


def _claim_row(claim: Claim) -> list[str]:
    filings = "; ".join(dict.fromkeys(value.filing for value in claim.cited if value.filing))
    remark = " ".join(filter(None, [claim.about and f"{claim.about}.", claim.reason, provenance.doubts([claim])]))
    return [claim.text, provenance.verdict_word(claim), "", claim.reference, filings, remark]


def _listing(sheet: Worksheet, title: str, header: list[str], rows: list[list[str]]) -> None:
    sheets.fit_columns(sheet, [header, *rows])
    sheets.put(sheet, 1, 1, title, sheets.TITLE)
    sheets.put_header(sheet, HEADER_ROW, header)
    for line, row in enumerate(rows, HEADER_ROW + 1):
        for column, text in enumerate(row, 1):
            sheets.put(sheet, line, column, text).alignment = sheets.WRAPPED
        sheets.fit_row(sheet, line, len(row))
    sheets.freeze_header(sheet, HEADER_ROW)
