"""Drafts, limits and slow sends, in Chromium."""

import pytest
from playwright.sync_api import expect

from agent.loop.attachments import LARGEST_IMAGE_BYTES
from agent.market.files import MAX_BYTES, MAX_FILES
from agent.runs.operations import LONGEST_QUESTION
from tests.support.messages import say
from tests.support.site import PASSWORD, Site, ask


@pytest.fixture
def site(home, claude, page):
    claude.script = lambda request: say("Noted.")
    with Site(home, VQUANT_SIGNUP="open") as running:
        running.create_admin(page)
        yield running


def log_in(page, site, name):
    page.goto(f"{site.url}/accounts/login/")
    page.fill("[name=login]", name)
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    page.wait_for_url(f"{site.url}/")


def test_a_draft_is_only_ever_shown_to_the_user_who_typed_it(site, page):
    question = page.locator("#question")
    question.fill("The admin's secret")
    page.context.clear_cookies()
    log_in(page, site, "admin")
    expect(question).to_have_value("The admin's secret")

    page.context.clear_cookies()
    page.goto(f"{site.url}/accounts/signup/")
    page.fill("[name=username]", "bea")
    page.fill("[name=password1]", PASSWORD)
    page.fill("[name=password2]", PASSWORD)
    page.press("[name=password2]", "Enter")
    page.wait_for_url(f"{site.url}/")
    assert question.input_value() == ""

    question.fill("Bea's secret")
    page.click("text=Log out")
    page.wait_for_selector("[name=login]")
    assert "secret" not in page.evaluate("JSON.stringify(sessionStorage)")
    log_in(page, site, "admin")
    for _ in range(3):
        page.go_back()
        assert "secret" not in page.evaluate("document.getElementById('question')?.value ?? ''")


def test_what_passes_a_limit_is_named_and_never_sent(site, page, tmp_path):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    for sizes, sentence in (
        ({"big.csv": MAX_BYTES + 1}, "big.csv is larger than the limit of 25 MB."),
        ({"big.PNG": LARGEST_IMAGE_BYTES + 1}, "big.PNG is larger than the limit of 10 MB."),
        ({f"{n}.csv": MAX_BYTES for n in range(4)}, "The files are too large together: the limit is 100 MB."),
        ({f"{n}.txt": 1 for n in range(MAX_FILES + 1)}, "A question can carry at most 10 files."),
    ):
        for name, size in sizes.items():
            with (tmp_path / name).open("wb") as file:
                file.truncate(size)
        page.set_input_files("[name=files]", [tmp_path / name for name in sizes])
        ask(page, "Read these")
        expect(page.locator("#problem")).to_have_text(sentence)
        for name in sizes:
            page.get_by_label(f"Remove {name}", exact=True).click()
        expect(page.locator("#problem")).to_be_empty()
    ask(page, "x" * (LONGEST_QUESTION + 1))
    expect(page.locator("#problem")).to_contain_text("20,001 characters, and the limit is 20,000")
    assert posts == []

    # JavaScript counts an emoji twice, and the server once.
    ask(page, "x" * (LONGEST_QUESTION - 1) + "📈")
    expect(page.locator(".report")).to_contain_text("Noted.")


def test_what_is_added_during_a_slow_send_stays(site, page):
    held = []
    page.route("**/ask/", lambda route: held.append(route))

    def while_sending(question):
        with page.expect_request("**/ask/"):
            ask(page, question)
        page.keyboard.type(" And then")
        page.set_input_files("[name=files]", {"name": "late.txt", "mimeType": "text/plain", "buffer": b"Late"})

    while_sending("First?")
    expect(page.locator("#problem")).to_contain_text("Attach more files to a follow-up.")
    held.pop().continue_()
    expect(page.locator(".run-foot")).to_have_count(1)
    expect(page.locator("#question")).to_have_value("And then")

    while_sending("Second?")
    held.pop().continue_()
    expect(page.locator(".question")).to_have_text(["First?", "Second?"])
    expect(page.locator("#question")).to_have_value("And then")
    expect(page.locator("#chosen-files")).to_contain_text("late.txt")
    page.goto(site.url)
    assert page.input_value("#question") == ""
