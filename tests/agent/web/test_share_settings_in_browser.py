"""Previewing a share and changing its settings in Chromium, against the real server process."""

import pytest
from playwright.sync_api import expect

from tests.support.site import Site, ask

PRICES = "date,close\n" + "".join(
    f"2024-{month:02}-{day:02},{100 + month * day % 7}\n" for month in range(1, 13) for day in range(1, 29)
)


@pytest.fixture
def site(home, page):
    with Site(home) as running:
        running.create_admin(page)
        yield running


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_saved(page):
    expect(page.get_by_role("status")).to_have_text("Saved")


def test_a_risk_report_on_a_file_is_previewed_and_retitled_without_the_files_name(site, page, home):
    upload = {"name": "Jones_IRA_5512.csv", "mimeType": "text/csv", "buffer": PRICES.encode()}
    page.set_input_files("[type=file]", upload)
    ask(page, "What is the risk of my file?")
    page.wait_for_selector(".run-foot[data-status=done]")
    expect(page.locator(".report h1")).to_contain_text("Jones_IRA_5512.csv")
    press(page, "Share")
    expect(page.locator(".share-form")).to_contain_text("files of yours")
    assert "Jones" not in page.get_by_role("textbox", name="Title").input_value()

    def preview():
        with page.expect_popup() as popup:
            press(page, "Preview")
        expect(popup.value.locator("main")).to_contain_text("nothing is shared yet")
        return popup.value

    plain = preview()
    assert ("Jones" in plain.content(), plain.locator("figure").count()) == (False, 0)
    page.get_by_label("drawn from my files").check()
    preview().wait_for_function("() => document.querySelector('figure img').naturalWidth > 500")
    assert "You have shared nothing" in page.request.get(f"{site.url}/shares/").text()

    page.get_by_role("textbox", name="Title").fill("A retirement account")
    page.keyboard.press("Enter")
    page.goto(page.get_by_label("Link to A retirement account").input_value())
    expect(page.locator("h1")).to_have_text("A retirement account")
    assert "Jones" not in page.content()


def test_changes_from_two_tabs_or_in_quick_succession_are_all_kept(site, page, home):
    ask(page, "What is NVDA's price?")
    press(page, "Share")
    page.get_by_label("List it in the public gallery").check()
    press(page, "Create link")
    page.wait_for_selector(".share-link")
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(f"{site.url}/shares/")

    def in_gallery():
        return "No report is listed" not in page.request.get(f"{site.url}/gallery/").text()

    page.get_by_label("In the gallery").uncheck()
    expect_saved(page)
    other.get_by_label("Expires").select_option("7")
    expect_saved(other)
    assert (in_gallery(), other.get_by_label("In the gallery").is_checked()) == (False, False)
    other.get_by_label("In the gallery").check()
    expect_saved(other)

    held = []
    other.route("**/shares/*/", lambda route: held.append(route), times=1)
    other.get_by_label("Expires").select_option("never")
    other.get_by_label("Title").fill("Renamed")
    other.get_by_label("In the gallery").uncheck()
    expect(other.get_by_role("status")).to_have_text("Saving…")
    assert held[0].request.post_data == "expires=never"
    held[0].continue_()
    expect_saved(other)
    expect(other.locator(".links h2")).to_have_text("Renamed")
    page.reload()
    settings = [page.get_by_label(label).input_value() for label in ("Title", "Expires")]
    assert (in_gallery(), settings) == (False, ["Renamed", "never"])

    site.kill()
    page.get_by_label("In the gallery").click()
    expect(page.get_by_role("alert")).to_contain_text("That change was not saved")
    expect(page.get_by_label("In the gallery")).not_to_be_checked()
    expect(page.locator(".share-link")).not_to_contain_text("Saved")
