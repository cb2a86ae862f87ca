"""What the words around a number say about it: its direction, how exact it claims to be, and a table's units."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from agent.checking.numerals import CURRENCIES, CURRENCY_BEFORE, Form, Numeral
from reports.markdown import Cell
from sandbox.vocabulary.scales import power_of

_DOWN = set(
    "fell fall falls fallen falling dropped drop drops dropping declined decline declines declining decreased decrease"  # noqa: SIM905
    " decreases decreasing down lost lose loses losing loss losses shrank shrunk shrinks slid slipped slumped sank"
    " plunged tumbled contracted contraction reduced reduction shed retreated dipped eased compressed downside deficit"
    " collapsed cratered plummeted sagged dwindled receded slipping sliding shrinking contracting dip compression"
    " ▼ ↓".split()
)
_UP = set(
    "rose rise rises risen rising grew grow grows grown growing growth increased increase increases increasing up"  # noqa: SIM905
    " gained gain gains gaining climbed jumped surged soared rallied advanced expanded expansion improved upside"
    " profit surplus ▲ ↑".split()
)
_NEGATIVE = {"negative", "minus"}
_HEDGES = {"about", "around", "roughly", "approximately", "approx.", "nearly", "almost", "some", "~", "≈", "c.", "ca."}
_FLOORS = {"over", "above", "exceeds", "exceeded", "exceeding", "least", "more", ">"}
_OTHER_BOUNDS = {
    **dict.fromkeys(("topped", "tops", "topping", "surpassed", "surpassing", "passed", "crossed", "north"), "over"),
    **dict.fromkeys(("under", "below", "less", "shy", "<"), "under"),
}
_FILLERS = _HEDGES | _FLOORS | {"by", "of", "a", "an", "another", "further", "just", "only", "than", "at", "sharply"}
_WORD = re.compile(r"[a-z]+\.?|\S")
_AFTER = re.compile(
    r" (?:(?:year[- ]o\w+[- ]year|yoy|annual|daily|net|revenue|price) )?(?:"
    r"(?P<down>(?:decline|drop|dip|slide|decrease|fall|loss|downside|contraction|reduction|lower|below|less)\b"
    r"|discount to)"
    r"|(?P<up>(?:increase|gain|rise|growth|upside|higher|above|jump|profit)\b|premium to))",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r".*(?:(?<!\bvs)(?<!U\.S)(?<!Inc)(?<!approx)[.!?](?= [^a-z])|[;\n])", re.DOTALL)
_NEXT_END = re.compile(r"(?<!\bvs)(?<!U\.S)(?<!Inc)[.!?](?= [^a-z]|$)|[;\n]")
_ADVERSE = re.compile(
    r"\b(?:loss(?:es)?|deficit|drawdown|outflows?|burn\w*|used|consumed|spent|paid|decay|worst|shortfall|VaR"
    r"|at risk|net cash)\b",
    re.IGNORECASE,
)
_LOSS_ONLY_IN_BRACKETS = re.compile(r"\((?:loss(?:es)?|deficit|used in|used for)\)|/ ?loss", re.IGNORECASE)

_SCALE_WORD = r"(?i:thousand|million|billion|trillion|crore|lakh)"
_STATED_SCALE = re.compile(
    rf"""(?<![\d.])(?<![\d.][ ])(?:
        (?:\b[Ii]n[ ]|\()(?:(?:{CURRENCY_BEFORE})[ ]?)?(?P<word>{_SCALE_WORD})s?\b
      | (?:{CURRENCY_BEFORE})[ ]?(?:in[ ])?(?P<beside>{_SCALE_WORD}|(?i:mm|mn|bn|tn|[kmbt]))s?(?![\w&])
      | (?:\(|,[ ])(?P<alone>{_SCALE_WORD}|(?i:mm|mn|bn)|[KMBTm])s?(?=[),]|$|[ ](?:shares|{CURRENCY_BEFORE}))
      | (?P<zeros>(?:[($'’]|in[ ])000s?)(?![\d,])
    )""",
    re.VERBOSE,
)
_STATED_CURRENCY = re.compile(rf"({CURRENCY_BEFORE})(?![ ]?(?!000)[\d(]|[A-Z]{{3}}|/[A-Z])")
_STATED_PERCENT = re.compile(r"(?<!\d)(?<!\d )%|\((?:pp|percent)\)|\bin percent")
_STATED_BASIS = re.compile(r"(?<!\d)(?<!\d )\b(?:bps?|basis points)\b")
PER_SHARE = re.compile(r"per (?:\w+ ){0,2}share|/share|\bEPS\b|\bDPS\b|\bprice\b", re.IGNORECASE)


class Wording(NamedTuple):
    """`direction` is -1 for "fell", 1 for "rose". It is `firm` when the word can only be about this number.

    `bound` is "about", "over" or "under"; each lets trailing zeros be mere placeholders.
    """

    direction: int = 0
    firm: bool = False
    negative: bool = False
    bound: str = ""


class Heading(NamedTuple):
    """The units that a table states for a cell. `own` is set when its own row or column states the scale."""

    scale: float = 1.0
    form: Form = "plain"
    currencies: tuple[str, ...] = ()
    own: bool = False
    per_share: bool = False


NO_HEADING = Heading()


def wording(text: str, numeral: Numeral) -> Wording:
    before = _read_before(text[max(0, numeral.start - 48) : numeral.start].lower())
    if before.direction or not (after := _AFTER.match(text, numeral.end)):
        return before
    return before._replace(direction=-1 if after["down"] else 1)


def _read_before(text: str) -> Wording:
    bound = ""
    for chunk in reversed(text.split()):
        word = chunk if chunk.isalpha() or chunk in _FILLERS else _WORD.findall(chunk)[-1]
        if word not in _FILLERS:
            direction = -1 if word in _DOWN or word in _NEGATIVE else 1 if word in _UP else 0
            return Wording(direction, bool(direction), word in _NEGATIVE, _OTHER_BOUNDS.get(word, bound))
        bound = bound or ("about" if word in _HEDGES else "over" if word in _FLOORS else "")
    return Wording(bound=bound)


def sentence_bounds(text: str, numeral: Numeral) -> tuple[int, int]:
    floor = max(0, numeral.start - 300)
    before = _SENTENCE_END.match(text, floor, numeral.start + 1)
    after = _NEXT_END.search(text, numeral.end, numeral.end + 300)
    return before.end() if before else floor, after.start() if after else min(len(text), numeral.end + 300)


def implies_negative(text: str, numeral: Numeral, cell: Cell | None, is_change: bool) -> bool:
    """Whether a number with no sign is already known to be a loss or a fall, as in "the net loss was $5B"."""
    start, end = sentence_bounds(text, numeral)
    clause = text[max(start, numeral.start - 90) : numeral.start]
    clause = re.split(r"\b(?:but|while|whereas)\b", clause)[-1]
    clause = _LOSS_ONLY_IN_BRACKETS.sub("", f"{cell.row} {cell.column} {clause}" if cell else clause)
    following = " ".join(text[numeral.end : min(end, numeral.end + 40)].split(",")[0].split()[:2])
    if _ADVERSE.search(following):
        return True
    for word in reversed(_WORD.findall(clause.lower())):
        if word in ("profit", "income", "earnings", "gain") and not is_change:
            return False
        if word in _UP and is_change:
            return False
        if (word in _DOWN and is_change) or _ADVERSE.fullmatch(word):
            return True
    return bool(_ADVERSE.search(clause))


def stated_scale(text: str) -> float | None:
    """The scale in `Revenue ($M)` or `(In millions, except per share data)`."""
    if not (match := _STATED_SCALE.search(text)):
        return None
    return 1e3 if match["zeros"] else 10.0 ** power_of(match[match.lastgroup or 0])


@lru_cache(maxsize=4096)
def _stated(text: str) -> Heading | None:
    scale, currency = stated_scale(text), _STATED_CURRENCY.search(text)
    if scale or currency:
        return Heading(scale or 1.0, "plain", CURRENCIES[currency[1]] if currency else ())
    if _STATED_PERCENT.search(text):
        return Heading(form="percent")
    if _STATED_BASIS.search(text):
        return Heading(form="basis points")
    return Heading(form="multiple") if re.search(r"\([x×]\)", text) else None


def heading(cell: Cell | None) -> Heading:
    if cell is None:
        return NO_HEADING
    row, column = _stated(cell.row), _stated(cell.column)
    own = column if column and column.form != "plain" else row or column
    per_share = _is_per_share(cell.row) or _is_per_share(cell.column)
    if own and (own.scale != 1 or own.form != "plain" or own is row):
        return own._replace(own=True, per_share=per_share)
    shared = _stated(cell.corner) or (_stated(cell.lead_in) if _states_scale(cell.lead_in) else None)
    return (own or shared or NO_HEADING)._replace(per_share=per_share)


@lru_cache(maxsize=4096)
def _is_per_share(label: str) -> bool:
    return bool(PER_SHARE.search(label)) and "except" not in label


@lru_cache(maxsize=64)
def _states_scale(lead_in: str) -> bool:
    return stated_scale(lead_in) is not None
