"""Whether a written number equals a value at the precision shown."""

from __future__ import annotations

import re
from typing import NamedTuple

from agent.checking.arithmetic import Outcome
from agent.checking.numerals import FORMS, Form, Numeral
from agent.checking.wording import Heading, Wording, heading, implies_negative, sentence_bounds, wording
from agent.evidence.subjects import subject_of
from reports.markdown import Cell
from sandbox.vocabulary.formatting import decimals_for, show, signed
from sandbox.vocabulary.units import UNKNOWN, Unit

# Fields that state a loss, a cost or a fall as a positive amount, and those whose sign says which way something went.
ADVERSE_FIELD = re.compile(
    r"(?<![a-z])c?var(?![a-z])|shortfall|loss|drawdown|declin|drop|downside|fall|decreas|below|discount|impairment"
    r"|expen|capex|paid|repurchase|cost|tax|burn",
    re.IGNORECASE,
)
_CHANGE_FIELD = re.compile(r"chang|growth|return|upside|cagr|yoy|surprise|performance|diff|theta", re.IGNORECASE)
_EARNINGS_FIELD = re.compile(r"income|profit|earnings|eps|ebit|cash_flow|pnl", re.IGNORECASE)
PAID_OR_LOST = re.compile(
    r"loss|lost|deficit|negative|expense|cost|outflow|used|spen[td]|paid|pay|purchase|bought|buyback|capex|dividend"
    r"|charge|declin|decreas|fell|down|drop|reduc|lower|returned|depreciation|amorti",
    re.IGNORECASE,
)
_EITHER_WAY = re.compile(r"income(?! tax)|gain|profit|benefit|provided|change", re.IGNORECASE)
_COST = re.compile(
    r"cost|expen|capex|cogs|paid|repurchase|buyback|(?:income |^)tax|research|administrative|depreciation|&[ad]\b", re.I
)
POINTS = re.compile(r"[ -]?(?:points?|pts?)\b")
_HEDGE = re.compile(r"\b(?:about|around|roughly|approximately|nearly|almost) \Z")
_LOSS_MOVED = re.compile(r"\b(?:loss|losses|deficit|outflow|burn)(?: per share)? (?!improved|of )\w+ (?:by )?\Z", re.I)
_OF_A_DOLLAR = re.compile(r"\b(?:every|each|per|on the) (?:\w+ )?dollar\b", re.IGNORECASE)
# In these patterns ‹› stands for the number.
_BENEFIT = r"tax (?:benefit|credit|refund)(?: of| was|:)? ‹|› (?:net |income )*tax (?:benefit|credit|refund)"
_NOT_A_CHOICE = r"(?<!/)(?<!/ )(?<!or )\b"
# Words that say that a value is below zero, by the name of what is cited.
_NEGATIVE_SIDE = {
    "tax": rf"{_BENEFIT}|{_NOT_A_CHOICE}benefit(?: from income taxes)?(?: of| was)? ‹|› benefit",
    "trade|order|rebalanc|quantity|shares|position|weight|^change$": rf"{_NOT_A_CHOICE}"
    r"(?:sell(?:s|ing)?|sold|sale of|trim\w*|cut|reduc\w+|short|underweight)(?!/| /| or)"
    r"(?: (?!buy|bought|purchas|add|rais|increas|long|overweight|to |was |is )\S+)* ‹|› (?:sale|short|underweight)\b",
    "non.?operating|other|interest.income": rf"{_NOT_A_CHOICE}(?:expense|charge)(?: of| was)? ‹|› (?:expense|charge)",
    "flow|issuance|contribution": r"\b(?:repaid|withdrew|(?:repayment|withdrawal|redemption)s?(?: of| were)?) ‹",
    "-|chang|growth|surprise|excess|active|relative|alpha|premium|spread|gap|diff": r"\b(?:cut|trimmed|lowered|narrowed"
    r"|slowed|weakened|missed|lag(?:ged|s)|trail(?:ed|s)|underperform\w+)(?:(?: (?!and |but )[\w&'’]+){0,4} by)? ‹"
    r"|› (?:points? )?(?:discount|cheaper|smaller|fewer|behind|short of|miss|worse|slower)\b",
}
# Words that make a positive amount of these fields its own opposite.
_OPPOSITES = {
    "income_tax": re.compile(rf"(?:(?<=\ba )|(?<=\ban )|(?<=\ban income )|(?=›))(?:{_BENEFIT})"),
    "trade_value": re.compile(rf"{_NOT_A_CHOICE}sell ‹", re.IGNORECASE),
    **dict.fromkeys(
        ("net_debt", "adjusted_net_debt"),
        re.compile(r"\bnet cash(?: position)?(?: of| was| is|:)? ‹|› (?:of|in) net cash\b", re.IGNORECASE),
    ),
    **dict.fromkeys(
        ("operating_cash_flow", "investing_cash_flow", "financing_cash_flow", "free_cash_flow"),
        re.compile(r"\b(?:activities (?:used|consumed)|burned|burnt|outflows? (?:of|was|were)) ‹|› outflow"),
    ),
}


