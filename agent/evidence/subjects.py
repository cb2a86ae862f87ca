"""What a cited number is, whether it is one stored value or a formula over several."""

from __future__ import annotations

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from agent.evidence.facts import Fact
from agent.evidence.result import Evidence, Row
from sandbox.vocabulary.companies import LEGAL_ENDING, without_state
from sandbox.vocabulary.formulas import groups_behind
from sandbox.vocabulary.measures import MEASURES, find_measures, label
from sandbox.vocabulary.periods import Period

# A formula is a Fact, a constant, or a tuple of an operator's sign and its two operands.
Formula = Any
_SUMS = {
    ("operating_cash_flow", "-", "capital_expenditure"): "free_cash_flow",
    ("revenue", "-", "cost_of_revenue"): "gross_profit",
    ("current_assets", "-", "current_liabilities"): "working_capital",
    ("gross_profit", "-", "operating_income"): "operating_expenses",
    ("total_debt", "-", "liquid_assets"): "net_debt",
    ("total_debt", "-", "cash"): "net_debt",
    ("net_debt", "-", "short_term_investments"): "net_debt",
    ("total_assets", "-", "total_liabilities"): "total_equity",
    ("cash", "+", "short_term_investments"): "liquid_assets",
    ("depreciation_and_amortization", "+", "operating_income"): "ebitda",
    ("dividends_paid", "+", "share_repurchases"): "capital_returned",
    ("long_term_debt", "+", "short_term_debt"): "total_debt",
    ("research_and_development", "+", "selling_general_and_administrative"): "operating_expenses",
}
MOST_MEMBERS = 2_000
_PRICES = ("close", "last_close", "adj_close", "spot")
_DAILY_CHANGES = {"change_percent": "growth", "change": "difference"}
_NO_PART_OF_A_LINE = re.compile(r"\b(?:total|net|percentage|expenses?)\b|\([^()]*\)|\W", re.IGNORECASE)
GAAP, NON_GAAP, UNDER_NON_GAAP = "GAAP", "non-GAAP", "under a non-GAAP heading"
_BASIS = re.compile(r"\(?\b(?P<non>non[\W_]?)?(?:U\.?S\.? )?GAAP\b\)?", re.IGNORECASE)
_CHANGES = {"growth": "growth of", "difference": "change in", "cagr": "yearly growth of", "multiple": "ratio of"}


class Subject(NamedTuple):
    """`measure` is a name in the vocabulary or else a label, and is empty for a formula that has no plain reading.

    A ratio is `measure` `over` another subject. A `change` (`growth`, `difference`, `cagr` or `multiple`) is measured
    from `base`, and `sign` is -1 where the formula gives a fall as a positive number. `basis` is what a printed
    table says of the accounting, if anything.
    """

    fact: Fact
    entity: str
    members: frozenset[str]
    measure: str
    period: Period | None
    end: date | None
    over: Subject | None = None
    change: str = ""
    base: Subject | None = None
    sign: int = 1
    addends: tuple[str, ...] = ()
    basis: str = ""

    @property
    def may_be_adjusted(self) -> bool:
        return self.basis in (NON_GAAP, UNDER_NON_GAAP) or bool(self.over and self.over.may_be_adjusted)

    @property
    def what(self) -> tuple[object, ...]:
        return self.measure, self.over and self.over.measure, self.change, self.may_be_adjusted

    @property
    def time(self) -> object:
        return self.period or self.end

    @property
    def is_balance(self) -> bool:
        if self.measure in MEASURES:
            return groups_behind(self.measure) == {"balance_sheet"}
        result = self.fact.evidence.result
        return "balance" in self.fact.evidence.tool or bool(result.scope(self.fact.name, self.fact.key).balance)

    @property
    def quarters_spanned(self) -> float | None:
        if self.base and self.period and self.base.period:
            return self.period.quarters_elapsed - self.base.period.quarters_elapsed
        start = self.base.end if self.base else self.fact.start if not self.period else None
        return (self.end - start).days / 91.31 if self.end and start else None

    def moved(self, quarters: int) -> Subject:
        """The same, that many quarters later."""
        period = self.period
        if period:
            year, quarter = divmod(period.quarters_elapsed + quarters - 1, 4)
            whole = not period.quarter and quarter == 3
            period = Period(year, None if whole else quarter + 1, period.trailing, period.to_date)
        end = self.end if self.end and 1900 < self.end.year < 3000 else None
        return self._replace(period=period, end=end and end + timedelta(days=round(91.31 * quarters)))


