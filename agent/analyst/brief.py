"""A question read together with the earlier ones, so that a follow-up need not repeat itself."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from agent.analyst.fetcher import Fetcher
from agent.analyst.subjects import Subject, find_subjects
from agent.analyst.understanding.periods import When
from agent.analyst.understanding.request import Phrase, Request, understand

QUESTIONS_REMEMBERED = 8
# One word can make these another question (“cloud revenue”, “a barrier call”): they are answered whole or not at all.
EXACTING = ("figures", "price", "return", "option")


@dataclass
class Brief:
    request: Request
    subjects: list[Subject] = field(default_factory=list)
    unknown: list[Phrase] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def take_brief(fetcher: Fetcher, question: str, earlier_questions: list[str]) -> Brief:
    earlier = [understand(each, fetcher.attachments) for each in earlier_questions[-QUESTIONS_REMEMBERED:]]
    for index in range(1, len(earlier)):
        earlier[index] = _carried_on(earlier[index], earlier[index - 1])
    request = understand(question, fetcher.attachments)
    if earlier:
        request = _carried_on(request, earlier[-1])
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


def _carried_on(request: Request, last: Request) -> Request:
    """“And AAPL?”, “Add AAPL” or “What about FY2024?” asks the last question again, with one thing changed."""
    if not request.adds_subjects and not request.says("^and|^now|what about|how about|same|instead"):
        return request
    when = request.when if request.when != When() else last.when
    if request.topics:
        if request.adds_subjects and "comparison" in last.topics:
            return _carried_on(replace(request, topics={}), last)
        return replace(request, when=when) if request.measures and last.measures else request
    own = {name: getattr(request, name) for name in ("question", "symbols", "unknown", "about_files", "adds_subjects")}
    # Words left over from the last question may have altered it, so it is carried on only if they were all names.
    if any(not phrase.text[0].isupper() and (last.symbols or len(last.unknown) > 1) for phrase in last.unknown):
        return request
    return replace(last, **own, superlative=None, when=when, topics=dict.fromkeys(last.topics, 0))


def _is_altered(topic: str, request: Request, unknown: list[Phrase]) -> bool:
    near = [phrase for phrase in unknown if request.in_one_question(phrase.position, request.topics[topic])]
    if topic in EXACTING and "review" not in request.topics:
        return bool(near)
    # A stray number is probably an input to the calculation.
    return topic in request.settings and any(character.isdigit() for phrase in near for character in phrase.text)
