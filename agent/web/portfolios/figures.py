"""A tool's result as a portfolio's panel: a few figures above, a chart, and a table, each number with its source."""

from __future__ import annotations

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agent.checking.placing import MAX_ROWS_ASKED
from agent.checking.reading import read
from agent.evidence.result import Evidence, Result, Row
from agent.tools.context import ToolContext
from agent.web.companies.content import Cell, Content, placement, showing, table_of, tables_of
from agent.web.companies.links import symbol_url
from reports.blocks import Spans, plain
from reports.document import Report
from sandbox.chart import Chart
from sandbox.vocabulary.csv_cells import BYTE_ORDER_MARK, as_digits, as_text
from sandbox.vocabulary.currencies import currency_decimals, currency_sign
from sandbox.vocabulary.formatting import decimals_for, signed
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import Kind, of_kind
from sandbox.vocabulary.units import unit_of

MOST_WARNINGS = 8
# Fields, each with its heading.
Labels = Mapping[str, str]


@dataclass
class Figures:
    """`rows` are those of the evidence that the table shows, under `key_label`. By default they are all."""

    evidence: Evidence
    headline: Labels
    columns: Labels
    key_label: str = "Holding"
    rows: Sequence[Row] | None = None
    chart: Chart | None = None
    remark: str = ""

    def content(self, context: ToolContext) -> Content:
        result, rows = self.evidence.result, self._rows()
        headline = {name: label for name, label in self.headline.items() if name in result.values}
        columns = self._columns()
        shown = result.model_copy(update={"rows": rows[:MAX_ROWS_ASKED]})
        # A field that is in the rows too is taken from them, so the figures above are placed from a copy with none.
        bare = self._placed(context, result.model_copy(update={"rows": []}), headline)
        report = self._placed(context, shown, columns) if columns else bare
        above = tables_of(bare)[0].rows[1:] if headline else []
        for claim in bare.claims if columns else ():
            claim.id += len(report.claims)
        lines = [[label, _cell(line[1])] for label, line in zip(headline.values(), above, strict=True)]
        tables = [table_of(["", ""], lines)]
        if columns:
            placed = zip(shown.rows, tables_of(report)[0].rows[1:], strict=True)
            lines = [[str(row["key"]), *map(_cell, line[-len(columns) :])] for row, line in placed]
            rest = f"The first {MAX_ROWS_ASKED} of {len(rows):,}. The download has all." * (len(rows) > MAX_ROWS_ASKED)
            tables.append(table_of([self.key_label, *columns.values()], lines, rest))
        links = [symbol_url(row["key"]) if self.key_label == "Holding" else "" for row in shown.rows]
        warnings, caveats = self._notes("suspect", "missing")[:MOST_WARNINGS], self._notes("caveat")[:MOST_WARNINGS]
        details = {"warnings": warnings, "remark": " ".join([self.remark, *caveats]).strip()}
        return Content(showing(report, *tables), self.chart, links, details, has_headline=True)

    def csv(self) -> bytes:
        """Every digit, with rates as fractions. The figures above the table follow it."""
        written, result, columns = io.StringIO(), self.evidence.result, self._columns()
        writer = csv.writer(written, lineterminator="\n")
        if columns:
            currency = ["currency"] * any("currency" in row for row in self._rows())
            writer.writerow([self.key_label, *columns.values(), *["Currency"] * len(currency)])
            writer.writerows(
                [_csv_cell(row.get(name)) for name in ("key", *columns, *currency)] for row in self._rows()
            )
            writer.writerow([])
        above = [(label, result.values.get(name)) for name, label in self.headline.items() if name in result.values]
        about = [("Currency", result.values.get("currency")), ("As of", result.source.as_of)]
        warnings = [("Note", note) for note in self._notes("suspect", "missing", "bias", "caveat")]
        warnings += [("Note", "This is sample data, not today's market.")] * result.source.sample
        warnings += [("Note", "Some prices are stale.")] * result.source.stale
        writer.writerows([label, _csv_cell(value)] for label, value in (*above, *about, *warnings))
        return (BYTE_ORDER_MARK + written.getvalue()).encode()

    def _notes(self, *kinds: Kind) -> Sequence[str]:
        notes = of_kind(self.evidence.result.notes, *kinds)
        return for_readers(note for note in notes if note.is_about(*self.headline, *self.columns))

    def _rows(self) -> Sequence[Row]:
        return self.evidence.result.rows if self.rows is None else self.rows

    def _columns(self) -> Labels:
        rows = self._rows()[:MAX_ROWS_ASKED]
        return {name: label for name, label in self.columns.items() if any(row.get(name) is not None for row in rows)}

    def _placed(self, context: ToolContext, result: Result, fields: Labels) -> Report:
        narrowed = Evidence(**dict(self.evidence) | {"result": result})
        return read(
            placement(narrowed, fields), lambda name: narrowed if name == narrowed.id else context.store.get(name)
        )


def chart_in(evidence: Evidence, number: int) -> Chart | None:
    figures = evidence.result.figures[number : number + 1]
    return Chart.model_validate_json(figures[0].chart) if figures and figures[0].chart else None


def _cell(spans: Spans) -> Cell:
    """A report would put a large portfolio in millions. Its owner expects what a broker's statement shows."""
    claim = next((span.claim for span in spans if span.claim), None)
    if claim is None or claim.value is None:
        return plain(spans)
    unit, size = unit_of(claim.unit), abs(claim.value)
    if unit.kind == "money":
        decimals = decimals_for(size, 2) if unit.per_share else currency_decimals(unit.currency)
        claim.text = signed(claim.value, f"{currency_sign(unit.currency)}{size:,.{decimals}f}")
    elif claim.unit == "shares":
        claim.text = signed(claim.value, f"{size:,.6f}".rstrip("0").rstrip("."))
    elif claim.unit == "fraction":
        claim.text = signed(claim.value, f"{size:,.2%}")
    claim.source_text = claim.text
    return claim


def _csv_cell(value: object) -> str:
    return as_digits(value) if isinstance(value, int | float) else as_text(str(value or ""))