def subject_of(formula: Formula) -> Subject | None:
    """None where the formula is of no known kind. The ways of writing one thing all give the same subject."""
    if isinstance(formula, Fact):
        return subject_of_fact(formula)
    match formula:
        case ("-", ("/", new, old), 1):
            return _compared("growth", new, old)
        case ("-", 1, ("/", new, old)):
            return _compared("growth", new, old, -1)
        case ("/", ("-", new, old), base) if base in (new, old):
            growth = _compared("growth", new, old) if base == old else _compared("growth", old, new, -1)
            return growth or _quotient(formula[1], base)
        case ("-", ("^", ("/", new, old), float()), 1):
            return _compared("cagr", new, old)
        case ("*", -1, inner):
            return (subject := subject_of(inner)) and subject._replace(sign=-subject.sign)
        case ("/", top, ("/", ("+", one, other), 2)) if average := _compared("difference", one, other):
            return _quotient(top, one if (average.quarters_spanned or 0) > 0 else other)
        case ("/", top, bottom):
            return _quotient(top, bottom)
        case ("-", new, old):
            return _compared("difference", new, old) or _sum("-", new, old)
        case ("+", one, other):
            return _sum("+", one, other)
    return None


def _compared(change: str, new: Formula, old: Formula, sign: int = 1) -> Subject | None:
    first, second = subject_of(new), subject_of(old)
    if not first or not second or first.what != second.what or (first.change and change != "difference"):
        return None
    if change == "difference" and first.entity == second.entity and first.members == second.members:
        backwards = (first._replace(base=second).quarters_spanned or 0) < 0
        first, second, sign = (second, first, -1) if backwards else (first, second, 1)
    return None if first.change else first._replace(change=change, base=second, sign=sign)


def _quotient(top: Formula, bottom: Formula) -> Subject | None:
    upper, lower = subject_of(top), subject_of(bottom)
    if not upper or not lower or upper.change or lower.change:
        return None
    if upper.what == lower.what and upper.members == lower.members:
        return upper._replace(change="multiple", base=lower)
    return None if upper.over or lower.over else upper._replace(over=lower)


def _sum(sign: str, left: Formula, right: Formula) -> Subject | None:
    one, other = subject_of(left), subject_of(right)
    if not one or not other or any(each.over or each.change for each in (one, other)):
        return None
    if (one.entity, one.time, one.may_be_adjusted) != (other.entity, other.time, other.may_be_adjusted):
        return None
    if one.members != other.members:
        together = sign == "+" and one.measure == other.measure and one.members and other.members
        return one._replace(members=one.members | other.members) if together else None
    first, second = sorted([one.measure, other.measure]) if sign == "+" else (one.measure, other.measure)
    addends = (*(one.addends or [one.measure]), *(other.addends or [other.measure])) if sign == "+" else ()
    unnamed = f"{_phrase(first)} {'plus' if sign == '+' else 'less'} {_phrase(second)}"
    return one._replace(measure=_SUMS.get((first, sign, second), unnamed), addends=addends)


def subject_of_fact(fact: Fact) -> Subject:
    own_name = fact.name.removesuffix("_amount") if fact.label == label(fact.name) else fact.label
    measure = fact.measure.name if fact.measure and "median" not in fact.statistic else own_name
    is_a_holding = not fact.entity and fact.member.isupper()
    members = frozenset([fact.member.lower()] if fact.member and not is_a_holding else [])
    basis = ""
    if fact.is_printed and fact.row:
        column = fact.evidence.result.scope(fact.name, fact.key).column
        measure, names = _printed_line(fact.evidence, fact.row, column)
        if fact.unit.kind == "quantity" and measure in MEASURES and MEASURES[measure].unit == "per_share":
            # A count of shares is printed under the heading of the amount per share that it gives.
            measure, names = str(fact.row.get("label")), []
        basis = _printed_basis(fact.row, column)
        measure = "gross_profit" if measure == "gross_margin" and fact.unit.kind == "money" else measure
        members = frozenset(name.lower() for name in names)
    measure = "price" if fact.name in _PRICES else measure
    entity = fact.member if is_a_holding else fact.entity
    subject = Subject(fact, entity, members, measure, fact.period, fact.end, basis=basis)
    if fact.name == "share_of_revenue":
        return subject._replace(measure="revenue", over=subject._replace(measure="revenue", members=frozenset()))
    if fact.name in _DAILY_CHANGES and _is_of_a_quote(fact):
        return subject._replace(measure="price", change=_DAILY_CHANGES[fact.name])
    if statistic := re.fullmatch(r"growth|cagr_(\d+)y", fact.statistic):
        base = subject.moved(-4 * int(statistic[1] or 1))
        return subject._replace(change="cagr" if statistic[1] else "growth", base=base)
    return subject


def _is_of_a_quote(fact: Fact) -> bool:
    """A quote is a result's values, or a row whose cell is declared to be of a day."""
    result = fact.evidence.result
    if fact.row:
        return "price" in fact.row and bool(result.scope(fact.name, fact.key).end)
    return "price" in result.values


