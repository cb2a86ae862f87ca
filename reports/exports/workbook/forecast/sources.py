"""Where the model's figures came from, and what a reader should know of them."""

from __future__ import annotations

from collections.abc import Sequence

from openpyxl.styles import Alignment
from openpyxl.worksheet.worksheet import Worksheet

from reports.exports.workbook import sheets
from reports.exports.workbook.forecast.layout import FIRST_ROW, Layout
from sandbox.forecast.model import METHOD
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.periods import period_label

WIDTHS = {"A": 12, "B": 13, "C": 40, "D": 96}


def write(layout: Layout, sheet: Worksheet) -> None:
    basis, row = layout.model.basis, FIRST_ROW
    for letter, width in WIDTHS.items():
        sheet.column_dimensions[letter].width = width
    sheets.put_header(sheet, row, ["Filing", "Filed", "Figures for", "Address"])
    for position, filing in sorted(enumerate(basis.filings), key=lambda pair: pair[1].filed, reverse=True):
        keys = (each.key for each in (*basis.history, basis.latest) if position in each.filed_in.values())
        row += 1
        for column, text in enumerate(
            [filing.form, filing.filed, ", ".join(map(period_label, dict.fromkeys(keys)))], 1
        ):
            sheets.put(sheet, row, column, text).alignment = Alignment(horizontal="left")
        sheets.link_to_web(sheets.put(sheet, row, 4, filing.url), filing.url)
    if not basis.filings:
        sheets.put(sheet, row := row + 1, 1, "The statements’ provider does not say in which filings they stand.")

    settings = layout.model.settings.values()
    sections: dict[str, Sequence[str]] = {
        "Market data": [f"{each.assumption.label}: {each.origin}" for each in settings if each.observed],
        "Doubtful": for_readers(filter(None, [layout.doubts.get(("value_per_share", None))])),
        "Notes": [f"The statements are from {basis.provider}.", *basis.remarks, *for_readers(layout.model.remarks)],
        "Method": [METHOD, "In past years, each “other” line is a filed total less the lines that are shown."],
    }
    for title, texts in sections.items():
        if texts:
            sheets.put(sheet, row := row + 2, 1, title, sheets.HEADING)
        for text in texts:
            sheets.put_note(sheet, row := row + 1, text, len(WIDTHS), sheets.TEXT)
