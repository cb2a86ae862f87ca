"""Opening a filing at a figure, and what shares and exports keep of that place."""

import re
from html import unescape

import pytest
from django.contrib.auth.models import User
from lxml import html

from agent import runs
from agent.publishing.places import with_places
from agent.publishing.sharing import publish
from tests.support.messages import say, use
from tests.support.printed import page, table
from tests.support.runs import answer
from tests.support.sec import FILER, fact, serve_facts, serve_filings

pytestmark = pytest.mark.django_db(transaction=True)
DOCUMENT = "https://www.sec.gov/Archives/edgar/data/7/000000000725000301/main.htm"
REGIONS = table(" | 2024 | 2023", "Europe | $5,150 | $4,000", "Japan | 2,325 | 5,150")
HOSTILE = (
    '<script>alert(1)</script><form action="https://example.com"><input name="a"></form><p id="cited">Forged</p>'
    '<img src="https://example.com/a.png" onerror="alert(1)"><link rel="stylesheet" href="https://example.com/a.css">'
    '<meta http-equiv="refresh" content="0;url=https://example.com"><a href="https://example.com">Away</a>'
    '<div style="position:fixed;background-image:url(https://example.com/b.png)">Over</div><iframe src="/"></iframe>'
    "<style>@import 'https://example.com/c.css';</style><svg><image href='https://example.com/d.png'/></svg>"
)


def tagged(identity, context, digits):
    attributes = f'id="{identity}" name="us-gaap:Revenues" contextRef="{context}" unitRef="usd" scale="6"'
    return f'<ix:nonFraction {attributes} format="ixt:num-dot-decimal">{digits}</ix:nonFraction>'


def context(name, year, member=""):
    dates = f"<xbrli:startDate>{year}-01-01</xbrli:startDate><xbrli:endDate>{year}-12-31</xbrli:endDate>"
    member = member and f'<xbrldi:explicitMember dimension="a:Axis">{member}</xbrldi:explicitMember>'
    return f'<xbrli:context id="{name}">{member}<xbrli:period>{dates}</xbrli:period></xbrli:context>'


RESOURCES = (
    f"<div><ix:header><ix:resources>{context('now', 2024)}{context('was', 2023)}{context('part', 2024, 'a:All')}"
    '<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit></ix:resources></ix:header></div>'
)
STATEMENT = (
    "<table><tr><td></td><td>2024</td><td>2023</td></tr>"
    f"<tr><td>One segment</td><td>{tagged('f-1', 'part', '7,475')}</td><td>9,150</td></tr>"
    f"<tr><td>Revenue</td><td>{tagged('f-2', 'now', '7,475')}</td><td>{tagged('f-3', 'was', '9,150')}</td></tr></table>"
)
TEXT = ("In 2023 we shipped 1,200 orders.", "We employed 1,200 people, and 11,200 more work for our suppliers.")