class Written(NamedTuple):
    """A numeral where it stands."""

    numeral: Numeral
    text: str
    cell: Cell | None
    sign: int
    wording: Wording
    heading: Heading

    @classmethod
    def at(cls, numeral: Numeral, text: str, cell: Cell | None, bracketed: bool) -> Written:
        return cls(numeral, text, cell, -1 if bracketed else numeral.sign, wording(text, numeral), heading(cell))

    @property
    def own_cell(self) -> Cell | None:
        """The cell, where the numeral is all of it, so that its row and column describe the numeral."""
        return self.cell if len(self.text) == self.numeral.end - self.numeral.start else None


class Reading(NamedTuple):
    """A numeral with its table's units applied. `multiplier` turns its digits into whole units or a fraction."""

    form: Form
    multiplier: float
    currencies: tuple[str, ...]


def readings(written: Written, unit: Unit) -> list[Reading]:
    """How the numeral can be read, the likeliest first. There are two only where a table's units may not apply."""
    numeral, table = written.numeral, written.heading
    own = Reading(numeral.form, numeral.multiplier, numeral.currencies)
    if unit.kind == "ratio" and numeral.bare and POINTS.match(written.text, numeral.end):
        return [Reading("percent", FORMS["percent"], ()), own]
    in_cents = unit.kind == "ratio" and "cent" in numeral.suffix
    if in_cents and _OF_A_DOLLAR.search(written.text, *sentence_bounds(written.text, numeral)):
        return [Reading("percent", FORMS["percent"], ())]
    if written.cell is None or numeral.form != "plain":
        return [own]
    if table.form != "plain":
        if not numeral.bare or not (table.own or unit.kind == "ratio"):
            return [own]
        return [Reading(table.form, FORMS[table.form], ())]
    if unit.kind == "money":
        own = own._replace(currencies=numeral.currencies or table.currencies)
    unscaled = table.per_share or unit.per_share or unit.kind == "exchange" or unit.name in ("days", "years", "points")
    if numeral.scale != 1 or table.scale == 1 or unscaled:
        return [own]
    scaled = own._replace(multiplier=table.scale)
    if unit.kind == "money" or (table.own and unit.kind == "unknown") or unit.name == "shares":
        return [scaled]
    return [own, scaled]


