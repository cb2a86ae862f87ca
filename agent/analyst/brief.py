"""A question read together with the earlier ones, so that a follow-up need not repeat itself."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from agent.analyst.fetcher import Fetcher, Waiting
from agent.analyst.sections import catalogue, filings
from agent.analyst.sections.risk import LOSSES
from agent.analyst.sections.segments import member_names
from agent.analyst.subjects import Found, Subject, find_subjects
from agent.analyst.understanding.measures import PERIODIC
from agent.analyst.understanding.modelling import MODEL
from agent.analyst.understanding.neighbouring import NEIGHBOUR, moved
from agent.analyst.understanding.periods import When
from agent.analyst.understanding.request import Phrase, Request, understand
from agent.analyst.understanding.studies import STUDIES
from agent.analyst.understanding.topics import CALCULATIONS
from agent.analyst.understanding.words import MAKERS

QUESTIONS_REMEMBERED = 8
FOLLOW_UP = r"^(?:(?:ok|okay|so|thanks|cool|great),? )?(?:and|now|also)|what about|what if|same|instead|again"
# One word can make these another question (“cloud revenue”, “a barrier call”): they are answered whole or not at all.
EXACTING = {"figures", "members", "segments", "price", "return", "option", "model", "economy", "earnings"}
EXACTING |= {"risk_factors", *STUDIES}
# Beside these, a word that is not understood may be a segment, product or region.
OF_MEMBERS = {"figures", "members", "segments", "return", "earnings", "comparison", "profile"}
# These are all measured over a stretch of prices, so a follow-up on one keeps the stretch of another.
OVER_A_STRETCH = {"risk", "return", "price"}
WITHOUT_SUBJECT = {"economy", "data"}


@dataclass
class Brief:
    """`unknown` words kept the `withheld` topics from being answered. `passed_over` words did not."""

    request: Request
    subjects: list[Subject] = field(default_factory=list)
    unknown: list[Phrase] = field(default_factory=list)
    passed_over: list[Phrase] = field(default_factory=list)
    withheld: dict[str, int] = field(default_factory=dict)
    found: Found = field(default_factory=Found)


def take_brief(fetcher: Fetcher, question: str, earlier_questions: list[str]) -> Brief:
    questions = [*earlier_questions, question]

    @cache
    def brief_of(turn: int) -> Brief:
        fresh = [name for name in fetcher.attachments if fetcher.came_with(name) == turn]
        request = understand(questions[turn], fetcher.attachments)
        if turn == max(0, len(questions) - 1 - QUESTIONS_REMEMBERED) or _stands_alone(fetcher, request, fresh):
            return _with_members(fetcher, questions[turn], fresh, None)
        return _with_members(fetcher, questions[turn], fresh, brief_of(turn - 1))

    try:
        return brief_of(len(questions) - 1)
    except Waiting:
        # A chain of follow-ups would otherwise take a round for the names in each.
        if not fetcher.outcomes and not understand(question, fetcher.attachments).symbols:
            for each in earlier_questions[-QUESTIONS_REMEMBERED:]:
                with suppress(Waiting):
                    find_subjects(fetcher, understand(each, fetcher.attachments), [])
        raise


def _stands_alone(fetcher: Fetcher, request: Request, fresh: list[str]) -> bool:
    if request.says(FOLLOW_UP) or request.adds_subjects or not request.topics.keys() - {"comparison"}:
        return False
    if (words := NEIGHBOUR.search(request.question)) and not (words["compared"] or words["ago"]):
        return False
    return bool(find_subjects(fetcher, request, fresh).subjects) and not request.says("that|them|those|it")


def _with_members(fetcher: Fetcher, question: str, fresh: list[str], last: Brief | None) -> Brief:
    """Words that are not understood may name a segment, product or region. If so, the question is read again."""
    brief = _read(fetcher, question, fresh, last, [])
    request, left = brief.request, brief.unknown + brief.passed_over
    # “Gaming” also begins the name of a company.
    doubtful = left or (brief.found.loose and (last or len(brief.subjects) > 1))
    if not doubtful or "get_segments" not in fetcher.tools or {*request.topics, *brief.withheld} - OF_MEMBERS:
        return brief
    companies = [each for each in brief.subjects if each not in brief.found.loose] or (last.subjects if last else [])
    if not brief.found.subjects and left and " " in left[0].text and left[0].text[0].isupper():
        # “Apple Services” is a company and a member.
        leading = replace(request, unknown=[Phrase(left[0].position, left[0].text.split()[0])])
        companies = find_subjects(fetcher, leading, []).subjects or companies
    makers = [Subject(symbol) for words, symbol in MAKERS.items() if request.says(words)]
    companies = (brief.found.subjects[:1] if not companies else []) + companies
    for company in [each for each in (makers if not brief.found.subjects else []) + companies if not each.file][:1]:
        again = _read(fetcher, question, fresh, last, member_names(fetcher, request, company), company)
        # The members have amounts of money, and no count of units sold.
        if again.request.members and not again.unknown and not request.says("how many(?! dollars)"):
            return again
    return _as_printed_line(fetcher, brief) or brief


def _as_printed_line(fetcher: Fetcher, brief: Brief) -> Brief | None:
    """A look-up that would be declined may name a line of a table in the company's filing."""
    request, subjects = brief.request, brief.subjects
    if request.topics or brief.withheld.keys() - {"figures"} or request.change or request.ranking or request.breakdowns:
        return None
    if [each.kind for each in subjects] != ["ticker"] or (brief.found.doubts and not brief.found.subjects):
        return None
    words = filings.words_of_a_line(request, brief.unknown)
    if not words or not filings.find_line(fetcher, request, subjects[0], words):
        return None
    as_line = replace(request, topics={"printed": 0}, settings={"printed": {"words": words}}, measures=[])
    return Brief(as_line, subjects, found=brief.found)


