"""What each figure of a table measures, and in what scale. Where the print leaves that open, the answer is None."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from agent.market.sec.tables import labels
from agent.market.sec.tables.figures import Figure, Form
from agent.market.sec.tables.layout import Entry, Line
from agent.market.sec.tables.scales import Stated, currency_in, stated, without_scale, words_of

# More shares than any but a few companies have. A count that its table's scale would take past this is a whole one.
MOST_SHARES = 10**11
LONGEST_SUM = 12
_FORMS: dict[Form, tuple[str, int]] = {
    "percent": ("fraction", -2),
    "basis points": ("fraction", -4),
    "multiple": ("multiple", 0),
    "years": ("years", 0),
    "days": ("days", 0),
}


class Measured(NamedTuple):
    """The figure times ten to `power` is in whole units or a fraction. `$` in `unit` is the document's own dollar."""

    unit: str | None
    power: int | None


@dataclass
class _Column:
    figures: list[Figure] = field(default_factory=list)
    positions: dict[int, int] = field(default_factory=dict)  # By each figure's id, since two may be equal.
    currency: str | None = None
    percent_above: Figure | None = None
    percents_in_a_row: int = 0
    marked_percent: bool = False
    above: Measured | None = None
    counts: list[tuple[Figure, Measured]] = field(default_factory=list)
    amounts_have_signs: bool | None = None


class _Cell(NamedTuple):
    """`scales` are all that bear on it, nearest first, and `own` those from its row, column and sub-headings."""

    line: Line
    figure: Figure
    column: _Column
    label: str
    headings: list[str]
    own: list[Stated]
    scales: list[Stated]
    currency: str | None

    @property
    def scale(self) -> Stated | None:
        return next((each for each in self.scales if each.power is not None), None)

    @property
    def words(self) -> str:
        return " ".join([self.label, *self.headings])


