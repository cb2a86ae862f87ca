"""Whether the model can reach the tool that it needs, and what the catalogue adds to each call.

Reach: each of the 50 public questions of the Vals Finance Agent Benchmark, in `../shared/questions`, goes to
`find_tools` word for word. It counts when one of its tools in `data/needed_tools.toml` is core or among the five
found. Most are answered by a filing, and `read_filing` is core, so two harder scores follow: the search alone, and the
search for a needed tool that is not core, over the questions that have one. Keywords were revised with
those questions in view, so a last score uses the short queries of `data/tool_queries.toml`, on which they were not.

Size: the characters of the system prompt and the declared tools, over those of every offered tool's definition, in the
same compact form. The target is for the whole catalogue. No provider is asked for anything.
"""

from __future__ import annotations

import csv
import json
import os
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

from agent.market.routing import Market
from agent.tools.catalogue.finding import best_tools
from agent.tools.schema import definition
from agent.tools.toolbox import all_tools, offered_tools

HERE = Path(__file__).resolve().parent
SHARED = HERE.parents[1] / "shared"


@dataclass
class Score:
    questions: int = 0
    core_or_found: int = 0
    found: int = 0
    with_other_tools: int = 0
    other_found: int = 0


def score(shared: Path, market: Market) -> Score:
    labels = tomllib.loads((HERE / "data/needed_tools.toml").read_text(encoding="utf-8"))
    with (shared / "questions/vals_fab_v1_public.csv").open(encoding="utf-8", newline="") as file:
        questions = [line["Question"] for line in csv.DictReader(file)]
    total = Score(len(questions))
    for number, question in enumerate(questions, 1):
        needed = set(labels[str(number)])
        others = {name for name in needed if not all_tools()[name].core}
        found = {tool.name for tool in best_tools(question, offered_tools(market, has_user=False))}
        total.core_or_found += bool(needed - others or needed & found)
        total.found += bool(needed & found)
        total.with_other_tools += bool(others)
        total.other_found += bool(others & found)
    return total


def held_out(market: Market) -> tuple[int, int]:
    labels = tomllib.loads((HERE / "data/tool_queries.toml").read_text(encoding="utf-8"))
    tools = offered_tools(market, has_user=False)
    found = [any(tool.name in needed for tool in best_tools(query, tools)) for query, needed in labels.items()]
    return sum(found), len(found)


def size(market: Market) -> tuple[float, str]:
    from agent.loop.prompt import frozen_prefix

    system, declared = frozen_prefix(market)
    tools = offered_tools(market)
    sent = len(system) + len(json.dumps(declared))
    everything = len(json.dumps([definition(tool) for tool in tools.values()]))
    ratio = sent / everything
    return ratio, f"prompt and core tools over all {len(tools)} definitions, {sent:,} / {everything:,} = {ratio:.3f}"


def report_size(market: Market) -> bool:
    ratio, measured = size(market)
    print(f"With every key: {measured}; target 0.25 or less: {'met' if ratio <= 0.25 else 'MISSED'}")
    keyless = market.config.model_copy(update={"fmp_api_key": None, "fred_api_key": None})
    print(f"With no key, for comparison: {size(Market(config=keyless))[1]}")
    return ratio <= 0.25


def report_reach(market: Market) -> bool:
    print("A needed tool is found for a held-out query: {}/{}".format(*held_out(market)))
    if not SHARED.is_dir():
        print("Reach was not measured: it needs the questions in ../shared.")
        return True
    total = score(SHARED, market)
    met = total.core_or_found >= 0.9 * total.questions
    verdict = "met" if met else "MISSED"
    print(f"A needed tool is core or found: {total.core_or_found}/{total.questions}; target 90%: {verdict}")
    print(f"A needed tool is found, with no credit for being core: {total.found}/{total.questions}")
    print(f"A needed tool that is not core is found: {total.other_found}/{total.with_other_tools}")
    return met


def main() -> None:
    os.environ.update(VQUANT_PROVIDERS="fmp,sec,yahoo,fred,treasury", FMP_API_KEY="unused", FRED_API_KEY="unused")
    market = Market()
    sys.exit(0 if all([report_reach(market), report_size(market)]) else 1)


if __name__ == "__main__":
    main()
