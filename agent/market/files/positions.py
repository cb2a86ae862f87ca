"""A broker's statement, or a typed list of holdings, as a portfolio."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Any

from agent.evidence.result import Result, Row, Scope, Source, ToolError
from agent.market.files import instruments, reconciling, sections, summaries, valuing
from agent.market.files.dates import DateOrder
from agent.market.files.entries import Entry, Listing, listing
from agent.market.files.kinds import SIZES
from agent.market.files.reconciling import Exchange, FindRate
from agent.market.files.sections import Sheet
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note, as_note, of_kind

STALE_AFTER_DAYS = 35
DAY_FIRST_CURRENCIES = {"GBP", "EUR"}
AMOUNTS = ("invested_value", "cash", "total_value", "net_asset_value", "long_value", "short_value", "converted_value")
FRACTIONS = ("weight", "nav_weight", "cash_weight", "gross_exposure", "net_exposure")


def portfolio(sheet: Sheet, order: DateOrder | None, as_of: date | None, find_rate: FindRate | None) -> Result:
    held, starts, notes = _listing(sheet)
    outside = summaries.summary(sheet)
    entries = _with_cash(held.entries, outside.cash)
    notes += _uncounted_balances(entries, outside.other_balances)
    notes += valuing.value(entries)
    currencies = {entry.currency for entry in entries} - {None}
    day_first = bool(currencies) and currencies <= DAY_FIRST_CURRENCIES
    days = summaries.own_dates(sheet, order)
    days = summaries.own_dates(sheet, "dmy") if len(days) > 1 and day_first else days
    day = days[0] if len(days) == 1 else None
    rate_day = min(filter(None, (day, as_of)), default=None)
    money = reconciling.exchange(entries, held.totals, outside.currency, rate_day, find_rate)
    differences, checked = reconciling.differences(entries, held.totals, starts, outside, money)

    result = of_entries(sheet.name, entries, money)
    values, notes = result.values, notes + result.notes
    values["as_of"] = result.source.as_of = str(day) if day else None
    values["reconciled"] = False if differences else True if checked else None
    notes += _date_notes(days, as_of)
    if of_kind([*differences, *notes], "suspect"):
        notes.insert(0, Note("Tell the user where the file does not agree before using any of its numbers.", "advice"))
    if outside.accrued:
        notes.append(f"Accrued income of {outside.accrued:,.2f} is in the file's total, and is left out here.")
    if others := [name for name, section in sheet.sections.items() if section.kind != "holdings"]:
        values["sections"] = list(sheet.sections)
        notes.append(f"The file's other tables are not added to its holdings: {some_of(others, 8)}.")
        notes.append(Note("Name one as `section` to read it as a table.", "advice"))
    result.notes = sorted([*differences, *notes], key=lambda note: as_note(note).kind != "suspect")
    return result


def of_entries(name: str, entries: list[Entry], money: Exchange) -> Result:
    """Entries that have their values, as rows with weights, and their totals."""
    notes: list[str] = []
    currencies = {entry.currency for entry in entries} - {None}
    rows, unlisted = _rows(name, [entry for entry in entries if entry.instrument != "cash"], money, notes)
    unconverted = sorted(each for each in currencies if each and money.rate(each) is None)
    values = _totals(rows, _cash(entries), money, notes, unconverted)
    values["unlisted"] = unlisted
    mixed = bool(currencies - {money.currency})
    units, cells = _units(rows, values["currency"], mixed=mixed)
    return Result(
        title=f"Positions in {name}",
        values=values,
        rows=_without_idle_fields(rows, mixed=mixed),
        units=units,
        cells=cells,
        source=Source(provider="file"),
        notes=notes + _rate_notes(money, currencies),
    )


def cash_lines(sheet: Sheet) -> list[Entry]:
    """Each in its own currency, where `portfolio` gives only their sum."""
    entries = _with_cash(_listing(sheet)[0].entries, summaries.summary(sheet).cash)
    valuing.value(entries)
    return _cash(entries)


def _with_cash(entries: list[Entry], outside: list[Entry]) -> list[Entry]:
    return entries if any(entry.instrument == "cash" for entry in entries) else entries + outside


def _cash(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.instrument == "cash" and _is_held(vars(entry))]


def _listing(sheet: Sheet) -> tuple[Listing, list[int], list[str]]:
    """All the tables of holdings as one, with the line on which each starts."""
    whole, starts, notes = Listing(), [], list(sheet.notes)
    for section in sheet.of_kind("holdings"):
        table = sections.checked(section)
        found = listing(table, section.title)
        whole = Listing(whole.entries + found.entries, whole.totals + found.totals, whole.lots + found.lots)
        starts += [line.number - 1 for line in table.lines[:1]]
        # An account's name or an asset class, on a line of its own, starts a run that may have a subtotal.
        starts += [line.number for line in table.lines if sum(cell != "" for cell in line.cells) == 1]
        notes += table.notes
    if whole.lots:
        notes.append(f"Lines that are lots of a listed holding are not counted again: {whole.lots:,}.")
    return whole, starts, list(dict.fromkeys(notes))[:20]


def _uncounted_balances(entries: list[Entry], balances: list[Entry]) -> list[Note]:
    """Cash that is available, or a margin balance, may be money held, money owed or only a limit."""
    if any(entry.instrument == "cash" for entry in entries):
        return []
    return [
        Note(
            f"Line {each.line} gives {each.market_value:,.2f} as {each.key}, which is not counted. If it is cash "
            "held or owed, list it among the holdings as Cash.",
            "suspect",
        )
        for each in balances[:2]
    ]


def _rows(name: str, entries: list[Entry], money: Exchange, notes: list[str]) -> tuple[list[Row], list[str]]:
    """A row for each symbol that is held, and the keys that are no tickers."""
    by_symbol = defaultdict(list)
    for entry in entries:
        by_symbol[instruments.usual_symbol(entry.key)].append(entry)
    merged = [_merged(symbol, lots, money) for symbol, lots in by_symbol.items()]
    rows = [row for row in merged if _is_held(row)]
    if not rows:
        raise ToolError(f"{name} lists no holding with a quantity, a value or a weight.")
    if repeated := [symbol for symbol, lots in by_symbol.items() if len(lots) > 1]:
        notes.append(f"Added up across accounts or lots: {some_of(repeated, 12)}.")
    if closed := [row["key"] for row in merged if not _is_held(row)]:
        notes.append(f"Left out, as nothing is held: {some_of(closed, 12)}.")
    unlisted = [row["key"] for row in rows if not _is_listed(by_symbol[row["key"]][0])]
    if unlisted:
        notes.append(f"Not tickers, so they have no price history: {some_of(unlisted, 12)}.")
    return rows, unlisted


def _is_held(row: Row) -> bool:
    return any(row[size] for size in SIZES)


def _is_listed(entry: Entry) -> bool:
    return entry.has_symbol and entry.instrument == "other" and instruments.is_ticker(entry.key)


def _merged(symbol: str, lots: list[Entry], money: Exchange) -> Row:
    """A symbol that is held in two currencies has its value in the statement's."""
    lots = [lot for lot in lots if any(getattr(lot, size) is not None for size in SIZES)] or lots
    first, converted = lots[0], _sum(map(money.worth, lots))
    alike = len({lot.currency for lot in lots} - {None}) <= 1
    return {
        "key": symbol,
        "name": first.name or None,
        "quantity": _sum(lot.quantity for lot in lots),
        "price": first.close,
        "market_value": _sum(lot.market_value for lot in lots) if alike else converted,
        "weight": _sum(lot.weight for lot in lots),
        "nav_weight": None,
        "cost_basis": _sum(lot.cost_basis for lot in lots) if alike else None,
        "multiplier": first.multiplier or 1,
        "currency": (alike and first.currency) or money.currency,
        "price_currency": first.price_currency or money.currency,
        "exchange_rate": money.rate(first.currency) if alike else 1,
        "converted_value": converted,
    }


