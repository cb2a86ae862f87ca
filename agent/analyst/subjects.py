"""What a question is about: tickers, companies found by name, and attached files. A company is never guessed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from agent.analysis.histories import names_a_file
from agent.analyst.citing import listed, plain, quoted, remark
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.planning import Outcome
from agent.analyst.understanding.request import Phrase, Request
from agent.analyst.understanding.topics import TICKER
from agent.analyst.understanding.words import ALTERING, FILLER, HOUSEHOLD, NARROWING, SUPERLATIVES
from agent.evidence.result import Row
from sandbox.vocabulary.companies import dashed_class, spoken_words, without_state

MOST_SEARCHES = 12
LIST_BEFORE = re.compile(r"(?:,|\band|&|\bor|\bvs\.?|\bversus|\bwith|\bagainst|\bto) $", re.IGNORECASE)
LIST_AFTER = re.compile(r"(?:'s)?(?:,| and| &| or| vs| versus| with| against| to)\b|,", re.IGNORECASE)
LISTED_TOGETHER = re.compile(r"[^\s,]*(?: [^\s,\d]+)?(?:,|,? (?:and|&|or|vs\.?|versus|with|against|to|than)) ")
JOINED = re.compile(r"[,/&(?]|\b(?:and|or|vs|versus|with|against|to|than)\b", re.IGNORECASE)
FUND = re.compile(r"\b(?:etf|etn|fund|trust)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Subject:
    """`file` is what came of reading an attached file. `name` is set for a company that was found by its name."""

    symbol: str
    name: str | None = None
    file: Outcome | None = None

    @property
    def kind(self) -> str:
        if self.file is None:
            return "ticker"
        return self.file.evidence.result.values["kind"] if self.file.evidence else "unreadable"

    @property
    def is_portfolio(self) -> bool:
        series = self.file and self.file.evidence and self.file.evidence.result.values.get("series")
        # Other headings may be the open, high and low of one asset in another language.
        tickers = bool(series) and all(re.fullmatch(TICKER, heading) for heading in series or [])
        return self.kind == "positions" or tickers or (self.kind == "table" and self.has_transactions)

    @property
    def has_transactions(self) -> bool:
        """A saved portfolio that has sold everything has no positions to read, and still has a past."""
        if self.file and not self.file.evidence:
            return not names_a_file(self.symbol)
        return bool(self.file and self.file.evidence and self.file.evidence.result.values.get("lists_transactions"))

    def __str__(self) -> str:
        return plain(re.sub(r"#(?:dmy|mdy)$", "", self.symbol))

    @property
    def in_full(self) -> str:
        return f"{plain(self.name)} ({self})" if self.name else str(self)


@dataclass
class Found:
    """`unknown` is what still is not understood, and `doubts` says why a name led to no company.

    `choices` pairs a name that fits several listings with each ticker. `loose` subjects matched only a name's start.
    """

    subjects: list[Subject] = field(default_factory=list)
    unknown: list[Phrase] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    choices: list[tuple[str, str]] = field(default_factory=list)
    loose: list[Subject] = field(default_factory=list)


def find_subjects(fetcher: Fetcher, request: Request, usual_files: list[str]) -> Found:
    """A question that names nothing is about the `usual_files`."""
    symbols = list(request.symbols)
    unknown = [
        phrase for phrase in request.unknown if spoken_words(phrase.text) and not _labels_ticker(phrase, request)
    ]
    names = [phrase.text for phrase in symbols if fetcher.is_file(phrase.text)]
    if not names and request.says("attach\\w+|upload\\w*|my|files?"):
        names = usual_files or fetcher.attachments
    elif not symbols:
        names = usual_files
    files, taken = _read_files(fetcher, request, names, [*symbols, *unknown])
    symbols = [phrase for phrase in symbols if phrase not in taken and not fetcher.is_file(phrase.text)]
    found = Found(unknown=[phrase for phrase in unknown if phrase not in taken])
    named = _find_companies(
        fetcher, request, symbols, found, anchored=bool(files and (request.about_files or request.symbols))
    )
    named.sort(key=lambda pair: pair[0])
    if stray := _stray_symbol(request, [position for position, _ in named]):
        found.unknown.append(stray)
        named = [pair for pair in named if pair[0] != stray.position]
    if named and not request.about_files and not any(fetcher.is_file(phrase.text) for phrase in request.symbols):
        files = []
    unique: dict[str, Subject] = {}
    for subject in (*files, *(subject for _, subject in named)):
        unique.setdefault(subject.symbol, subject)
    found.subjects = list(unique.values())
    return found


def _read_files(
    fetcher: Fetcher, request: Request, names: list[str], phrases: list[Phrase]
) -> tuple[list[Subject], list[Phrase]]:
    """A file of several series is narrowed to those that the question names, which are returned as taken."""
    order = f"#{request.date_order}" if request.date_order else ""
    symbols, taken = [], []
    for name, outcome in zip(
        names, fetcher.fetch(*(call("read_file", name=name + order) for name in names)), strict=True
    ):
        series = outcome.evidence.result.values.get("series", []) if outcome.evidence else []
        named = [(phrase, each) for phrase in phrases for each in series if each.casefold() == phrase.text.casefold()]
        symbols += [f"{name}#{each}{order}" for _, each in named] or [name + order]
        taken += [phrase for phrase, _ in named]
    outcomes = fetcher.fetch(*(call("read_file", name=symbol) for symbol in symbols))
    return [Subject(symbol, file=outcome) for symbol, outcome in zip(symbols, outcomes, strict=True)], taken


def _find_companies(
    fetcher: Fetcher, request: Request, symbols: list[Phrase], found: Found, *, anchored: bool
) -> list[tuple[int, Subject]]:
    # TESLA and APPLE have the shape of tickers.
    doubtful = [
        p
        for p in symbols
        if re.fullmatch("[A-Z]{4}[A-WYZ]", p.text) and p.text != "GOOGL" and f"${p.text}" not in request.question
    ]
    anchored = anchored or bool(symbols)
    candidates = [
        p
        for p in found.unknown
        if _may_be_name(p) and (not anchored or _is_listed(p, request) or p.text[0].isupper() or _is_household(p))
    ]
    if "spot" in request.settings.get("option", {}):
        candidates = [p for p in candidates if request.question.endswith(" on ", 0, p.position)]
    candidates = sorted(candidates, key=lambda p: (not _is_household(p), not p.text[0].isupper()))[:MOST_SEARCHES]
    queries = list(dict.fromkeys(query for phrase in (*doubtful, *candidates) for query in _readings(phrase.text)))
    searches = dict(
        zip(queries, fetcher.fetch(*(call("search_symbols", query=query) for query in queries)), strict=True)
    )

    named = []
    for phrase in symbols:
        matches = _matches(phrase.text, searches[phrase.text]) if phrase in doubtful else []
        named.append((phrase.position, _subject(matches[0]) if len(matches) == 1 else Subject(phrase.text)))
    for phrase in candidates:
        if named and not _is_listed(phrase, request) and not request.says("compare") and not _is_household(phrase):
            continue
        query, matches = next(
            ((q, m) for q in _readings(phrase.text) if (m := _matches(q, searches[q]))), (phrase.text, [])
        )
        if matches and _is_ordinary_word(phrase, query, matches[0], request, [*symbols, *candidates]):
            continue
        if len(matches) == 1:
            named.append((phrase.position, _subject(matches[0])))
            found.unknown.remove(phrase)
            found.loose += [] if _is_whole(query, matches[0]) else [named[-1][1]]
            if rest := phrase.text[len(query) :].strip():
                found.unknown.append(Phrase(phrase.position + len(query) + 1, rest))
        elif matches:
            choices = listed([_subject(row).in_full for row in matches[:5]])
            found.doubts.append(f"{quoted(query)} fits several listings: {choices}.")
            found.choices += [(query, row["key"]) for row in matches[:5]]
        elif not named or (phrase.text[0].isupper() and _is_listed(phrase, request)):
            error = searches[phrase.text].error
            found.doubts.append(f"No company was found for {quoted(phrase.text)}. {remark(error or '')}".strip())
    return named


def _stray_symbol(request: Request, positions: list[int]) -> Phrase | None:
    """In “AMZN's AWS revenue” the two are not a list, so the one beside the figure is no ticker.

    “JPM NIM in Q3” has a period and nothing else to ask of it, so there the second is the figure.
    """
    asks_for_figure = "figures" in request.topics or (not request.topics and request.when.named)
    if not asks_for_figure or len(positions) != 2 or request.says("compare"):
        return None
    if JOINED.search(request.question, *positions):
        return None
    if all(re.split(r"[ ?.,']", request.question[position:])[0].lower() in HOUSEHOLD for position in positions):
        return None
    at = request.topics.get("figures", positions[1])
    position = min(positions, key=lambda position: (position > at, abs(position - at)))
    return Phrase(position, request.question[position:].split()[0].rstrip("?.,"))


def _subject(row: Row) -> Subject:
    return Subject(row["key"], without_state(row.get("name") or ""))


def _is_ordinary_word(phrase: Phrase, query: str, match: Row, request: Request, names: list[Phrase]) -> bool:
    """Many words begin some company's name, as “monthly” or “global” may. Beside another name, one must be listed."""
    others = [name for name in names if name != phrase]
    if _is_whole(query, match) or not query.islower() or not others:
        return False
    pairs = (sorted((phrase, other), key=lambda each: each.position) for other in others)
    gaps = (request.question[first.position + 1 : second.position] for first, second in pairs)
    return not any(LISTED_TOGETHER.fullmatch(gap) for gap in gaps)


