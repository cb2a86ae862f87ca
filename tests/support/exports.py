"""Reports to export, and readers that open each exported format as its users' programs would."""

import functools
import io
import re
import subprocess
import tempfile
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
from lxml import etree, html
from PIL import Image

from agent.checking.reading import read
from agent.evidence.result import Artifact, Evidence, Origin, Result, Source
from reports.exports import FORMATS, export
from reports.markdown import folder_figures, read_markdown
from tests.support.shared import ROOT, shared_folder

DAY = date(2025, 3, 3)
CANARY = "CANARY-7731"
FILING = "https://example.com/filings/10-K"

CHECKED = """# Acme review

## Results

Revenue was [$130.5B](ev:E1.revenue[FY2025]), up [114%](ev:E1.revenue[FY2025]/E1.revenue[FY2024]-1).
The close was [$57.00](ev:E2.price). We assume [9%](ev:assumed) growth, and a backlog of $4.4B.

![Income](table:E1)

| Measure | Value |
|--|--:|
| Close | [$61.00](ev:E2.price) |
| Net margin | [55.8%](ev:E1.net_income[FY2025]/E1.revenue[FY2025]) |

![Price chart](figure:E2.1)
"""


def picture(size=(320, 200), format="PNG"):
    data = io.BytesIO()
    Image.new("RGB", size, "navy").save(data, format)
    return data.getvalue()


def evidence():
    income = Result(
        title="Acme income statement",
        rows=[
            {"key": "FY2025", "revenue": 130_497_000_000, "net_income": 72_880_000_000},
            {"key": "FY2024", "revenue": 60_922_000_000, "net_income": 29_760_000_000},
        ],
        units={"revenue": "USD", "net_income": "USD"},
        source=Source(provider="sec", as_of="2025-02-26", retrieved_at="2025-03-03T09:00:00+00:00"),
        origins={"FY2025": {"revenue": Origin(form="10-K", filed="2025-02-26", url=FILING)}},
    )
    quote = Result(
        title="Acme quote",
        values={"price": 50.0},
        units={"price": "USD/share"},
        source=Source(provider="sample", as_of="2025-02-14", retrieved_at="2025-03-03T09:00:00+00:00", sample=True),
        figures=[Artifact(name="chart.png", media_type="image/png", data=picture())],
    )
    return {
        "E1": Evidence(id="E1", tool="get_income_statement", arguments={}, result=income),
        "E2": Evidence(id="E2", tool="get_quote", arguments={}, result=quote),
    }


def check(markdown):
    return read(markdown, evidence().get)


@functools.cache
def named_report(name):
    if name == "checked":
        return check(CHECKED)
    if name == "awkward":
        return read_markdown((ROOT / "tests/reports/exports/awkward-report.md").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, "report")
        (folder / "figures").mkdir(parents=True)
        (folder / "figures/revenue.png").write_bytes(picture())
        for place in (folder, folder.parent):
            (place / "canary.txt").write_text(CANARY)
        source = (shared_folder() / "reports/tricky-report.md").read_text(encoding="utf-8")
        return read_markdown(source, folder_figures(folder))


@functools.cache
def exported(name, format):
    return export(named_report(name), format, author="Equity Research", firm="Example Capital", date=DAY)


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pdf_text(data, *options):
    return subprocess.run(
        ["pdftotext", *options, "-", "-"], input=data, capture_output=True, check=True
    ).stdout.decode()


def words_outside(data, margin):
    """The words of a PDF that reach into its side margins or off the top or the foot of a page."""
    return [
        word.text
        for page in html.fromstring(pdf_text(data, "-bbox").encode()).iter("page")
        for word in page
        if not margin - 1.5
        <= float(word.get("xmin"))
        <= float(word.get("xmax"))
        <= float(page.get("width")) - margin + 1.5
        or not 0 <= float(word.get("ymin")) <= float(word.get("ymax")) <= float(page.get("height"))
    ]


def workbook(data, values=False):
    return openpyxl.load_workbook(io.BytesIO(data), data_only=values)


def text_of(data, format):
    """All the text that a reader would see, with its whitespace collapsed."""
    if FORMATS[format].media_type == "application/pdf":
        text = pdf_text(data, "-raw")
    elif format == "html":
        text = html.fromstring(data.decode()).body.text_content()
    elif format == "xlsx":
        text = " ".join(str(cell) for sheet in workbook(data, True) for row in sheet.values for cell in row if cell)
    elif format == "md":
        text = html.fromstring(read_markdown(members(data)["report.md"].decode()).html).text_content()
    elif format == "tex":
        text = members(data)["slides.tex"].decode().replace("\\$", "$").replace("{[}", "[").replace("{]}", "]")
    else:
        shown = re.compile(r"word/(document|footnotes|header\d|footer\d)\.xml|ppt/slides/slide\d+\.xml")
        roots = [etree.fromstring(part) for name, part in members(data).items() if shown.fullmatch(name)]
        text = " ".join("".join(each.xpath(".//*[local-name()='t']/text()")) for r in roots for each in r.iter("{*}p"))
    return " ".join(text.split())


def libreoffice(folder, to, **files):
    """Convert each file, given as NAME=(suffix, bytes). A workbook that openpyxl saved is recalculated on the way."""
    paths = [folder / f"{name}.{suffix}" for name, (suffix, _) in files.items()]
    for path, (_, data) in zip(paths, files.values(), strict=True):
        path.write_bytes(data)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", to, "--outdir", folder / "out", *paths]
    subprocess.run(command, capture_output=True, check=True)
    return {name: (folder / "out" / f"{name}.{to}").read_bytes() for name in files}


def resaved(book):
    """openpyxl keeps no stored values, so whoever opens the result has to compute every formula."""
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
