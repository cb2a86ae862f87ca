"""A team's first day in Chromium, with every page checked by axe on a desktop and, in the dark, on a phone."""

import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.processes import python
from tests.support.site import PASSWORD, Site

SEED = """
from vquant.startup import setup_django
setup_django()
import random
from datetime import timedelta
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from agent.publishing import sharing
from tests.support.accounts import research, spend

users, dice = list(User.objects.all()), random.Random(1)
sharing.publish(research(users[-1]))
with transaction.atomic():
    for number in range(120):
        tokens = {f"{kind}_tokens": dice.randrange(90_000) for kind in ("input", "output", "cache_read", "cache_write")}
        model, when = dice.choice(["claude-opus-5-6", "claude-opus-4-8"]), timezone.now() - timedelta(number % 25)
        spend(dice.choice(users), f"{dice.random():.4f}", model=model, created_at=when, **tokens)
    spend(users[0], None, model="house-model")
"""
ADMIN_PAGES = """/ /calls/ /runs/ /users/ /users/2/ /invitations/ /password-links/ /budgets/ /prices/ /sessions/
/shares/ /spending/day/"""
OWN_PAGES = "/ /spending/ /password/change/ /email/ /delete/"
PUBLIC_PAGES = "/login/ /signup/ /password/reset/ /join/spent/"


def faults(page):
    found, name = [], page.url
    for width, scheme in ((390, "dark"), (1280, "light")):
        page.set_viewport_size({"width": width, "height": 850})
        page.emulate_media(color_scheme=scheme)
        found += [(name, width, each) for each in violations(page)]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append((name, width, "wider than the screen"))
    return found


@pytest.mark.timeout(900)
def test_an_admin_invites_a_user_and_sees_what_the_team_spends(page, browser, home):
    with Site(home) as site:
        site.create_admin(page)
        page.click("text=Dashboard")
        page.click(".tabs >> text=Invitations")
        page.click("text=Make a link")
        invitation = page.inner_text("#link")
        found = faults(page)

        guest = browser.new_page()
        guest.set_default_timeout(120_000)
        for url in [*(f"{site.url}/accounts{path}" for path in PUBLIC_PAGES.split()), invitation]:
            guest.goto(url)
            found += faults(guest)
        for name, text in {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}.items():
            guest.fill(f"[name={name}]", text)
        guest.click("text=Create the account")
        guest.wait_for_selector(".composer")
        python("-c", SEED)

        page.click(".tabs >> text=Budgets")
        page.fill("[name=user]", "$100")
        page.fill("[name=site]", "1,000")
        page.click("text=Save")
        expect(page.locator(".allowances")).to_contain_text("of $1,000.00")
        for tab, prefix, paths in ((page, "admin", ADMIN_PAGES), (guest, "accounts", OWN_PAGES)):
            for path in paths.split():
                tab.goto(f"{site.url}/{prefix}{path}")
                found += faults(tab)
        assert found == []

        guest.goto(f"{site.url}/accounts/")
        with guest.expect_download() as download:
            guest.click("button:text('Download your data')")
        assert "account.json" in zipfile.ZipFile(download.value.path()).namelist()

        page.goto(f"{site.url}/admin/")
        page.locator(".chart rect").first.click()
        expect(page.locator("h1")).to_have_text("Model calls")
        page.click(".tabs >> text=Sessions")
        page.click("button.link:text('Remove')")
        page.click(".dialog .danger")
        expect(page.locator(".notice.success")).to_contain_text("The session is removed")
