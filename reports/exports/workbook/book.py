"""The workbook as a whole. It leads with the report's working models, then its text with a link to each table."""

from __future__ import annotations

import datetime
import io
import math
import textwrap
from contextlib import suppress

from openpyxl import Workbook
from openpyxl.drawing.image import Image
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.worksheet import Worksheet

from reports import summary
from reports.blocks import Block, Code, Formula, Heading, Paragraph, Picture, Table, plain, spans_of, take_title
from reports.document import Dataset, Figure, Report
from reports.exports import provenance
from reports.exports.job import Job
from reports.exports.workbook import sheets
from reports.exports.workbook.comparables import is_comparison, write_comparables
from reports.exports.workbook.data import DataSheets
from reports.exports.workbook.dcf import is_dcf, write_dcf
from reports.exports.workbook.forecast import add_model
from reports.exports.workbook.selection import used_data
from reports.exports.workbook.sources import write_numbers, write_sources
from reports.exports.workbook.stated import stated_models, value_without_a_model
from reports.exports.workbook.tables import marked_text, write_table
from sandbox.forecast import FORECASTING_TOOLS
from sandbox.forecast.errors import ForecastError
from sandbox.forecast.model import STORED, Model
from sandbox.spreadsheet import workbook_bytes

# Past this many sheets the data sets share one, and then the tables do.
USUAL_SHEETS = 12
TEXT_COLUMN = 92
FIGURE_PIXELS = (620, 360)
# Excel draws no row taller than 409 points, so a long paragraph takes several.
CHARACTERS_PER_ROW = 2500
CODE = Font(name="Courier New", size=9)


def write(job: Job) -> bytes:
    report, workbook = job.report, Workbook()
    workbook.remove(workbook.active)
    sheets.set_default_font(workbook)
    _, content = take_title(report.body)

    models = _write_models(workbook, report)
    front = FrontSheet(sheets.new_sheet(workbook, "Report"), job)
    for sheet, dataset in models:
        front.link(f"Working model: {provenance.title(dataset)}", sheets.Place(sheet))
    if models and (claim := value_without_a_model(report)):
        front.notice(f"The report's {claim.text} was worked out in Python. No working model here gives that value.")
        workbook.move_sheet(front.sheet, -workbook.index(front.sheet))

    titles, used = _table_titles(content), used_data(report)
    room = USUAL_SHEETS - len(workbook.sheetnames) - len(["Sources", "Checked numbers"])
    stack_data = len(used) > 1 and len(titles) + len(used) > room
    stack_tables = len(titles) > 1 and len(titles) + 1 > room
    # Sheets are named in the order of their tabs, but the tables' formulas need the data to be written first.
    table_sheets = [sheets.new_sheet(workbook, title) for title in (["Tables"] if stack_tables else titles)]
    sources = sheets.new_sheet(workbook, "Sources")
    numbers = sheets.new_sheet(workbook, "Checked numbers") if report.claims else None
    data = DataSheets(workbook, used, stack_data)

    tables = iter(enumerate(titles))
    for block in content:
        if isinstance(block, Table):
            index, title = next(tables)
            place = sheets.Place.below(table_sheets[0]) if stack_tables else sheets.Place(table_sheets[index])
            write_table(place, block, title, data, job)
            front.link(f"Table: {title}", place)
        else:
            front.add(block)
    write_sources(sources, report, data, [span for span in spans_of(*content) if span.url])
    if numbers:
        write_numbers(numbers, report, data)

    properties = workbook.properties
    properties.title, properties.creator = job.title[:255], job.author or job.firm or "VQuant"
    properties.created = datetime.datetime.combine(job.date, datetime.time())
    return workbook_bytes(workbook)


