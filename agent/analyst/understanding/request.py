"""What a question asks for, and which of its words were not understood."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from agent.analysis.histories import names_a_file
from agent.analyst.understanding import modelling, settings
from agent.analyst.understanding.breakdowns import PLAIN_WORD_MEMBERS, take_breakdowns, take_members
from agent.analyst.understanding.measures import BALANCE, AskedMeasure, take_measures
from agent.analyst.understanding.periods import When, take_when
from agent.analyst.understanding.portfolios import pattern_of
from agent.analyst.understanding.rewording import mended, written_out
from agent.analyst.understanding.scanner import STRUCK, Scanner
from agent.analyst.understanding.settings import Settings
from agent.analyst.understanding.studies import PART_OF_A_RULE, STUDIES, WATCHED
from agent.analyst.understanding.topics import (
    ASKS_FOR_TRADES,
    BARE_EARNINGS,
    CALCULATIONS,
    CHANGE,
    EARNINGS,
    HOW_IT_DID,
    INDICATORS,
    KNOWN_WORDS,
    NAMING,
    NEW_QUESTION,
    OWN_PORTFOLIO,
    OWN_RESULTS,
    PERFORMANCE,
    REDLINE,
    RISK_FACTORS,
    SPLIT_ADJUSTED,
    TARGETS,
    TICKER,
    TOPICS,
    WHICH_COMPANY,
    WORD,
)
from agent.analyst.understanding.words import (
    ALIASES,
    ALTERING,
    FILLER,
    HOUSEHOLD_NAMES,
    MAKERS,
    NARROWING,
    SUPERLATIVES,
    TERMS,
)
from agent.market.files.names import numbered_namesakes
from sandbox.vocabulary.companies import dashed_class
from sandbox.vocabulary.measures import measures_in

MOST_MENDED = 12


@dataclass(frozen=True)
class Phrase:
    position: int
    text: str


@dataclass
class Request:
    """`unknown` holds the phrases left over: names of companies, or things that the rules do not cover.

    `mended` maps slips of typing to what they were taken for. `beside` holds the positions of the words that ask for a
    figure. `earlier_wording` is that of the questions which this one repeats.
    """

    question: str
    symbols: list[Phrase] = field(default_factory=list)
    unknown: list[Phrase] = field(default_factory=list)
    topics: dict[str, int] = field(default_factory=dict)
    settings: dict[str, Settings] = field(default_factory=dict)
    measures: list[AskedMeasure] = field(default_factory=list)
    breakdowns: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    risk_measures: list[str] = field(default_factory=list)
    indicators: dict[str, list[int]] = field(default_factory=dict)
    when: When = field(default_factory=When)
    change: str | None = None
    ranking: str | None = None
    superlative: Phrase | None = None
    adds_subjects: bool = False
    about_files: bool = False
    date_order: str | None = None
    mended: dict[str, str] = field(default_factory=dict)
    beside: set[int] = field(default_factory=set)
    earlier_wording: str = ""

    def says(self, pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", f"{self.question} {self.earlier_wording}", re.IGNORECASE) is not None

    @property
    def as_of(self) -> date | None:
        """The day as of which a review is asked for."""
        dated = [period.last for period in self.when.periods if period.month and not period.fiscal]
        return dated[-1] if dated and "review" in self.topics else None

    def can_pass_over(self, phrase: Phrase) -> bool:
        """Whether words that are not understood stand where they are unlikely to change what is asked."""
        start, end = phrase.position, phrase.position + len(phrase.text)
        text = phrase.text[0].lower() + phrase.text[1:] if start == 0 else phrase.text
        return (
            # In a follow-up that repeats the last question, they may be all that is new.
            not self.earlier_wording
            and re.fullmatch(r"[a-z' ]+", text) is not None
            and not any(
                word in ALTERING | NARROWING | SUPERLATIVES.keys() or word.upper() in TERMS for word in text.split()
            )
            and not re.search("|".join(MAKERS), text)
            and not any(
                self.question[gap : gap + 1] == " " and at in self.beside
                for gap, at in ((start - 1, start - 2), (end, end + 1))
            )
            and not NAMING.search(self.question[max(0, start - 20) : start])
            and any(self.in_one_question(start, at) for at in self.topics.values())
            and self.topics.keys().isdisjoint(["option", "risk_factors", *STUDIES])
            and not self.settings.get("model", {}).get("lines")
        )

    def in_one_question(self, one: int, other: int) -> bool:
        return bisect.bisect(self._breaks, one) == bisect.bisect(self._breaks, other)

    def part_on(self, topic: str) -> Request:
        """Of several questions in one message, the topics and periods of the one that raises this topic."""
        if topic not in self.topics or len(self.topics) == 1 or not self._breaks:
            return self
        at = self.topics[topic]
        topics = {each: position for each, position in self.topics.items() if self.in_one_question(at, position)}
        periods = [period for period in self.when.periods if self.in_one_question(at, period.position)]
        return replace(self, topics=topics, when=replace(self.when, periods=periods) if periods else self.when)

    @cached_property
    def _breaks(self) -> list[int]:
        return [match.start() for match in NEW_QUESTION.finditer(self.question)]


def understand(question: str, attachments: list[str], members: Iterable[str] = (), continuing: str = "") -> Request:
    """`members` are the names of the company's segments, products and regions, where those are known.

    `continuing` is a calculation that the question is read as being about, though it may not say so.
    """
    request = _understand(written_out(Scanner(question).question, attachments), attachments, members, continuing)
    known = KNOWN_WORDS | {word for name in members for word in name.lower().split()}
    words = [word for phrase in request.unknown[:MOST_MENDED] for word in phrase.text.split()[:MOST_MENDED]]
    slips = {word: right for word in words if (right := mended(word, known))}
    if not slips:
        return request
    text = re.sub(r"(?<![\w.])\w+(?!\.\w)", lambda word: slips.get(word[0], word[0]), request.question)
    again = _understand(written_out(text, attachments), attachments, members, continuing)
    left = {word for phrase in again.unknown for word in phrase.text.split()} - HOUSEHOLD_NAMES
    # A word that is no better understood for being mended was no slip.
    return request if set(slips.values()) <= left else replace(again, mended=slips)


def _understand(question: str, attachments: list[str], members: Iterable[str], continuing: str) -> Request:
    scanner = Scanner(question)
    request = Request(scanner.question)
    _take_marked_symbols(scanner, request, attachments)
    request.unknown += [
        Phrase(match.start(), match[0])
        for match in scanner.take(
            r"(?:0?\d|1[0-2])[/.](?!(?:1[3-9]|[23]\d))\d\d?[/.]\d{4}|non-gaap|\w+ before last|the two(?=\W*$)"
        )
    ]
    scanner.take(SPLIT_ADJUSTED)
    if _take_studies(scanner, request, continuing):
        return request
    if not attachments and not continuing and (found := scanner.take(RISK_FACTORS)):
        request.topics["risk_factors"] = found[0].start()
        request.settings["risk_factors"] = {"changes": bool(scanner.take(REDLINE))}
        scanner.take("10k|summari[sz]e|summary|describe|read|disclosed?")
    before = scanner.rest
    named = take_members(scanner, members, KNOWN_WORDS)
    request.beside |= _struck_since(before, scanner)
    request.unknown += [Phrase(match.start(), match[0]) for match in scanner.take(PLAIN_WORD_MEMBERS)]
    if continuing:
        request.topics[continuing], request.settings[continuing] = 0, CALCULATIONS[continuing][1](scanner)
    if attachments and not continuing:
        _take_targets(scanner, request)
    _take_calculations(scanner, request)
    if attachments:
        _take_performance(scanner, request)
    breakdowns = take_breakdowns(scanner)
    _take_figures(scanner, request)
    _note_breakdowns(request, named, breakdowns)
    for topic, words in TOPICS.items():
        if found := scanner.take(words):
            request.topics.setdefault(topic, found[0].start())
            request.beside.update(range(*found[0].span()) if topic in ("price", "return") else ())
    _note_how_it_did(request)
    _take_superlative(scanner, request)
    if request.topics.keys() <= {"comparison"}:
        request.adds_subjects = bool(scanner.take("add(?: in)?(?! up)"))
    return _with_the_rest(scanner, request)


def _with_the_rest(scanner: Scanner, request: Request) -> Request:
    request.about_files = request.says(r"attach\w+|upload\w*|files?|my|portfolio|holdings|positions|spreadsheet")
    scanner.take(r"portfolio|holdings|positions|spreadsheet")
    _take_rest(scanner, request)
    request.symbols.sort(key=lambda phrase: phrase.position)
    return request


def _take_marked_symbols(scanner: Scanner, request: Request, attachments: list[str]) -> None:
    column = (
        scanner.first(
            r"""column:? ["“']([^"”']+)["”']""", r"(?:the|using|use) (?!the )([\w.-]+) column", r"column:? ([\w-]+)"
        )
        if attachments
        else None
    )
    for name in sorted(attachments, key=len, reverse=True):
        if not names_a_file(name):
            request.symbols += [Phrase(match.start(), name) for match in scanner.take(pattern_of(name))]
            continue
        found = scanner.take(rf"{re.escape(Scanner(name).question)}(#[\w^=-]+(?:\.\w+)?)?")
        # The user wrote the question before a second file of this name was numbered, so the name stands for both.
        for each in [name, *numbered_namesakes(name, attachments)] if found else []:
            request.symbols += [Phrase(m.start(), each + (m[1] or (f"#{column[1]}" if column else ""))) for m in found]
    if column and not request.symbols:
        request.symbols.append(Phrase(column.start(), f"{attachments[-1]}#{column[1]}"))
    if order := scanner.first(
        r"(?:dates are )?(?:(day[ -]first|dmy|dd/mm(?:/yyyy)?)|month[ -]first|mdy|mm/dd(?:/yyyy)?)(?: dates)?"
    ):
        request.date_order = "dmy" if order[1] else "mdy"
    request.unknown += [Phrase(m.start(), m[0]) for m in scanner.take(r"[\w-]{1,80}\.(?:csv|tsv|xlsx?|pdf|txt)")]
    marked = scanner.take(r"(?:\$|(?:nasdaq|nyse|ticker): ?)([a-z]{1,5}(?:[.-][a-z]{1,3})?)")
    request.symbols += [Phrase(match.start(), dashed_class(match[1].upper())) for match in marked]
    for words, symbol in ALIASES.items():
        request.symbols += [Phrase(m.start(), m[0] if m[0] == "GOLD" else symbol) for m in scanner.take(words)]
    request.symbols += [Phrase(match.start(), match[0].upper()) for match in scanner.take(r"\d{4,6}\.[a-z]{1,2}")]


def _take_studies(scanner: Scanner, request: Request, continuing: str) -> bool:
    for topic, (words, _) in STUDIES.items():
        if (asks := re.search(rf"\b(?:{words})", scanner.rest, re.IGNORECASE)) or topic == continuing:
            request.topics[topic] = asks.start() if asks else 0
    if not request.topics:
        return False
    for topic in request.topics:
        request.settings[topic] = STUDIES[topic][1](scanner)
    # The first to read the weights strikes them out, but they hold for all that is asked.
    weights = next(({"weights": each["weights"]} for each in request.settings.values() if "weights" in each), {})
    request.settings = {topic: given | weights for topic, given in request.settings.items()}
    # Beside a backtest, “risk” may be part of the rule.
    risk = "risk report" if "backtest" in request.topics else "risk report|risk(?![ -](?:free|parity))"
    for topic, words in (("risk", risk), ("review", "review")):
        if found := scanner.first(words):
            request.topics[topic] = found.start()
    request.settings["risk"] = weights
    request.symbols = [phrase for phrase in request.symbols if phrase.position not in scanner.set_aside]
    stray = scanner.take(PART_OF_A_RULE) if "backtest" in request.topics else []
    request.unknown += [Phrase(match.start(), match[0]) for match in stray]
    request.when = take_when(scanner)
    _with_the_rest(scanner, request)
    # In “buy QQQ when SPY is above its average” SPY is not held, but the rule would be read for each of the two.
    names = request.symbols + request.unknown
    if "backtest" in request.topics and len({each.text for each in names}) > 1:
        watched = (
            each for each in names if WATCHED.search(request.question, 0, each.position) and each.text[0].isupper()
        )
        request.unknown += [Phrase(each.position - 1, f"when {each.text}") for each in watched]
    return True


def _take_calculations(scanner: Scanner, request: Request) -> None:
    if scanner.mentions(r"(?:earnings|conference) calls?|put together|call (?:me|it)|stock options"):
        calculations = {topic: rule for topic, rule in CALCULATIONS.items() if topic != "option"}
    else:
        calculations = CALCULATIONS
    for topic, (words, take_settings) in calculations.items():
        if topic in request.topics or (topic == "economy" and request.topics):
            continue
        if topic == "model" and modelling.is_another_calculation(scanner):
            continue
        # A rule may be a look-ahead, which leaves its words for the settings to read.
        if found := list(re.finditer(rf"(?<![\w-])(?<!historical )(?:{words})", scanner.rest, re.IGNORECASE)):
            request.topics[topic] = found[0].start()
            scanner.take(words)
            request.settings[topic] = take_settings(scanner)
    request.settings["risk"] = settings.risk(scanner)
    request.indicators = settings.technicals(scanner)
    for name, words in INDICATORS.items():
        if scanner.take(words):
            request.indicators.setdefault(name, [])
    if request.indicators:
        request.topics["indicators"] = 0
    for measure in measures_in("risk"):
        if found := [match for words in measure.words for match in scanner.take(words)]:
            request.risk_measures.append(measure.name)
            request.topics.setdefault("risk", found[0].start())
            request.beside.update(at for match in found for at in range(*match.span()))
    if request.risk_measures:
        scanner.take("daily returns")


def _take_targets(scanner: Scanner, request: Request) -> None:
    """“Rebalance to 60% SPY and 40% AGG” gives the weights, which an optimisation would look for."""
    if not scanner.mentions(ASKS_FOR_TRADES) or scanner.mentions(r"back-?test\w*|optimi[sz]\w+|optimal|var|risk"):
        return
    # In “SPY 60% AGG 40%”, the other order would pair the first weight with the second symbol.
    pattern = max(TARGETS, key=lambda each: len(Scanner(scanner.question).take(each)))
    if found := scanner.take(pattern):
        targets: Settings = {}
        for match in found:
            symbol = match["symbol"].upper()
            targets[symbol] = targets.get(symbol, 0) + float(match["percent"]) / 100
        request.settings["rebalancing"] = targets
        request.topics["rebalancing"] = min(match.start() for match in scanner.take(ASKS_FOR_TRADES) or found)
        scanner.take("target(?: weights?)?|weights?")


def _take_performance(scanner: Scanner, request: Request) -> None:
    found = scanner.take(PERFORMANCE)
    if not request.topics and not scanner.mentions("risk") and (found or request.says(OWN_PORTFOLIO)):
        found += scanner.take(OWN_RESULTS)
        scanner.take("account|investments|transactions|trades")
    if found:
        request.topics["performance"] = found[0].start()


def _take_figures(scanner: Scanner, request: Request) -> None:
    summary = scanner.mentions("summari[sz]e|summary|recap")
    if found := scanner.take(f"{EARNINGS}|{BARE_EARNINGS}" if summary else EARNINGS):
        request.topics["earnings"] = found[0].start()
    before = scanner.rest
    request.measures = take_measures(scanner)
    if request.measures:
        request.beside |= (struck := _struck_since(before, scanner))
        request.topics["figures"] = min(struck)
    for change, words in (
        ("compound", r"cagr|compound(?:ed)?(?: annual)?(?: growth)?(?: rate)?"),
        (
            "sequential",
            r"qoq|q/q|quarter[ -]o(?:ver|n)[ -]quarter|sequential(?:ly)?"
            r"|(?:the )?prior quarter|the previous quarter|(?:the )?quarter before",
        ),
        ("yearly", CHANGE),
    ):
        if found := scanner.take(words):
            request.change = request.change or change
            if not request.measures:
                request.topics.setdefault("return", found[0].start())
    if not request.measures and (did := re.search(r"\b(?:did|done|do) (?:better|worse)\b", scanner.rest, re.I)):
        request.topics.setdefault("return", did.start())
    if request.measures:
        scanner.take("who")
    if ranking := scanner.first(r"(rank|higher|larger|bigger|greater|faster|better|more)|lower|smaller|less|worse"):
        request.ranking = "highest" if ranking[1] else "lowest"
    if request.measures and scanner.take("difference|gap"):
        request.ranking = request.ranking or "difference"
    if request.measures and scanner.take("exceed"):
        request.ranking = "difference"
    if not request.measures and scanner.mentions("where") and scanner.mentions(r"clos\w+|trad\w+|finish(?:ed)?|end"):
        request.topics.setdefault("price", scanner.take("where")[0].start())
    request.when = take_when(scanner)
    if request.when.periods and any(measure.tool == BALANCE for measure in request.measures):
        # With a period named, “current” does not mean now, but the part that is due within a year.
        request.unknown += [Phrase(match.start(), match[0]) for match in scanner.take("current")]
    request.when.quarterly |= "earnings" in request.topics and not request.when.named and not request.says("annual")


def _struck_since(before: str, scanner: Scanner) -> set[int]:
    return {at for at, (was, now) in enumerate(zip(before, scanner.rest, strict=True)) if was != now}


def _note_how_it_did(request: Request) -> None:
    """“How did it do?” is about the results of a fiscal period, and otherwise about the shares."""
    asks = re.search(HOW_IT_DID, request.question, re.IGNORECASE)
    if not asks or request.topics.keys() - {"comparison"}:
        return
    when = request.when
    fiscal = when.quarterly or any(period.fiscal for period in when.periods) or request.says("fiscal|quarters?")
    shares = request.says("stock|shares?")
    request.topics["earnings" if fiscal and not shares else "return" if when.named or shares else "review"] = (
        asks.start()
    )


def _note_breakdowns(request: Request, members: dict[str, int], breakdowns: dict[str, int]) -> None:
    request.members, request.breakdowns = list(members), list(breakdowns)
    if members:
        request.topics.pop("figures", None)
        request.topics.pop("earnings", None)
        request.topics["members"] = min(members.values())
    elif breakdowns:
        request.topics["segments"] = min(breakdowns.values())


def _take_superlative(scanner: Scanner, request: Request) -> None:
    match = WHICH_COMPANY.search(request.question)
    if match and request.topics.keys() & {"figures", "return", "risk"} and not request.breakdowns:
        scanner.strike(*match.span(1))
        scanner.take("who")
        request.ranking = SUPERLATIVES[match[1].lower()]
        request.superlative = Phrase(match.start(1), match[1])
    elif request.topics.keys() == {"price"} and (extreme := scanner.first("(highest|high|peak)|lowest|low")):
        request.ranking = "highest" if extreme[1] else "lowest"


def _take_rest(scanner: Scanner, request: Request) -> None:
    """Capitals are tickers, unless the whole question is in capitals. Other words join into phrases."""
    shouted = request.question.isupper() and any(
        len(word) > 5 or word == "OF" for word in re.findall("[A-Z]+", request.question)
    )
    harmless = FILLER if request.topics.keys() & {"figures", "members", "price", "return"} else FILLER | NARROWING
    end = -1
    for match in WORD.finditer(scanner.rest):
        word = match[0]
        follows_name = end >= 0 and scanner.rest[end : match.start()] == " " and word.istitle()
        is_filler = word.lower() in harmless and not follows_name
        if re.fullmatch(TICKER, word) and word not in TERMS and not (shouted and is_filler):
            request.symbols.append(Phrase(match.start(), dashed_class(word.upper())))
        elif not is_filler:
            gap = scanner.rest[end : match.start()]
            last = request.unknown[-1].text if end >= 0 else ""
            apart = (word.lower() in HOUSEHOLD_NAMES and not last.istitle()) or last in HOUSEHOLD_NAMES
            if (
                end >= 0
                and not apart
                and STRUCK not in gap
                and (gap in (" ", " & ") or (gap == " of " and word.istitle()))
            ):
                start = request.unknown.pop().position
            else:
                start = match.start()
            end = match.end()
            request.unknown.append(Phrase(start, request.question[start:end]))
