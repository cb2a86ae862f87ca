"""What users stored with each released format opens, whole, in this one."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.releases.make import UPLOAD
from tests.support.messages import say, use
from tests.support.runs import results
from tests.support.site import PASSWORD, Site, ask


@pytest.fixture(params=["format-1.zip"])
def stored(request, tmp_path):
    zipfile.ZipFile(Path(__file__).with_name(request.param)).extractall(tmp_path)
    return tmp_path


def expect_the_report(page):
    expect(page.locator(".report-body .claim-verified")).to_have_text(["21%", "10.45"])
    expect(page.locator(".report-body .claim-mismatch")).to_have_text(["11.45"])
    page.wait_for_function("() => document.querySelector('.report figure img').naturalWidth > 0")


def test_sessions_the_ledger_an_upload_and_a_share_link_open(stored, page, claude):
    with Site(stored / "home") as site:
        page.goto(site.url)
        page.fill("[name=login]", "admin")
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        page.click("#session-list >> text=Price a 1-year call")
        expect(page.locator(".report-body")).to_contain_text("10.45")
        page.click("#session-list >> text=How did this do?")
        expect_the_report(page)
        # Two calls of 1,000 tokens in at $4 a million and 500 out at $20.
        expect(page.locator(".usage")).to_contain_text("$0.0280")

        claude.script = [say(use("read_file", name="made-up.csv")), say("Read again.")]
        ask(page, "Read it again")
        expect(page.locator(".run-foot").nth(1)).to_have_attribute("data-status", "done")
        assert UPLOAD.splitlines()[-1].split(",")[0] in results(claude.requests[1])[0]["content"]

        page.goto(f"{site.url}/shares/")
        link = page.locator("main a[href*='/s/']").first.evaluate("link => link.href")
        page.context.clear_cookies()
        page.goto(link)
        expect_the_report(page)


def test_a_bundle_replays_identically(stored):
    command = [sys.executable, "-P", "-m", "vquant", "replay", stored / "bundle.zip", "--json"]
    replayed = json.loads(subprocess.run(command, cwd=stored, capture_output=True, text=True).stdout)
    assert (replayed["identical"], len(replayed["numbers"])) == (True, 3)
