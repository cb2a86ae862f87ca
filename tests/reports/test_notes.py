"""Notes, from the tools that write them to the report's reader."""

import re

import pytest
from lxml import html

from agent.checking.reading import read
from agent.evidence.result import Result, Source
from agent.market.fmp.declarations import endpoints
from agent.market.prices import quote_result
from agent.market.routing import Market
from agent.tools.toolbox import all_tools, new_context
from reports.display import body_html
from reports.exports import export
from reports.source_cards import cards_html, sources_html
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import Note
from tests.agent.bundles.test_replay_of_every_calculation import CALCULATIONS, FILES, REQUIRED
from tests.support.analyst import ask
from tests.support.exports import members
from tests.support.mirror import on_recordings

JARGON = re.compile(r"(?i:\bnull\b)|\b[a-z]+_\w+|\b(?:TTM|FY)\d{4}Q\d")
LEASES = "includes finance leases"
OLD_PRICE = "the multiples use FY2023, not FY2024"


class Books:
    """Two fictional companies. OLD's price is older than its latest year, and its debt of 2024 has a caveat."""

    name = "books"

    def quote(self, symbol):
        source = Source(provider=self.name, as_of="2024-06-03" if symbol == "OLD" else "2025-03-03")
        return quote_result({"symbol": symbol, "price": 10, "currency": "USD", "market_cap": 1e4}, "USD", source, [])

    def income_statement(self, symbol, period, limit):
        return self._statement(symbol, revenue=1_000, net_income=100, eps_diluted=0.1, shares_diluted=1_000)

    def cash_flow(self, symbol, period, limit):
        return self._statement(symbol, free_cash_flow=80)

    def balance_sheet(self, symbol, period, limit):
        result = self._statement(symbol, total_debt=300, cash=50, total_equity=600)
        result.rows[0]["goodwill"] = None
        result.notes = [Note("goodwill, inventory: null, as none is tagged.", "missing", ["goodwill", "inventory"])]
        if symbol == "OLD":
            result.notes.append(Note(f"total_debt (FY2024): {LEASES}.", "caveat", ["total_debt"], ["FY2024"]))
        return result

    def _statement(self, symbol, **lines):
        rows = [{"key": f"FY{year}", "period_end": f"{year}-12-31", **lines} for year in (2024, 2023, 2022)]
        values, units = {"symbol": symbol, "currency": "USD"}, dict.fromkeys(lines, "USD")
        return Result(values=values, rows=rows, units=units, source=Source(provider=self.name))


def report_on(markdown, tool, **arguments):
    market = Market()
    market.providers = [Books()]
    context = new_context(market)
    context.run(tool, arguments, "E99")
    return read(markdown, context.store.get)


OLD, BOTH = {"symbol": "OLD"}, {"symbols": ["OLD", "NEW"]}
DEBT = {"code": "def main(): return {'x': float(market.get_balance_sheet('OLD')['total_debt'].sum())}"}
CASH = {"code": DEBT["code"].replace("total_debt", "cash")}


@pytest.mark.parametrize(
    ("markdown", "tool", "arguments", "note", "shown"),
    [
        ("[300](ev:E99.total_debt[FY2024])", "get_balance_sheet", OLD, LEASES, True),
        ("[300](ev:E99.total_debt[FY2023])", "get_balance_sheet", OLD, LEASES, False),
        ("[50](ev:E99.cash[FY2024])", "get_balance_sheet", OLD, LEASES, False),
        ("[250](ev:E99.total_debt[FY2024]-E99.cash[FY2024])", "get_balance_sheet", OLD, LEASES, True),
        ("![](table:E99?fields=total_debt)", "get_balance_sheet", OLD, LEASES, True),
        ("![](table:E99?fields=cash)", "get_balance_sheet", OLD, LEASES, False),
        ("[0.5x](ev:E99.debt_to_equity[FY2024])", "get_ratios", OLD, LEASES, True),
        ("[0.5x](ev:E99.debt_to_equity[FY2023])", "get_ratios", OLD, LEASES, False),
        ("[10%](ev:E99.net_margin[FY2024])", "get_ratios", OLD, LEASES, False),
        ("[$1](ev:E99.value_per_share)", "value_dcf", OLD, LEASES, True),
        ("[$1](ev:E99.value_per_share)", "value_dcf", OLD | {"net_debt": 0}, LEASES, False),
        ("[$1](ev:E99.value_per_share)", "value_dcf", OLD, OLD_PRICE, False),
        ("[900](ev:E99.x)", "run_python", DEBT, LEASES, True),
        ("[150](ev:E99.x)", "run_python", CASH, LEASES, False),
        ("![](table:E99?fields=market_cap,revenue,price_to_sales)", "compare_companies", BOTH, OLD_PRICE, True),
        ("![](table:E99?fields=revenue,net_margin)", "compare_companies", BOTH, OLD_PRICE, False),
        ("[10x](ev:E99.price_to_sales[NEW])", "compare_companies", BOTH, OLD_PRICE, False),
        ("[10x](ev:E99.median_price_to_sales)", "compare_companies", BOTH, OLD_PRICE, True),
    ],
)
def test_a_note_follows_just_the_figures_that_it_is_about(markdown, tool, arguments, note, shown):
    report = report_on(markdown, tool, **arguments)
    assert report.claims and all(claim.cited for claim in report.claims)
    for place in (sources_html(report, "r"), cards_html(report, "r"), report.markdown):
        assert (note in place) == shown