def _write_models(workbook: Workbook, report: Report) -> list[tuple[Worksheet, Dataset]]:
    """The first sheet of each model. A forecast takes nine, so only the foremost is written."""
    written, models = [], stated_models(report)
    forecast = next((each for each in models if each.tool in FORECASTING_TOOLS), None)
    for dataset in models:
        if dataset is forecast and (model := _as_reported(dataset)):
            written.append((add_model(workbook, model)[0], dataset))
        elif is_dcf(dataset):
            write_dcf(sheet := sheets.new_sheet(workbook, "DCF"), dataset)
            written.append((sheet, dataset))
        elif is_comparison(dataset):
            written.append((write_comparables(workbook, dataset, report.datasets), dataset))
    return written


def _as_reported(forecast: Dataset) -> Model | None:
    """Its model, unless a share has dropped it, or today's formulas no longer give the value that was reported."""
    if STORED in forecast.values:
        with suppress(ForecastError):
            model = Model.restored(forecast.values)
            if math.isclose(model["value_per_share"] or 0, forecast.values.get("value_per_share") or 0):
                return model
    return None


class FrontSheet:
    def __init__(self, sheet: Worksheet, job: Job) -> None:
        self.sheet, self.job, self.row = sheet, job, 0
        self.figures = {figure.name: figure for figure in job.report.figures}
        sheet.column_dimensions["A"].width = TEXT_COLUMN
        sheet.page_setup.orientation = "portrait"
        self._line(job.title, sheets.TITLE)
        self._line(job.byline, sheets.SMALL)
        if as_of := summary.as_of_line(job.report):
            self._line(as_of, sheets.NOTICE)
        if dates := summary.data_line(job.report):
            self._line(dates, sheets.SMALL)
        if tally := provenance.tally_line(job.report):
            self._line(f"{tally}. {summary.legend(job.report)}", sheets.SMALL)
        for notice in job.report.notices:
            self._line(notice, sheets.NOTICE)
        for remark in job.left_out:
            self._line(remark, sheets.SMALL)
            job.warn(remark)

    def notice(self, text: str) -> None:
        self._line(text, sheets.NOTICE)

    def link(self, text: str, target: sheets.Place) -> None:
        self._line(text)
        sheets.link_to_place(self.sheet.cell(self.row, 1), target)

    def add(self, block: Block) -> None:
        if isinstance(block, Heading):
            self.row += 1
            self._line(marked_text(block.spans), sheets.HEADING)
        elif isinstance(block, Paragraph):
            self._line(f"{block.marker} {marked_text(block.spans)}".strip(), indent=block.depth + block.quoted)
        elif isinstance(block, Formula):
            self._line(block.span.text, indent=2)
        elif isinstance(block, Code):
            for line in block.text.expandtabs(4).split("\n"):
                self._line(line, CODE)
        elif isinstance(block, Picture):
            self._line(marked_text(block.caption), sheets.BOLD)
            if block.name in self.figures:
                self._figure(self.figures[block.name])
            else:
                self.job.warn_of_unreadable(block.name)

    def _line(self, text: str, font: Font = sheets.TEXT, indent: int = 0) -> None:
        for part in textwrap.wrap(text, CHARACTERS_PER_ROW) if len(text) > CHARACTERS_PER_ROW else [text]:
            self.row += 1
            cell = sheets.put_note(self.sheet, self.row, part, 1, font)
            cell.alignment = Alignment(wrap_text=True, vertical="top", horizontal="left", indent=min(indent, 6))

    def _figure(self, figure: Figure) -> None:
        image = Image(io.BytesIO(figure.data))
        scale = min(1, FIGURE_PIXELS[0] / image.width, FIGURE_PIXELS[1] / image.height)
        image.width, image.height = math.ceil(image.width * scale), math.ceil(image.height * scale)
        self.row += 1
        self.sheet.add_image(image, f"A{self.row}")
        self.sheet.row_dimensions[self.row].height = image.height * 0.75 + 12


def _table_titles(content: list[Block]) -> list[str]:
    titles, heading = [], ""
    for block in content:
        if isinstance(block, Heading):
            heading = plain(block.spans)
        elif isinstance(block, Table):
            titles.append(plain(block.caption) or heading or "Table")
    return titles
