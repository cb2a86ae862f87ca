"""Joining, resetting and deactivating in Chromium, against the real server process and a real mail server."""

import email.policy
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from playwright.sync_api import expect

from tests.support.entrance import NEW, link_in
from tests.support.site import PASSWORD, Site, ask, free_port


@pytest.fixture
def mail():
    inbox = []

    async def receive(server, session, envelope):
        inbox.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=receive), "127.0.0.1", free_port(), ready_timeout=60)
    server.start()
    yield SimpleNamespace(inbox=inbox, url=f"smtp://127.0.0.1:{server.port}")
    server.stop()


def submit(page, **fields):
    for name, value in fields.items():
        page.fill(f"[name={name}]", value)
    with page.expect_navigation():
        page.press(f"[name={name}]", "Enter")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_user_joins_resets_their_password_by_mail_and_is_deactivated(home, page, browser, mail):
    with Site(home, VQUANT_SIGNUP="open", VQUANT_EMAIL_URL=mail.url) as site:
        site.create_admin(page)
        ada = browser.new_context().new_page()
        ada.goto(f"{site.url}/accounts/spending/")
        ada.get_by_role("link", name="Create one").click()
        submit(ada, username="ada", email="ada@example.com", password1=PASSWORD, password2=PASSWORD)
        assert ada.url == f"{site.url}/accounts/spending/"

        def mailed_link():
            ada.goto(f"{site.url}/accounts/password/reset/")
            submit(ada, email="ada@example.com")
            assert mail.inbox[-1]["To"] == "ada@example.com"
            return link_in(mail.inbox.pop().get_content())

        ada.context.clear_cookies()
        withdrawn = mailed_link()
        page.goto(f"{site.url}/admin/password-links/")
        expect(page.locator("tbody tr")).to_contain_text("a request for mail")
        press(page, "Withdraw")
        expect(page.locator("main")).to_contain_text("no longer works")
        ada.goto(withdrawn)
        expect(ada.locator("main")).to_contain_text("was withdrawn")

        ada.goto(mailed_link())
        submit(ada, password1=NEW, password2=NEW)
        ask(ada, "What is NVDA's price?")
        press(ada, "Share")
        press(ada, "Create link")
        shared, wanted = ada.locator(".share-address input").input_value(), ada.url

        reader = browser.new_context().new_page()
        reader.goto(shared)
        reader.get_by_role("link", name="Log in", exact=True).click()
        submit(reader, login="admin", password=PASSWORD)
        assert reader.url == shared

        page.goto(f"{site.url}/admin/users/2/")
        press(page, "Deactivate")
        expect(page.locator(":popover-open")).to_contain_text("Their share links stay")
        page.get_by_label("Remove their 1 share link").check()
        press(page, "Deactivate ada")
        press(page, "Reactivate")
        expect(page.locator("main")).to_contain_text("can log in again")
        assert reader.request.get(shared).status == 404

        ada.wait_for_url("**/accounts/login/**")  # Her open tab finds out by itself.
        ada.goto(wanted)
        submit(ada, login="ada", password=NEW)
        assert ada.url == wanted
