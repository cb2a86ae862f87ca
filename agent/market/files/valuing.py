"""An entry's value in whole currency units, checked against its quantity times its price."""

from __future__ import annotations

from agent.market.files import instruments
from agent.market.files.entries import Entry
from sandbox.vocabulary.currencies import whole_currency
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note

SHARES_PER_OPTION = 100
PERCENT_OF_PAR = 0.01
# A bond's quantity is its face value, or else a count of bonds of 1,000 each.
MULTIPLIERS = {"option": (SHARES_PER_OPTION, 1), "bond": (PERCENT_OF_PAR, 1, 10)}
TOLERANCE = 0.005
# A bond's value may include accrued interest.
BOND_TOLERANCE = 0.04


def value(entries: list[Entry]) -> list[str]:
    """Set each entry's value and multiplier. Returns what must be said of them."""
    differences = []
    assumed: dict[str, list[str]] = {"option": [], "bond": []}
    in_pence = False
    for entry in entries:
        in_pence |= _to_whole_units(entry)
        if entry.instrument == "cash":
            entry.market_value = entry.quantity if entry.market_value is None else entry.market_value
        elif entry.quantity is None or entry.close is None:
            continue
        elif entry.market_value is None:
            if entry.multiplier is None and entry.instrument in assumed and _usual_multiplier(entry) != 1:
                assumed[entry.instrument].append(entry.key)
            entry.multiplier = _multipliers(entry)[0] if entry.multiplier else _usual_multiplier(entry)
            entry.market_value = round(entry.quantity * entry.close * entry.multiplier, 8)
            entry.currency = entry.price_currency
        elif difference := _difference(entry, entry.quantity * entry.close):
            differences.append(difference)
    notes: list[str] = []
    if differences:
        listed = some_of(differences, 4)
        notes.append(Note(f"Quantity times price is not the stated value, which is used: {listed}.", "suspect"))
    if options := assumed["option"]:
        notes.append(Note(f"Each option is taken to be on 100 shares: {some_of(options)}.", "caveat"))
    if bonds := assumed["bond"]:
        notes.append(Note(f"Taken as a face value, priced in percent of par: {some_of(bonds)}.", "caveat"))
    return notes + ["Amounts in pence, or another minor unit, are restated in whole units."] * in_pence


def _to_whole_units(entry: Entry) -> bool:
    """Beside a price in pence, a bare value may be in pence or in pounds. Quantity times price shows which."""
    entry.price_currency, per_price = _whole(entry.price_currency)
    entry.currency, per_value = _whole(entry.currency)
    if per_value > 1 and entry.quantity and entry.close and entry.market_value:
        per_value = 1 if abs(entry.market_value / entry.quantity / entry.close) < 0.1 else per_value
    for name, per_whole in (("close", per_price), ("market_value", per_value), ("cost_basis", per_value)):
        if per_whole > 1 and (amount := getattr(entry, name)) is not None:
            setattr(entry, name, round(amount / per_whole, 10))
    if per_price > 1 and entry.local_value and entry.quantity and entry.close:
        entry.local_value /= per_price if abs(entry.local_value / entry.quantity / entry.close) > 10 else 1
    return per_price > 1 or per_value > 1


def _whole(currency: str | None) -> tuple[str | None, int]:
    return whole_currency(currency) if currency else (None, 1)


def _usual_multiplier(entry: Entry) -> float:
    if entry.instrument == "bond":
        return PERCENT_OF_PAR if 2 < (entry.close or 0) < 200 else 1
    return SHARES_PER_OPTION if entry.instrument == "option" else 1


def _multipliers(entry: Entry) -> tuple[float, ...]:
    if entry.instrument == "bond":
        return MULTIPLIERS["bond"]
    if entry.multiplier:
        return (entry.multiplier,)
    # What has no ticker may be a bond that its name does not show.
    unnamed = () if instruments.is_ticker(entry.key) else (PERCENT_OF_PAR,)
    return MULTIPLIERS.get(entry.instrument, (1, *unnamed))


def _difference(entry: Entry, product: float) -> str | None:
    stated = entry.market_value if entry.local_value is None else entry.local_value
    rates = (1, entry.fx_rate, 1 / entry.fx_rate) if entry.fx_rate else (1,)
    unconverted = entry.price_currency != entry.currency and entry.local_value is None and not entry.fx_rate
    if stated is None or unconverted or entry.instrument == "future":
        return None
    share = BOND_TOLERANCE if entry.instrument == "bond" else TOLERANCE

    def agrees(factor: float) -> bool:
        rounding = 0.51 + 0.005 * abs(entry.quantity or 0) * factor
        return abs(product * factor - stated) <= share * abs(stated) + min(rounding, 0.51 + abs(stated) / 2)

    for multiplier in _multipliers(entry):
        if any(agrees(multiplier * rate) for rate in rates):
            entry.multiplier = multiplier
            return None
    if (entry.price_currency == "GBP" or entry.key.upper().endswith(".L")) and agrees(0.01):
        entry.close = entry.close and entry.close / 100
        return None
    return f"{entry.key} comes to {product * _multipliers(entry)[0]:,.2f} and line {entry.line} says {stated:,.2f}"
