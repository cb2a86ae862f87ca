"""Prose as a list of terms: measures, times, companies, members, and the words of prose.toml that link them."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.vocabulary.companies import spoken_words, without_state
from sandbox.vocabulary.measures import MEASURES
from sandbox.vocabulary.period_mentions import MENTION, When, when_of

_TOKEN = re.compile(
    r"(?i:u\.s\.|i\.e\.|(?:vs|inc|corp|approx)\.)|\w+(?:(?:[&/]|\.(?=[a-z0-9]|[A-Z]\b))\w+)*(?:['’]s?(?!\w))?"
    r"|[.!?](?= [^a-z]| ?$)|(?<= )-(?= )|(?<=\d)-(?=FY|\d{4})|[;\n,:()—–&%▲▼↑↓]"
)
_PUNCTUATION = dict.fromkeys(".!?;\n", "stop") | dict.fromkeys("—–-", "dash")
_PUNCTUATION |= {",": "comma", ":": "colon", "(": "open", ")": "close"}
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DURATION = re.compile(rf"(\d\d?|{'|'.join(_COUNTS)})[ -](?:fiscal )?(year|quarter|month)s?\b( earlier| ago| before)?")
_SETTING = re.compile(r"(\d+(?:\.\d+)?)(?:-day|-period|%)")
_QUARTERS = {"year": 4, "quarter": 1, "month": 1 / 3}
_TIMES = {
    **{length: When(length=length) for length in ("quarter", "year", "trailing", "to_date")},
    "latest": When(latest=True),
    "unclear": When(unclear=True),
    "year_before": When(back=4),
    "year_after": When(back=-4),
    "quarter_before": When(back=1, length="quarter"),
    "quarter_after": When(back=-1, length="quarter"),
}
_OTHER_NAMES = {"united states": ["us", "u.s."], "united kingdom": ["uk"], "GOOGL": ["Alphabet", "Google"]}
_OTHER_NAMES |= {"GOOG": ["Alphabet", "Google"], "META": ["Facebook"], "TSM": ["TSMC"], "MMM": ["3M"]}
Words = tuple[str, ...]


class Term(NamedTuple):
    """`value` is a set of names for a measure, company or member, a `When` for a time, and quarters for a span.

    A `loose` term may mean something else, so it can bear a number out but not contradict it.
    """

    kind: str
    value: Any = None
    text: str = ""
    loose: bool = False


def _word(token: str) -> str:
    return "and" if token == "&" else token.lower().removesuffix("'s").removesuffix("’s").rstrip("'’")


def words_of(text: str) -> Words:
    return tuple(_word(token) for token in _TOKEN.findall(text))


def _read_phrases() -> dict[Words, Term]:
    listed = tomllib.loads(Path(__file__).with_name("prose.toml").read_text(encoding="utf-8"))
    phrases = {words_of(name): Term("measure", {m.name}) for m in MEASURES.values() for name in (m.label, m.phrase)}
    phrases = {words: term for words, term in phrases.items() if len(words) > 1}
    for section, entries in listed.items():
        for name, text in entries.items():
            for words in (words_of(phrase.strip()) for phrase in text.split(",")):
                if section == "measures":
                    known = phrases.get(words)
                    others = known.value if known and known.kind == "measure" else set()
                    phrases[words] = Term("measure", {name, *others}, loose=True)
                elif section == "times":
                    phrases[words] = Term("time", _TIMES[name])
                elif section == "spans":
                    phrases[words] = Term("span", int(name))
                else:
                    phrases[words] = Term("move", name) if section == "moves" else Term(name)
    return phrases


_PHRASES = _read_phrases()
_BEGINNINGS = {words[:size] for words in _PHRASES for size in range(1, len(words) + 1)}
_LETTERS = re.compile(r"(?:52)?[^\d.;:]{1,60}")


@cache
def _measure_words() -> list[tuple[re.Pattern[str], str, bool]]:
    return [
        (re.compile(rf"(?:{words})(?![\w&/])"), measure.name, words is measure.names)
        for measure in MEASURES.values()
        for words in measure.words
    ]


@cache
def _any_measure() -> re.Pattern[str]:
    return re.compile("|".join(pattern.pattern for pattern, _, _ in _measure_words()))


@lru_cache(maxsize=4096)
def _measure_opening(text: str) -> tuple[int, Term]:
    """The length of the longest measure with which the text begins. A lone synonym, such as "profit", is loose."""
    found = ((match.end(), sure, name) for words, name, sure in _measure_words() if (match := words.match(text)))
    length, sure, name = max(found, default=(0, False, ""))
    return length, Term("measure", {name}, loose=not sure and text[:length].isalpha())


class Glossary:
    """The vocabulary, with the names of the companies and members that one report cites."""

    def __init__(self) -> None:
        self._names: dict[Words, Term] = {}
        self._beginnings: set[Words] = set()
        self._symbols: set[str] = set()
        self._read: dict[str, list[Term]] = {}

    def add_company(self, symbol: str, name: str = "") -> None:
        self._symbols.add(symbol)
        self._add(words_of(symbol), "company", symbol, loose=False)
        for each in filter(None, [without_state(name), *_OTHER_NAMES.get(symbol, [])]):
            words = tuple(spoken_words(each))
            self._add_name([words, words_of(each), ("".join(words),)], words, "company", symbol)

    def add_member(self, name: str) -> None:
        short = words_of(re.sub(r" ?\(.*", "", name))
        others = [words_of(other) for other in _OTHER_NAMES.get(name.lower(), [])]
        whole = [words_of(name), short, tuple(word for word in short if word != ","), ("".join(short),), *others]
        self._add_name(whole, short if len(short) < 6 else (), "member", name.lower())

    def _add_name(self, spellings: list[Words], words: Words, kind: str, name: str) -> None:
        for spelling in filter(None, spellings):
            self._add(spelling, kind, name, loose=False)
        for position, word in enumerate(words):
            if len(word) > 2 and (word,) not in _PHRASES and not _any_measure().fullmatch(word):
                self._add((word,), kind, name, loose=kind == "member" or position > 0)

    def _add(self, words: Words, kind: str, name: str, loose: bool) -> None:
        """A name in full displaces a mere word of another name, so "Compute" is not "Compute & Networking"."""
        known = self._names.get(words)
        if known is None or (known.loose and not loose):
            self._names[words] = Term(kind, {name}, loose=loose)
        elif (known.kind, known.loose) == (kind, loose):
            known.value.add(name)
        self._beginnings.update(words[:size] for size in range(1, len(words) + 1))
        self._read.clear()

    def terms(self, text: str) -> list[Term]:
        if text not in self._read:
            self._read[text] = list(self._scan(text))
        return self._read[text]

    def _scan(self, text: str) -> Iterator[Term]:
        tokens, lower, end = list(_TOKEN.finditer(text)), text.replace("İ", "I").lower().replace("’", "'"), 0
        words = [_word(token[0]) for token in tokens]
        for position, token in enumerate(tokens):
            if (start := token.start()) < end:
                continue
            if token[0] in _PUNCTUATION:
                yield Term(_PUNCTUATION[token[0]], None, token[0])
                continue
            found = [*_patterned(text, lower, start)]
            for last in range(position, len(words)):
                phrase = tuple(words[position : last + 1])
                if phrase not in _BEGINNINGS and phrase not in self._beginnings:
                    break
                if phrase in _PHRASES:
                    found.append((tokens[last].end(), _PHRASES[phrase]))
                if (name := self._names.get(phrase)) and self._is_name(name, phrase, token[0]):
                    found.append((tokens[last].end(), name))
            end, term = max(reversed(found), key=lambda pair: pair[0], default=(token.end(), Term("unknown")))
            yield Term(term.kind, term.value, text[start:end], term.loose)

    def _is_name(self, name: Term, phrase: Words, written: str) -> bool:
        """A ticker such as COST needs its capitals, and a company or a common word its first."""
        if name.kind == "company" and (phrase in _PHRASES or len(phrase[0]) < 3):
            return written[:2].isupper()
        return not written.islower() or (name.kind == "member" and phrase not in _PHRASES)


def _patterned(text: str, lower: str, start: int) -> Iterator[tuple[int, Term]]:
    if _any_measure().match(lower, start) and (letters := _LETTERS.match(lower, start)):
        length, term = _measure_opening(letters[0])
        if length:
            yield start + length, term
    if match := MENTION.match(text, start):
        yield match.end(), Term("time", when_of(match))
    if match := _DURATION.match(lower, start):
        quarters = (int(match[1]) if match[1].isdigit() else _COUNTS.index(match[1]) + 1) * _QUARTERS[match[2]]
        yield match.end(), Term("time", When(back=round(quarters))) if match[3] else Term("span", quarters)
    elif match := _SETTING.match(lower, start):
        yield match.end(), Term("setting", float(match[1]))