def _sum(parts: Iterable[float | None]) -> float | None:
    """Unknown if any part is."""
    listed = list(parts)
    known = [part for part in listed if part is not None]
    return round(sum(known), 8) if known and len(known) == len(listed) else None


def _totals(
    rows: list[Row], cash: list[Entry], money: Exchange, notes: list[str], unconverted: list[str]
) -> dict[str, Any]:
    """The portfolio's totals and exposures. It also sets each row's two weights."""
    invested = None if unconverted else _sum(row["converted_value"] for row in rows)
    cash_value = None if unconverted else _sum(map(money.worth, cash))
    total = None if invested is None else round(invested + (cash_value or 0), 8)
    sizes = [row["weight" if invested is None else "converted_value"] for row in rows]
    in_cash = (_sum(entry.weight for entry in cash) if invested is None else cash_value) or 0
    whole = _sum(sizes)
    net_assets = whole + in_cash if whole is not None and whole + in_cash > 0 else None
    for row, size in zip(rows, sizes, strict=True):
        row["weight"] = size / whole if whole and whole > 0 else None
        row["nav_weight"] = size / net_assets if net_assets else None
    notes.append(_weights_note(rows, whole, unconverted, by_value=invested is not None))
    return {
        "kind": "positions",
        "positions": len(rows),
        "invested_value": invested,
        "cash": cash_value,
        "total_value": total,
        "currency": None if unconverted else money.currency,
        "net_asset_value": total,
        "long_value": None if invested is None else round(sum(size for size in sizes if size > 0), 8),
        "short_value": None if invested is None else round(-sum(size for size in sizes if size < 0), 8),
        "gross_exposure": net_assets and sum(map(abs, sizes)) / net_assets,
        "net_exposure": net_assets and sum(sizes) / net_assets,
        "cash_weight": net_assets and in_cash / net_assets,
    }