def test_a_table_explains_its_own_blanks():
    table = report_on("![](table:E99?fields=cash,goodwill)", "get_balance_sheet", **OLD)
    assert "Goodwill: not available, as none is tagged." in body_html(table, "r", str)
    assert "tagged" not in report_on("![](table:E99?fields=cash)", "get_balance_sheet", **OLD).markdown


def test_the_analysts_comparison_explains_multiples_of_an_earlier_period(monkeypatch):
    monkeypatch.setattr("tests.support.analyst.Market", lambda as_of: market)
    market = Market()
    market.providers = [Books()]
    assert f"OLD: The price is from 2024-06-03, so {OLD_PRICE}." in ask("Compare $OLD and $NEW").text


def jargon_in(context):
    """In the notes of all that the tools stored, wherever a reader is shown them."""
    stored = list(context.store.items.values())
    tables = "\n\n".join(f"![](table:{evidence.id}?last=8)" for evidence in stored)
    report = read(tables, context.store.get)
    page = html.fromstring(f"<div>{report.html}{sources_html(report, 'r')}</div>")
    shown = page.xpath("//p[@class='table-note']/text() | //details/p/text()")
    assert shown
    shown += [note for evidence in stored for note in for_readers(evidence.result.notes)]
    return [note for note in shown if JARGON.search(note)]


@on_recordings
def test_no_note_of_a_calculation_shows_jargon(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample,yahoo")
    monkeypatch.setenv("VQUANT_CONTACT", "analyst@example.com")
    context = new_context(attachments=FILES)
    context.run("forecast_company", {"symbol": "AAPL"}, REQUIRED["forecast"])
    context.run("forecast_basis", {"symbol": "AAPL"}, REQUIRED["basis"])
    for name in CALCULATIONS:
        fields = all_tools()[name].arguments.model_fields
        given = {each: REQUIRED[each] for each, field in fields.items() if field.is_required() or each == "symbol"}
        given |= {"cost_of_equity": 0.1} if "cost_of_equity" in fields else {}
        given |= {"symbol": "NVDA"} if name == "factor_exposure" else {}
        context.run(name, given | ({"kind": "line"} if name == "draw_chart" else {}))
    context.run("get_ratios", {"symbol": "NVDA", "period": "quarter"})
    context.run("compare_companies", {"symbols": ["NVDA", "JPM", "TSM", "ZZZQ"]})
    assert jargon_in(context) == []


def test_no_note_of_an_fmp_endpoint_shows_jargon():
    notes = for_readers(endpoint.note for endpoint in endpoints().values())
    assert notes and [note for note in notes if JARGON.search(note)] == []


@pytest.mark.parametrize("format", ["html", "md", "docx", "pptx", "xlsx"])
def test_an_export_carries_the_note(format):
    report = report_on("# Debt\n\nDebt to equity is [0.5x](ev:E99.debt_to_equity[FY2024]).", "get_ratios", **OLD)
    data = export(report, format).data
    text = (data if format == "html" else b"".join(members(data).values())).decode(errors="ignore")
    assert f"Total debt (FY2024): {LEASES}." in text and "total_debt (" not in text


def test_no_tool_is_named_to_a_reader():
    quoted = [f"Left out: X. Try {name}." for name in all_tools()]
    assert [note for note in for_readers(quoted) if JARGON.search(note)] == []


def test_a_files_name_is_left_as_it_is():
    note = "my_prices.csv: adj_close is null in TTM2027Q1. Try search_symbols."
    assert for_readers([note]) == ["my_prices.csv: adjusted close is not available in TTM Q1 FY2027."]
