"""The symbols in a report lead to their pages, from the session and not from a share."""

import pytest
from lxml import html

from agent.publishing.sharing import publish
from tests.support.accounts import browser_of, member
from tests.support.messages import say, use
from tests.support.runs import answer

REPORT = """# NVDA

NVDA's price was [](ev:E1.price), and the CEO of (^GSPC) stood at [](ev:E2.price).
Not `NVDA`, NVDAX or [NVDA elsewhere](https://example.com/).
"""


@pytest.mark.django_db(transaction=True)
def test_a_symbol_that_the_report_rests_on_is_a_link(claude):
    claude.script = [say(use("get_quote", symbol="nvda"), use("get_quote", symbol="^GSPC")), say(REPORT)]
    owner = member("owner")
    run = answer("Quote them", owner_id=owner.pk)
    client = browser_of(owner)
    links = html.fromstring(client.get(run.session.get_absolute_url()).text).find_class("symbol")
    assert [(link.text, link.get("href")) for link in links] == [
        ("NVDA", "/companies/NVDA/"),
        ("^GSPC", "/companies/%5EGSPC/"),
    ]
    assert "/companies/NVDA/" not in client.get(f"/s/{publish(run).id}/").text
