"""What a question in a session asks, of which companies, and what is withheld for a word that was not understood."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from agent.analyst.fetcher import Fetcher, Waiting
from agent.analyst.follow_ups import FOLLOW_UP, continued, in_a_neighbouring_period
from agent.analyst.sections import catalogue, filings
from agent.analyst.sections.risk import has_benchmark
from agent.analyst.sections.segments import member_names
from agent.analyst.subjects import Found, Subject, find_subjects
from agent.analyst.understanding.neighbouring import NEIGHBOUR
from agent.analyst.understanding.request import Phrase, Request, understand
from agent.analyst.understanding.studies import STUDIES
from agent.analyst.understanding.words import MAKERS

QUESTIONS_REMEMBERED = 8
# One word can make these another question (“cloud revenue”, “a barrier call”): they are answered whole or not at all.
EXACTING = {"figures", "members", "segments", "price", "return", "option", "model", "economy", "earnings"}
EXACTING |= {"risk_factors", *STUDIES}
# Beside these, a word that is not understood may be a segment, product or region.
OF_MEMBERS = {"figures", "members", "segments", "return", "earnings", "comparison", "profile"}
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
        if (placed := in_a_neighbouring_period(request, rest, words, last.request if last else None)) is None:
            subjects = find_subjects(fetcher, rest, []).subjects or (last.subjects if last else [])
            return Brief(replace(rest, topics={}), subjects, [Phrase(words.start(), words[0])])
        request = placed
    if last:
        request = continued(fetcher, request, last.request, declined=bool(last.unknown))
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
    elif last and request.earlier_wording and len(subjects) == 1 and has_benchmark(last.request, last.subjects):
        # After “NVDA's beta against SPY”, “And AMD's?” keeps SPY.
        subjects = subjects + [each for each in last.subjects[-1:] if each.symbol != subjects[0].symbol]
    return subjects or find_subjects(fetcher, request, fetcher.attachments).subjects


def _has_no_rival(request: Request, subjects: list[Subject]) -> bool:
    """“Q4 vs Q3” and “against last year” do not ask for the company's peers."""
    if len(subjects) != 1 or subjects[0].file or request.topics.keys() & {"peers", "profile"}:
        return False
    return len(request.when.periods) > 1 or bool(re.search(r"(?i)\b(?:vs|versus|against)\b", request.question))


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


def _is_altered(topic: str, request: Request, unknown: list[Phrase]) -> bool:
    near = [phrase for phrase in unknown if request.in_one_question(phrase.position, request.topics[topic])]
    if (topic in EXACTING or (topic == "risk" and request.risk_measures)) and "review" not in request.topics:
        return bool(near)
    # A stray number is probably an input to the calculation.
    return topic in request.settings and any(character.isdigit() for phrase in near for character in phrase.text)