def _read(
    fetcher: Fetcher,
    question: str,
    fresh: list[str],
    last: Brief | None,
    members: list[str],
    maker: Subject | None = None,
) -> Brief:
    request = understand(question, fetcher.attachments, members)
    if not request.when.periods and (words := NEIGHBOUR.search(request.question)):
        rest = understand(request.question.replace(words[0], "", 1), fetcher.attachments, members)
        if (placed := _in_a_neighbouring_period(request, rest, words, last)) is None:
            subjects = find_subjects(fetcher, rest, []).subjects or (last.subjects if last else [])
            return Brief(replace(rest, topics={}), subjects, [Phrase(words.start(), words[0])])
        request = placed
    if last:
        if _asks_for_dividends_paid(request, last.request):
            request = understand(re.sub("(?i)dividends?", "dividends paid", request.question), fetcher.attachments)
        request = _revised_study(request, last.request, fetcher) or request
        request = _revised(request, last.request) or _revised_loss(request, last) or _carried_on(request, last)
    if not request.topics and sum(len(phrase.text.split()) for phrase in request.unknown) > 8:
        return Brief(request, unknown=request.unknown)

    files = fresh or [each.symbol.partition("#")[0] for each in (last.subjects if last else []) if each.file]
    found = find_subjects(fetcher, request, files if fresh or request.unknown else [])
    passed_over = [phrase for phrase in found.unknown if request.can_pass_over(phrase)]
    unknown = [phrase for phrase in found.unknown if phrase not in passed_over]
    names_another = bool(found.doubts and unknown)
    subjects = _subjects(fetcher, request, found, last, maker, names_another=names_another)
    if request.superlative and len(subjects) == 1:
        unknown.append(request.superlative)
    if data := _from_catalogue(fetcher, request, found.unknown, subjects):
        return Brief(data, subjects, found=found)

    withheld = {topic: at for topic, at in request.topics.items() if _is_altered(topic, request, unknown)}
    if names_another and subjects and not found.subjects and not maker:
        # The session keeps its company, but a name that was not found must not get that company's answer.
        withheld = {topic: at for topic, at in request.topics.items() if topic != "economy"}
    topics = {topic: at for topic, at in request.topics.items() if topic not in withheld}
    if _has_no_rival(request, subjects):
        topics.pop("comparison", None)
    if withheld:
        # “Revenue against guidance” must not become a comparison of companies.
        topics.pop("comparison", None)
        request = replace(request, ranking=None)
    if not request.topics and not found.unknown and found.subjects and not request.says("how m(?:any|uch)|which"):
        # A bare symbol asks for a review, but “NVDA in 2019” does not say what it wants.
        fiscal = request.when.quarterly or any(period.fiscal for period in request.when.periods)
        topics = {"earnings": 0} if fiscal else {} if request.when.named else {"review": 0}
        if not fiscal and request.when.named and (request.says("stock|shares") or request.when.year_to_date):
            topics = {"return": 0}
    if not topics:
        unknown, passed_over = unknown + passed_over, []
    return Brief(replace(request, topics=topics), subjects, unknown, passed_over, withheld, found)