@pytest.fixture
def filed(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec")
    serve_filings(mirror, ("0000000007-25-000301", "10-K", "2025-03-01", "2024-12-31", "main.htm"))
    serve_facts(mirror, fact("Revenues", "2024-01-01/2024-12-31", 7_475_000_000, "2025-03-01", fy=2024, fp="FY"))

    def serve(*parts):
        mirror.override("/main.htm$", page(*parts), content_type="text/html")

    scale = "(In millions)"
    serve(RESOURCES, *TEXT, "<p><b>Income</b></p>", scale, STATEMENT, "<p><b>Sales by region</b></p>", scale, REGIONS)
    return serve


@pytest.fixture
def report_on(claude, client):
    def ask(call, text, **options):
        claude.script = [say(call), say(text)]
        user = User.objects.create_user("ada")
        client.force_login(user)
        return answer(owner_id=user.id, **options)

    return ask


def link_of(client, run):
    cards = client.get(f"/runs/{run.id}/source-cards/").text
    return unescape(re.search(r'class="filing-link" href="([^"#]+)#cited"', cards)[1])


def opened(client, run):
    return html.fromstring(client.get(link_of(client, run)).text)


def row_of(cell):
    return " ".join(" ".join(cell.getparent().itertext()).split())


def test_a_statements_figure_opens_at_the_companys_own_cell(filed, report_on, client):
    run = report_on(use("get_income_statement", symbol=FILER), "Revenue was [$7,475M](ev:E1.revenue[FY2024]).")
    cell = opened(client, run).get_element_by_id("cited")
    assert (cell.text_content(), row_of(cell)) == ("7,475", "Revenue 7,475 9,150")

    (claim,) = with_places(runs.report_of(run)).claims
    assert claim.printed_at == f"{DOCUMENT}#f-2"
    assert f'href="{DOCUMENT}#f-2"' in client.post(f"/runs/{run.id}/export/html/").getvalue().decode()


def test_a_filing_with_no_tags_says_that_only_the_digits_were_matched(filed, report_on, client):
    filed("(In millions)", table(" | 2024", "Revenue | $7,475"))
    run = report_on(use("get_income_statement", symbol=FILER), "Revenue was [$7,475M](ev:E1.revenue[FY2024]).")
    filing = opened(client, run)
    assert filing.get_element_by_id("cited").text == "7,475"
    assert "This filing has no tags" in filing.text_content()
    assert with_places(runs.report_of(run)).claims[0].printed_at is None


def test_a_printed_cell_opens_at_itself_and_a_share_shows_its_line(filed, report_on, client):
    run = report_on(use("get_filing_table", symbol=FILER, query="region"), "It was [$5,150M](ev:E1.FY2023[japan]).")
    assert row_of(opened(client, run).get_element_by_id("cited")) == "Japan 2,325 5,150"

    share = publish(run)
    client.logout()
    public = html.fromstring(client.get(share.get_absolute_url()).text)
    (excerpt,) = public.find_class("source-excerpt")
    assert "|".join(excerpt.itertext()) == "Sales by region (In millions)|2024|2023|Japan|2,325|5,150"
    assert excerpt.findtext(".//mark") == "5,150"
    assert not public.find_class("filing-link")


def test_a_number_in_prose_is_marked_in_its_own_sentence(filed, report_on, client):
    run = report_on(use("read_filing", symbol=FILER, query="employed"), "It employed [1,200](ev:E1) people.")
    mark = opened(client, run).get_element_by_id("cited")
    assert (mark.getparent().text, mark.text) == ("We employed ", "1,200")
    assert runs.report_of(run).claims[0].printed_at.startswith(f"{DOCUMENT}#:~:text=We%20employed%201%2C200")


def test_an_attached_filing_opens_for_its_owner_with_nothing_that_runs_or_loads(filed, report_on, client):
    files = [("Jones report.html", page(HOSTILE, "<p><b>Sales by region</b></p>", "(In millions)", REGIONS))]
    call = use("get_filing_table", symbol="Jones report.html", query="region")
    run = report_on(call, "It was [$2,325M](ev:E1.2024[japan]).", files=files)
    link = link_of(client, run)
    response = client.get(link)
    body = html.fromstring(response.text).body
    assert [cell.text for cell in body.xpath("//*[@id='cited']")] == ["2,325"]
    assert not re.search("example.com|alert|fixed|<(form|input|iframe|svg)", html.tostring(body, encoding="unicode"))
    assert {"default-src 'none'", "sandbox"} <= set(response["Content-Security-Policy"].split("; "))

    assert "Jones" not in str(vars(publish(run)))
    client.force_login(User.objects.create_user("bo"))
    assert client.get(link).status_code == 404


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("url=http://127.0.0.1/main.htm", "not the address of a document filed with the SEC"),
        (f"url={DOCUMENT}/../../../x.htm", "not the address of a document filed with the SEC"),
        (f"url={DOCUMENT.replace('main', 'gone')}", "the SEC has no document"),
        (f"url={DOCUMENT}&row=first", "names no place"),
        ("file=other.html", "not attached"),
    ],
)
def test_a_filing_that_cannot_be_opened_says_why(filed, report_on, client, query, cause):
    run = report_on(use("list_filings", symbol=FILER), "It has filed.")
    response = client.get(f"/sessions/{run.session_id}/filing/?{query}")
    assert response.status_code == 404 and cause in response.text
