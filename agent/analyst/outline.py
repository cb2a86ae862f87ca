"""Which sections answer a brief, in which order."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from agent.analyst.brief import Brief
from agent.analyst.citing import listed
from agent.analyst.fetcher import Fetcher
from agent.analyst.sections import (
    company,
    figures,
    files,
    forecasts,
    model,
    options,
    prices,
    risk,
    segments,
    technicals,
    valuation,
)
from agent.analyst.subjects import Subject
from agent.analyst.understanding.request import Request

MOST_SUBJECTS = 20
MOST_REVIEWS = 4
REVIEW = ("snapshot", "profile", "fundamentals", "segments", "valuation", "technicals", "peers", "news")
COMPANY, PRICED = ("ticker",), ("ticker", "prices")


@dataclass(frozen=True)
class Kind:
    """A `direct` section answers in its first sentence, with no heading. One written `together` takes all subjects."""

    title: str
    write: Callable[..., str]
    subjects: tuple[str, ...]
    direct: bool = False
    together: bool = False


KINDS = {
    "figures": Kind("Figures", figures.look_up, COMPANY, direct=True, together=True),
    "members": Kind("Segments", segments.member_figures, COMPANY, direct=True),
    "price": Kind("Price", prices.price, PRICED, direct=True),
    "best_return": Kind("Return", prices.best_return, PRICED, direct=True, together=True),
    "return": Kind("Return", prices.period_return, PRICED, direct=True),
    "indicators": Kind("Indicators", technicals.indicators, PRICED, direct=True),
    "model": Kind("Forecast model", model.from_question, COMPANY, direct=True),
    "snapshot": Kind("Review", company.snapshot, PRICED, direct=True),
    "files": Kind("Attached file", files.contents, ("prices", "positions", "table", "text", "unreadable"), direct=True),
    "comparison": Kind("Comparison", valuation.comparison, (*PRICED, "table"), together=True),
    "profile": Kind("Business", company.profile, COMPANY),
    "fundamentals": Kind("Fundamentals", company.fundamentals, COMPANY),
    "segments": Kind("Segments", segments.breakdowns, COMPANY),
    "valuation": Kind("Valuation", company.valuation, COMPANY),
    "dcf": Kind("Discounted cash flow", valuation.dcf, COMPANY),
    "technicals": Kind("Technicals", technicals.technicals, PRICED),
    "risk": Kind("Risk", risk.risk, (*PRICED, "positions", "table"), together=True),
    "garch": Kind("Volatility forecast", forecasts.garch, PRICED),
    "simulation": Kind("Monte Carlo", forecasts.simulation, PRICED),
    "option": Kind("Option", options.option, PRICED, together=True),
    "optimisation": Kind("Optimal portfolio", risk.optimisation, (*PRICED, "positions", "table"), together=True),
    "peers": Kind("Peers", company.peers, COMPANY),
    "news": Kind("News", company.news, COMPANY),
}
# Words for the topics on the right are only part of asking for the one on the left: “a Monte Carlo of the price”.
ABSORBS = {
    "simulation": ("price", "return"),
    "garch": ("price", "return"),
    "option": ("price", "return", "comparison"),
    "model": ("price", "return", "valuation", "comparison"),
    "dcf": ("price", "return", "valuation", "comparison"),
    "optimisation": ("price", "return", "best_return", "comparison"),
    "risk": ("price", "profile"),
    "technicals": ("indicators",),
    "indicators": ("price", "comparison"),
    "members": ("comparison", "return"),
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


def outline(fetcher: Fetcher, brief: Brief) -> list[Section]:
    request, subjects = brief.request, brief.subjects[:MOST_SUBJECTS]
    topics = _topics(request, subjects)
    if not request.breakdowns and "get_segments" not in fetcher.tools:
        topics.discard("segments")
    sections = []
    for topic, kind in KINDS.items():
        fitting = [
            s for s in subjects if s.kind in kind.subjects and (s.kind != "table" or s.is_portfolio or topic == "files")
        ]
        if topic not in topics or not (fitting or topic == "option"):
            continue
        own = request.part_on(topic)
        if kind.together:
            sections.append(Section(kind.title, kind.direct, partial(kind.write, fetcher, own, fitting)))
            continue
        for subject in fitting:
            title = kind.title if kind.direct or len(fitting) == 1 else f"{kind.title}: {subject}"
            sections.append(Section(title, kind.direct, partial(kind.write, fetcher, own, subject)))
    wanted = listed([KINDS[topic].title.lower() for topic in KINDS if topic in topics and topic != "files"])
    for subject in subjects if wanted and not sections else []:
        if subject.file:
            sections.append(Section("Attached file", True, partial(_unfit, fetcher, request, subject, wanted)))
    if len(brief.subjects) > MOST_SUBJECTS:
        left = listed([str(subject) for subject in brief.subjects[MOST_SUBJECTS:][:10]])
        sections.insert(
            0, Section("Limits", True, lambda: f"Only the first twenty symbols are covered, which leaves out {left}.")
        )
    return sections


def _topics(request: Request, subjects: list[Subject]) -> set[str]:
    topics = set(request.topics)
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
    if request.ranking and len(subjects) > 1 and not topics & {"figures", "segments", "return", "price"}:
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
        topics |= {*REVIEW, "files"} | ({"risk"} if any(s.kind in ("prices", "positions") for s in subjects) else set())
        topics -= {"figures"} if request.breakdowns else set()
        topics -= {"price", "indicators"} | (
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


def _unfit(fetcher: Fetcher, request: Request, subject: Subject, wanted: str) -> str:
    contents = files.contents(fetcher, request, subject)
    return f"What was asked ({wanted}) cannot be had from this file as it stands. {contents}"
