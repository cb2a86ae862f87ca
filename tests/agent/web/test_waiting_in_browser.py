from playwright.sync_api import expect

from tests.support.messages import say
from tests.support.site import Site, ask


def test_the_page_says_that_it_waits_for_a_silent_model_until_it_writes(home, claude, page):
    claude.script = [say("## Price\n\nIt has risen, and is likely to rise further.", hold_at="likely", piece=8)]
    with Site(home) as site:
        site.create_admin(page)
        ask(page, "What is it worth?")
        expect(page.locator(".run .working")).to_contain_text("Waiting for the model", timeout=60_000)
        claude.release.set()
        expect(page.locator(".run")).to_contain_text("likely to rise further")
        expect(page.locator(".run")).not_to_contain_text("Waiting for the model")
