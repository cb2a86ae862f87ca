"""Company pages through Django's test client. Expected figures are those of the companies' filings."""

import io
import json
import threading
import time

import pytest
from lxml import html
from openpyxl import load_workbook

from agent.market.sec.provider import Sec
from agent.web.companies import jobs, pages
from tests.support.accounts import browser_of, member
from tests.support.mirror import on_recordings
from tests.support.sec import filed_document, serve_filings
from tests.support.site import wait_until
from tests.support.yahoo import serve_quote

pytestmark = pytest.mark.django_db


@pytest.fixture
def reader(monkeypatch):
    monkeypatch.setattr("agent.tools.catalogue.quant.running.call_routine", None)
    return browser_of(member("reader"))


def tree(response):
    return html.fromstring(response.content.decode())


def panel(reader, symbol, name, **choices):
    def loaded():
        slot = tree(reader.get(f"/companies/{symbol}/panels/{name}/", choices))
        return not slot.get("aria-busy") and [slot]

    return wait_until(loaded)[0]


def cell(slot, line, column):
    table = slot.find(".//table")
    assert table is not None, slot.text_content()
    header = [heading.text_content() for heading in table.findall("thead/tr/th")]
    row = next(row for row in table.findall("tbody/tr") if row[0].text_content().startswith(line))
    return row[header.index(column)]


def card_of(slot, number):
    return slot.get_element_by_id(number.find("button").get("popovertarget"))


def chart_in(slot):
    return json.loads(slot.find(".//vquant-chart").get("data-chart"))


@pytest.mark.parametrize(("days", "is_marked"), [(4, False), (7, True)])
def test_an_old_price_is_marked_though_the_provider_answers(reader, mirror, days, is_marked):
    serve_quote(mirror, "NVDA", regularMarketTime=(traded := time.time() - days * 86_400))
    text = panel(reader, "NVDA", "heading").text_content()
    assert time.strftime("Price, %Y-%m-%d %H:%M UTC", time.gmtime(traded)) in text
    assert ("Stale price" in text) is is_marked


def test_a_statement_gives_the_filed_figure_with_its_source_and_its_filing(reader, mirror):
    slot = panel(reader, "NVDA", "statement")
    revenue = cell(slot, "Revenue", "FY2025")
    assert revenue.text_content() == "130,497"
    card = card_of(slot, revenue)
    assert "10-K filed 2025-02-26" in card.text_content()
    assert card.find_class("filing-link")[0].get("href").startswith("/filing/?")


@pytest.mark.parametrize(
    ("choices", "line", "expected", "inputs"),
    [
        ({"show": "growth"}, "Revenue", "114.2%", ("130,497", "60,922")),
        ({"show": "common_size"}, "Gross profit", "75.0%", ("97,858", "130,497")),
        ({"show": "common_size", "statement": "balance_sheet"}, "Total equity", "71.1%", ("79,327", "111,601")),
        ({"show": "common_size", "statement": "cash_flow"}, "Operating cash", "49.1%", ("64,089", "130,497")),
    ],
)
def test_a_percentage_cites_the_two_figures_that_it_divides(reader, mirror, choices, line, expected, inputs):
    slot = panel(reader, "NVDA", "statement", **choices)
    number = cell(slot, line, "FY2025")
    assert number.text_content() == expected
    assert all(figure in card_of(slot, number).text_content() for figure in inputs)


def test_growth_on_a_negative_figure_is_left_empty(reader, mirror):
    assert cell(panel(reader, "NVDA", "statement", show="growth"), "Income tax", "FY2024").text_content() == "–"


@pytest.mark.parametrize("show", ["amounts", "growth", "common_size"])
def test_a_doubtful_figure_is_marked_in_every_view_and_on_its_chart(reader, mirror, monkeypatch, show):
    filed = Sec.income_statement

    def doubted(*arguments, **options):
        result = filed(*arguments, **options)
        result.rows[0]["doubtful"] = {"revenue": "its quarters do not add up"}
        return result

    monkeypatch.setattr(Sec, "income_statement", doubted)
    slot = panel(reader, "NVDA", "statement", show=show)
    revenue = cell(slot, "Revenue", "FY2025")
    assert revenue.find_class("claim-doubtful")
    assert "quarters do not add up" in card_of(slot, revenue).text_content()
    assert not cell(slot, "Revenue", "FY2024").find_class("claim-doubtful")
    assert "failed a check" in chart_in(panel(reader, "NVDA", "line", show=show))["footnote"]


def test_a_trade_names_its_security_and_not_its_accession_number(reader, mirror, shared):
    mirror.override("/snow.xml", filed_document(shared, "form4-snow.xml"), content_type="text/xml")
    serve_filings(mirror, ("0001640147-22-000001", "4", "2022-12-15", "", "xslF345X03/snow.xml"), cik=1640147)
    slot = panel(reader, "SNOW", "insiders")
    assert cell(slot, "2022-12-13", "Shares").text_content() == "200,000"
    assert "Common Stock" in cell(slot, "2022-12-13", "Security").text_content()


def test_a_line_is_charted_with_another_company_over_it(reader, mirror):
    link = cell(panel(reader, "NVDA", "statement"), "Net income", "Period").find("a").get("href")
    assert link == "/companies/NVDA/financials/?row=net_income"
    chart = chart_in(panel(reader, "NVDA", "line", row="net_income", versus="aapl"))
    # Apple's FY2024 ended in September 2024, and NVIDIA's FY2025 four months later.
    at = chart["keys"].index("FY2025")
    assert {s["name"]: s["values"][at] for s in chart["panels"][0]["series"]} == {"NVDA": 72_880e6, "AAPL": 93_736e6}
    assert "“<b>” is not a ticker" in panel(reader, "NVDA", "line", versus="<b>").text_content()


