"""Numbers as people write them: `$130.5B`, `(16)`, `−3.2%`, `25 bps`, `45x`, `250p`, `EUR 1,200 million`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from sandbox.vocabulary.currencies import CODES, MINOR_UNITS, SIGN, SIGN_CHARACTERS, SIGNS
from sandbox.vocabulary.scales import power_of

Form = Literal["plain", "percent", "basis points", "multiple"]
FORMS = {"plain": 1.0, "multiple": 1.0, "percent": 0.01, "basis points": 0.0001}

CURRENCIES: dict[str, tuple[str, ...]] = {
    **{code: (code,) for code in CODES},
    **{code: (minor.currency,) for code, minor in MINOR_UNITS.items()},
    **SIGNS,
    **dict.fromkeys(("dollar", "dollars", "美元", "ドル"), ("USD",)),
    **dict.fromkeys(("euro", "euros", "欧元", "ユーロ"), ("EUR",)),
    **dict.fromkeys(("p", "pence", "GBX", "pounds"), ("GBP",)),
    **dict.fromkeys(("¢", "cent", "cents"), ("USD", "EUR")),
    **dict.fromkeys(("yen", "日元", "円"), ("JPY",)),
    **dict.fromkeys(("RMB", "yuan"), ("CNY",)),
    **dict.fromkeys(("Rs", "Rs.", "rupees"), ("INR",)),
    "fils": ("KWD",),
    "港元": ("HKD",),
    "元": ("CNY", "TWD"),
}
_PARTS_IN_WHOLE = {
    **{code: minor.per_whole for code, minor in MINOR_UNITS.items()},
    **dict.fromkeys(("p", "pence", "GBX", "¢", "cent", "cents"), 100),
    "fils": 1_000,
}
_CODE = f"(?:{'|'.join(CODES)}|RMB)"
_MINOR_CODE = "|".join(MINOR_UNITS)
CURRENCY_BEFORE = rf"(?<![A-Za-z])(?:{SIGN})|[{SIGN_CHARACTERS}]|\bRs\.?|\b{_CODE}"
_IN_CJK = "|".join(name for name in CURRENCIES if name.isalpha() and not name.isascii())
_GAP = "[ \u00a0\u202f\u2009]?"
_MINUS = "(?:[-+–‑‒—]|− ?)"

_DIGITS = re.compile(
    rf"""
    (?P<digits>[0-9]++(?:,[0-9]{{2}}(?=,[0-9]))*+(?:[,\u202f\u2009][0-9]{{3}}(?![0-9]))*+(?:\.[0-9]++)?|(?<![\w.])\.[0-9]++)
    (?P<exponent>[eE][-+]?[0-9]{{1,2}}\b)?
    (?P<early>\)(?={_GAP}(?:%|[A-Za-z]{{1,2}}\b|[mbtr]{{1,2}}illion|bps)))?
    (?P<plus>\+(?={_GAP}(?:%|[a-z]+illion)))?
    (?:(?:{_GAP}|-)(?P<word>(?i:thousand|million|billion|trillion|lakh|crore)(?=s?\b)|万亿|[万萬亿億兆])s?
      |{_GAP}(?P<letters>(?i:mln|mil|mm|mn|bln|bil|bn|trn|tn)|[KMBT]|(?<=[0-9)])[kt]|[mb])(?![\w&]|-[A-Za-z]))?
    (?:(?:{_GAP}|-)(?:
        (?P<percent>%|％|(?i:percentage[ -]points?|per[ ]?cent|pct|ppts?|pp)\b)
      | (?P<basis>(?i:basis[ -]points?|bps?)\b)
      | (?P<multiple>(?:(?<=[0-9)])[xX×](?=[ ])|[xX×](?!\w|[ ]?[0-9$(]))|times\b|fold\b)
      | (?P<after>[€¢](?![0-9])|{_IN_CJK}
          |(?:(?<=[0-9])p|pence|fils|{_MINOR_CODE}|GBX|cents?|dollars?|euros?|pounds|yen|yuan|rupees|{_CODE})\b)
    ))?
    """,
    re.VERBOSE,
)
_BEFORE = re.compile(
    rf"(?P<open>\()?(?P<sign>{_MINUS})?(?:(?P<currency>{CURRENCY_BEFORE}){_GAP}(?P<inner>{_MINUS}|\()?)?\Z"
)
_RANGE = re.compile(r" ?[-–—] ?| to | and ")
_UNSPACED_LETTER = re.compile(
    rf"([0-9]{_GAP}(?:万亿|[万萬亿億兆])?(?:{_IN_CJK})?)|[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
)
_DECIMAL_COMMA = re.compile(
    rf"([{SIGN_CHARACTERS}]{_GAP}[0-9]{{1,3}}|(?<![\w,.])[0-9]{{1,3}}(?=,[0-9]{{1,2}}{_GAP}[%€x])),"
    r"(?=[0-9]{1,2}(?![.,]?[0-9]))"
)
_MAX_DIGITS = 30


@dataclass(slots=True)
class Numeral:
    """`size` is the digits' own value, and `sign` is 0 where none is written. `first` and `last` bound the digits."""

    start: int
    end: int
    first: int
    last: int
    digits: str
    size: float
    step: float
    sign: int = 0
    bracketed: bool = False
    scale: float = 1.0
    form: Form = "plain"
    currencies: tuple[str, ...] = ()
    prefix: str = ""
    suffix: str = ""

    @property
    def bare(self) -> bool:
        return self.form == "plain" and self.scale == 1 and not self.currencies

    @property
    def multiplier(self) -> float:
        """What turns the digits into whole units or a fraction."""
        return self.scale * FORMS[self.form]


