"""A question read together with the earlier ones, so that a follow-up need not repeat itself."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from agent.analyst.fetcher import Fetcher
from agent.analyst.sections.segments import member_names
from agent.analyst.subjects import Subject, find_subjects
from agent.analyst.understanding.periods import When
from agent.analyst.understanding.request import Phrase, Request, understand

QUESTIONS_REMEMBERED = 8
FOLLOW_UP = "^and|^now|what about|how about|same|instead"
# One word can make these another question (“cloud revenue”, “a barrier call”): they are answered whole or not at all.
EXACTING = ("figures", "members", "segments", "price", "return", "option", "model")


@dataclass
class Brief:
    request: Request
    subjects: list[Subject] = field(default_factory=list)
    unknown: list[Phrase] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def take_brief(fetcher: Fetcher, question: str, earlier_questions: list[str]) -> Brief:
    """Words that are not understood may name a segment, product or region. If so, the question is read again."""
    brief = _read(fetcher, question, earlier_questions, [])
    if "get_segments" not in fetcher.tools:
        return brief
    for company in _company_with_members(fetcher, brief, earlier_questions)[:1]:
        again = _read(fetcher, question, earlier_questions, member_names(fetcher, brief.request, company))
        if again.request.topics.keys() & {"members", "segments"} and not again.unknown and again.request.members:
            return again
    return brief


def _company_with_members(fetcher: Fetcher, brief: Brief, earlier_questions: list[str]) -> list[Subject]:
    """The company whose members the question may name. None if it can name none."""
    request, subjects = brief.request, brief.subjects
    earlier = [understand(each, []) for each in earlier_questions[-QUESTIONS_REMEMBERED:]]
    # “Gaming” also begins the name of a company.
    doubtful = brief.unknown or (len(subjects) > 1 and any(phrase.text.islower() for phrase in request.unknown))
    if request.says(FOLLOW_UP) and any(_about_figures(each) and (each.unknown or each.breakdowns) for each in earlier):
        subjects = subjects if request.symbols else []
    elif not (doubtful and _about_figures(request)):
        return []
    elif not subjects and " " in (first := brief.unknown[0]).text:
        # “Apple iPhone sales” is a company and a member.
        leading = replace(request, unknown=[Phrase(first.position, first.text.split()[0])])
        subjects = find_subjects(fetcher, leading, use_files=False).subjects
    for each in reversed(earlier):
        if not subjects and (_about_figures(each) or not each.says(FOLLOW_UP)):
            subjects = find_subjects(fetcher, each, use_files=False).subjects
    return [subject for subject in subjects if subject.kind == "ticker"]


def _about_figures(request: Request) -> bool:
    return bool(request.measures or request.breakdowns) or request.says("revenues?|sales")


def _read(fetcher: Fetcher, question: str, earlier_questions: list[str], members: list[str]) -> Brief:
    earlier: list[Request] = []
    for each in [*earlier_questions[-QUESTIONS_REMEMBERED:], question]:
        request = understand(each, fetcher.attachments, members)
        earlier.append(_revision(request, earlier[-1]) or _carried_on(request, earlier[-1]) if earlier else request)
    request = earlier.pop()
    if not request.topics and sum(len(phrase.text.split()) for phrase in request.unknown) > 3:
        return Brief(request, unknown=request.unknown)

    naming = [each for each in earlier if each.symbols or each.unknown or each.about_files]
    found = find_subjects(fetcher, request, use_files=request.about_files or not naming)
    subjects = found.subjects
    priced_alone = "spot" in request.settings.get("option", {})
    refers_back = "comparison" in request.topics and len(subjects) == 1 and request.says("it|that|them|this|they")
    if naming and not found.unknown and not priced_alone and (refers_back or request.adds_subjects or not subjects):
        subjects = _joined(_last_subjects(fetcher, naming), subjects)
    if not subjects and not found.unknown and fetcher.attachments and not priced_alone:
        subjects = find_subjects(fetcher, request, use_files=True).subjects
    if request.superlative and len(subjects) == 1:
        found.unknown.append(request.superlative)

    topics = {topic: at for topic, at in request.topics.items() if not _is_altered(topic, request, found.unknown)}
    if topics != request.topics:
        # “Revenue against guidance” must not become a comparison of companies.
        topics.pop("comparison", None)
        request = replace(request, ranking=None)
    if not request.topics and not found.unknown and found.subjects:
        # A bare symbol asks for a review, but “NVDA in 2019” does not say what it wants.
        topics = {} if request.when.named or request.ranking else {"review": 0}
    return Brief(replace(request, topics=topics), subjects, found.unknown, found.doubts)


def _last_subjects(fetcher: Fetcher, naming: list[Request]) -> list[Subject]:
    *before, last = naming
    subjects = find_subjects(fetcher, last, use_files=last.about_files).subjects
    return _joined(_last_subjects(fetcher, before), subjects) if before and last.adds_subjects else subjects


def _joined(first: list[Subject], second: list[Subject]) -> list[Subject]:
    return first + [subject for subject in second if subject.symbol not in {each.symbol for each in first}]


def _revision(request: Request, last: Request) -> Request | None:
    """After a model, “What about 20% growth?” changes that assumption and keeps the rest."""
    if "model" not in last.topics or request.topics.keys() & {"model", "dcf"}:
        return None
    revision = understand(request.question, [], modelled=True)
    return revision if revision.settings["model"]["assumptions"] and revision.topics.keys() == {"model"} else None


def _carried_on(request: Request, last: Request) -> Request:
    """“And AAPL?”, “Add AAPL” or “What about FY2024?” asks the last question again, with one thing changed."""
    if not request.adds_subjects and not request.says(FOLLOW_UP):
        return request
    when = request.when if request.when != When() else last.when
    if request.topics:
        if request.adds_subjects and "comparison" in last.topics:
            return _carried_on(replace(request, topics={}), last)
        return replace(request, when=when) if request.measures and last.measures else request
    own = {name: getattr(request, name) for name in ("question", "symbols", "unknown", "about_files", "adds_subjects")}
    own["members"] = request.members or last.members
    # Words left over from the last question may have altered it, so it is carried on only if they were all names.
    if any(not phrase.text[0].isupper() and (last.symbols or len(last.unknown) > 1) for phrase in last.unknown):
        return request
    topics = ["members"] if request.members and last.topics.keys() & {"figures", "segments"} else last.topics
    return replace(last, **own, superlative=None, when=when, topics=dict.fromkeys(topics, 0))


def _is_altered(topic: str, request: Request, unknown: list[Phrase]) -> bool:
    near = [phrase for phrase in unknown if request.in_one_question(phrase.position, request.topics[topic])]
    if topic in EXACTING and "review" not in request.topics:
        return bool(near)
    # A stray number is probably an input to the calculation.
    return topic in request.settings and any(character.isdigit() for phrase in near for character in phrase.text)