def _weights_note(rows: list[Row], whole: float | None, unconverted: list[str], *, by_value: bool) -> str:
    if whole and whole > 0:
        basis = "market values" if by_value else "the file's weights"
        return (
            f"Weights come from {basis}. nav_weight is a share of net asset value, with cash and shorts. "
            "The plain weight leaves out cash, and is scaled to sum to one."
        )
    if unconverted:
        return (
            f"The values are in several currencies, with no exchange rate for {', '.join(unconverted)}, so there are "
            "no totals or weights. Add a column of weights."
        )
    if whole is not None:
        return "Short positions outweigh long ones, so there are no weights but those on net asset value."
    unvalued = [row["key"] for row in rows if row["market_value"] is None]
    return f"There are no weights, as the file gives no value for {some_of(unvalued, 12)}."


def _date_notes(days: list[date], as_of: date | None) -> list[str]:
    if not days:
        return [f"The file shows no date, so its holdings may not be those of {as_of}."] if as_of else []
    dated = f"The file is dated {' or '.join(map(str, days))}"
    if as_of and days[-1] > as_of:
        return [Note(f"{dated}, after {as_of}, so its holdings and values were not known then.", "suspect")]
    if as_of and (as_of - days[-1]).days > STALE_AFTER_DAYS:
        return [Note(f"{dated}, long before {as_of}, so its holdings and values may have changed.", "suspect")]
    unsettled = [Note("Name date_order to settle the file's date.", "advice")] * (len(days) > 1)
    return [Note(f"{dated}, and its values are that day's.", "caveat"), *unsettled]


def _rate_notes(money: Exchange, currencies: set[str | None]) -> list[str]:
    return [
        Note(f"{code} is converted at {rate.value:.6g} {money.currency}: {rate.source}.", "caveat")
        for code, rate in money.rates.items()
        if code in currencies
    ]


def _units(rows: list[Row], currency: str | None, *, mixed: bool) -> tuple[dict[str, str], dict[str, dict[str, Scope]]]:
    units = {"positions": "count", "quantity": "shares", "multiplier": "ratio", "exchange_rate": "ratio"}
    units |= dict.fromkeys(FRACTIONS, "fraction") | (dict.fromkeys(AMOUNTS, currency) if currency else {})
    if own := "{currency}" if mixed else currency:
        units |= {"market_value": own, "cost_basis": own, "price": f"{own}/share"}
    foreign = [row for row in rows if row["price_currency"] != row["currency"]]
    return units, {row["key"]: {"price": Scope(unit=f"{row['price_currency']}/share")} for row in foreign}


def _without_idle_fields(rows: list[Row], *, mixed: bool) -> list[Row]:
    idle = set() if mixed else {"currency", "exchange_rate", "converted_value"}
    idle |= {"price_currency"} if all(row["price_currency"] == row["currency"] for row in rows) else set()
    idle |= {"multiplier"} if all(row["multiplier"] == 1 for row in rows) else set()
    return [{field: value for field, value in row.items() if field not in idle} for row in rows]