def size_fault(written: Written, reading: Reading, value: float) -> str:
    """Why the digits are not the value's, sign apart; empty if they are."""
    numeral, bound = written.numeral, written.wording.bound
    actual = abs(value) / reading.multiplier
    error = abs(actual - numeral.size)
    if error <= numeral.step * 0.5 + actual * 1e-12:
        return "It is rounded too far to stand for the source's value." if _too_coarse(numeral, reading, error) else ""
    if bound:
        zeros = len(plain := numeral.digits.replace(",", "")) - len(plain.rstrip("0")) if numeral.step == 1 else 0
        step = numeral.step * 10**zeros
        if bound == "about" and error <= min(step * 0.5, actual * 0.05):
            return ""
        if bound == ("over" if actual > numeral.size else "under") and error < min(step, actual * 0.1):
            return ""
    for power in (-12, -9, -6, -4, -3, -2, 2, 3, 4, 6, 9, 12):
        if numeral.size and abs(actual * 10.0**power - numeral.size) <= numeral.step * 0.5:
            return "The scale is wrong."
    return "The source holds a different value."


def _too_coarse(numeral: Numeral, reading: Reading, error: float) -> bool:
    if reading.form in ("percent", "basis points") or error <= numeral.size * 0.1:
        return False
    if numeral.scale > 1 and numeral.size < 1:
        return True
    return numeral.step >= 1 and error > numeral.size * 0.25 and reading.multiplier == numeral.scale


def unit_fault(reading: Reading, unit: Unit, possible_currencies: set[str]) -> str:
    if reading.form != "plain":
        return "" if unit.kind in ("ratio", "unknown") else f"The source is an amount, not a {_noun(reading.form)}."
    if not reading.currencies:
        return ""
    if unit.kind in ("ratio", "quantity"):
        return "The source is not an amount of money."
    held = {unit.currency} if unit.currency and unit.kind != "unknown" else possible_currencies
    return f"The source is in {' or '.join(sorted(held))}." if held and held.isdisjoint(reading.currencies) else ""


def _noun(form: Form) -> str:
    return "multiple" if form == "multiple" else "percentage"


def sign_fault(written: Written, outcome: Outcome, value: float) -> str:
    words = written.wording
    if value > 0 and not outcome.computed and (opposite := _OPPOSITES.get(outcome.fields[0].name)):  # noqa: SIM102
        if any(map(opposite.search, _phrases(written))):
            return "The words give it the opposite sign to the source's."
    if (
        value == 0
        or written.numeral.size == 0
        or (value > 0 and not (written.sign or words.direction or outcome.negated))
    ):
        return ""
    if written.sign or words.negative:
        return "" if (written.sign or -1) * value > 0 or _is_deducted(written, outcome) else "The sign is wrong."
    if value < 0 and words.direction <= 0 and says_negative(written, outcome):
        return ""
    names = " ".join(f"{field.name} {field.label}" if field.is_printed else field.name for field in outcome.fields)
    subject = subject_of(outcome.formula)
    signed_change = outcome.trend or (subject is not None and subject.change == "growth" and subject.sign > 0)
    is_change = bool(signed_change or _CHANGE_FIELD.search(names))
    adverse = not is_change and not _EARNINGS_FIELD.search(names) and bool(ADVERSE_FIELD.search(names))
    movement = value * (outcome.trend or (-1 if outcome.negated else 1))
    if outcome.trend and _is_change_in_a_loss(written, outcome):
        movement = -movement
    if words.direction == 0:
        implied = (adverse and ("drawdown" in names or value > 0)) or _is_printed_outflow(written, outcome)
        if implied or implies_negative(written.text, written.numeral, written.cell, is_change or outcome.subtracts):
            return ""
        return "The source's value is negative."
    if words.direction * movement > 0 or (outcome.subtracts and not (signed_change or outcome.negated) and value > 0):
        return ""
    if value > 0 and not outcome.negated:
        level = not words.firm and not is_change and not _is_loss(written, names)
        if adverse or level:
            return ""
    return f"The text says {'up' if words.direction > 0 else 'down'}, and the source says the opposite."


def _phrases(written: Written) -> list[str]:
    """The words around the number, and for a cell each label that it stands under or beside."""
    if cell := written.own_cell:
        labels = (cell.row, cell.column, cell.previous)
        return [re.sub(r"\([^()]*\)", "", label[-120:]).strip() + " ‹›" for label in labels]
    text, numeral = written.text, written.numeral
    start, end = sentence_bounds(text, numeral)
    before = _HEDGE.sub("", text[max(start, numeral.start - 120) : numeral.start])
    return [f"{before}‹›{text[numeral.end : min(end, numeral.end + 30)]}"]


