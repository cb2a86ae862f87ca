"""The views of a company's page, and the panels in each."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from agent.tools.context import ToolContext
from agent.web.companies import disclosures, overview, segments, statements, valuation
from agent.web.companies.choices import Choices
from agent.web.companies.content import Content

EVERY_KIND = ("company", "fund", "price")
OF_A_STATEMENT = ("statement", "period", "show")


@dataclass(frozen=True)
class Panel:
    """`reads` are the choices that its content depends on, and `offers` those that a reader makes above it.

    Its template is `templates/agent/companies/panels/TEMPLATE.html`. It is kept for `lifetime` seconds.
    """

    name: str
    title: str
    build: Callable[[ToolContext, str, Choices], Content]
    template: str = "tables"
    reads: tuple[str, ...] = ()
    offers: tuple[str, ...] = ()
    versus_label: str = ""
    kinds: tuple[str, ...] = ("company",)
    downloads: bool = False
    lifetime: float = 300


@dataclass(frozen=True)
class View:
    """`offers` are the choices that hold for all of its panels."""

    title: str
    panels: tuple[Panel, ...]
    offers: tuple[str, ...] = ()

    def panels_for(self, kind: str) -> list[Panel]:
        return [panel for panel in self.panels if kind in panel.kinds]


HEADING = Panel("heading", "Quote", overview.heading, "heading", kinds=EVERY_KIND, lifetime=60)
VIEWS = {
    "overview": View(
        "Overview",
        (
            Panel("prices", "Price", overview.prices, reads=("versus",), versus_label="Lay over", kinds=EVERY_KIND),
            Panel("figures", "Key figures", overview.key_figures, "figures", downloads=True, lifetime=60),
            Panel("about", "About", overview.about, "figures", kinds=("company", "fund")),
        ),
    ),
    "financials": View(
        "Financials",
        (
            Panel("line", "Chart", statements.chart, reads=(*OF_A_STATEMENT, "row", "versus"), versus_label="Lay over"),
            Panel("statement", "Statement", statements.table, reads=(*OF_A_STATEMENT, "versus"), downloads=True),
        ),
        offers=OF_A_STATEMENT,
    ),
    "segments": View(
        "Segments",
        (Panel("segments", "Breakdown", segments.segments, reads=("by", "span"), downloads=True),),
        offers=("by", "span"),
    ),
    "valuation": View(
        "Valuation",
        (
            Panel(
                "history",
                "Its own history",
                valuation.history,
                reads=("multiple",),
                offers=("multiple",),
                downloads=True,
            ),
            Panel("peers", "Peers", valuation.peers, reads=("versus",), versus_label="Compare with", downloads=True),
        ),
    ),
    "filings": View(
        "Filings",
        (
            Panel(
                "filings", "Filings", disclosures.filings, "filings", ("form",), ("form",), kinds=("company", "fund")
            ),
            Panel("changes", "What changed in the annual report", disclosures.changes, "changes", ("item",), ("item",)),
        ),
    ),
    "insiders": View("Insiders", (Panel("insiders", "Insider trades", disclosures.insiders, downloads=True),)),
    "news": View("News", (Panel("news", "Headlines", disclosures.news, "news", kinds=EVERY_KIND),)),
}
PANELS = {panel.name: panel for panel in (HEADING, *(panel for view in VIEWS.values() for panel in view.panels))}
