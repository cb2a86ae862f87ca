"""Telling a financial number from a year, a date, a form's name or a setting."""

from __future__ import annotations

import re

from agent.checking.numerals import Numeral
from agent.checking.wording import heading
from reports.markdown import Cell
from sandbox.vocabulary.periods import MONTH

_LABEL = re.compile(
    rf"""(?:https?://|www\.)\S+
    | \b(?:\d{{4}}-\d\d(?:-\d\d)?(?![\d,.%]\d|%) | \d\d?/\d\d?/\d\d(?:\d\d)? | \d\d?:\d\d(?::\d\d)?
      | {MONTH}[ \u00a0]\d\d?(?![\d%]|[.,]\d) | \d\d?[ ]{MONTH}
      | (?:Items?|Notes?|Parts?|[Ss]ections?|Exhibits?|Rules?|Forms?|Figures?|Fig\.|Tables?|Appendix|[Pp]ages?
         |Chapter|Level|Tier|Topic|ASC|ASU|IFRS|IAS|No\.|[Vv]ersion|Python|Phase|Step|Windows|Pillar|Basel
         |USB|Web|Industry|CUDA|GPT
         |S&P|Russell|Nasdaq|NASDAQ|FTSE|Nikkei|STOXX|Stoxx|Fortune|CAC|DAX|CSI|ASX|§)
        [ \u00a0]\d[\d.]*+(?![,%]\d|%|[xX]\b)
      | (?:10|8|6|11)-?[KQ]s?\b | (?:20|40)-F | 13[FDG] | 401\(?k | 10b5-1 | \d+\.[A-Z]{{1,2}}\b)
    """,
    re.VERBOSE,
)
_SETTING_AFTER = re.compile(
    r"[ -](?:(?:one|1|\d+)[ -]day |daily |historical |parametric |simulated )*"
    r"(?:confidence|CI\b|C?VaR\b|value[ -]at[ -]risk|expected shortfall|ES\b|(?:prediction |credible )?interval|band\b"
    r"|level\b(?! of)|quantile|percentile|significance|tail\b)",
    re.IGNORECASE,
)
_SETTING_BEFORE = re.compile(
    r"(?:confidence(?: level)?(?: of|:| is| =)? |(?:VaR|ES|shortfall|at[ -]risk)(?: at | ?\((?:[\w -]+, )?))\Z", re.I
)
_USUAL_LEVELS = (90, 95, 97.5, 99, 99.5, 99.9)
_COUNTED = re.compile(
    r"\+?[ -](?:[A-Za-z]+[ -])?(?:paths?|simulations?|scenarios|trials|iterations|runs|draws|samples|observations"
    r"|days?|weeks?|months?|years?|quarters?|sessions?|periods?|hours?|minutes?|bars|rows|steps|sigma|standard dev\w+"
    r"|square|sq|tokens|parameters|GHz|[GT]B|nm|times? (?:a|per|in))\b|\s?σ",
    re.IGNORECASE,
)
_HOLDING = re.compile(r" (?:[a-z]+ ){0,2}(?:shares|ADRs|contracts|options|RSUs|units)\b| (?:per|a) share\b")
_TERM = (
    r"P/[EBS]|PEG|EPS|EV/\w+|beta|alpha|Sharpe|Sortino|Calmar|RSI(?: ?\(\d+\))?|MACD|VIX|ATR|delta|gamma|vega|theta"
    r"|ratio|multiple|price|close[sd]?|target|revenue|sales|income|earnings|EBITDA|debt|cash(?: flow)?|volume"
    r"|market cap|assets|equity|correlation|yield|margin|trad(?:es|ed|ing)|index"
)
_MEASURED = re.compile(
    rf"\b(?:{_TERM})(?: (?:of|is|was|were|at|stands at|stood at|reads|reached|hit)|:| ?[=≈])"
    r" ?(?:(?:about|around|roughly|only|just|now|near) |~)?\Z|\b(?:P/[EBS]|EPS) \Z",
    re.IGNORECASE,
)
_NAMES_A_MEASURE = re.compile(rf"\b(?:{_TERM}|profit|cost|expense|capex|FCF|shares|value|amount)\b", re.IGNORECASE)
_NAMES_A_COUNT = re.compile(
    r"\b(?:rank|no\.|number|code|id|year|date|paths?|days?|seed|period|window|count|step|observations)\b|#", re.I
)
_NOTIONAL_BEFORE = re.compile(
    r"(?:(?:\A|[:,(] ?|\b(?:the|cumulative) )growth of(?: an?)?"
    r"|\b(?:every|each|per|hypothetical|(?:rebased|indexed) to)) \Z",
    re.IGNORECASE,
)
_NOTIONAL_AFTER = re.compile(r" (?:invested\b|would (?:have|be worth)|(?:grew|grows) to|became)")
_THRESHOLD = re.compile(r"(?:[<>≤≥]=?|\b(?:above|below|exceeds|crosses|under|over)) ?\Z")
_NAME_GOES_ON = re.compile(r"(?!(?:pts?|yrs?)\b)[^\W\d]|\.\d")
_YEAR = re.compile(r"(?:19|20)\d\d")


