"""What users stored with each released format opens, whole, in this one.

`format-1.zip` has a data folder and a bundle of the first release. `format-1-in-use.zip` adds a backup and an
interrupted run, from the same code. Later formats have all four in one zip.
"""

import json
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from agent.bundles.replay import replay
from agent.bundles.unpacking import open_bundle
from agent.checking.checker import EvidenceChecker
from tests.releases.make import THESIS, UPLOAD
from tests.support.messages import say, use
from tests.support.processes import vquant
from tests.support.runs import results
from tests.support.second_reader import mends
from tests.support.site import PASSWORD, Site, ask

pytestmark = pytest.mark.timeout(600)
FORMATS = {"format-1": ["format-1.zip", "format-1-in-use.zip"], "format-2": ["format-2.zip"]}
# The first format's verdicts were on digits alone, and they stay as they were given.
TALLIES = {"format-1": ["2 verified", "1 mismatch"], "format-2": ["1 confirmed", "1 digits only", "1 mismatch"]}


@pytest.fixture(params=FORMATS)
def version(request):
    return request.param


@pytest.fixture
def stored(version, tmp_path):
    for name in FORMATS[version]:
        zipfile.ZipFile(Path(__file__).with_name(name)).extractall(tmp_path)
    return tmp_path


def log_in(site, page):
    page.goto(site.url)
    page.fill("[name=login]", "admin")
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")


def expect_the_report(page, version):
    expect(page.locator(".report-body .claim-verified")).to_have_text(["21%", "10.45"])
    expect(page.locator(".report-body .claim-mismatch")).to_have_text(["11.45"])
    expect(page.locator(".tally li")).to_have_text(TALLIES[version])
    if version == "format-1":
        expect(page.locator(".claim-unconfirmed, .claim[aria-description]")).to_have_count(0)
    expect(page.locator(".report")).not_to_contain_text("When it was written")
    page.wait_for_function("() => document.querySelector('.report figure img').naturalWidth > 0")


def expect_what_was_kept(site, page):
    page.goto(f"{site.url}/portfolios/")
    address = page.get_by_role("link", name="Savings").evaluate("link => link.href")
    assert "1234.5" in page.request.get(f"{address}download.csv").text()
    assert THESIS in page.request.get(f"{site.url}/watchlist/").text()
    page.goto(f"{site.url}/schedules/")
    expect(page.locator("main")).to_contain_text("After each filing")
    expect(page.locator("main")).to_contain_text("987")


def expect_sessions_the_ledger_an_upload_and_a_share_link(site, page, claude, version):
    page.click("#session-list >> text=Price a 1-year call")
    expect(page.locator(".report-body")).to_contain_text("10.45")
    page.click("#session-list >> text=How did this do?")
    expect_the_report(page, version)
    # Two calls of 1,000 tokens in at $4 a million and 500 out at $20.
    expect(page.locator(".usage")).to_contain_text("$0.0280")

    claude.script = [say(use("read_file", name="made-up.csv")), say("Read again.")]
    ask(page, "Read it again")
    expect(page.locator(".run-foot").nth(1)).to_have_attribute("data-status", "done")
    assert UPLOAD.splitlines()[-1].split(",")[0] in results(claude.requests[1])[0]["content"]

    if version != "format-1":
        expect_what_was_kept(site, page)
    page.goto(f"{site.url}/shares/")
    link = page.locator("main a[href*='/s/']").first.evaluate("link => link.href")
    page.context.clear_cookies()
    page.goto(link)
    expect_the_report(page, version)


def test_a_data_folder_opens(stored, version, page, claude):
    with Site(stored / "home") as site:
        log_in(site, page)
        expect_sessions_the_ledger_an_upload_and_a_share_link(site, page, claude, version)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_backup_is_restored_and_migrated(stored, version, database, request, home, page, claude):
    settings = {"DATABASE_URL": request.getfixturevalue("postgres").new_database()} if database == "postgres" else {}
    vquant("restore", stored / "backup.zip", **settings)
    with Site(home, **settings) as site:
        log_in(site, page)
        page.click("#session-list >> text=Cite too early")
        expect(page.locator(".report-body").first.locator(".claim-verified")).to_have_count(1)
        expect(page.locator(".report-body").first.locator(".claim-unsourced")).to_have_count(1)

        page.click("#session-list >> text=A made-up series")
        expect(page.locator(".report-body")).to_contain_text("It gained 21%")
        expect(page.get_by_role("button", name="Retry")).to_have_count(0)
        expect_sessions_the_ledger_an_upload_and_a_share_link(site, page, claude, version)


def test_a_run_that_was_in_progress_finishes(stored, page, claude):
    claude.script = [say("Price: [10.54](ev:E1.price)."), mends(("10.54", "10.45"))]
    with Site(stored / "interrupted", VQUANT_REVIEW="on", VQUANT_ADOPT_AFTER="3") as site:
        log_in(site, page)
        page.click("#session-list >> text=Price the call")
        expect(page.locator(".run-foot")).to_have_attribute("data-status", "done")
        expect(page.locator(".report-body .claim-verified")).to_have_text(["10.45"])
        expect(page.locator(".report-body")).not_to_contain_text("on reflection")
    assert len(claude.requests) == 2


def test_a_bundle_replays_identically(stored):
    replayed = json.loads(vquant("replay", stored / "bundle.zip", "--json").stdout)
    assert (replayed["identical"], len(replayed["numbers"])) == (True, 3)


@pytest.mark.parametrize(
    ("later", "verdicts"),
    [
        ({"status": "mismatch", "meaning": "conflict"}, ["same", "same", "same"]),
        ({"status": "verified", "meaning": "confirmed"}, ["same", "same", "same"]),
        ({"status": "assumed", "meaning": None}, ["same", "same", "same"]),
        ({"status": "mismatch", "meaning": None}, ["same", "same", "same"]),
        ({"status": "mismatch", "meaning": None, "source_text": "99"}, ["changed", "changed", "same"]),
    ],
)
def test_a_bundles_verdicts_stand_under_a_later_checker_while_their_digits_agree(stored, monkeypatch, later, verdicts):
    check = EvidenceChecker.check

    def judged_otherwise(self, block):
        return [mark._replace(claim=mark.claim.model_copy(update=later)) for mark in check(self, block)]

    monkeypatch.setattr(EvidenceChecker, "check", judged_otherwise)
    assert [number.verdict for number in replay(open_bundle(stored / "bundle.zip")).numbers] == verdicts
