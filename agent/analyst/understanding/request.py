"""What a question asks for, and which of its words were not understood."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from agent.analyst.understanding import modelling, settings
from agent.analyst.understanding.breakdowns import PLAIN_WORD_MEMBERS, take_breakdowns, take_members
from agent.analyst.understanding.measures import AskedMeasure, take_measures
from agent.analyst.understanding.periods import When, take_when
from agent.analyst.understanding.scanner import STRUCK, Scanner
from agent.analyst.understanding.settings import Settings
from agent.analyst.understanding.words import ALIASES, FILLER, NARROWING, SUPERLATIVES, TERMS
from agent.market.files.names import numbered_namesakes
from sandbox.vocabulary.companies import dashed_class
from sandbox.vocabulary.currencies import SIGN_CHARACTERS
from sandbox.vocabulary.measures import measures_in

# Calculations are found first, as each decides what the numbers in the question mean.
CALCULATIONS = {
    "option": (r"(?=(?:calls?|puts?|black[ -]scholes|option|implied vol\w*)\b)", settings.option),
    "model": (modelling.ASKS, modelling.settings),
    "dcf": (r"dcf|discounted[ -]cash[ -]flows?|(?:intrinsic|fair) value", settings.valuation),
    "optimisation": (
        r"optimi[sz]\w+|optimal|efficient frontier|mean[ -]variance|rebalance|(?=max\w*[ -]sharpe|min\w*[ -]variance)",
        settings.optimisation,
    ),
    "garch": (r"garch(?: ?\(1, ?1\))?|(?=volatility forecast|forecast (?:\S+ ){0,2}volatility)", settings.garch),
    "simulation": (r"monte[ -]?carlo(?! var)(?: simulations?)?|simulat(?:e|ion)(?! var)", settings.simulation),
}
INDICATORS = {
    "rsi": r"rsi|relative strength(?: index)?|overbought|oversold",
    "macd": r"macd(?: line)?(?: ?\(12, ?26, ?9\))?|signal line",
    "ema": r"ema|exponential moving average",
    "sma": r"sma|(?:simple )?moving averages?",
    "bollinger_bands": r"bollinger(?: bands?)?",
    "atr": r"atr|average true range",
    "adx": r"adx",
}
TOPICS = {
    "review": r"review|overview|deep[ -]dive|research|tell me about|comprehensive|full analysis"
    r"|(?:report|analysis) (?:on|of)|^analy[sz]e",
    "comparison": r"compar(?:e|ed|ing|ison)|versus|vs\.?|against|relative to|comps|side by side",
    "fundamentals": r"fundamentals?|financials|(?:financial|income) statements?|financial (?:health|performance)"
    r"|balance sheet|cash[ -]?flows?(?: statement)?|results",
    "valuation": r"valuation|key metrics|multiples|ratios",
    "technicals": r"technicals?(?: indicators?)?|indicators|momentum",
    "profile": r"profile|business|sector|industry|(?<=what )does(?= \S+(?: \S+)? do\b)",
    "peers": r"peers?|competitors?|rivals|who(?= are .{0,40}(?:peers|competitors|rivals))",
    "news": r"news|headlines",
    "risk": r"risk(?:y|iness)?(?: metrics| measures| profile)?(?! factors)",
    "return": r"(?:total |price )?returns?|returned|perform(?:ed|ance)|gain(?:ed)?",
    "price": r"(?:adjusted )?clos(?:e|ed|ing)(?: price)?|prices?(?: history)?|quote"
    r"|trad(?:e|es|ed|ing)(?= at| on|\?|$)",
    "files": r"summari[sz]e|summary|describe|read|contents?|contains?",
}
CHANGE = (
    r"growth rates?|grow(?:th|n|s)?|grew|increased?|decreased?|changed?|rise|rose|fall|fell|drop(?:ped)?|declined?|fast"
    r"|(?<=how )far"
    r"|yoy|y/y|year[ -]o(?:ver|n)[ -]year|(?:(?:from|over|on|versus|vs|compared (?:to|with)) )?"
    r"(?:a year (?:earlier|ago|before)|the (?:prior|previous) year|the year before)"
)
SPLIT_ADJUSTED = (
    r"(?:adjusted|adjusting|allowing) for (?:the |its |later |all )?(?:\d{4} )?(?:\d+-for-\d+ )?(?:stock )?splits?"
    r"|split[ -]adjusted|post[ -]split|on today's share (?:count )?basis"
)
TICKER = r"\^[A-Z]{2,6}|[A-Z]{2,6}=[XF]|[A-Z]{1,5}(?:-[A-Z]{1,3})?(?:\.[A-Z]{1,2})?|\d{4,6}\.[A-Z]{1,2}"
# “Which has the highest” ranks companies. “Its highest close” and “which year had the highest” search through time.
WHICH_COMPANY = re.compile(
    r"\b(?:which|who)(?: one| company| stock| of (?:(?!year|quarter|month|day)[^?]){1,80}?)? "
    rf"(?:(?:has|had) the|performed(?: the)?) ({'|'.join(SUPERLATIVES)})\b",
    re.IGNORECASE,
)
WORD = re.compile(rf"[{SIGN_CHARACTERS}^]?[^\W_](?:[\w&=%]|[-./,'](?=\w)(?!s\b))*")
NEW_QUESTION = re.compile(
    r"(?:[?;!.,]| and| also) (?=(?:who|why|what|when|which|where|how|should|is|will|does|do|can)\b)", re.IGNORECASE
)


@dataclass(frozen=True)
class Phrase:
    position: int
    text: str


@dataclass
class Request:
    """`unknown` holds the phrases left over: names of companies, or things that the rules do not cover."""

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

    def says(self, pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", self.question, re.IGNORECASE) is not None

    def in_one_question(self, one: int, other: int) -> bool:
        return bisect.bisect(self._breaks, one) == bisect.bisect(self._breaks, other)

    def part_on(self, topic: str) -> Request:
        """Of several questions in one message, the topics and periods of the one that raises this topic."""
        if topic not in self.topics or not self._breaks:
            return self
        at = self.topics[topic]
        topics = {each: position for each, position in self.topics.items() if self.in_one_question(at, position)}
        periods = [period for period in self.when.periods if self.in_one_question(at, period.position)]
        return replace(self, topics=topics, when=replace(self.when, periods=periods) if periods else self.when)

    @cached_property
    def _breaks(self) -> list[int]:
        return [match.start() for match in NEW_QUESTION.finditer(self.question)]


def understand(question: str, attachments: list[str], members: Iterable[str] = (), modelled: bool = False) -> Request:
    """`members` are the names of the company's segments, products and regions, where those are known.

    `modelled` reads the question as one about a forecast model, though it may not say so.
    """
    scanner = Scanner(question)
    request = Request(scanner.question)
    _take_marked_symbols(scanner, request, attachments)
    request.unknown += [
        Phrase(match.start(), match[0])
        for match in scanner.take(r"(?:0?\d|1[0-2])[/.](?!(?:1[3-9]|[23]\d))\d\d?[/.]\d{4}|non-gaap")
    ]
    scanner.take(SPLIT_ADJUSTED)
    named = take_members(scanner, members)
    if modelled:
        request.topics["model"], request.settings["model"] = 0, modelling.settings(scanner) | {"revises": True}
    _take_calculations(scanner, request)
    breakdowns = take_breakdowns(scanner)
    request.unknown += [Phrase(match.start(), match[0]) for match in scanner.take(PLAIN_WORD_MEMBERS)]
    _take_figures(scanner, request)
    _note_breakdowns(request, named, breakdowns)
    for topic, words in TOPICS.items():
        if found := scanner.take(words):
            request.topics.setdefault(topic, found[0].start())
    _take_superlative(scanner, request)
    if request.topics.keys() <= {"comparison"}:
        request.adds_subjects = bool(scanner.take("add(?: in)?(?! up)"))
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


def _take_calculations(scanner: Scanner, request: Request) -> None:
    if scanner.mentions(r"(?:earnings|conference) calls?|put together|call (?:me|it)|stock options"):
        calculations = {topic: rule for topic, rule in CALCULATIONS.items() if topic != "option"}
    else:
        calculations = CALCULATIONS
    for topic, (words, take_settings) in calculations.items():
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
    if request.risk_measures:
        scanner.take("daily returns")


def _take_figures(scanner: Scanner, request: Request) -> None:
    if found := scanner.take(r"earnings (?:report|review|results)|(?:latest|recent) earnings(?! per)"):
        request.topics["fundamentals"] = found[0].start()
    before = scanner.rest
    request.measures = take_measures(scanner)
    if request.measures:
        request.topics["figures"] = next(
            n for n, pair in enumerate(zip(before, scanner.rest, strict=True)) if len(set(pair)) > 1
        )
    for change, words in (
        ("compound", r"cagr|compound(?:ed)?(?: annual)?(?: growth)?(?: rate)?"),
        ("sequential", r"qoq|q/q|quarter[ -]o(?:ver|n)[ -]quarter|sequential(?:ly)?|the (?:prior|previous) quarter"),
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
    request.when.quarterly |= request.says("(?:latest|recent) earnings(?! per)") and not request.when.named


def _note_breakdowns(request: Request, members: dict[str, int], breakdowns: dict[str, int]) -> None:
    request.members, request.breakdowns = list(members), list(breakdowns)
    if members and (request.measures or breakdowns or request.says("revenues?|sales")):
        request.topics.pop("figures", None)
        request.topics["members"] = min(members.values())
    elif breakdowns:
        request.topics["segments"] = min(breakdowns.values())


def _take_superlative(scanner: Scanner, request: Request) -> None:
    match = WHICH_COMPANY.search(request.question)
    if match and request.topics.keys() & {"figures", "return"} and not request.risk_measures:
        scanner.strike(*match.span(1))
        scanner.take("who")
        request.ranking = SUPERLATIVES[match[1].lower()]
        request.superlative = Phrase(match.start(1), match[1])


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
            if end >= 0 and STRUCK not in gap and (gap in (" ", " & ") or (gap == " of " and word.istitle())):
                start = request.unknown.pop().position
            else:
                start = match.start()
            end = match.end()
            request.unknown.append(Phrase(start, request.question[start:end]))