def label_spans(text: str) -> list[tuple[int, int]]:
    """Where digits are part of an address, a date or a name."""
    return [match.span() for match in _LABEL.finditer(text)]


def is_year(numeral: Numeral) -> bool:
    return numeral.bare and bool(_YEAR.fullmatch(numeral.digits))


def is_label(text: str, numeral: Numeral) -> bool:
    """Whether the digits belong to a name, a year or a date, and measure nothing."""
    if numeral.prefix:
        return False
    if numeral.start and (text[numeral.start - 1].isalpha() or text[numeral.start - 1] in "_#@"):
        return True
    if is_year(numeral) or (numeral.bare and _NAME_GOES_ON.match(text, numeral.end)):
        return True
    if numeral.bare and re.search(r"(?:[A-Za-z]-|\d\.)\Z", text[max(0, numeral.start - 2) : numeral.start]):
        return True
    floor = max(0, text.rfind(" ", max(0, numeral.first - 150), numeral.first) - 12, numeral.first - 150)
    return any(match.start() <= numeral.first < match.end() for match in _LABEL.finditer(text, floor, numeral.end + 16))


def is_setting(text: str, numeral: Numeral) -> bool:
    """A count of paths or days, or a confidence level."""
    if numeral.form == "percent":
        before = text[max(0, numeral.start - 40) : numeral.start + numeral.bracketed]
        if numeral.size in _USUAL_LEVELS and _SETTING_BEFORE.search(before):
            return True
        return numeral.size in (*_USUAL_LEVELS, 1, 5, 50, 68, 80) and bool(_SETTING_AFTER.match(text, numeral.end))
    return not numeral.currencies and numeral.form == "plain" and bool(_COUNTED.match(text, numeral.end))


def is_financial(text: str, numeral: Numeral, cell: Cell | None) -> bool:
    if numeral.prefix:
        # $000 is a heading's way to say thousands.
        return numeral.digits != "000" and not _is_notional(text, numeral)
    if is_label(text, numeral) or is_setting(text, numeral):
        return False
    if numeral.form == "multiple":
        return (
            "times" not in numeral.suffix
            or numeral.step < 1
            or bool(_NAMES_A_MEASURE.search(text, numeral.end, numeral.end + 30))
        )
    if numeral.currencies or numeral.form != "plain" or _HOLDING.match(text, numeral.end):
        return True
    before = text[max(0, numeral.start - 40) : numeral.start]
    if _MEASURED.search(before):
        return True
    alone = cell is not None and len(text.strip()) <= numeral.end - numeral.start + 1
    if numeral.scale != 1:  # but 3M is a company or a tenor, and 4K a screen
        return len(numeral.suffix) > 1 or numeral.step < 1 or numeral.size > 12 or numeral.suffix not in "KkMmbt"
    if cell and alone:
        return _is_financial_cell(numeral, cell)
    return (
        numeral.step < 1 and not _THRESHOLD.search(before) and not (numeral.start == 0 and _is_numbering(text, numeral))
    )


def _is_notional(text: str, numeral: Numeral) -> bool:
    """A round sum that is only a yardstick, as in "Growth of $1" or "for every $100 of sales"."""
    if numeral.sign or numeral.scale != 1 or not re.fullmatch(r"10*(?:,000)*(?:\.00)?", numeral.digits):
        return False
    before = text[max(0, numeral.start - 40) : numeral.start]
    return bool(_NOTIONAL_BEFORE.search(before) or _NOTIONAL_AFTER.match(text, numeral.end))


def _is_financial_cell(numeral: Numeral, cell: Cell) -> bool:
    labels = f"{cell.row} {cell.column}"
    if numeral.step < 1:
        return True
    if not cell.row or _NAMES_A_COUNT.search(cell.column if _names_a_measure(cell.row) else labels):
        return False
    stated = heading(cell)
    return bool(
        stated.scale != 1
        or stated.currencies
        or stated.form != "plain"
        or "," in numeral.digits
        or _names_a_measure(labels)
    )


def _names_a_measure(text: str) -> bool:
    return bool(_NAMES_A_MEASURE.search(text))


def _is_numbering(text: str, numeral: Numeral) -> bool:
    return bool(re.match(r"\.? [A-Z]", text[numeral.end : numeral.end + 3]))
