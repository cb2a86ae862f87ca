"""Line items and ratios, read from `measures.toml`, and the labels of all fields."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sandbox.vocabulary.formatting import MINUS

STATEMENTS = ("income_statement", "balance_sheet", "cash_flow")
USUAL_MARGINS = ("gross_margin", "operating_margin", "net_margin")
_USUAL_UNITS = {"ratios": "fraction", "yields": "fraction", "multiples": "multiple", "risk": "ratio"}
_QUOTIENT = re.compile(r"(?:yearly\()?(\w+)\)? / (?:average\()?(\w+)\)?")
_ACRONYM = re.compile(
    r"\b(?:adr|adx|atr|cagr|cci|cik|cusip|dcf|ebit|ebitda|ema|eps|esg|etf|ev|fcf|ffo|garch|gdp|irr|isin|macd|nav|npv|obv"
    r"|peg|roa|roe|roic|rsi|sma|ttm|url|usd|wacc|ytd|fy\d*|q[1-4])\b"
)
_SPELLINGS = {"var": "VaR", "cvar": "CVaR", "pe": "P/E", "yoy": "YoY", "pct": "%"}


@dataclass(frozen=True)
class Measure:
    """`names` and `synonyms` are regular expressions, matched as whole words in any case."""

    name: str  # Its field in a result.
    group: str  # Its statement, or the kind of result that holds it.
    label: str  # For a table or a chart. By default, the name in words.
    phrase: str  # For the middle of a sentence. By default, the label.
    unit: str  # `money`, `per_share`, or a result's unit. By default, what is usual in its group, or `money`.
    names: str = ""  # Words that mean nothing else: the checker flags a number under them that cites another measure.
    synonyms: str = ""  # Looser words, by which a question may ask for it too.
    formula: str = ""  # Over other measures, as `formulas.compute` reads it.
    paid: bool = False  # An outflow that results give as a positive amount.
    also_in: str = ""  # A second statement that has this line.
    only_for: str = ""  # The one kind of company whose results have it: `bank`, `insurer` or `reit`.
    not_for: tuple[str, ...] = ()  # The kinds of company for which it means nothing.

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.names, self.synonyms)))

    @property
    def quotient(self) -> tuple[str, str] | None:
        """The names of the numerator and the denominator, if it is one measure over another."""
        return (match[1], match[2]) if (match := _QUOTIENT.fullmatch(self.formula)) else None


def _in_words(field: str) -> str:
    words = " ".join(_SPELLINGS.get(word, word) for word in field.replace(".", ": ").replace("_", " ").split())
    words = _ACRONYM.sub(lambda match: match[0].upper(), words)
    return words[:1].upper() + words[1:]


def _read() -> Iterable[Measure]:
    for group, measures in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items():
        for name, given in measures.items():
            label = given.get("label", _in_words(name))
            phrase = label[0].lower() + label[1:] if label[1].islower() else label
            defaults = {"label": label, "phrase": phrase, "unit": _USUAL_UNITS.get(group, "money")}
            yield Measure(name, group, **defaults | given | {"not_for": tuple(given.get("not_for", ()))})


MEASURES = {measure.name: measure for measure in _read()}


def measures_in(*groups: str, company_kind: str | None = None) -> list[Measure]:
    """Those that every company has, and those of this kind of company."""
    return [
        measure
        for measure in MEASURES.values()
        if (measure.group in groups or measure.also_in in groups) and measure.only_for in ("", company_kind)
    ]


def units_of(fields: Iterable[str], currency: str | None) -> dict[str, str]:
    """A result's `units` for those fields that are measures. Money has none where the currency is not known."""
    money = {"money": currency, "per_share": currency and f"{currency}/share"}
    units = {field: MEASURES[field].unit for field in fields if field in MEASURES}
    return {field: known for field, unit in units.items() if (known := money.get(unit, unit))}


def find_measures(text: str, among: Iterable[Measure]) -> list[tuple[Measure, re.Match[str]]]:
    """Each measure that the text mentions, in its order, with the words for it.

    Where mentions overlap, a ratio and then the longer wins, so that “cost of revenue” does not also name revenue.
    """
    mentions = [
        (measure, match)
        for measure in among
        for words in measure.words
        for match in re.finditer(rf"(?<![\w^])(?:{words})(?![\w=])", text, re.IGNORECASE)
    ]
    kept: list[tuple[Measure, re.Match[str]]] = []
    taken: set[int] = set()
    for measure, match in sorted(mentions, key=lambda pair: (not pair[0].quotient, -len(pair[1][0]))):
        if taken.isdisjoint(span := range(*match.span())):
            taken.update(span)
            kept.append((measure, match))
    return sorted(kept, key=lambda pair: pair[1].start())


@lru_cache(maxsize=2048)
def label(field: str) -> str:
    """Any field's name as a reader should see it."""
    if field in MEASURES:
        return MEASURES[field].label
    if percentile := re.fullmatch(r"p([0279]5)", field):
        return f"{int(percentile[1])}th percentile"
    if tenor := re.fullmatch(r"(month|year)_(\d+(?:_\d)?)", field):
        return f"{tenor[2].replace('_', '.')}-{tenor[1]}"
    if rate := re.fullmatch(r"(\w+?)_(minus_)?(\d+(?:_\d+)?)_?pct", field):
        return f"{label(rate[1])} {MINUS if rate[2] else ''}{rate[3].replace('_', '.')}%"
    return _in_words(field)
