"""The main lines of a printed statement, found by their labels, whatever concept the company tagged them with."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from agent.market.sec.as_reported import statement_numbers
from agent.market.sec.concepts import PAYMENTS
from agent.market.sec.facts import Fact, Span
from agent.market.sec.inline import WORD, TaggedNumber
from agent.market.sec.tagged_reports import TaggedReport, span_of

_PROFIT = r"net (\(loss\) ?/? ?)?(income|earnings|loss|profit)( ?/? ?\((loss|income)\))?"
_PROPERTY = r"(property|properties|plant|equipment|premises|fixed assets)"
# For each line, its labels from the most certain to the least.
LABELS: dict[str, dict[str, tuple[str, ...]]] = {
    "income_statement": {
        "revenue": (
            r"total (net |operating )?(revenues?|sales)(,? net( of interest expense)?| and other income)?",
            r"(net |operating )?(revenues?|sales)(, net)?",
        ),
        "net_income": (
            rf"{_PROFIT} (attributable|applicable) to (?!.*(non-?controlling|minority|participating)).*",
            _PROFIT,
        ),
    },
    "balance_sheet": {
        "cash": (r"(total )?cash and (cash )?equivalents", r"cash( and due from banks)?"),
        "total_assets": ("total assets",),
    },
    "cash_flow": {"operating_cash_flow": (r"(net )?cash .*\boperating activities",)},
}
SPENDING = re.compile(
    rf"capital (expenditures?|spending)|(purchase|addition|acquisition|payment|expenditure)s? .*{_PROPERTY}"
)
NOT_SPENDING = re.compile(r"proceeds|sales? |dispos|accrued|unpaid|business|total")
BORROWING = re.compile(
    r"\bdebt\b|borrowings?|(notes|loans?|mortgages?) payable|(senior|convertible) notes|commercial paper|term loan"
    r"|debentures|facilit(y|ies)|lines? of credit"
)
NOT_BORROWING = re.compile(r"^total|interest|operating lease|derivative|closure|exit")


def printed_lines(report: TaggedReport, kind: str) -> Iterator[tuple[str, Span, Fact]]:
    for span, column in _columns(report, kind).items():
        found = {line: _first(column, labels) for line, labels in LABELS[kind].items()}
        if kind == "balance_sheet":
            found |= _borrowings(column)
        if kind == "cash_flow":
            investing = _between(column, ".*operating activities", ".*investing activities")
            found["capital_expenditure"] = _labelled(investing, SPENDING, NOT_SPENDING)
        for line, rows in found.items():
            if rows:
                yield line, span, _as_fact(report, rows, line in PAYMENTS)


def _columns(report: TaggedReport, kind: str) -> dict[Span, list[TaggedNumber]]:
    """One number for each row and period. A row for one part of the business, as a lender's debt is, counts too."""
    tables = {number.table for number in statement_numbers(report, kind)}
    cells: dict[tuple[Span, object], list[TaggedNumber]] = defaultdict(list)
    for number in report.tags.numbers:
        if number.value is not None and number.unit == report.currency and number.table in tables:
            span, cell = span_of(number), number.cell
            # An amount among the words of a label is an aside, such as an allowance.
            if (
                span
                and (span[1] == 0) == (kind == "balance_sheet")
                and cell is not None
                and not WORD.search(cell.text_content())
            ):
                cells[span, cell.getparent()].append(number)
    columns: dict[Span, list[TaggedNumber]] = defaultdict(list)
    for (span, _), numbers in cells.items():
        whole = [number for number in numbers if not number.dimensions]
        columns[span] += whole[:1] or (numbers if len(numbers) == 1 else [])
    return columns


def _borrowings(column: list[TaggedNumber]) -> dict[str, list[TaggedNumber]]:
    liabilities = _between(column, "total assets", "total liabilities.*")
    rows = _labelled(liabilities, BORROWING, NOT_BORROWING)
    found = {"total_debt": _first(liabilities, ("total (debt|borrowings)",)) or rows}
    if current := _between(column, "total assets", "total current liabilities"):
        found["short_term_debt"] = [row for row in rows if row in current]
        found["long_term_debt"] = [row for row in rows if row not in current]
    return found


def _first(column: list[TaggedNumber], labels: tuple[str, ...]) -> list[TaggedNumber]:
    return [n for label in labels for n in column if not n.dimensions and re.fullmatch(label, _label(n))][:1]


def _between(column: list[TaggedNumber], after: str, before: str) -> list[TaggedNumber]:
    """The rows between two totals, or none if either is not printed."""
    rest = list(dropwhile(lambda number: not re.fullmatch(after, _label(number)), column))[1:]
    rows = list(takewhile(lambda number: not re.fullmatch(before, _label(number)), rest))
    return rows if len(rows) < len(rest) else []


def _labelled(rows: list[TaggedNumber], wanted: re.Pattern[str], unwanted: re.Pattern[str]) -> list[TaggedNumber]:
    """A row that is labelled only with a part of the business is known by the words of its concept."""
    words = [(row, f"{_label(row)} {_concept_words(row) if row.dimensions else ''}") for row in rows]
    return [row for row, text in words if wanted.search(text) and not unwanted.search(text)]


def _label(number: TaggedNumber) -> str:
    return re.sub(r"\s*\((notes? [^)]*|\w|(includ|net of|amounts?)[^)]*)\)|:$", "", number.label.lower()).strip()


def _concept_words(number: TaggedNumber) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", " ", number.concept.rpartition(":")[2]).lower()


def _as_fact(report: TaggedReport, rows: list[TaggedNumber], paid: bool) -> Fact:
    values = [abs(row.value or 0) if paid else row.value or 0 for row in rows]
    printed = " + ".join(f"{value:,} (“{row.label}”)" for value, row in zip(values, rows, strict=True))
    filing = report.filing
    return Fact(
        filing.filed, filing.accession, filing.form, rows[0].concept, sum(values), rows[0].start, None, None, printed
    )
