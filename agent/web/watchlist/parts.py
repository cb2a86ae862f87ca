"""The quote, the valuation and the latest filing in a company's row. Each loads by itself, as a company's panels do."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from django.urls import reverse

from agent.analysis.watching import latest_filing
from agent.evidence.result import ToolError
from agent.market.config import MarketConfig
from agent.market.errors import Unavailable
from agent.market.routing import Market
from agent.tools.context import ToolContext
from agent.tools.toolbox import new_context
from agent.web.companies.content import Content, placed, placement, quote_details, sources_only
from agent.web.companies.jobs import Jobs
from agent.web.companies.overview import kind_of
from agent.web.companies.pages import DEADLINE_SECONDS, PATIENCE_SECONDS
from agent.web.companies.rendering import Rendered, render_content
from agent.web.companies.slots import Slot

MULTIPLES = ("market_cap", "pe_ratio", "ev_to_ebitda")


@dataclass(frozen=True)
class Part:
    name: str
    title: str
    build: Callable[[ToolContext, str], Content]
    lifetime: float
    kinds: tuple[str, ...] = ("company",)
    template: str = "watched"


def _quote(context: ToolContext, symbol: str) -> Content:
    quote = context.call("get_quote", symbol=symbol)
    values = quote.result.values
    change = values.get("change_percent")
    report = placed(context, placement(quote, ["price", *["change_percent"] * (change is not None)]))
    return Content(report, details=quote_details(quote.result))


def _valuation(context: ToolContext, symbol: str) -> Content:
    metrics = context.call("get_key_metrics", symbol=symbol)
    if not any(metrics.result.values.get(name) for name in MULTIPLES):
        raise ToolError(f"No multiple of {symbol} could be worked out. Its page says why.")
    return Content(placed(context, placement(metrics, MULTIPLES)))


def _filing(context: ToolContext, symbol: str) -> Content:
    listed = latest_filing(context, symbol)
    if not listed.result.rows:
        raise ToolError(f"The SEC lists no report of {symbol}.")
    return Content(sources_only(context, listed), details={"filing": listed.result.rows[0]})


PARTS = {
    part.name: part
    for part in (
        Part("quote", "Price", _quote, 60, ("company", "fund", "price")),
        Part("valuation", "Valuation", _valuation, 60),
        Part("filing", "Latest filing", _filing, 300),
    )
}
_jobs = {name: Jobs[Rendered](part.lifetime) for name, part in PARTS.items()}


def empty_slots(symbol: str, name: str) -> list[Slot]:
    return [_slot(part, symbol) for part in PARTS.values() if kind_of(symbol, name) in part.kinds]


def loaded(part: Part, symbol: str, retry: bool) -> Slot:
    """A long list asks for more than may run at once. A part that finds no room is still loading, and asks again."""
    config = MarketConfig()

    def work() -> Rendered:
        content = part.build(new_context(Market(config=config)), symbol)
        sources = content.report.datasets
        content.details |= {"sample": any(each.sample for each in sources), "stale": any(e.stale for e in sources)}
        # The name goes before the ids of its source cards, and a page has this part many times.
        return render_content(replace(part, name=f"{part.name}-{symbol}"), content)

    try:
        job = _jobs[part.name].get((symbol, repr(config)), work, retry)
    except Unavailable:
        return _slot(part, symbol)
    return _slot(part, symbol).filled(lambda: job, DEADLINE_SECONDS, PATIENCE_SECONDS)


def _slot(part: Part, symbol: str) -> Slot:
    return Slot(part, symbol, reverse("watchlist_part", args=[symbol, part.name]))
