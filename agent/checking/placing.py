"""Tables and figures placed by reference: `table:E3?fields=revenue&last=4`, `figure:E5.1`."""

from __future__ import annotations

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

from agent.evidence.facts import Fact
from agent.evidence.fields import Dangling, Fields, as_number
from agent.evidence.printed_tables import as_printed, columns_of, printed_tables
from agent.evidence.redline import is_redline, redline_spans
from agent.evidence.result import Evidence, KeyKind, Row
from agent.evidence.subjects import company_name, describe, subject_of_fact
from reports.blocks import Spans
from reports.document import Claim, Figure
from reports.markdown import Table
from reports.markdown.figures import SUFFIXES
from sandbox.vocabulary.currencies import currency_sign
from sandbox.vocabulary.formatting import decimals_for, show, signed
from sandbox.vocabulary.measures import label
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import of_kind
from sandbox.vocabulary.periods import ISO_DATE, Period, label_periods, period_label

MAX_ROWS = 60
MAX_ROWS_ASKED = 500
MAX_COLUMNS = 12
MAX_CELLS_IN_REPORT = 50_000
REDLINES_SHOWN = 5
MISSING = "–"

_TARGET = re.compile(r"(table|figure):([Ee]\d{1,9})(?:\.(\d{1,4}))?(?:\?(.*))?")
_NOT_SHOWN = {"key", "symbol", "currency", "url", "accession", "cik"}
_WHOLE_NUMBER = re.compile(r"(?:^|_)(?:year|seed|cik|id)$")


class Scale(NamedTuple):
    """The unit that a run of cells shares, which then stands once, in their heading."""

    heading: str = ""
    divisor: float = 1.0
    decimals: int = 0


def place(target: str, caption: str, fields: Fields) -> Table | Figure:
    if not (match := _TARGET.fullmatch(target)):
        raise Dangling("Its reference names no evidence.")
    evidence = fields.evidence(match[2])
    if match[1] == "figure":
        return _figure(evidence, int(match[3] or 1), caption)
    options = {
        name.lower(): [item for part in unquote(listed).split(",") if (item := part.strip())]
        for name, _, listed in (option.partition("=") for option in re.split("&(?:amp;)?(?=[a-z]+=)", match[4] or ""))
    }
    maker, caption = _TableMaker(evidence, fields, options), caption or evidence.result.title
    if tables := list(printed_tables(evidence.result).values()):
        if match[3] and not 1 <= int(match[3]) <= len(tables):
            raise Dangling(f"{evidence.id} has no table {match[3]}.")
        if not match[3] and len(tables) > 1 and "rows" not in options:
            raise Dangling(f"{evidence.id} holds {len(tables)} tables, and the reference names none.")
        return maker.printed(caption, tables[int(match[3]) - 1] if match[3] else evidence.result.rows)
    return maker.table(caption)


def figures_of(evidence: Evidence) -> list[Figure]:
    drawn = enumerate(evidence.result.figures, 1)
    return [_figure(evidence, number, "") for number, figure in drawn if figure.media_type in SUFFIXES]


def _figure(evidence: Evidence, number: int, caption: str) -> Figure:
    figures = evidence.result.figures
    if not 1 <= number <= len(figures) or figures[number - 1].media_type not in SUFFIXES:
        raise Dangling(f"{evidence.id} has no figure {number}.")
    figure = figures[number - 1]
    name = f"{evidence.id}-{number}{SUFFIXES[figure.media_type]}"
    caption = (caption or figure.caption) + " (some of its data is doubtful)" * evidence.result.has_doubts
    return Figure(**vars(figure) | {"name": name, "caption": caption})


