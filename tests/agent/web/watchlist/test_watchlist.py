"""The watchlist through Django's test client."""

import io
import json
import time
import zipfile

import pytest
from lxml import html

from agent.models import Proposal, WatchedCompany
from agent.models.watchlist import MOST_WATCHED
from agent.tools.memory import LONGEST_THESIS
from tests.support.accounts import browser_of, member
from tests.support.memory import earlier_report
from tests.support.sec import serve_filings
from tests.support.site import wait_until
from tests.support.yahoo import serve_quote
from vquant.accounts import archive

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def ann():
    user = member("ann")
    user.browser = browser_of(user)
    return user


def symbols(user):
    return list(user.watchlist.values_list("symbol", flat=True))


def part(user, symbol, name):
    def loaded():
        slot = html.fromstring(user.browser.get(f"/watchlist/{symbol}/parts/{name}/").text)
        return not slot.get("aria-busy") and [slot]

    return wait_until(loaded)[0]


def test_tickers_and_names_are_added_once_and_the_unknown_stay_in_the_box(ann):
    page = ann.browser.post("/watchlist/add/", {"companies": "nvda, Netflix; $MSFT TSLA\nZZZQ, NVDA, <i>"})
    assert symbols(ann) == ["MSFT", "NFLX", "NVDA", "TSLA"]
    assert html.fromstring(page.text).find(".//input[@name='companies']").value == "ZZZQ, <i>"
    assert "No company is called “ZZZQ”" in page.text and "<i>" not in page.text


@pytest.mark.parametrize(
    ("typed", "watched"),
    [
        ("nvda msft", ["MSFT", "NVDA"]),
        ("COSTCO WHOLESALE CORP", ["COST"]),
        ("TESLA, INC.", ["TSLA"]),
        ("Berkshire Hathaway; brk.b", ["BRK-B"]),
        ("cost plus", []),
    ],
)
def test_spaces_part_tickers_but_not_the_words_of_a_name(ann, mirror, typed, watched):
    serve_quote(mirror, "CORP")
    page = ann.browser.post("/watchlist/add/", {"companies": typed}, follow=True)
    assert (symbols(ann), page.status_code) == (watched, 200 if watched else 422)
    assert "".join(map(str, page.context["messages"])).count("BRK-B") == watched.count("BRK-B")


@pytest.mark.parametrize(("days", "is_marked"), [(4, False), (7, True)])
def test_an_old_price_is_marked_though_the_provider_answers(ann, mirror, days, is_marked):
    serve_quote(mirror, "NVDA", regularMarketTime=(traded := time.time() - days * 86_400))
    text = part(ann, "NVDA", "quote").text_content()
    assert time.strftime("Price, %Y-%m-%d %H:%M UTC", time.gmtime(traded)) in text
    assert ("stale: no price since" in text) is is_marked


def test_an_old_tab_loses_no_thesis(ann):
    ann.watchlist.create(symbol="NVDA", thesis="From another tab")
    assert "NVDA was kept" in ann.browser.post("/watchlist/NVDA/remove/", {"unconfirmed": ""}).text
    ann.watchlist.get().delete()
    assert "A wide moat" in ann.browser.post("/watchlist/NVDA/thesis/", {"thesis": "A wide moat"}).text


def test_the_limit_is_stated_and_held(ann):
    WatchedCompany.objects.bulk_create(WatchedCompany(owner=ann, symbol=f"S{n}") for n in range(MOST_WATCHED))
    page = ann.browser.post("/watchlist/add/", {"companies": "NVDA"})
    assert "holds at most 200 companies" in page.text and len(symbols(ann)) == MOST_WATCHED


def test_a_row_has_the_quote_the_valuation_and_the_latest_filing(ann, mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_CONTACT", "analyst@example.com")
    serve_quote(mirror, "NVDA", regularMarketPrice=95.0, regularMarketPreviousClose=100.0, marketCap=2e12)
    quote = part(ann, "NVDA", "quote")
    assert [each.text_content() for each in quote.findall("dl/div/dd")] == ["$95.00", "−5.00%"]
    assert quote.get_element_by_id(quote.find(".//button").get("popovertarget")).get("id").startswith("quote-NVDA")
    assert part(ann, "NVDA", "valuation").find("dl/div/dd").text_content() == "$2.00T"


def test_the_latest_filing_is_the_companys_own(ann, mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_CONTACT", "analyst@example.com")
    insider = ("0001045810-25-000002", "4", "2025-06-02", "", "form4.xml")
    serve_filings(mirror, insider, ("0001045810-25-000001", "10-Q", "2025-05-28", "", "q.htm"), cik=1045810)
    assert part(ann, "NVDA", "filing").find("dl").text_content().split() == ["Latest", "filing,", "2025-05-2810-Q"]


def test_sample_data_and_what_is_missing_say_so(ann):
    assert "sample data, not live" in part(ann, "NVDA", "quote").text_content()
    assert "Not available" in part(ann, "NVDA", "valuation").text_content()


def test_a_row_lists_its_owners_reports_alone(ann):
    own, others = earlier_report(ann), earlier_report(member("bob"))
    for symbol in ("NVDA", "AMD"):
        ann.watchlist.create(symbol=symbol)
    page = ann.browser.get("/watchlist/").text
    assert page.count(f"/sessions/{own.session_id}/#") == 1 and str(others.session_id) not in page


@pytest.mark.parametrize(("draft", "replacing"), [("x" * (LONGEST_THESIS + 1), "First"), ("From an old tab", "")])
def test_a_thesis_that_is_refused_loses_nothing(ann, draft, replacing):
    ann.watchlist.create(symbol="NVDA", thesis="First")
    page = ann.browser.post("/watchlist/NVDA/thesis/", {"thesis": draft, "replacing": replacing})
    assert html.fromstring(page.text).find(".//textarea").text == draft
    assert ann.watchlist.get().thesis == "First"


def test_a_thesis_of_several_lines_can_be_saved_twice_and_edited(ann):
    ann.watchlist.create(symbol="NVDA")
    for thesis, replacing in [("One\r\nTwo\0", ""), ("One\r\nTwo", ""), ("Three", "One\r\nTwo")]:
        assert (
            ann.browser.post("/watchlist/NVDA/thesis/", {"thesis": thesis, "replacing": replacing}).status_code == 302
        )
    assert ann.watchlist.get().thesis == "Three"


def test_removing_touches_only_ones_own_list(ann):
    bob = member("bob")
    for user in (ann, bob):
        user.watchlist.create(symbol="NVDA")
    assert [ann.browser.post("/watchlist/NVDA/remove/").status_code for _ in range(2)] == [302, 302]
    assert (symbols(ann), symbols(bob)) == ([], ["NVDA"])


def test_it_is_in_the_accounts_download_and_goes_with_the_account(ann):
    ann.watchlist.create(symbol="NVDA", thesis="A moat")
    member("bob").watchlist.create(symbol="AMD")
    earlier_report(ann).proposals.create(kind="watch", terms={"symbol": "MSFT"})
    download = zipfile.ZipFile(io.BytesIO(b"".join(archive.chunks(ann))))
    (watched,) = json.loads(download.read("watchlist.json"))
    run = json.loads(download.read(next(name for name in download.namelist() if name.endswith("run.json"))))
    assert (watched["thesis"], run["proposals"][0]["terms"]) == ("A moat", {"symbol": "MSFT"})
    ann.delete()
    assert (WatchedCompany.objects.get().symbol, Proposal.objects.count()) == ("AMD", 0)
