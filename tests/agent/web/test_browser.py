"""The whole job in Chromium, against the real server process, a strict Messages server and the recorded data."""

import sqlite3

import pytest
from playwright.sync_api import expect

from tests.support.messages import error, say
from tests.support.review import QUESTION, REPORT, report_round, tool_round
from tests.support.site import Site, ask


@pytest.fixture
def site(home, claude, mirror, page):
    with Site(home) as running:
        running.create_admin(page)
        yield running


def loaded_figures(page):
    page.wait_for_function("() => [...document.querySelectorAll('.report figure img')].every(i => i.complete)")
    return page.locator(".report figure img").evaluate_all("images => images.filter(i => i.naturalWidth).length")


def test_a_review_streams_in_survives_a_reload_is_saved_and_takes_follow_ups(site, page, claude):
    claude.script = [tool_round(), report_round(hold_at="## Monte", pace=0.005)]
    ask(page, QUESTION)

    def expect_the_run_so_far(tab):
        expect(tab.locator(".thinking")).to_contain_text("A full review needs statements")
        expect(tab.locator(".card .state:is(.done, .failed)")).to_have_count(12)
        expect(tab.locator(".report h2", has_text="Technicals")).to_have_count(1)
        expect(tab.locator(".report p .claim-verified", has_text="$130,497 million")).to_have_count(1)
        assert "ev:" not in tab.locator(".report").inner_text()

    expect_the_run_so_far(page)
    page.reload()
    expect_the_run_so_far(page)
    second_tab = page.context.new_page()
    second_tab.goto(page.url)
    expect_the_run_so_far(second_tab)

    claude.release.set()
    for tab in (page, second_tab):
        expect(tab.locator(".run-foot")).to_have_attribute("data-status", "done")
        expect(tab.locator(".report")).to_contain_text("That is the end of the review.")
        assert loaded_figures(tab) == 2
    second_tab.close()
    expect(page.locator(".usage")).to_contain_text("tokens in")
    expect(page.locator(".usage")).to_contain_text("$0.0")

    page.click(".tools > summary")
    for name, shown in (("get_income_statement", "130497000000"), ("run_python", "fill_between")):
        card = page.locator(".card", has_text=name)
        card.locator("summary").click()
        expect(card).to_contain_text(shown)

    claude.script = [say("Margins widened. " * 20 + "And then", hold_at="And then"), say("As I was saying.")]
    claude.release.clear()
    ask(page, "And the margins?")
    expect(page.locator(".run").last).to_contain_text("Margins widened.")
    page.click(".composer .stop")
    expect(page.locator(".run-foot").nth(1)).to_have_attribute("data-status", "cancelled")
    ask(page, "Go on")
    expect(page.locator(".run-foot").nth(2)).to_have_attribute("data-status", "done")

    page.reload()
    expect(page.locator(".run")).to_contain_text(["$130,497 million", "Margins widened.", "As I was saying."])
    assert loaded_figures(page) == 2


def test_a_run_finishes_after_the_browser_closes_and_the_server_is_killed(site, page, claude, home):
    claude.script = [tool_round(), report_round(hold_at="## Monte"), report_round()]
    ask(page, QUESTION)
    expect(page.locator(".report h2", has_text="Technicals")).to_have_count(1)
    address = page.url
    page.goto("about:blank")
    site.kill()
    site.start()
    page.goto(address)
    expect(page.locator(".run-foot")).to_have_attribute("data-status", "done")
    with sqlite3.connect(home / "vquant.sqlite3") as database:
        assert database.execute("SELECT answer FROM agent_run").fetchall() == [(REPORT.strip(),)]
        ledger = database.execute("SELECT step, attempt, outcome FROM agent_ledgerentry ORDER BY id").fetchall()
    assert ledger == [("round-1", 1, "done"), ("round-2", 1, "failed"), ("round-2", 2, "done")]


def test_bad_input_names_its_cause_and_the_question_is_not_lost(site, page, claude):
    for question, cause in ((" ", "empty"), ("x" * 20_001, "limit is 20,000")):
        ask(page, question)
        expect(page.locator("#problem")).to_contain_text(cause)
        expect(page.locator("#question")).to_have_value(question)
    page.set_input_files("[name=files]", {"name": "chart.png", "mimeType": "image/png", "buffer": b"not a picture"})
    ask(page, "What is this?")
    expect(page.locator("#problem")).to_contain_text("chart.png is broken")
    expect(page.locator("#question")).to_have_value("What is this?")

    page.get_by_label("Remove chart.png").click()
    claude.script = [error(401, "authentication_error", "invalid x-api-key"), say("It is [$57.00](ev:E1.price).")]
    page.press("#question", "Enter")
    expect(page.locator(".run .notice")).to_contain_text("ANTHROPIC_API_KEY")
    page.click("text=Retry")
    expect(page.locator(".question")).to_have_text(["What is this?"] * 2)

    claude.script.append(say("I have no source for that."))
    page.click("text=Mend 1 flagged number")
    expect(page.locator(".run").last).to_contain_text("I have no source for that.")
    assert "$57.00" in claude.requests[-1]["messages"][-1]["content"][0]["text"]

    page.click("text=Rename")
    page.fill("#rename [name=title]", "A <b>new</b> name")
    page.press("#rename [name=title]", "Enter")
    expect(page.locator("#session-list a")).to_have_text("A <b>new</b> name")
    page.fill("[name=q]", "absent")
    expect(page.locator("#session-list")).to_have_text("No session matches.")
    page.fill("[name=q]", "no source")
    expect(page.locator("#session-list a")).to_have_count(1)
    page.click(".session-head >> text=Delete")
    page.click("text=Delete the session")
    expect(page.locator("#session-list")).to_have_text("Your sessions will be listed here.")
    assert page.goto(site.setup_link).status == 404


def test_the_built_in_analysts_revenue_opens_to_the_10_k(home, mirror, page):
    with Site(home) as site:
        site.create_admin(page)
        page.click(f"text={QUESTION}")
        page.press("#question", "Enter")
        expect(page.locator(".run-foot")).to_have_attribute("data-status", "done")
        expect(page.locator(".report")).to_contain_text("o language model")
        expect(page.locator(".report-body :is(.claim-mismatch, .claim-unsourced)")).to_have_count(0)
        page.locator(".report-body .claim", has_text="$130,497 million").first.click()
        source = page.locator(".report :popover-open")
        expect(source).to_contain_text("130,497,000,000")
        expect(source).to_contain_text("10-K")
        expect(source.locator("a[href^='https://www.sec.gov/Archives/edgar/data/1045810/']").first).to_be_visible()