class _TableMaker:
    def __init__(self, evidence: Evidence, fields: Fields, options: dict[str, list[str]]) -> None:
        self.evidence = evidence
        self.fields = fields
        self.options = options
        self.notes: list[str] = []
        self.blanks: set[tuple[str, str]] = set()

    def table(self, caption: str) -> Table:
        result, asked = self.evidence.result, self.options.get("fields", [])
        in_rows = {name for row in result.rows for name in row}
        if is_redline(result):
            table = self._redline()
        elif not result.rows or (asked and in_rows.isdisjoint(asked)):
            table = self._values(self._names([result.values]))
        else:
            rows = self._rows()
            periods = {period: row for row in rows if (period := Period.parse(str(row.get("key"))))}
            if self._kinds(rows) == {"period"} and len(periods) == len(rows) <= MAX_COLUMNS:
                table = self._statement([periods[period] for period in sorted(periods)], self._names(rows))
            else:
                table = self._listing(rows, self._names(rows))
        causes = [note for note in of_kind(result.notes, "missing") if any(note.covers(*cell) for cell in self.blanks)]
        self.notes += for_readers(causes, {name for name, _ in self.blanks})
        table.caption, table.note = caption, " ".join(self.notes)
        return table

    def printed(self, caption: str, rows: list[Row]) -> Table:
        """A filing's table with its own labels, sub-headings and digits."""
        result = self.evidence.result
        if keys := self.options.get("rows"):
            by_key = {name.casefold(): row for row in rows for name in (row["key"], row["key"].rpartition(":")[2])}
            self._note_absent([key for key in keys if key.casefold() not in by_key])
            rows = [by_key[key] for key in dict.fromkeys(map(str.casefold, keys)) if key in by_key]
            if not rows:
                raise Dangling(f"{self.evidence.id} has none of the rows asked for.")
        if len(rows) > MAX_ROWS_ASKED:
            self.notes.append(f"The first {MAX_ROWS_ASKED} of {len(rows):,} rows.")
            rows = rows[:MAX_ROWS_ASKED]
        names = self._names([{name: as_printed(result, row, name) or None for name in columns_of(row)} for row in rows])
        lines: list[list[str | Claim]] = []
        under = None
        for row in rows:
            if row["under"] and row["under"] != under:
                lines.append([f"{row['under']}:", *[""] * len(names)])
            under = row["under"]
            lines.append(
                ["of which " * ("parent" in row) + row["label"], *(self._printed_cell(row, name) for name in names)]
            )
        if any(name in row.get("doubtful", {}) for row in rows for name in names):
            self.notes.append("A figure is left out where its scale or its column cannot be told.")
        header = ["", *(result.scope(name, "").label or name for name in names)]
        numeric = [False, *(any(isinstance(row.get(name), int | float) for row in rows) for name in names)]
        return Table(caption, header, lines, numeric, " ".join(self.notes))

    def _printed_cell(self, row: Row, name: str) -> str | Claim:
        text = as_printed(self.evidence.result, row, name)
        if isinstance(row.get(name), int | float):
            return _claim(self.fields.fact(self.evidence, name, row[name], row), text)
        return MISSING if name in row.get("doubtful", {}) else text

    def _redline(self) -> Table:
        rows = self._rows() if "rows" in self.options else self.evidence.result.rows[:REDLINES_SHOWN]
        if (total := len(self.evidence.result.rows)) > len(rows):
            self.notes.append(f"{len(rows)} of {total} changed passages.")
        self.notes.append("New words are in bold, and those that were dropped are struck out.")
        cells: list[list[str | Spans]] = [[str(row["change"]).capitalize(), redline_spans(row, 12)] for row in rows]
        return Table("", ["Change", "Passage"], cells, [False, False])

    def _rows(self) -> list[Row]:
        rows, keys = self.evidence.result.rows, self.options.get("rows")
        if keys:
            by_key = {key.casefold(): row for key, row in self.evidence.rows_by_key.items()}
            self._note_absent([key for key in keys if key.casefold() not in by_key])
            rows = [by_key[key] for key in dict.fromkeys(map(str.casefold, keys)) if key in by_key]
            if not rows:
                raise Dangling(f"{self.evidence.id} has none of the rows asked for.")
        last = next((int(n) for n in self.options.get("last", []) if re.fullmatch("[1-9][0-9]{0,8}", n)), 0)
        count = min(last, MAX_ROWS_ASKED) if last else MAX_ROWS_ASKED if keys else MAX_ROWS
        if len(rows) <= count:
            return rows
        dated = self._kinds(rows) <= {"period", "date"}
        if count != last:
            self.notes.append(f"The {'latest' if dated else 'first'} {count} of {len(rows):,} rows.")
        if dated:
            return sorted(rows, key=lambda row: row["key"])[-count:]
        return rows[-count:] if last and not _newest_first(rows) else rows[:count]

    def _kinds(self, rows: list[Row]) -> set[KeyKind | None]:
        return {self.evidence.result.kind_of(str(row.get("key", ""))) for row in rows}

    def _naming_fields(self, rows: list[Row]) -> list[str]:
        """Segments and printed lines are shown under the filer's words for them, in place of their keys."""
        result = self.evidence.result
        fields = ["period", "member"] if result.keyed_by == "period_and_member" else ["label"] if result.columns else []
        return fields if all(field in row for row in rows for field in fields) else []

    def _names(self, rows: list[Row]) -> list[str]:
        present = dict.fromkeys(name for row in rows for name in row)
        if asked := list(dict.fromkeys(self.options.get("fields", []))):
            self._note_absent([name for name in asked if name not in present])
            names = [name for name in asked if name in present and name != "key"]
        else:
            shown = (name for name in present if name not in _NOT_SHOWN)
            names = [name for name in shown if any(isinstance(row.get(name), str | int | float) for row in rows)]
        if not names:
            raise Dangling(f"{self.evidence.id} has none of the fields asked for.")
        return names[:MAX_ROWS_ASKED]

    def _note_absent(self, names: list[str]) -> None:
        if names:
            self.notes.append(f"Not in the source: {label_periods(', '.join(names))}.")

    def _values(self, names: list[str]) -> Table:
        values = self.evidence.result.values
        labels = {name: self.evidence.result.scope(name, "").label or label(name) for name in names}
        rows = [[labels[name], _cell(self._field(name, values[name]), values[name], Scale())] for name in names]
        return Table("", ["Measure", "Value"], rows, [False, True])

    def _statement(self, periods: list[Row], names: list[str]) -> Table:
        found = {name: [self._field(name, row.get(name), row) for row in periods] for name in names}
        amounts = [abs(f.number or 0) for line in found.values() for f in line if f and _is_amount(f)]
        rows: list[list[str | Claim]] = []
        for name, line in found.items():
            scale = _scale(line, max(amounts, default=0), in_full=True)
            cells = (_cell(field, row.get(name), scale) for field, row in zip(line, periods, strict=True))
            rows.append([label(name) + scale.heading, *cells])
        header = ["Period", *(period_label(row["key"]) for row in periods)]
        return Table("", header, rows, [False] + [True] * len(periods))

    def _listing(self, rows: list[Row], names: list[str]) -> Table:
        if len(names) > MAX_COLUMNS and "fields" not in self.options:
            self.notes.append(f"The first {MAX_COLUMNS} of {len(names)} fields.")
            names = names[:MAX_COLUMNS]
        keys = [str(row.get("key", "")) for row in rows]
        header, numeric = [], []
        columns: list[list[str | Claim]] = []
        kinds = self._kinds([row for row in rows if row.get("key") != "Portfolio"])
        naming = self._naming_fields(rows)
        names = list(dict.fromkeys([*naming, *names]))
        repeated = naming or [str(row.get(names[0])) for row in rows] == keys
        if not repeated and (not _only_counts(keys) or (any(keys) and not _labels_rows(rows, names[0]))):
            header, numeric, columns = [_key_heading(keys, kinds)], [False], [[*_key_labels(keys)]]
        for name in names:
            line = [self._field(name, row.get(name), row) for row in rows]
            scale = _scale(line, max((abs(field.number or 0) for field in line if field), default=0), in_full=False)
            declared = self.evidence.result.scope(name, "").label
            header.append((declared or (name.upper() if name.upper() in keys else label(name))) + scale.heading)
            numeric.append(any(line))
            columns.append([_cell(field, row.get(name), scale) for field, row in zip(line, rows, strict=True)])
        return Table("", header, [list(row) for row in zip(*columns, strict=True)], numeric)

    def _field(self, name: str, value: Any, row: Row | None = None) -> Fact | None:
        if value is None:
            self.blanks.add((name, str(row.get("key", "")) if row else ""))
        if (
            isinstance(value, str)
            or as_number(value) is None
            or (isinstance(value, int) and _WHOLE_NUMBER.search(name) and not self._measured(name))
        ):
            return None
        return self.fields.fact(self.evidence, name, value, row)

    def _measured(self, name: str) -> bool:
        return self.evidence.result.units.get(name, "count") not in ("count", "years")