def _in_a_neighbouring_period(
    request: Request, rest: Request, words: re.Match[str], last: Brief | None
) -> Request | None:
    """`rest` is the request without the `words` that name the period. None if it is not clear which they mean."""
    about = request if request.topics.keys() - {"return", "comparison"} or not last else last.request
    # The change in a line of the statements shows the earlier figure too.
    shows_both = request.change and (about.measures or about.topics.keys() & {"members", "segments", "earnings"})
    if about.topics.keys() & {*CALCULATIONS, *STUDIES, "risk_factors"}:
        return request
    if shows_both and (words["compared"] or rest.change or rest.ranking or "comparison" in rest.topics):
        return request
    if last and (when := moved(last.request.when, words)):
        # What is compared is the two periods, and not the company with its peers.
        topics = {topic: at for topic, at in rest.topics.items() if topic != "comparison" or not words["compared"]}
        return replace(rest, when=when, topics=topics)
    # “How has it moved from a year ago?” asks for a return up to today.
    return request if shows_both or (words["compared"] and not (last and last.request.when.named)) else None


def _subjects(
    fetcher: Fetcher, request: Request, found: Found, last: Brief | None, maker: Subject | None, *, names_another: bool
) -> list[Subject]:
    """Those that the question names or, failing that, those of the last question, or else what is attached."""
    subjects = found.subjects or ([maker] if maker else [])
    if "spot" in request.settings.get("option", {}) or request.topics.keys() == {"economy"}:
        return subjects
    if names_another:
        return subjects or (last.subjects if last else [])
    if last and (request.adds_subjects or not subjects):
        named = {each.symbol for each in last.subjects}
        subjects = last.subjects + [each for each in subjects if each.symbol not in named]
    return subjects or find_subjects(fetcher, request, fetcher.attachments).subjects


def _has_no_rival(request: Request, subjects: list[Subject]) -> bool:
    """“Q4 vs Q3” and “against last year” do not ask for the company's peers."""
    if len(subjects) != 1 or subjects[0].file or request.topics.keys() & {"peers", "profile"}:
        return False
    return len(request.when.periods) > 1 or bool(re.search(r"(?i)\b(?:vs|versus|against)\b", request.question))


def _asks_for_dividends_paid(request: Request, last: Request) -> bool:
    """After a line of the statements, “dividends” alone is another line, and not the dividend on each share."""
    words = [phrase.text.lower() for phrase in request.unknown]
    after_a_line = any(measure.tool in PERIODIC for measure in last.measures)
    return after_a_line and not request.topics and words in (["dividends"], ["dividend"])


def _from_catalogue(
    fetcher: Fetcher, request: Request, unknown: list[Phrase], subjects: list[Subject]
) -> Request | None:
    """A question that no recipe answers may be answered by a tool that describes itself in the question's words."""
    if request.topics.keys() - {"comparison", "return", "data"} or any(each.file for each in subjects):
        return None
    words = " ".join(phrase.text for phrase in unknown)
    if not words and not request.topics and request.says("filings?|10-[kq]"):
        words = "filings"
    tools = catalogue.nearest_tools(fetcher, words, of_company=bool(subjects)) if words else []
    tool = next((tool for tool in tools if catalogue.covers(tool, words)), None)
    return replace(request, topics={"data": 0}, settings={"data": {"tool": tool.name}}) if tool else None


def _revised(request: Request, last: Request) -> Request | None:
    """After a calculation, “What about 20% growth?” changes that input and keeps the rest."""
    topic = next((each for each in last.topics if each in CALCULATIONS and each != "economy"), None)
    # “What if it grows 20%?” has the words of a new projection.
    only_supposes = set() if request.says(f"{MODEL}|forecast|project") else {"model"}
    if topic is None or request.topics.keys() & CALCULATIONS.keys() - {"option"} - only_supposes:
        return None
    revision, blank = (understand(text, [], continuing=topic) for text in (request.question, ""))
    changes = {name: new for name, new in revision.settings[topic].items() if new != blank.settings[topic].get(name)}
    if not changes or revision.topics.keys() != {topic}:
        return None
    revision.settings[topic] = last.settings[topic] | changes if topic != "model" else revision.settings[topic]
    revision.settings[topic] |= {"revises": True} if topic == "model" else {}
    return revision


