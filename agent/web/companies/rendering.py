"""A panel's content as HTML, which is the same for every user."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from agent.web.companies.choices import Choices
from agent.web.companies.content import Content, tables_of
from agent.web.companies.layout import Panel
from reports.blocks import Table, plain
from reports.document import Claim
from reports.html_writer import HtmlWriter, claim_attributes, element
from reports.source_cards import cards_html, sources_html

TOTALS = {
    *("revenue", "gross_profit", "operating_income", "net_income"),
    *("total_assets", "total_liabilities", "total_equity"),
    *("operating_cash_flow", "free_cash_flow"),
}


class Shown(Protocol):
    """A panel of any page. Its template is `templates/agent/companies/panels/TEMPLATE.html`."""

    @property
    def name(self) -> str: ...

    @property
    def template(self) -> str: ...


@dataclass(frozen=True)
class Rendered:
    """`name` is the company's, from the panels that know it."""

    html: SafeString
    name: str = ""


def render_panel(panel: Panel, symbol: str, choices: Choices, content: Content) -> Rendered:
    financials = reverse("company_view", args=[symbol, "financials"])
    links = [financials + choices.query(row=field) for field in content.details.get("rows", [])] or content.row_links
    download = panel.downloads and reverse("company_workbook", args=[symbol, panel.name]) + choices.query()
    details = {"symbol": symbol, "download": download} | content.details
    return render_content(panel, replace(content, row_links=links, details=details))


def render_content(panel: Shown, content: Content) -> Rendered:
    """Source cards travel with their numbers. Fetched later, they could be those of newer data."""
    report, fields, links = content.report, content.details.get("rows", []), content.row_links
    writer, tables = _CellWriter(panel.name), tables_of(report)
    headline = writer.parts(tables.pop(0), (), ()) if content.has_headline else None
    context = {
        "panel": panel,
        "chart": content.chart,
        "tables": [writer.parts(table, () if n else links, fields) for n, table in enumerate(tables)],
        "headline": headline,
        "notices": [notice.replace("This report uses", "This is") for notice in report.notices],
        "fell_back": any(dataset.fell_back for dataset in report.datasets),
        "sources": mark_safe(sources_html(report, panel.name)),
        "cards": mark_safe(cards_html(report, panel.name, reverse("sec_filing"))),
    }
    html = render_to_string(f"agent/companies/panels/{panel.template}.html", context | content.details)
    return Rendered(mark_safe(html), content.details.get("name") or "")


class _CellWriter(HtmlWriter):
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix

    def parts(self, table: Table, links: Sequence[str], fields: Sequence[str]) -> dict[str, object]:
        header, *lines = table.rows
        rows = [
            {
                "label": plain(line[0]),
                "link": links[number] if links else "",
                "total": bool(fields) and fields[number] in TOTALS,
                "cells": list(zip([mark_safe(self.spans(cell)) for cell in line[1:]], table.aligns[1:], strict=True)),
            }
            for number, line in enumerate(lines)
        ]
        return {
            "header": list(zip(map(plain, header), table.aligns, strict=True)),
            "rows": rows,
            "note": plain(table.note),
        }

    def claim(self, html: str, claim: Claim) -> str:
        card = {"aria-description": claim.about, "popovertarget": f"{self.prefix}-claim-{claim.id}"}
        return element("button", html, {"type": "button", **claim_attributes(claim), **card})