def _is_whole(query: str, match: Row) -> bool:
    same = query.upper() == match["key"] or spoken_words(query) == spoken_words(match.get("name") or "")
    return same or query.lower() in HOUSEHOLD


def _is_household(phrase: Phrase) -> bool:
    return phrase.text.lower() in HOUSEHOLD


def _may_be_name(phrase: Phrase) -> bool:
    if phrase.text in SUPERLATIVES:
        return False
    if all(word in FILLER | NARROWING | ALTERING for word in phrase.text.lower().split()):
        return False
    return re.fullmatch(r"[^\W\d_][^\d]{0,60}", phrase.text) is not None and len(phrase.text.split()) <= 6


def _is_listed(phrase: Phrase, request: Request) -> bool:
    before, after = request.question[: phrase.position], request.question[phrase.position + len(phrase.text) :]
    return bool(LIST_BEFORE.search(before[-12:]) or LIST_AFTER.match(after))


def _labels_ticker(phrase: Phrase, request: Request) -> bool:
    """The name in “Netflix (NFLX)”."""
    end = phrase.position + len(phrase.text)
    bracket = re.match(r"(?:'s|,? Inc)?\.? \(", request.question[end : end + 10])
    return bool(
        bracket and phrase.text[0].isupper() and any(s.position == end + bracket.end() for s in request.symbols)
    )