def _newest_first(rows: list[Row]) -> bool:
    """Whether rows with keys that are not dates, such as news or filings, carry a date that falls down the list."""
    return any(
        ISO_DATE.match(str(value)) and str(value) > str(rows[-1].get(name) or "") for name, value in rows[0].items()
    )


def _only_counts(keys: list[str]) -> bool:
    return all(re.fullmatch(r"(?:[a-z]+_)?\d{0,3}|https?:.*|[\w-]{24,}", key) for key in keys)


def _labels_rows(rows: list[Row], name: str) -> bool:
    """Whether the first field tells the rows apart, so that keys which merely number them can go."""
    cells = [row.get(name) for row in rows]
    names_it = isinstance(cells[0], str) or str(rows[0].get("key")).partition("_")[0] in name.split("_")
    return names_it and None not in cells


def _key_heading(keys: list[str], kinds: set[KeyKind | None]) -> str:
    if kinds and kinds <= {"date", "period"}:
        return "Date" if all(map(ISO_DATE.match, keys)) else "Period"
    return "Symbol" if kinds == {"symbol"} else "Item"


def _key_labels(keys: list[str]) -> list[str]:
    if all(re.fullmatch(r"year_\d+", key) for key in keys):  # A projection; among months they would be maturities.
        return [key.replace("year_", "Year ") for key in keys]
    return [label(key) if re.fullmatch(r"[a-z][a-z0-9_]*", key) else label_periods(key) for key in keys]