def set_apart(text: str) -> str:
    """Chinese, Japanese, Korean and Thai put no space beside a number, so their letters become dividers.

    A decimal comma becomes a point, or "50,3%" would be read as 3%.
    """
    text = _DECIMAL_COMMA.sub(r"\1.", text) if "," in text else text
    return text if text.isascii() else _UNSPACED_LETTER.sub(lambda match: match[1] or "¦", text)


def find_numerals(text: str) -> list[Numeral]:
    """Every run of digits with what is attached to it. The ends of a range share a currency, a scale and a form."""
    found: list[Numeral] = []
    floor = 0
    for match in _DIGITS.finditer(text):
        if len(match["digits"]) > _MAX_DIGITS:
            continue
        numeral = _read(match, floor)
        if found and numeral.start - floor <= 5 and _RANGE.fullmatch(text, floor, numeral.start):
            _share(found[-1], numeral, text)
        found.append(numeral)
        floor = numeral.end
    return found


def _read(match: re.Match[str], floor: int) -> Numeral:
    text, first, end = match.string, match.start(), match.end()
    digits, exponent, early, _, word, letters, percent, basis, multiple, after = match.groups()
    size = float(digits.replace(",", "").replace("\u202f", "").replace("\u2009", ""))
    point = digits.find(".")
    step = 1.0 if point < 0 else 10.0 ** (point + 1 - len(digits))
    if exponent:
        size, step = size * 10.0 ** int(exponent[1:]), step * 10.0 ** int(exponent[1:])
    last = match.end("exponent" if exponent else "digits")
    numeral = Numeral(first, end, first, last, digits, size, step)
    opened = _read_prefix(numeral, text, floor) if first > floor else False
    if early and not opened:
        numeral.end = last
        return numeral
    if end > last:
        numeral.suffix = text[last + bool(early) : end]
        if word or letters:
            numeral.scale = 10.0 ** power_of(word or letters)
        numeral.form = "percent" if percent else "basis points" if basis else "multiple" if multiple else "plain"
        if after:
            numeral.currencies = CURRENCIES[after] if numeral.prefix in ("", "$") else numeral.currencies
            numeral.scale /= _PARTS_IN_WHOLE.get(after, 1)
    if opened and (early or text[end : end + 1] == ")"):
        numeral.bracketed = True
        numeral.end += not early
    elif opened and text[numeral.start] == "(":
        numeral.start += 1
    return numeral


def _read_prefix(numeral: Numeral, text: str, floor: int) -> bool:
    """Take in the currency and the sign, and say whether a parenthesis was opened."""
    before = _BEFORE.search(text, max(floor, numeral.first - 9), numeral.first)
    if not before or not before[0]:
        return False
    opening, sign, currency, inner = before.groups()
    numeral.start = before.start()
    if sign and not opening and numeral.start and _joins(text, numeral.start, floor):
        sign, numeral.start = None, numeral.start + 1
    if currency:
        numeral.currencies, numeral.prefix = CURRENCIES[currency], currency
    if sign or (inner and inner != "("):
        numeral.sign = 1 if (sign or inner) == "+" else -1
    if opening and numeral.sign:
        numeral.start += 1
        return False
    return bool(opening) or inner == "("


def _joins(text: str, dash: int, previous_end: int) -> bool:
    """A dash straight after a word or a number joins the two, and is no minus sign."""
    if text[dash] in "–—":
        return not text[dash - 1].isspace()
    return dash == previous_end or text[dash - 1].isalnum() or text[dash - 1] in "-/"


def _share(low: Numeral, high: Numeral, text: str) -> None:
    joint = text[low.end : high.start]
    if joint == " and " and not text.endswith("between ", 0, low.start):
        return
    is_year = low.bare and len(low.digits) == 4 and low.digits.startswith(("19", "20"))
    if is_year or text[low.start - 1 : low.start].isalpha():
        return
    if not low.suffix and not (low.currencies and high.form != "plain") and (low.size < high.size or low.sign < 0):
        low.scale, low.form, low.suffix = high.scale, high.form, high.suffix
        low.currencies = low.currencies or (() if high.prefix else high.currencies)
    if not high.currencies and high.form == "plain" and low.prefix and joint != " to ":
        high.currencies, high.prefix = low.currencies, low.prefix
