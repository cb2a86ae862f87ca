"""Which sections answer a brief, in which order."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from agent.analyst.brief import WITHOUT_SUBJECT, Brief
from agent.analyst.citing import listed, sentences
from agent.analyst.fetcher import Fetcher
from agent.analyst.recipes import RECIPES
from agent.analyst.sections import files
from agent.analyst.sections.common import NoData
from agent.analyst.subjects import Subject
from agent.analyst.understanding.request import Request
from agent.analyst.understanding.topics import CALCULATIONS

MOST_SUBJECTS = 20
MOST_REVIEWS = 4
# These have no past, so a review as of a day leaves them out.
PRESENT_ONLY = {"valuation", "peers", "news"}
# Asked of a portfolio's transactions, each of these is about how it has done, unless one of those below is asked too.
OF_PERFORMANCE = {"performance", "review", "return", "best_return", "comparison", "earnings"}
OF_TRIALS = CALCULATIONS.keys() | {"risk"}
# Words for the topics on the right are only part of asking for the one on the left: “a Monte Carlo of the price”.
ABSORBS = {
    "simulation": ("price", "return"),
    "garch": ("price", "return"),
    "option": ("price", "return", "comparison"),
    "model": ("price", "return", "valuation", "comparison"),
    "dcf": ("price", "return", "valuation", "comparison"),
    "optimisation": ("price", "return", "best_return", "comparison"),
    "performance": ("return", "comparison", "review"),
    "risk": ("price", "profile"),
    "technicals": ("indicators",),
    "indicators": ("price", "comparison"),
    "members": ("comparison", "return", "profile", "review"),
    "earnings": ("return", "comparison", "files"),
    "economy": ("return", "comparison", "price"),
    "segments": ("figures", "comparison", "return", "best_return", "fundamentals", "profile"),
    "figures": ("comparison",),
    "return": ("price", "comparison"),
    "price": ("comparison",),
    "comparison": ("peers", "valuation", "fundamentals"),
}


ALSO = {"price": r"(?<!of the )price and|and (?:its |the )?(?:current )?price", "return": r"and (?:its |the )?return"}


@dataclass(frozen=True)
class Section:
    title: str
    direct: bool
    write: Callable[[], str]
    asked: bool = True  # If not, it only came along with another recipe.


def outline(fetcher: Fetcher, brief: Brief) -> list[Section]:
    request, subjects = brief.request, brief.subjects[:MOST_SUBJECTS]
    topics = _topics(request, subjects)
    along = {part for topic in topics for part in RECIPES[topic].parts if len(subjects) <= MOST_REVIEWS} - topics
    if "earnings" in topics and not request.when.named:
        request = replace(request, when=replace(request.when, quarterly=not request.says("annual")))
    sections = []
    for topic, recipe in RECIPES.items():
        if topic not in topics | along:
            continue
        fitting = [
            s
            for s in subjects
            if s.kind in recipe.subjects and (s.kind != "table" or s.is_portfolio or topic == "files")
        ]
        own, asked = request.part_on(topic), topic in request.topics or topic not in along
        if request.as_of and topic in PRESENT_ONLY:
            gap = NoData(f"the {recipe.title.lower()}", "The built-in analyst has only the latest of these.")
            sections.append(Section(recipe.title, False, partial(NoData, gap.what, gap.reason), asked))
        elif recipe.together and (fitting or topic in {"option", *WITHOUT_SUBJECT}):
            sections.append(Section(recipe.title, recipe.direct, partial(recipe.write, fetcher, own, fitting), asked))
        elif not recipe.together:
            for subject in fitting:
                title = recipe.title if recipe.direct or len(fitting) == 1 else f"{recipe.title}: {subject}"
                sections.append(Section(title, recipe.direct, partial(recipe.write, fetcher, own, subject), asked))
        if topic in request.topics and topic not in ("review", "files", *WITHOUT_SUBJECT):
            unfit = [subject for subject in subjects if subject.file and subject not in fitting]
            sections += [
                Section(recipe.title, not sections, partial(_unfit, fetcher, request, each, topic)) for each in unfit
            ]
    if len(brief.subjects) > MOST_SUBJECTS:
        left = listed([str(subject) for subject in brief.subjects[MOST_SUBJECTS:][:10]])
        sections.insert(
            0, Section("Limits", True, lambda: f"Only the first twenty symbols are covered, which leaves out {left}.")
        )
    return sections


def _topics(request: Request, subjects: list[Subject]) -> set[str]:
    topics = set(request.topics)
    if request.says("worth|value(?! at)") and any(each.kind == "table" and each.has_transactions for each in subjects):
        topics = (topics - {"figures", "price"}) | {"performance"}
    if topics & OF_PERFORMANCE and any(subject.has_transactions for subject in subjects) and not topics & OF_TRIALS:
        whole = {"risk"} if "review" in topics and request.says(r"review|analy[sz]\w+") else set()
        return (topics - OF_PERFORMANCE - {"files"}) | {"performance"} | whole
    if "files" in topics and len(topics) == 1 and any(subject.kind == "ticker" for subject in subjects):
        topics.add("review")
    if (
        "review" in topics
        and request.says("(?:report|analysis) (?:on|of)|^analy[sz]e|tell me about")
        and not request.says("full|comprehensive")
        and topics - {"review", "files"}
    ):
        topics.remove("review")
    if request.says("worth|market value") and any(subject.kind == "positions" for subject in subjects):
        topics.add("files")
    if request.ranking and len(subjects) > 1 and not topics & {"figures", "segments", "return", "price", "risk"}:
        topics.add("comparison")
    if "return" in topics and len(subjects) > 1 and (request.ranking or "comparison" in topics):
        topics.add("best_return")
    if "risk" in topics and request.risk_measures:
        topics.discard("comparison")
        if not request.says("and (?:\\w+ )?returns?|returns? and"):
            topics -= {"return", "best_return"}
    if "review" in topics:
        if len(subjects) > MOST_REVIEWS:
            return topics | {"comparison"}
        files_attached = {subject.kind for subject in subjects if subject.file}
        topics |= {"files"} | ({"risk"} if files_attached & {"prices", "positions"} else set())
        topics -= {"figures"} if request.breakdowns else set()
        topics -= {"price", "indicators", "earnings"} | (
            set() if len(subjects) > 1 or request.says("compare\\w*") else {"comparison"}
        )
        return topics
    side_by_side = len(subjects) > 1 and topics & {"fundamentals", "valuation"} and not request.when.periods
    for topic, absorbed in ABSORBS.items():
        if side_by_side and topic in ("return", "price"):
            # “Compare their returns and fundamentals” still wants the companies in one table.
            absorbed = tuple(each for each in absorbed if each != "comparison")
        if topic in topics:
            beside = request.part_on(topic).topics.keys() | (topics - request.topics.keys())
            topics -= {each for each in absorbed if each in beside and not request.says(ALSO.get(each, "(?!)"))}
    if "fundamentals" in topics and not request.when.named and request.says("fundamentals?"):
        topics.add("valuation")
    return topics


def _unfit(fetcher: Fetcher, request: Request, subject: Subject, topic: str) -> str:
    return sentences(
        f"What was asked ({RECIPES[topic].title}) cannot be had from {subject} as it stands.",
        subject.is_portfolio and topic == "simulation" and "For a portfolio, ask for its `Monte Carlo VaR`.",
        files.contents(fetcher, request, subject),
    )