def _is_amount(field: Fact) -> bool:
    return field.unit.kind == "money" and not field.unit.per_share


def _scale(line: list[Fact | None], largest: float, in_full: bool) -> Scale:
    """A statement is in millions, as filings are. A listing takes the scale that leaves each column a few digits."""
    found = [field for field in line if field]
    if not found or len({field.unit_name for field in found}) > 1:
        return Scale()
    unit, sizes = found[0].unit, [abs(field.number or 0) for field in found]
    if unit.name == "fraction":
        return Scale(decimals=1 if max(sizes) >= 0.1 else 2)
    if unit.kind == "money" and unit.factor == 1:
        sign = currency_sign(unit.currency)
        # Under a heading of millions, a trade of 400,000 would read 0.4.
        has_small_amounts = not in_full and largest < 1e8 and any(0 < size < 1e6 for size in sizes)
        if unit.per_share or largest < 1e6 or has_small_amounts:
            decimals = 0 if largest >= 1e5 and not unit.per_share else decimals_for(max(sizes), 2)
            return Scale(f" ({sign.strip()})", 1.0, decimals)
    elif unit.name == "shares" and max(sizes) >= 1e6:
        sign, largest = "", max(sizes)
    else:
        return Scale()
    steps = ((1e13, 1e9, "B"), (1e6, 1e6, "M")) if in_full or not sign else ((1e10, 1e9, "B"), (1e6, 1e6, "M"))
    divisor, letter = next((divisor, letter) for floor, divisor, letter in steps if largest >= floor)
    whole = largest / divisor >= 1000 and (in_full or letter == "M")
    return Scale(f" ({sign}{letter})", divisor, decimals_for(max(sizes) / divisor, 0 if whole else 1))


def _cell(field: Fact | None, value: Any, scale: Scale) -> str | Claim:
    if field is None or field.number is None:
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if isinstance(value, list):
            return ", ".join(item for item in value[:20] if isinstance(item, str)) or MISSING
        return label_periods(str(value)[:400]) if isinstance(value, str | int) else MISSING
    if scale.heading:
        size = abs(field.number) / scale.divisor
        text = signed(field.number, f"{size:,.{decimals_for(size, scale.decimals, 1)}f}")
    elif field.unit_name == "fraction":
        decimals = scale.decimals or (1 if abs(field.number) >= 0.1 else 2)
        text = signed(field.number, f"{abs(field.number):,.{decimals}%}")
    else:
        text = show(
            field.number * (field.unit.factor if field.unit_name is None else 1), field.unit_name or _implied(field)
        )
    return _claim(field, text)


def _claim(field: Fact, text: str) -> Claim:
    return Claim(
        id=0,
        text=text,
        status="assumed" if field.assumed else "verified",
        reference=field.reference,
        value=field.number,
        unit=field.unit_name,
        source_text=text,
        reason="It was given to the calculation or typed into its code." if field.assumed else "",
        cited=[field.cited],
        placed=True,
        meaning=None if field.assumed else "confirmed",
        about=describe(subject_of_fact(field), {field.entity: company_name(field.evidence) or field.entity}),
    )


def _implied(field: Fact) -> str | None:
    return "fraction" if field.unit.kind == "ratio" else None
