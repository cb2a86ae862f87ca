"""Exporting and sharing in Chromium, against the real server process."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.exports import pdf_text, text_of
from tests.support.messages import say, use
from tests.support.sharing import cached_exports
from tests.support.site import Site, ask

PATIENCE = 180_000
REPORT = """# NVIDIA in a year

The median path ends at [$0.01](ev:E1.median), from [$138.85](ev:E1.spot).

![Simulated paths](figure:E1.1)
"""
pytestmark = pytest.mark.timeout(900)


@pytest.fixture
def site(home, claude, page):
    """With a report that has just arrived by its socket."""
    page.context.set_default_timeout(PATIENCE)
    claude.script = [say(use("simulate_paths", symbol="NVDA", paths=500)), say(REPORT)]
    with Site(home, VQUANT_FIRM="Ostra Partners") as running:
        running.create_admin(page)
        ask(page, "What is my private question about NVDA?")
        page.wait_for_selector(".run-foot[data-status=done]")
        yield running


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page, action):
    with page.expect_download() as download:
        action()
    return download.value.path().read_bytes()


def expect_accessible(page):
    for scheme, width in (("dark", 375), ("light", 1280)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        assert violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.needs("pdftotext")
def test_a_shared_report_is_read_logged_out_after_a_restart_and_is_gone_once_revoked(site, page, browser, claude, home):
    press(page, "Share")
    page.get_by_label("List it in the public gallery").check()
    expect_accessible(page)
    press(page, "Create link")
    link = page.get_by_label("Link to NVIDIA in a year").input_value()

    site.kill()
    shutil.rmtree(home / "cache", ignore_errors=True)
    shutil.rmtree(home / "artifacts" / "sessions")
    site.start()

    reader = browser.new_context().new_page()
    reader.context.set_default_timeout(PATIENCE)
    reader.goto(f"{site.url}/gallery/")
    expect_accessible(reader)
    reader.get_by_role("link", name="NVIDIA in a year").click()
    reader.wait_for_url(link)
    assert "private question" not in reader.content()
    figure = reader.locator(".report figure img")
    assert figure.evaluate("image => image.naturalWidth") > 500
    reader.locator(".claim-verified", has_text="$138.85").click()
    expect(reader.locator(".source-card:popover-open")).to_contain_text("rests on sample data")
    expect_accessible(reader)
    reader.keyboard.press("Escape")
    pdf = pdf_text(downloaded(reader, reader.get_by_role("link", name="Download PDF").click))
    assert [words for words in ("$138.85", "Simulated paths", "admin · Ostra Partners") if words not in pdf] == []
    addresses = [link, site.url + figure.get_attribute("src"), f"{link}report.pdf"]
    assert [reader.request.get(address).status for address in addresses] == [200] * 3
    assert cached_exports(home) == 1

    page.goto(f"{site.url}/shares/")
    expect(page.locator(".share-link")).to_contain_text("2 views")
    page.get_by_label("Expires").select_option("7")
    expect(page.locator(".share-link")).to_contain_text("Saved")
    expect_accessible(page)
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Revoke")
    expect(page.get_by_role("status")).to_contain_text("Revoked")

    assert [reader.request.get(address).status for address in addresses] == [404] * 3
    reader.reload()
    expect(reader.locator("h1")).to_have_text("No report here")
    assert list((home / "artifacts" / "shares").iterdir()) == []
    assert cached_exports(home) == 0
    assert len(claude.requests) == 2


def test_exports_show_progress_warnings_and_errors_and_hold_up_nothing(site, page, claude, home):
    def export(label):
        press(page, "Export")
        press(page, label)

    claude.script = [say("No outline today.", hold_at="today")]
    export("PowerPoint")
    export("PowerPoint")
    assert claude.holding.wait(120)
    expect(page.locator(".export-progress .busy")).to_have_text(["PowerPoint: preparing…"])
    assert downloaded(page, lambda: export("Bundle, with data and code")).startswith(b"PK")
    assert "Ostra Partners" in text_of(downloaded(page, lambda: export("HTML")), "html")

    assert "$138.85" in text_of(downloaded(page, claude.release.set), "pptx")
    expect(page.locator(".export-progress .warning")).to_contain_text("The slides follow the report's own structure")
    assert len(claude.requests) == 3

    site.kill()
    export("Word")
    expect(page.locator(".export-progress .failed")).to_have_text("Word: The server could not be reached.")
    site.environment["PATH"] = str(home)
    site.start()
    export("Slides (PDF)")
    expect(page.locator(".export-progress .failed").last).to_contain_text(" install ", timeout=PATIENCE)
    press(page, "Export")
    expect_accessible(page)
