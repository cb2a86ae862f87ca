"""Catching text that names one line item or ratio and cites another. In doubt, there is no fault."""

from __future__ import annotations

import re

from agent.checking.arithmetic import Outcome
from agent.checking.comparison import Written
from agent.evidence.facts import Fact
from sandbox.vocabulary.measures import MEASURES

_NAMES = {name: measure.names for name, measure in MEASURES.items() if measure.names}
_AMOUNTS = {name: words for name, words in _NAMES.items() if MEASURES[name].unit in ("money", "per_share")}
_RATIOS = {name: words for name, words in _NAMES.items() if name not in _AMOUNTS}


def _any_of(names: dict[str, str]) -> str:
    return "|".join(f"(?P<{field}>{words})" for field, words in names.items())


_VERB = re.compile(
    r"(?::| (?:was|were|is|are|of|reached|hit|totall?ed|(?:came in|stood|stands|sits) at"
    r"|(?:rose|grew|fell|climbed|declined|slipped|expanded|increased|decreased) to))"
    r"(?: (?:about|roughly|nearly|only|just))? \Z"
)
_NAME_BEFORE = re.compile(rf"(?<![\w/-])(?:{_any_of(_NAMES)})\Z", re.IGNORECASE)
_AMOUNT_AFTER = re.compile(rf" (?:in|of) (?:{_any_of(_AMOUNTS)})(?=[.,;]|\Z| (?:in|for) (?:FY|fiscal|\d))", re.I)
_RATIO_AFTER = re.compile(rf" (?:{_any_of(_RATIOS)})(?=[.,;]|\Z| (?:in|for|and|on)\b)", re.IGNORECASE)
_LABEL = re.compile(rf"(?:{_any_of(_NAMES)})(?: \([^()]*\))?", re.IGNORECASE)
# A name is the number's own only where it opens its clause: in "cash flow less capex was…" it is not.
_OPENING = re.compile(
    r"(?:\A|[.;:] |\w['’]s |\b(?:while|but|whereas|with|has|had|posted|reported) )"
    r"(?:(?:[Tt]he|[Ii]ts|an?|FY\d+|Q\d|\d{4}|\d\d%|[Qq]uarterly|[Aa]nnual|[Tt]railing|(?:[Oo]ne|\d+)-day) )*\Z"
)


def naming_fault(written: Written, outcome: Outcome) -> str:
    if outcome.shape not in ("", "r0/r1") or any(field.name not in _NAMES for field in outcome.fields):
        return ""
    if not (name := _as_named(written)) or not name.lastgroup:
        return ""
    cited = tuple(field.name for field in outcome.fields)
    quotient = MEASURES[name.lastgroup].quotient
    if not outcome.computed:
        fits = cited == (name.lastgroup,)
    elif name.lastgroup.endswith("_margin"):
        is_the_margin = cited == quotient
        if is_the_margin and (mixed := _mixed(*outcome.fields)):
            return f"The formula divides {mixed}, and a margin is of one period and one company."
        fits = is_the_margin or cited[0] == cited[1]
    else:
        fits = cited[::-1] != quotient
    labels = " over ".join(field.label for field in outcome.fields)
    return "" if fits else f"The text says {name[name.lastgroup]}, and the citation is for {labels}."


def _mixed(top: Fact, bottom: Fact) -> str:
    if top.entity and bottom.entity and top.entity != bottom.entity:
        return f"{top.entity} by {bottom.entity}"
    upper, lower = top.period, bottom.period
    if upper and lower and upper != lower and not (upper.trailing or lower.trailing):
        return f"{upper.label} by {lower.label}"
    return ""


def _as_named(written: Written) -> re.Match[str] | None:
    text, numeral = written.text, written.numeral
    if cell := written.own_cell:
        row, column = _LABEL.fullmatch(cell.row), _LABEL.fullmatch(cell.column)
        return None if row and column else row or column
    verb = _VERB.search(text, max(0, numeral.start - 24), numeral.start)
    name = verb and _NAME_BEFORE.search(text, max(0, verb.start() - 36), verb.start())
    if name:
        return name if _OPENING.search(text, max(0, name.start() - 40), name.start()) else None
    return (_AMOUNT_AFTER if numeral.currencies else _RATIO_AFTER).match(text, numeral.end)
