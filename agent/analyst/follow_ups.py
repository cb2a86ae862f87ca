"""What a follow-up takes from the last question, so that it need not repeat itself."""

from __future__ import annotations

import re
from dataclasses import replace

from agent.analyst.fetcher import Fetcher
from agent.analyst.sections.risk import LOSSES
from agent.analyst.understanding.measures import PERIODIC
from agent.analyst.understanding.modelling import MODEL
from agent.analyst.understanding.neighbouring import moved
from agent.analyst.understanding.periods import When
from agent.analyst.understanding.request import Request, understand
from agent.analyst.understanding.studies import STUDIES
from agent.analyst.understanding.topics import CALCULATIONS

FOLLOW_UP = r"^(?:(?:ok|okay|so|thanks|cool|great),? )?(?:and|now|also)|what about|what if|same|instead|again"
# These are all measured over a stretch of prices, so a follow-up on one keeps the stretch of another.
OVER_A_STRETCH = {"risk", "return", "price"}
_AS_A_SHARE = re.compile(
    r"(?:(?:and|now|what|how|about|what's|is|was|that|it|this|show|give|me),? )*(?=as (?:an? )?\S+ of )", re.IGNORECASE
)


def continued(fetcher: Fetcher, request: Request, last: Request, *, declined: bool) -> Request:
    """`declined` says that the last question had words which were not understood."""
    if _asks_for_dividends_paid(request, last):
        request = understand(re.sub("(?i)dividends?", "dividends paid", request.question), fetcher.attachments)
    if len(last.measures) == 1 and (share := _AS_A_SHARE.match(request.question)):
        request = understand(f"{last.measures[0].label} {request.question[share.end() :]}", fetcher.attachments)
    request = _revised_study(request, last, fetcher) or request
    revised = _revised(request, last) or _revised_risk(request, last) or _revised_indicator(request, last)
    return revised or _carried_on(request, last, declined=declined)


def in_a_neighbouring_period(
    request: Request, rest: Request, words: re.Match[str], last: Request | None
) -> Request | None:
    """`rest` is the request without the `words` that name the period. None if it is not clear which they mean."""
    about = request if request.topics.keys() - {"return", "comparison"} or not last else last
    # The change in a line of the statements shows the earlier figure too.
    shows_both = request.change and (about.measures or about.topics.keys() & {"members", "segments", "earnings"})
    if about.topics.keys() & {*CALCULATIONS, *STUDIES, "risk_factors"}:
        return request
    if shows_both and (words["compared"] or rest.change or rest.ranking or "comparison" in rest.topics):
        return request
    if last and (when := moved(last.when, words)):
        # What is compared is the two periods, and not the company with its peers.
        topics = {topic: at for topic, at in rest.topics.items() if topic != "comparison" or not words["compared"]}
        return replace(rest, when=when, topics=topics)
    # “How has it moved from a year ago?” asks for a return up to today.
    return request if shows_both or (words["compared"] and not (last and last.when.named)) else None


def _asks_for_dividends_paid(request: Request, last: Request) -> bool:
    """After a line of the statements, “dividends” alone is another line, and not the dividend on each share."""
    words = [phrase.text.lower() for phrase in request.unknown]
    after_a_line = any(measure.tool in PERIODIC for measure in last.measures)
    return after_a_line and not request.topics and words in (["dividends"], ["dividend"])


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


def _revised_risk(request: Request, last: Request) -> Request | None:
    """After a value at risk, “Redo it at 95%” changes that input and keeps the rest."""
    if request.topics or "risk" not in last.topics:
        return None
    of_a_loss = not last.risk_measures or {*LOSSES} & {*last.risk_measures}
    revision = understand(f"{request.question} value at risk", []) if of_a_loss else request
    changes = {name: new for name, new in revision.settings["risk"].items() if new is not None}
    if not changes:
        return None
    repeated = _carried_on(replace(revision, question=request.question, topics={}), last)
    return replace(repeated, settings=last.settings | {"risk": last.settings["risk"] | changes})


def _revised_indicator(request: Request, last: Request) -> Request | None:
    """After an average, “Make it 200 days” changes its length, and names no period."""
    count, unit = request.when.recent or (0, "")
    is_a_length = unit.endswith("day") and count == int(count) and not request.says("last|past")
    if request.topics or len(last.indicators) != 1 or not is_a_length:
        return None
    repeated = _carried_on(replace(request, when=replace(request.when, recent=None)), last)
    return replace(repeated, indicators={name: [int(count)] for name in last.indicators})


def _carried_on(request: Request, last: Request, *, declined: bool = False) -> Request:
    """“And AAPL?”, “Add AAPL”, “FY2024?” or “How fast did that grow?” repeats the last question with a change."""
    own = request.topics.keys()
    when = request.when if request.when != When() else last.when
    if request.when == When(quarterly=True) and not own:
        when = replace(last.when, quarterly=True, trend=True)
    elif request.when == When(trend=True) and last.when.ranged:
        when = replace(last.when, trend=True)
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
        on_the_same_day = own == {"indicators"} and last.topics.keys() <= {"indicators", "price"}
        keeps_the_period = alike or on_the_same_day or _over_the_same_stretch(request, last)
        return replace(request, when=when) if keeps_the_period and not present else request
    names = ("question", "symbols", "unknown", "about_files", "adds_subjects", "date_order", "mended", "beside")
    topics = dict.fromkeys([*last.topics, *(["comparison"] if compares else [])], 0)
    if not topics and not declined:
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