def says_negative(written: Written, outcome: Outcome) -> bool:
    """Whether words such as "sell" or "a tax benefit" stand for the minus sign of what is cited."""
    first = outcome.fields[0]
    if first.is_printed and "(expense" in first.label.lower() and "tax" in first.label.lower():
        return False  # This table prints a benefit as positive.
    cited = "-" if outcome.subtracts else first.subject.lower()
    sides = [words for name, words in _NEGATIVE_SIDE.items() if re.search(name, cited)]
    return any(re.search(words, phrase, re.IGNORECASE) for words in sides for phrase in _phrases(written))


def _is_deducted(written: Written, outcome: Outcome) -> bool:
    """Accounts put a cost in parentheses, though results hold it as a positive amount."""
    first, cell = outcome.fields[0], written.own_cell
    if not cell or not written.numeral.bracketed or outcome.computed or first.unit.kind == "ratio":
        return False
    names = (first.label.rpartition(" › ")[2], f"{cell.row} {cell.column}")
    return all(_COST.search(name) and not _EITHER_WAY.search(name) for name in names)


def _is_change_in_a_loss(written: Written, outcome: Outcome) -> bool:
    """A loss grows as its figure falls."""
    before = written.text[max(0, written.numeral.start - 40) : written.numeral.start]
    return all((field.number or 0) < 0 for field in outcome.fields) and bool(_LOSS_MOVED.search(before))


def _is_printed_outflow(written: Written, outcome: Outcome) -> bool:
    """A table prints a cost or a payment in parentheses, and prose gives it with no sign."""
    first = outcome.fields[0]
    if outcome.computed or not first.is_printed or _EITHER_WAY.search(first.label.rpartition(" › ")[2]):
        return False
    start, _ = sentence_bounds(written.text, written.numeral)
    said = written.cell.row if written.cell else written.text[start : written.numeral.end + 30]
    return bool(PAID_OR_LOST.search(said))


def _is_loss(written: Written, names: str) -> bool:
    following = written.text[written.numeral.end : written.numeral.end + 12]
    return "loss" in following and bool(_EARNINGS_FIELD.search(names))


def in_format(written: Written, reading: Reading, value: float, unit: Unit) -> str:
    """The value as the text would have put it, or as VQuant would where that format does not suit it."""
    numeral = written.numeral
    size = abs(value) / reading.multiplier
    suits = not unit_fault(reading, unit, set()) and (value == 0 or 0.02 < size / (numeral.size or size) < 50)
    if not suits:
        percent = reading.form == "percent" and unit.kind in ("ratio", "unknown")
        return show(value, "fraction" if percent or unit.name in ("percent", "bps") else unit.name)
    decimals = len(numeral.digits.partition(".")[2])
    if abs(size - numeral.size) > size * 1e-9 and round(size, decimals) in (0, numeral.size):
        decimals = (
            decimals_for(size, decimals, 3) if _too_coarse(numeral, reading, abs(size - numeral.size)) else decimals
        )
    prefix = numeral.prefix + " " * numeral.prefix.isalpha()
    return signed(value, f"{prefix}{size:,.{decimals}f}{numeral.suffix}")


def fault(written: Written, reading: Reading, outcome: Outcome, value: float, possible_currencies: set[str]) -> str:
    """Why the text is not the value; empty if it is."""
    # A typed sum times a return, as in 5000*(1+r), is money.
    may_be_money = outcome.unit.kind == "ratio" and (outcome.typed or value != outcome.value)
    return (
        unit_fault(reading, UNKNOWN if may_be_money else outcome.unit, possible_currencies)
        or size_fault(written, reading, value)
        or sign_fault(written, outcome, value)
    )