class Measurer:
    """Reads a table's figures from the top down, since a sign that is printed once holds for the rows below.

    `around` is what the text before the table says of scale, nearest first. With `unscaled_is_whole`, as in a proxy
    statement, money in a table that states no scale is in whole units.
    """

    def __init__(self, lines: list[Line], around: list[Stated], unscaled_is_whole: bool) -> None:
        self._unscaled_is_whole = unscaled_is_whole
        self.took_as_printed = False
        self._columns: dict[tuple[int, int], _Column] = defaultdict(_Column)
        figures = [(line, entry, figure) for line in lines for entry in line.entries for figure in entry.figures]
        decimals: Counter[int] = Counter()
        for line, entry, figure in figures:
            column = self._columns[line.part, entry.column]
            column.positions[id(figure)] = len(column.figures)
            column.figures.append(figure)
            column.currency = column.currency or figure.currency
            if figure.form == "plain" and not figure.is_dash and not labels.near_per_share(line, entry.headings or ()):
                decimals[figure.decimals] += 3 if figure.currency else 1
        # A column of changes may open with "nm %", and print no other % below.
        for part, entry in ((line.part, entry) for line in lines for entry in line.entries):
            if not entry.figures and re.fullmatch(r"\S{1,4} ?%", entry.placed.text):
                self._columns[part, entry.column].marked_percent = True
        self._usual_decimals = min(decimals, key=lambda places: (-decimals[places], places), default=0)
        self._currencies = {column.currency for column in self._columns.values() if column.currency}
        # A heading that is only "(In millions)" is for the whole table, whichever columns it is centred over.
        headings = {text for _, entry, _ in figures for text in entry.headings or ()}
        self._banners = {stated(text) for text in headings if stated(text).power and not without_scale(text)}
        self._around = [*(self._banners if len(self._banners) == 1 else ()), *around]
        cells = (self._cell(*found) for found in figures)
        self._most_shares = max((abs(cell.figure.number) for cell in cells if _is_shares(cell)), default=0)

    def measure(self, line: Line, entry: Entry, figure: Figure) -> Measured:
        cell = self._cell(line, entry, figure)
        form, column = self._form(cell), cell.column
        if figure.form == "percent":
            column.percent_above, column.percents_in_a_row = figure, column.percents_in_a_row + 1
        elif not figure.is_dash or figure.currency:
            column.percents_in_a_row = 0
            column.percent_above = column.percent_above if form == "percent" else None
        if form != "plain":
            return Measured(*_FORMS[form])
        measured = self._shares(cell) or self._per_share(cell) or self._count(cell)
        measured = measured or self._among_counts(cell) or self._countable(cell)
        if not measured:
            measured = self._amount(cell)
            if measured.unit and not figure.is_dash and column.amounts_have_signs is not False:
                column.amounts_have_signs = bool(figure.currency)
        elif measured.unit == "count":
            column.counts.append((figure, measured))
        if cell.label.lower() == "total" and not figure.currency and column.above and column.above.unit == "shares":
            measured = column.above
        column.above = measured
        if figure.power is not None:
            return measured._replace(power=figure.power)
        return measured if figure.number else measured._replace(power=measured.power or 0)

    def _cell(self, line: Line, entry: Entry, figure: Figure) -> _Cell:
        column, headings = self._columns[line.part, entry.column], entry.headings or ()
        label = labels.without_asides(line.label)
        own = [
            said
            for said in map(stated, (label, *headings[::-1], line.parent, *line.sections[::-1]))
            if said.names_a_scale
        ]
        scales = [said for said in (*own, *map(stated, line.corner[::-1]), *self._around) if said.names_a_scale]
        named = currency_in(" ".join(headings)) or next((said.currency for said in scales if said.currency), None)
        currency = figure.currency or column.currency or named
        if currency in labels.SHARED_SIGNS.get(named or "", ()):
            currency = named
        # In "Stock awards ($)" the sign is all that tells money from a number of awards.
        plain = [without_scale(text) + " $" * ("($)" in text) for text in headings if without_scale(text)]
        return _Cell(line, figure, column, label, plain, own, scales, currency)

    def _form(self, cell: _Cell) -> Form:
        figure = cell.figure
        if figure.form != "plain" or figure.currency or figure.power is not None:
            return figure.form
        said = None if cell.column.currency or not cell.headings else labels.form_of(cell.headings[-1])
        return said or labels.form_of(cell.line.label) or ("percent" if self._continues_percents(cell) else "plain")

    def _continues_percents(self, cell: _Cell) -> bool:
        """A % may be printed on a block's first row only. Where it is on every row, a row without it is an amount."""
        figure, column, above = cell.figure, cell.column, cell.column.percent_above
        opens_with_percent = not column.currency and (column.marked_percent or column.figures[0].form == "percent")
        if opens_with_percent and self._currencies:
            return True  # A column of changes or shares, beside the amounts.
        if not above or labels.PER_SHARE.search(cell.label) or labels.COUNT.search(cell.label) or _is_shares(cell):
            return False
        if any(said.currency for said in cell.own) and not labels.RATE.search(cell.label):
            return False
        printed_once = column.percents_in_a_row < 2
        if opens_with_percent:
            return figure.is_dash or printed_once or figure.decimals == above.decimals
        is_rate = bool(labels.RATE.search(" ".join([*cell.line.sections[-1:], cell.label])))
        if figure.is_dash or above.is_dash:
            return is_rate
        amounts = (each.decimals for each in column.figures if each.currency and not each.is_dash)
        is_finer = figure.decimals > min(amounts, default=self._usual_decimals)
        return figure.decimals == above.decimals and (is_finer or (is_rate and printed_once and figure.decimals > 0))

    def _shares(self, cell: _Cell) -> Measured | None:
        if not _is_shares(cell):
            return None
        for said in cell.scales:
            power = said.shares if said.shares is not None else None if said.only_money else said.power
            if power is not None:
                return Measured("shares", power if self._most_shares * 10**power < MOST_SHARES else 0)
        # "Dollars in millions" leaves open whether 460 is in millions too, but not 460,000,000.
        is_whole = not cell.scales or self._unscaled_is_whole or self._most_shares >= 100_000
        return Measured("shares", 0 if is_whole and not cell.figure.decimals else None)

    def _per_share(self, cell: _Cell) -> Measured | None:
        if not labels.near_per_share(cell.line, tuple(cell.headings)):
            return None
        unit, figure = f"{cell.currency}/share" if cell.currency else None, cell.figure
        if figure.decimals >= 2 or figure.decimals > self._usual_decimals:
            return Measured(unit, 0)
        if any(map(labels.PER_SHARE.search, cell.headings)):
            return Measured(unit, 0)
        if figure.is_dash and all(each.is_dash or each.decimals >= 2 for each in cell.column.figures):
            return Measured(unit, 0)
        if labels.PER_SHARE.search(cell.label) and not labels.USED_FOR.search(cell.label):
            return Measured(unit, 0 if figure.is_dash or not cell.scales else None)
        return None

    def _count(self, cell: _Cell) -> Measured | None:
        """A count under "in millions" may be of cards, which are, or of employees, who are not."""
        heads_a_count = not cell.column.currency and any(map(labels.COUNT.search, cell.headings))
        if cell.figure.currency or not (heads_a_count or labels.COUNT.search(cell.label)):
            return None
        if not heads_a_count and cell.figure.number and _adds_up_with_money(cell):
            return None
        scale, words = cell.scale, words_of(cell.words)
        if scale is None or scale.only_money or words & words_of(scale.exceptions):
            power = scale.other_for(words) if scale else None
            return Measured("count", 0 if power is None and not (scale and cell.figure.decimals) else power)
        is_scaled = self._is_its_own(cell) or cell.figure.decimals or not scale.power
        return Measured("count", scale.power if is_scaled else None)

    def _among_counts(self, cell: _Cell) -> Measured | None:
        """Where counts alternate with amounts that all have their sign, a figure with none may be either."""
        figure, column = cell.figure, cell.column
        if figure.currency or figure.is_dash or not (column.counts and column.currency):
            return None
        if len(column.counts) > 1 and sum(count.number for count, _ in column.counts[-LONGEST_SUM:]) == figure.number:
            return column.counts[-1][1]
        is_scaled = cell.scale and cell.scale.power and not self._is_its_own(cell)
        is_named = labels.MONEY.search(cell.label) or labels.AVERAGE_OF_NO_AMOUNT.search(cell.words)
        return Measured(None, None) if is_scaled and not is_named and column.amounts_have_signs else None

    def _countable(self, cell: _Cell) -> Measured | None:
        """A line such as "Restaurants" is money only where words say so, or where it adds up with money."""
        scale, things = cell.scale, labels.COUNTABLE.search(cell.label)
        if not (things and scale and scale.power) or cell.figure.currency or self._is_its_own(cell):
            return None
        words = " ".join([cell.words, cell.line.parent, *cell.line.sections[-1:]])
        if labels.MONEY.search(words) or labels.PAID.search(cell.label) or _adds_up_with_money(cell):
            return None
        if words_of(things[0]) & words_of(scale.exceptions):
            return Measured("count", scale.other_for(words_of(things[0])) or 0)
        return Measured(None, None)

    def _is_its_own(self, cell: _Cell) -> bool:
        """Whether the scale was given for this row or column, and not for the table."""
        return cell.scale in cell.own and cell.scale not in self._banners

    def _amount(self, cell: _Cell) -> Measured:
        figure, scale, currency = cell.figure, cell.scale, cell.currency
        if not currency and len(self._currencies) == 1 and (figure.decimals == self._usual_decimals or figure.is_dash):
            currency = min(self._currencies)
        if stated(cell.label).power is not None:
            return Measured(currency, stated(cell.label).power)
        if not figure.currency and labels.AVERAGE_OF_NO_AMOUNT.search(cell.words):
            return Measured(None, 0)
        if scale is None:
            if (currency or labels.MONEY.search(cell.label)) and not self._unscaled_is_whole and figure.decimals != 2:
                return Measured(currency, None)
            self.took_as_printed |= bool(figure.number) and figure.power is None
            return Measured(currency, 0)
        if (other := scale.other_for(words_of(" ".join([cell.words, *cell.line.sections])))) is not None:
            return Measured(currency, other)
        has_cents = figure.decimals >= 2 and (figure.decimals > self._usual_decimals or scale.power == 3)
        if per := labels.PER_OTHER.search(cell.words):
            is_excepted = has_cents or words_of(per[0]) & words_of(scale.exceptions)
            return Measured(currency, 0 if is_excepted else None)
        if scale.power and has_cents and figure.currency and "per" in scale.exceptions:
            return Measured(f"{currency}/share", 0)
        # In a table of whole millions, 2.94 or 7.8 is a price or a ratio whose label does not say so.
        is_finer = figure.decimals > self._usual_decimals and not figure.currency and abs(figure.number) >= 1
        if scale.power and (has_cents or is_finer) and not self._is_its_own(cell):
            return Measured(None, None)
        return Measured(currency, scale.power)


def _adds_up_with_money(cell: _Cell) -> bool:
    """Whether it stands in a run of its column that has a currency's sign, and a total at one end."""
    figures = cell.column.figures
    at = cell.column.positions[id(cell.figure)]
    for start in range(max(0, at - LONGEST_SUM), at + 1):
        for end in range(max(at, start + 2), min(len(figures), at + LONGEST_SUM)):
            run = figures[start : end + 1]
            whole = sum(figure.number for figure in run)
            if whole in (2 * run[0].number, 2 * run[-1].number) and any(figure.currency for figure in run):
                return True
    return False


def _is_shares(cell: _Cell) -> bool:
    if cell.figure.currency or cell.figure.form != "plain":
        return False
    if cell.headings and labels.VALUE.search(cell.headings[-1]):
        return False
    heads_shares = not cell.column.currency and any(map(labels.SHARES.search, cell.headings))
    return (heads_shares and not labels.PER_SHARE.search(cell.label)) or labels.counts_shares(cell.line)