def _readings(text: str) -> list[str]:
    """“Apple services” may be a name and something else, but “Apple Hospitality” is one name."""
    lead = re.match(r"(?:[A-Z]\S* )+(?=[a-z]\S*(?: [a-z]\S*)*$)|[a-z]\S* ", text)
    return [text, lead[0].strip()] if lead else [text]


def _matches(query: str, search: Outcome) -> list[Row]:
    """The listings that the words name: one for each company, its home or American listing first."""
    rows = sorted(search.evidence.result.rows if search.evidence else [], key=lambda row: "." in row["key"])
    wanted = spoken_words(query)
    names = [(spoken_words(row.get("name") or ""), row) for row in rows]
    if exact := [row for words, row in names if "".join(words) == "".join(wanted)]:
        return exact[:1]
    companies: dict[str, Row] = {}
    for words, row in names:
        within = query[0].isupper() and len(words) == len(wanted) + 1 and words[1:] == wanted
        if (words[: len(wanted)] == wanted or within) and not FUND.search(row.get("name") or ""):
            companies.setdefault("".join(words), row)
    by_name = [row for row in companies.values() if "." not in row["key"]] or list(companies.values())
    by_ticker = [row for row in rows if row["key"] == dashed_class(query.upper())]
    if by_ticker and (by_ticker[0] in by_name or query.isupper()):
        return by_ticker
    return by_name[:1] if query.lower() in HOUSEHOLD else by_name + by_ticker
