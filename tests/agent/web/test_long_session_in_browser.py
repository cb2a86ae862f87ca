from playwright.sync_api import expect

from tests.releases.make import OPTION
from tests.support.messages import say, use
from tests.support.site import Site, ask

QUESTIONS = 8


def test_earlier_answers_and_their_source_cards_load_when_they_are_reached(home, claude, page):
    claude.script = [say(use("price_option", **OPTION))]
    claude.script += [say(f"Answer {letter}: [10.45](ev:E1.price).") for letter in "abcdefgh"]
    with Site(home) as site:
        site.create_admin(page)
        for number in range(QUESTIONS):
            ask(page, "What is it worth?")
            page.locator(".run-foot[data-status=done]").nth(number).wait_for()
        page.reload()
        first = page.locator(".run").first
        expect(page.locator(".run")).to_have_count(QUESTIONS)
        expect(page.locator(".run").last).to_be_in_viewport()
        expect(first.locator(".report")).to_have_count(0)

        linked = page.context.new_page()
        linked.goto(f"{page.url}#{first.get_attribute('id')}")
        expect(linked.get_by_text("Answer a")).to_be_in_viewport()
        linked.close()

        first.evaluate("run => run.scrollIntoView()")
        first.locator(".report-body .claim-verified").click()
        # The Black-Scholes formula gives 10.4506.
        expect(first.locator(":popover-open")).to_contain_text("10.450")
        page.keyboard.press("Escape")
        first.locator(".report-body .claim-verified").click()
        expect(page.locator(":popover-open")).to_have_count(1)
