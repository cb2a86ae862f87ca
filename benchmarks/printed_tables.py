"""How much of a filing's tagged tables the table reader recovers from the print alone."""

import re
from collections import Counter

from lxml import etree

from agent.market.sec.documents import ParsedDocument, cells_of, parse_html
from agent.market.sec.inline import read_tags
from agent.market.sec.tables.dates import Calendar, When
from agent.market.sec.tables.reading import read_tables
from benchmarks.reporting import report
from tests.support.sec import filed_document
from tests.support.shared import shared_folder

# Each with the month and day on which its fiscal year ends, and whether it is an annual report.
FILINGS = {
    "Filings that the reader was written against": {
        "nvda-10-k-2025-02-26.html": ((1, 26), True),
        "nvda-10-k-fy2024.html": ((1, 28), True),
        "nvda-10-q-2025-08-27.html": ((1, 25), False),
        "aapl-10-k-2024-11-01.html": ((9, 28), True),
        "aapl-10-k-fy2025.html": ((9, 27), True),
        "aapl-10-q-2025q2/aapl-20250329.htm": ((9, 27), False),
        "trv-10-q-2023.html": ((12, 31), False),
        "cabot-def14a.html": ((9, 30), False),
    },
    "American Express, unseen until then": {"axp-10-q-2023.html": ((12, 31), False)},
    "Rocket, unseen until then": {"rkt-10-k-2023.html": ((12, 31), True)},
}
# What may stand beside the tag in a cell that holds one figure: signs, a footnote mark, or a word for its unit.
BESIDE_A_FIGURE = re.compile(r"\(\w{1,2}\)|\b(?:years?|days|bps|pts|[mb]illion|[xMB])\b|[\W_]")


def tagged_cells(body):
    """By place, each cell that is one tagged figure: the tag, and its size with the sign that is printed."""
    root = parse_html(body)
    by_element = {number.element: number for number in read_tags({"": root}).numbers if number.value is not None}
    cells, in_words = {}, 0
    for t, table in enumerate(root.iter("table")):
        for r, row in enumerate(table.iter("tr") if table.find(".//table") is None else ()):
            before = ""
            for c, cell in enumerate(cells_of(row)):
                text = cell.text_content().strip()
                if inside := [by_element[element] for element in cell.iter() if element in by_element]:
                    digits = inside[0].element.text_content().strip()
                    head, _, tail = text.partition(digits) if digits else (text, "", "")
                    if BESIDE_A_FIGURE.sub("", f"{head} {tail}"):
                        in_words += 1
                    else:
                        negative = re.search(r"[(−-]\W*$", head) or before in ("(", "$(")
                        cells[t, r, c] = inside[0], abs(inside[0].value) * (-1 if negative else 1)
                before = text
    return cells, in_words


def without_tags(body):
    root = parse_html(body)
    etree.strip_elements(root, "ix:header", with_tail=False)
    etree.strip_tags(root, *{element.tag for element in root.iter() if element.tag.startswith("ix:")})
    stripped = etree.tostring(root, method="html")
    assert b"contextref" not in stripped
    return stripped


def score(body, year_end=(12, 31), annual=False):
    """Counts of cells that are `right`, `withheld` or `wrong`, and the same for their units and periods."""
    expected, in_words = tagged_cells(body)
    tables = read_tables(ParsedDocument(without_tags(body))).values()
    read = {
        (cell.place.table, cell.place.row, cell.place.cell): cell
        for table in tables
        for line in table.lines
        for cell in line.cells[::-1]  # Of a range's two ends, the first is compared.
    }
    calendar, counts = Calendar(year_end, annual=annual), Counter(cells=len(expected), in_words=in_words)
    for place, (tag, value) in expected.items():
        cell = read.get(place)
        outcomes = {"": _outcome(cell and cell.value, value)}
        if cell:
            period = calendar.period(cell.when) or cell.when.end
            tagged = calendar.period(When.between(tag.start, tag.end)) or When.between(None, tag.end).end
            # A payment due in a later year is printed for that year, and tagged with the day of the balance sheet.
            if not (cell.dated_by_row and tag.start is None and not cell.when.month):
                outcomes["period "] = _outcome(period and _closing(period, tag), _closing(tagged, tag))
            if unit := {"USD": "USD", "USD/shares": "USD/share", "shares": "shares"}.get(tag.unit):
                outcomes["unit "] = _outcome(cell.unit, unit)
        for aspect, outcome in outcomes.items():
            counts[aspect + outcome] += 1
    return counts


def _closing(period, tag):
    """A balance is right under any period that ends on its day."""
    return getattr(period, "quarters_elapsed", period) if tag.start is None else period


def _outcome(found, expected):
    if found is None:
        return "withheld"
    return "right" if found == expected else "wrong"


def report_scores():
    for group, filings in FILINGS.items():
        counts = Counter()
        for name, (year_end, annual) in filings.items():
            counts += score(filed_document(shared_folder(), name), year_end, annual)
        cells = counts["cells"]
        print(f"{group}: {cells:,} cells, and {counts['in_words']} figures tagged within words, which are not counted")
        report("  recovered, %", 100 * counts["right"] / cells, at_least=98)
        report("  wrong, %", 100 * counts["wrong"] / cells, at_most=0.3)
        for aspect in ("unit", "period"):
            tally = ", ".join(
                f"{counts[f'{aspect} {outcome}']:,} {outcome}" for outcome in ("right", "withheld", "wrong")
            )
            print(f"  {aspect}s: {tally}")
