"""What must be said of a table of multiples: who is left out of a median, why, and how its figures were made."""

from __future__ import annotations

from collections import defaultdict

from agent.analysis.accounts import days_from
from agent.analysis.listed_company import RECENT_DAYS, ListedCompany
from agent.analysis.multiple_history import counts
from agent.analysis.peer_table import PeerMultiples
from agent.evidence.result import Result, Row
from sandbox.vocabulary.doubts import doubts_in, joined
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.measures import MEASURES
from sandbox.vocabulary.multiples import (
    BASES,
    DEBT,
    ENTERPRISE_VALUE,
    MARKET_VALUE,
    PRICE,
    Multiple,
    basis_label,
    on_basis,
)
from sandbox.vocabulary.notes import Kind, Note, of_kind

FEW_PEERS = 3


def notes_on(table: PeerMultiples, companies: dict[str, ListedCompany], unpriced: dict[str, str]) -> list[Note]:
    """`unpriced` gives the reason for each company that has no market value on the table's day."""
    notes = []
    for symbol, row in table.rows.items():
        reasons = {
            each: unpriced.get(symbol) or _why_left_out(each, row, companies[symbol]) for each in table.multiples
        }
        notes += _left_out(table, symbol, reasons)
    return notes + _caveats(table, companies)


def _why_left_out(multiple: Multiple, row: Row, company: ListedCompany) -> str:
    kind, line = company.accounts.company_kind, row.get(multiple.line_field)
    name = MEASURES[multiple.line].phrase
    if counts(row, multiple.field):
        return ""
    if row[multiple.field] is not None:
        return joined(["It rests on a doubtful figure", doubts_in(row)[multiple.field]])
    if kind in MEASURES[DEBT if multiple.worth == ENTERPRISE_VALUE else multiple.line].not_for:
        whose = "A bank's" if kind == "bank" else "An insurer's"
        return f"{whose} debt and cash are its business, so its enterprise value and free cash flow mean little."
    if row[multiple.worth] is None:
        return "Its debt or cash is not reported, so it has no enterprise value."
    if line is None and multiple.basis == "ntm":
        other = company.metrics["price_currency"].upper() != company.metrics["currency"]
        return "Its price is in another currency than its statements." if other else "There are no such estimates."
    if line is None and all(row[each.line_field] is None for each in on_basis(multiple.basis)):
        return "Its statements do not cover that year."
    if line is None:
        return f"Its {name} is not reported."
    if line <= 0:
        return "Its earnings are negative or zero." if multiple.worth == PRICE else f"Its {name} is negative or zero."
    return "Its cash exceeds its market value and debt, so its enterprise value is negative."


def _left_out(table: PeerMultiples, symbol: str, reasons: dict[Multiple, str]) -> list[Note]:
    """One note for each reason. It follows both the company's own cells and the medians that lack it."""
    by_reason = defaultdict(list)
    for multiple, reason in reasons.items():
        if reason:
            by_reason[reason].append(multiple)
    is_peer, notes = symbol != next(iter(table.rows)), []
    for reason, multiples in by_reason.items():
        fields, names = [each.field for each in multiples], _named(multiples, table)
        kind: Kind = "missing" if table.rows[symbol].get(fields[0]) is None else "doubtful"
        following = [f"{prefix}_{name}" for name in fields for prefix in ("peer_median", "implied_price")]
        if is_peer:
            text = f"{symbol} is left out of the peers' median for {names}. {reason}"
            notes.append(Note(text, kind, [*fields, *following], [symbol, ""], [symbol]))
        elif kind == "missing":
            text = f"{symbol} has no figure, and so no implied price, for {names.replace('every', 'any')}. {reason}"
            notes.append(Note(text, kind, [*fields, *following[1::2]], [symbol, ""], [symbol]))
    return notes


def _named(multiples: list[Multiple], table: PeerMultiples) -> str:
    """As few words as tell which: a name alone stands for that multiple on every basis."""
    if multiples == table.multiples:
        return "every multiple"
    for basis in BASES:
        if multiples == on_basis(basis):
            return f"the {basis_label(basis, table.year)} multiples"
    partial = {each.name for each in table.multiples if each not in multiples}
    names = (f"{basis_label(m.basis, table.year)} {m.name}" if m.name in partial else m.name for m in multiples)
    *first, last = dict.fromkeys(names)
    return " and ".join(filter(None, [", ".join(first), last]))


def _caveats(table: PeerMultiples, companies: dict[str, ListedCompany]) -> list[Note]:
    notes, fields = [], [each.field for each in table.multiples]
    resting = _with_results(fields)
    if later := [s for s, c in companies.items() if days_from(str(table.day), c.metrics["price_date"]) > RECENT_DAYS]:
        text = f"The multiples are as of {table.day}, the last day that most share. {some_of(later)}: prices run later."
        notes.append(Note(text, "caveat", [PRICE, *resting]))
    past = [f"{each.field}_{ending}" for each in on_basis("ltm") for ending in ("5y_median", "vs_5y")]
    if any(row.get(name) is None for row in table.rows.values() for name in past):
        text = "A five-year median needs four years in which the multiple is known, and a price in the same currency."
        notes.append(Note(text, "missing", past))
    if thin := [name for name in fields if 0 < table.values[f"peers_{name}"] < FEW_PEERS]:
        about = [f"{prefix}_{name}" for name in thin for prefix in ("peer_median", "implied_price")]
        notes.append(Note("A median of fewer than three peers is a weak guide to value.", "caveat", about))
    if forward := [name for name in resting if "ntm_" in name]:
        notes.append(Note("Forward figures are consensus estimates, usually adjusted and not GAAP.", "caveat", forward))
    return notes


def notes_on_sources(table: PeerMultiples, company: ListedCompany, key_metrics: Result) -> list[Note]:
    """How a company's trailing figures were made, as notes on the multiples that rest on them."""
    key, trailing = table.rows[company.symbol]["ltm_period"], on_basis("ltm")
    notes = key_metrics.notes
    if key != company.metrics["valuation_period"]:
        period = next(row for row in company.accounts.rows if row["key"] == key)
        notes = company.accounts.caveats({"": period}, [each.measure for each in trailing])
    passed_on = []
    for note in of_kind(notes, "caveat"):
        fields = [each.field for each in trailing if note.is_about(each.measure)]
        fields += [DEBT] * note.is_about(DEBT) + [MARKET_VALUE, ENTERPRISE_VALUE] * note.is_about("market_cap")
        passed_on += [note.but(fields=_with_results(fields))] if fields else []
    return passed_on


def _with_results(fields: list[str]) -> list[str]:
    return [f"{prefix}{name}" for name in fields for prefix in ("", "peer_median_", "implied_price_")]
