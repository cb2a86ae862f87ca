"""Workbooks written as XML, for shapes that are slow or impossible to make through a library."""

import io
import zipfile

import openpyxl

PRICES = (
    '<row r="1"><c r="A1" t="inlineStr"><is><t>Date</t></is></c><c r="B1" t="inlineStr"><is><t>Close</t></is></c></row>'
    '<row r="2"><c r="A2"><v>45303</v></c><c r="B2"><v>10.5</v></c></row>'
)


def workbook_of(rows):
    openpyxl.Workbook().save(empty := io.BytesIO())
    sheet = f'<worksheet xmlns="{openpyxl.xml.constants.SHEET_MAIN_NS}"><sheetData>{rows}</sheetData></worksheet>'
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        for name in source.namelist():
            book.writestr(name, sheet if name.endswith("sheet1.xml") else source.read(name))
    return saved.getvalue()


def styled_far_right(count):
    return workbook_of(PRICES + "".join(f'<row r="{n}"><c r="XFD{n}" s="0"/></row>' for n in range(3, count + 3)))


def formatted_blank_rows(count):
    blank = '<row r="{0}" ht="20" customHeight="1"><c r="A{0}" s="0"/><c r="B{0}" s="0"/></row>'
    return workbook_of(PRICES + "".join(map(blank.format, range(3, count + 3))))
