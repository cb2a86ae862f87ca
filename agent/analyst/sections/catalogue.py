"""Data with no recipe of its own: any tool that needs at most a symbol, found by its own name and keywords."""

from __future__ import annotations

import re
from datetime import date

from agent.analyst.citing import blocks, cite, day, plain, sentences, table
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.sections.common import no_data, only_latest, reach_back
from agent.analyst.subjects import Subject
from agent.analyst.understanding.periods import When
from agent.analyst.understanding.request import Request
from agent.analyst.understanding.words import FILLER, NARROWING
from agent.evidence.result import Evidence
from agent.tools.registry import Tool
from agent.tools.search import search
from agent.tools.toolbox import all_tools
from sandbox.vocabulary.measures import label

ROWS_SHOWN, FIELDS_SHOWN = 12, 7


def nearest_tools(fetcher: Fetcher, words: str, *, of_company: bool) -> list[Tool]:
    """Those whose name or keywords have one of the words, the best first."""
    usable = {
        name: tool
        for name, tool in all_tools().items()
        if name in fetcher.tools
        and not tool.personal
        and _is_plain_data(tool, of_company)
        and _stems(words) & _stems(f"{name} {tool.keywords}")
    }
    ranked = search(words, usable) or list(usable.values())
    return sorted(ranked, key=lambda tool: -len(_stems(words) & _stems(tool.name)))


def covers(tool: Tool, words: str) -> bool:
    """Whether the tool is named by one of the words, and describes itself with all of them."""
    return is_named(tool, words) and _stems(words) <= _stems(f"{tool.name} {tool.keywords} {tool.description}")


def is_named(tool: Tool, words: str) -> bool:
    return bool(_stems(words) & _stems(tool.name))


def look_up(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    tool = all_tools()[request.settings["data"]["tool"]]
    dates = _dates(request.when, fetcher.today) if "start" in tool.arguments.model_fields else {}
    symbols: list[str | None] = [subject.symbol for subject in subjects] or [None]
    parts = ["" if dates else only_latest(request.when)]
    for outcome in fetcher.fetch(*(call(tool.name, symbol=symbol, **dates) for symbol in symbols)):
        parts.append(_shown(outcome.evidence) if outcome.evidence else no_data(topic_of(tool), outcome))
    return blocks(*parts)


def topic_of(tool: Tool) -> str:
    return re.sub(r"^(?:get|list)_", "", tool.name).replace("_", " ")


def economy(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    asked, when = request.settings["economy"], request.when
    ends: list[date | None] = [min(each.last, fetcher.today) for each in when.periods if each.year] or [None]
    calls = [call("get_yield_curve", on=end) for end in ends if asked["curve"]]
    calls += [call("get_macro_series", series_id=name, end=end) for name in asked["series"] for end in ends]
    parts = ["" if when.periods else only_latest(when)]
    for outcome in fetcher.fetch(*calls):
        if (held := outcome.evidence) is None:
            parts.append(no_data(outcome.call.arguments.get("series_id", "Treasury yields"), outcome))
        elif held.tool == "get_yield_curve":
            parts.append(_yields(held, asked["tenors"]))
        else:
            parts.append(_series(held))
    return blocks(*parts)


def _yields(curve: Evidence, tenors: list[str]) -> str:
    dated = day(curve.result.values["date"])
    lines = []
    for tenor in tenors or ["year_10", "year_2"]:
        name = "spread of the 10-year over the 2-year" if tenor == "spread_10y_2y" else f"{label(tenor)} Treasury yield"
        rate = cite(curve, tenor)
        lines.append(f"The {name} was {rate.written(2)} on {dated}." if rate else f"The curve has no {name}.")
    return blocks(sentences(*lines), not tenors and table(plain(curve.result.title), curve, ("yield",)))


def _series(series: Evidence) -> str:
    last = next((row for row in reversed(series.result.rows) if cite(series, "value", row)), None)
    if last is None:
        return f"{plain(series.result.title)} has no value then."
    change = cite(series, "change_on_year", last)
    return sentences(
        f"**{plain(series.result.title)}.** Its value for {day(last['key'])} was {cite(series, 'value', last)}.",
        change and f"The change on the year was {change}.",
    )


def _shown(evidence: Evidence) -> str:
    result = evidence.result
    if not result.rows:
        has_numbers = any(cite(evidence, field) for field in result.values)
        return table(plain(result.title), evidence) if has_numbers else f"{plain(result.title)}: no rows are held."
    rows = result.rows[-ROWS_SHOWN:] if result.rows[0]["key"] < result.rows[-1]["key"] else result.rows[:ROWS_SHOWN]
    fields = [field for field in rows[0] if field != "key" and not field.endswith("url")][:FIELDS_SHOWN]
    cut = len(rows) < len(result.rows)
    query = f"fields={','.join(fields)}"
    dated = re.fullmatch(r"\d{4}-\d\d-\d\d", rows[0]["key"])
    return blocks(
        f"{plain(result.title)}, as the provider gives them{' (the latest rows)' * bool(cut and dated)}:",
        table(plain(result.title), evidence, fields, rows)
        if cut and dated
        else f"![{plain(result.title)}](table:{evidence.id}?{query})",
    )


def _dates(when: When, today: date) -> dict[str, date | None]:
    if periods := [period for period in when.periods if period.year]:
        return {"start": periods[0].first, "end": None if when.since else min(periods[-1].last, today)}
    return {"start": start} if (start := reach_back(when, today)) else {}


def _is_plain_data(tool: Tool, of_company: bool) -> bool:
    """The core tools have recipes of their own, and one that takes a query gives prose."""
    fields = tool.arguments.model_fields
    needs = {name for name, field in fields.items() if field.is_required()}
    fits = needs == ({"symbol"} if of_company else set()) and "query" not in fields
    return fits and tool.kind != "utility" and not tool.core and tool.name.startswith(("get_", "list_"))


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[a-z]{3,}", text.lower())) - (FILLER - {"filing", "filings"}) - NARROWING
    return {re.sub(r"(?:ing|ed|e)?s?$", "", word) for word in words}