def _revised_study(request: Request, last: Request, fetcher: Fetcher) -> Request | None:
    """After a backtest, “What about 20/100 days?” changes the rule and keeps the rest."""
    topic = next((each for each in last.topics if each in STUDIES), None)
    if topic is None or request.topics.keys() & STUDIES.keys():
        return None
    revision = understand(request.question, fetcher.attachments, continuing=topic)
    is_another_question = request.topics.keys() - {"comparison", "optimisation"} and not request.says(FOLLOW_UP)
    if not revision.settings[topic] or revision.unknown or is_another_question:
        return None
    # One scenario takes the place of another, whereas a backtest's settings add up.
    kept = {name: old for name, old in last.settings[topic].items() if name not in ("shocks", "episodes")}
    when = revision.when if revision.when.named or topic == "stress" else last.when
    wording = f"{last.earlier_wording} {last.question}"
    return replace(revision, settings={topic: kept | revision.settings[topic]}, when=when, earlier_wording=wording)


def _revised_loss(request: Request, brief: Brief) -> Request | None:
    """After a value at risk, “Redo it at 95%” changes that input and keeps the rest."""
    last = brief.request
    if request.topics or "risk" not in last.topics or (last.risk_measures and not {*LOSSES} & {*last.risk_measures}):
        return None
    revision = understand(f"{request.question} value at risk", [])
    changes = {name: new for name, new in revision.settings["risk"].items() if new is not None}
    if not changes:
        return None
    repeated = _carried_on(replace(revision, question=request.question, topics={}), brief)
    return replace(repeated, settings=last.settings | {"risk": last.settings["risk"] | changes})


def _carried_on(request: Request, brief: Brief) -> Request:
    """“And AAPL?”, “Add AAPL”, “FY2024?” or “How fast did that grow?” repeats the last question with a change."""
    last, own = brief.request, request.topics.keys()
    when = request.when if request.when != When() else last.when
    if request.when == When(quarterly=True) and not own:
        when = replace(last.when, quarterly=True, trend=True)
    compares = own == {"comparison"} and request.says("it|that|them|this|they|those|^(?:vs|versus|compared?)")
    if compares and len(request.symbols + request.unknown) == 1:
        request = replace(request, adds_subjects=True)
    of_a_line = (last.measures or last.members) and not request.says("stock|shares?|price|return")
    grows = own - {"comparison"} == {"return"} and request.change and of_a_line
    divides = own == {"segments"} and not request.measures
    if own and not grows and not (request.adds_subjects and last.topics.keys() & {"figures", "return", "comparison"}):
        if own == {"members"} and not request.measures:
            return replace(request, when=when, measures=last.measures, change=request.change or last.change)
        alike = (request.measures or divides) and (last.measures or last.topics.keys() & {"earnings", "segments"})
        present = request.says("now|current(?:ly)?|today|latest") or any(
            m.tool not in PERIODIC for m in request.measures
        )
        return (
            replace(request, when=when) if (alike or _over_the_same_stretch(request, last)) and not present else request
        )
    names = ("question", "symbols", "unknown", "about_files", "adds_subjects", "date_order", "mended", "beside")
    topics = dict.fromkeys([*last.topics, *(["comparison"] if compares else [])], 0)
    if not topics and not brief.unknown:
        return request
    return replace(
        last,
        **{name: getattr(request, name) for name in names},
        earlier_wording=f"{last.earlier_wording} {re.sub(FOLLOW_UP, '', last.question, flags=re.IGNORECASE)}",
        superlative=None,
        when=when,
        change=request.change or last.change,
        ranking=request.ranking or last.ranking,
        topics=topics,
    )


def _over_the_same_stretch(request: Request, last: Request) -> bool:
    """After a return in 2022, “And its volatility?” is about 2022. A price on one day gives no stretch."""
    asks = bool(request.risk_measures or request.topics.keys() & {"return"} or (request.ranking and request.topics))
    one_day = len(last.when.periods) == 1 and not last.when.since and (last.when.at_end or last.when.periods[0].day)
    own = request.topics.keys() - {"comparison"}
    return asks and bool(own) and own <= OVER_A_STRETCH and bool(last.topics.keys() & OVER_A_STRETCH) and not one_day


def _is_altered(topic: str, request: Request, unknown: list[Phrase]) -> bool:
    near = [phrase for phrase in unknown if request.in_one_question(phrase.position, request.topics[topic])]
    if (topic in EXACTING or (topic == "risk" and request.risk_measures)) and "review" not in request.topics:
        return bool(near)
    # A stray number is probably an input to the calculation.
    return topic in request.settings and any(character.isdigit() for phrase in near for character in phrase.text)