@pytest.mark.parametrize(("show", "expected"), [("amounts", 130_497), ("growth", 130_497 / 60_922 - 1)])
def test_a_statement_downloads_to_excel(reader, mirror, show, expected):
    response = reader.get("/companies/NVDA/panels/statement.xlsx", {"show": show})
    sheet = load_workbook(io.BytesIO(response.content), data_only=True).worksheets[1]
    revenue = next(row for row in sheet.values if str(row[0]).startswith("Revenue"))
    assert [value for value in revenue if value is not None][-1] == pytest.approx(expected, rel=1e-3)


def test_sample_data_is_labelled_and_a_missing_contact_is_explained(reader):
    for name in ("heading", "prices"):
        assert "sample data that ends on" in panel(reader, "NVDA", name).text_content()
    assert "Ask an admin to add one" in reader.get("/companies/NVDA/").text
    assert "Add one in the settings" in browser_of(member("admin", admin=True)).get("/companies/NVDA/").text


def test_an_unknown_symbol_is_a_404(reader, mirror):
    assert "NOSUCH was not found at Yahoo. " in " ".join(panel(reader, "NOSUCH", "heading").text_content().split())
    for address in ("NOSUCH/", "a b/", "NVDA/nothing/", "NVDA/?period=week", "NVDA/panels/nothing/"):
        assert reader.get(f"/companies/{address}").status_code == 404, address
    assert reader.get("/companies/nvda/news/").url == "/companies/NVDA/news/"


@pytest.mark.parametrize(
    ("symbol", "tabs"),
    [("^GSPC", ["Overview", "News"]), ("BTC-USD", ["Overview", "News"]), ("SPY", ["Overview", "Filings", "News"])],
)
def test_what_is_no_company_has_only_the_views_that_apply(reader, mirror, symbol, tabs):
    serve_quote(mirror, "SPY", longName="SPDR S&P 500 ETF Trust")
    panel(reader, symbol, "heading")
    page = tree(reader.get(f"/companies/{symbol}/"))
    assert [tab.text for tab in page.find_class("company-tabs")[0]] == tabs
    assert "Earnings note" not in page.text_content()


def test_the_search_box_completes_names_and_tickers(reader, mirror):
    for typed, symbol in (("nvid", "NVDA"), ("aap", "AAPL"), ("brk.b", "BRK-B"), ("hathaw", "BRK-B")):
        matches = tree(reader.get("/companies/", {"company": typed}, headers={"HX-Request": "true"}))
        assert matches.find(".//a").get("href") == f"/companies/{symbol}/"
    assert reader.get("/companies/", {"company": "Apple"}).url == "/companies/AAPL/"
    assert "Nothing was found" in reader.get("/companies/", {"company": "no such thing"}).text


def test_a_provider_that_hangs_takes_few_threads_and_leaves_the_rest_standing(reader, mirror, monkeypatch):
    monkeypatch.setattr(pages, "PATIENCE_SECONDS", 0.05)
    released = threading.Event()
    mirror.script("sec.gov", lambda address: released.wait(120) and (404, "text/plain", b""))
    try:
        assert chart_in(panel(reader, "NVDA", "prices"))["keys"]
        monkeypatch.setattr(pages, "DEADLINE_SECONDS", 0)
        said = [panel(reader, f"A{n}", "filings").text_content() for n in range(jobs.MOST_AT_ONCE + 1)]
        assert all("has not answered" in text for text in said[:-1])
        assert "Too many requests" in said[-1]
        monkeypatch.setattr(pages, "DEADLINE_SECONDS", 60)
        assert chart_in(panel(reader, "MSFT", "prices"))["keys"]
    finally:
        released.set()
    wait_until(lambda: "Too many" not in panel(reader, "NVDA", "filings").text_content())


@on_recordings
@pytest.mark.timeout(600)
def test_the_other_views_on_recorded_data(reader, monkeypatch):
    monkeypatch.setattr(pages, "DEADLINE_SECONDS", 300)
    assert cell(panel(reader, "AAPL", "peers", versus="NVDA GOOGL"), "NVDA", "Symbol").find("a") is not None
    for download in ("AAPL/panels/peers.xlsx?versus=NVDA+GOOGL", "AAPL/panels/history.xlsx"):
        sheets = load_workbook(io.BytesIO(reader.get(f"/companies/{download}").content)).worksheets
        assert any("EV/EBITDA" in row for sheet in sheets for row in sheet.values)
    quarters = chart_in(panel(reader, "NVDA", "line", period="quarter", versus="AAPL"))
    to_early_2025 = quarters["keys"].index("Q4 FY2025")
    assert [series["values"][to_early_2025] for series in quarters["panels"][0]["series"]] == [39_331e6, 124_300e6]
    assert len(chart_in(panel(reader, "AAPL", "history"))["keys"]) >= 16
    assert panel(reader, "AAPL", "news").find_class("headlines")
    assert "Cupertino" in panel(reader, "AAPL", "about").text_content()
    filings = panel(reader, "NVDA", "filings").find_class("filing-link")
    annual = next(link for link in filings if link.get("data-title") == "10-K filed 2025-02-26")
    filing = reader.get(annual.get("href")).text
    assert "130,497" in filing
    assert "could not be found" not in filing
