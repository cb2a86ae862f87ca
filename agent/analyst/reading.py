"""How a question was read, in words, and the nearest questions that can be answered."""

from __future__ import annotations

import calendar
import re

from agent.analyst.brief import Brief
from agent.analyst.citing import day, listed, quoted, sentences
from agent.analyst.fetcher import Fetcher
from agent.analyst.recipes import RECIPES, Order
from agent.analyst.sections import catalogue
from agent.analyst.understanding.measures import ASKABLE
from agent.analyst.understanding.periods import NamedPeriod, When
from sandbox.vocabulary.measures import MEASURES, label

MOST_OFFERS = 5
OFFERS = "## Questions that I can answer"
# What these are about is said by their measures.
UNSAID = ("Figures", "Economy", "Data")
CHANGES = {"yearly": "change", "sequential": "change on the quarter before", "compound": "compound growth"}


def reading(brief: Brief, titles: list[str]) -> str:
    """All in code spans, so that a number from the question is not taken for the analyst's claim."""
    request = brief.request
    tool = request.settings.get("data", {}).get("tool", "")
    economy = request.settings.get("economy", {})
    asked = [*request.members, *(each.label for each in request.measures)] if request.topics.keys() != {"data"} else []
    asked += [MEASURES[name].phrase for name in request.risk_measures] + [f"by {kind}" for kind in request.breakdowns]
    asked += [*map(label, economy.get("tenors", [])), *economy.get("series", [])]
    asked += ["Treasury yields"] if economy.get("curve") else []
    parts = (
        ", ".join(dict.fromkeys([*(title.lower() for title in titles if title not in UNSAID), *asked, tool])).strip(
            ", "
        ),
        CHANGES.get(request.change or ""),
        request.ranking,
        listed([each.symbol for each in brief.subjects[:8]]),
        _when(request.when) or ("the latest period" if request.measures else ""),
    )
    passed_over = listed([quoted(phrase.text[:80]) for phrase in brief.passed_over[:8]])
    return sentences(
        f"> **Read as** {' · '.join(quoted(part) for part in parts if part)}.",
        *(f"I took {quoted(typed)} for {quoted(word)}." for typed, word in request.mended.items()),
        passed_over and f"I did not know {passed_over}, and answered without it.",
    )


def offers(fetcher: Fetcher, brief: Brief, *, answered: bool) -> str:
    """A list that reads as text anywhere, and that the page turns into buttons."""
    questions = [each for each in dict.fromkeys(_nearest(fetcher, brief, answered)) if each != brief.request.question]
    lines = "\n".join(f"- {quoted(question)}" for question in questions[:MOST_OFFERS])
    return lines and f"{OFFERS}\n\n{lines}"


def offered(report: str) -> list[str]:
    """The questions that a report offers."""
    return re.findall(r"^- `(.+)`$", report.partition(f"\n{OFFERS}\n\n")[2].partition("\n\n")[0], re.MULTILINE)


def _nearest(fetcher: Fetcher, brief: Brief, answered: bool) -> list[str]:
    request = brief.request
    if brief.found.choices:
        return [request.question.replace(name, f"${symbol}", 1) for name, symbol in brief.found.choices]
    symbols = tuple(each.symbol for each in brief.subjects[:4]) or ("NVDA",)
    kinds = {each.kind for each in brief.subjects} or {"ticker"}
    words = " ".join(phrase.text for phrase in brief.unknown + brief.passed_over)
    # Where the question was understood and the data was lacking, it is offered again without its period.
    period = _when(request.when) if words or answered else ""
    measures = tuple(each.name for each in request.measures if each.name in MEASURES)
    orders = [Order(topic, symbols, measures, period) for topic in (*brief.withheld, *request.topics) if not answered]
    orders += [Order("figures", symbols, (name,), period) for name in _measures_like(words)]
    orders += [Order("segments", symbols, period=period)] if words and "revenue" in measures else []
    orders += [Order("earnings", symbols, period=period)] if "return" in request.topics or not request.topics else []
    general = [Order(name, symbols) for name in ("review", "valuation", "risk", "files")]
    tools = catalogue.nearest_tools(fetcher, words, of_company=True)[:1] if words and "ticker" in kinds else []

    def questions(orders: list[Order]) -> list[str]:
        recipes = ((order, RECIPES.get(order.recipe)) for order in orders)
        return [order.question for order, each in recipes if each and each.wording and kinds & set(each.subjects)]

    data = [
        f"Show the {catalogue.topic_of(tool)} of {listed(symbols)}" for tool in tools if catalogue.is_named(tool, words)
    ]
    return [*questions(orders), *data, *questions(general)]


def _measures_like(words: str) -> list[str]:
    """The two whose labels share most with the words."""
    stems = {word[:5] for word in re.findall(r"[a-z]{4,}", words.lower())}
    shared = {name: len(stems & {word[:5] for word in each.label.lower().split()}) for name, each in ASKABLE.items()}
    return sorted((name for name in shared if shared[name] and not MEASURES[name].only_for), key=lambda n: -shared[n])[
        :2
    ]


def _when(when: When) -> str:
    """In words that are read back as the same time."""
    periods = [_period(each) for each in when.periods]
    lead = "since" if when.since else "at the end of" if when.at_end else "in calendar" if when.calendar else "in"
    lead = "on" if lead == "in" and all(each.day for each in when.periods) else lead
    count, unit = when.recent or (0, "")
    recent = f"over the last {f'{count:g} ' * (count != 1)}{unit.removeprefix('last ')}{'s' * (count != 1)}"
    return sentences(
        when.trailing and "trailing twelve months",
        when.recent and recent,
        when.year_to_date and "year to date",
        when.whole_history and "over the whole history",
        periods and (f"from {periods[0]} to {periods[-1]}" if when.ranged else f"{lead} {listed(periods)}"),
        when.quarterly and not when.named and "in the latest quarter",
    )


def _period(period: NamedPeriod) -> str:
    if period.month and period.ends_quarter:
        year = period.year and f"of {'FY' * period.fiscal}{period.year}"
        return sentences(f"the {calendar.month_name[period.month]} quarter", year)
    if period.month:
        return day(period.last) if period.day else f"{calendar.month_name[period.month]} {period.year}"
    return sentences(period.quarter and f"Q{period.quarter}", period.year and f"{'FY' * period.fiscal}{period.year}")