def _printed_line(evidence: Evidence, row: Row, column: str | None = None) -> tuple[str, list[str]]:
    """What a printed cell measures, and its members. Of its line, sub-headings and column, one may name the measure."""
    printed = (str(row.get("label") or ""), *str(row.get("under") or "").split(" › "), column or "")
    parts = [part for each in printed if (part := _without_basis(each))]
    for part in parts:
        if measure := _measure_named(part):
            return measure, [other for other in parts if not _measure_named(other) and other.lower() != "total"]
    last = evidence.result.rows[-1]
    closes_the_table = last.get("table") == row.get("table") and str(last.get("label")).startswith("Total")
    if closes_the_table and _measure_named(str(last["label"])) == "revenue":
        return "revenue", parts
    return parts[0] if parts else "", parts[1:]


def _without_basis(words: str) -> str:
    return " ".join(_BASIS.sub("", words).split()).strip(" ,:–—-") if len(_BASIS.findall(words)) == 1 else words


def _printed_basis(row: Row, column: str | None) -> str:
    """A heading does not settle it, since a reconciliation under "Non-GAAP net income" begins with the GAAP figure."""
    own = {NON_GAAP if non else GAAP for non in _BASIS.findall(f"{row.get('label')} {column}")}
    if len(own) == 1:
        return own.pop()
    return UNDER_NON_GAAP if own or any(_BASIS.findall(str(row.get("under")))) else ""


@lru_cache(maxsize=4096)
def _measure_named(line: str) -> str:
    found = find_measures(line[:200], MEASURES.values())
    alone = len(found) == 1 and not _NO_PART_OF_A_LINE.sub("", line.replace(found[0][1][0], ""))
    return found[0][0].name if alone else ""


def members_of(evidence: Evidence) -> set[str]:
    """The names of a result's segments, or of its printed lines, sub-headings and columns."""
    result = evidence.result
    names: set[str] = set()
    for row in result.rows[:MOST_MEMBERS]:
        key = str(row.get("key", ""))
        if "under" in row:
            columns = {cell.column for cell in result.cells.get(key, {}).values()} or {None}
            names.update(name for column in columns for name in _printed_line(evidence, row, column)[1])
        if "under" not in row and result.kind_of(key) in ("member", "period_and_member"):
            names.add(str(row.get("member") or row.get("label") or key))
    return {name for name in names if len(name) < 200}


def company_name(evidence: Evidence) -> str:
    """The name of the company that a result is about, less its legal form. Empty if the result does not give it."""
    result = evidence.result
    titled = re.match(r"(.+) revenue by \w+$|.*, (.+?) [\w/-]+ filed ", result.title[:300])
    name = result.values.get("name") or (titled and (titled[1] or titled[2]))
    return _without_legal_form(name[:80]) if isinstance(name, str) else ""


@lru_cache(maxsize=256)
def _without_legal_form(name: str) -> str:
    return re.sub(rf"{LEGAL_ENDING}\Z", "", without_state(name)).removesuffix(" &")


def describe(subject: Subject, names: dict[str, str]) -> str:
    """As in "NVIDIA, growth of revenue, FY2024 to FY2025". `names` holds companies' names by symbol."""
    base, over = subject.base, subject.over
    who, what, when = _who(subject, names), _what(subject), _when(subject)
    if over and over.measure == subject.measure and not over.members and over.entity == subject.entity:
        what = f"share of total {_phrase(over.measure)}"
    elif over and _who(over, names) != who:
        what += f" of {_who(over, names)}"
    if subject.basis:
        what = f"{what} {subject.basis}" if subject.basis == UNDER_NON_GAAP else f"{subject.basis} {what}"
    if over and _when(over) != when:
        when += f" over {_when(over)}"
    if subject.change:
        is_a_lead = subject.change == "growth" and base and _who(base, names) != who
        what = f"{'relative difference in' if is_a_lead else _CHANGES[subject.change]} {what}"
    if base and _who(base, names) != who:
        when = f"{when}, against {_who(base, names)}, {_when(base)}"
    elif base:
        when = f"{_when(base)} to {when}"
    return ", ".join(filter(None, [who, what + " with its sign reversed" * (subject.sign < 0), when]))


def _who(subject: Subject, names: dict[str, str]) -> str:
    written = f"{subject.fact.member} {subject.fact.label}"
    members = (m[0] if (m := re.search(re.escape(name), written, re.I)) else name for name in sorted(subject.members))
    return ", ".join(filter(None, [names.get(subject.entity, subject.entity), " and ".join(members)]))


def _what(subject: Subject) -> str:
    pair = subject.over and (subject.measure, subject.over.measure)
    if pair:
        named = (each.phrase for each in MEASURES.values() if each.formula == " / ".join(pair))
        return next(named, " over ".join(map(_phrase, pair)))
    return _phrase("close" if subject.fact.name == "close" else subject.measure)


def _phrase(measure: str) -> str:
    words = label(measure) if measure.isidentifier() else measure
    return words[0].lower() + words[1:] if words.partition(" ")[0][1:].islower() else words


def _when(subject: Subject) -> str:
    if period := subject.period:
        return f"twelve months to {period.closing.label}" if period.trailing else period.label
    return " to ".join(str(day) for day in (subject.fact.start, subject.end) if day)
