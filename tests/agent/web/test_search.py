"""Searching sessions, with the same results on SQLite and PostgreSQL."""

import json
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.processes import python
from tests.support.site import PASSWORD, Site

FINDS = {
    "équipe": ["Équipe"],
    "EQUIPE": ["Équipe"],
    "e\u0301quipe": ["Équipe"],
    "orsted strasse": ["Équipe"],
    "газпром": ["Équipe"],
    "自動車": ["Équipe"],
    "jones_ira_5512.csv": ["Files"],
    "5512": ["Files"],
    "halvern": ["Table"],
    "1,234": ["Table"],
    "1234": ["Table"],
    "EV": ["Multiples"],
    "ev/ebitda": ["Multiples"],
    "ebit": ["Multiples"],
    "reven": ["Table"],
    "table reven": ["Table"],
    "équipe reven": [],
    "E1": [],
    "E1.sales": [],
    "%": [],
    "unanswered draft.txt": ["Running"],
    "private": [],
}


def search_in_new_database():
    """Prints what each query finds."""
    from vquant.startup import migrate, setup_django

    setup_django()
    migrate()
    from django.template.loader import render_to_string
    from lxml.html import fromstring

    from agent.evidence.result import Evidence, Result, Source
    from agent.evidence.session_store import SessionStore
    from agent.models import Session
    from tests.support.accounts import member

    owner = member("owner")

    def add(title, question="Why?", answer="", file=None, status="done", owner=owner):
        session = Session.objects.create(owner=owner, title=title)
        run = session.runs.create(question=question, answer=answer, status=status)
        rows = [{"key": "Halvern", "sales": 1234}]
        result = Result(values={"sales": 5}, rows=rows, units={"sales": "count"}, source=Source(provider="test"))
        SessionStore(session.id).put(Evidence(id="E1", tool="get_quote", arguments={}, result=result))
        if file:
            run.attachments.create(name=file, path="none")

    add("Équipe", "Ørsted, Hauptstraße or Straße?", "ГАЗПРОМ and トヨタ自動車.")
    add("Files", file="Jones_IRA_5512.csv", status="cancelled")
    add("Table", answer="Every review has revenue of [5](ev:E1.sales).\n\n![Sales](table:E1)")
    add("Multiples", answer="EV/EBITDA is [5](ev:E1.sales).")
    add("Running", "Unanswered", file="draft.txt", status="running")
    add("Private équipe", answer="Halvern", owner=member("other"))

    def titles(query):
        listed = render_to_string("agent/session_search.html", {"user": owner, "query": query})
        return titles(query) if "Searching" in listed else fromstring(listed).xpath("//a/text()")

    print(json.dumps({query: titles(query) for query in FINDS}))


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_search_finds_what_the_pages_show(database, request):
    settings = {"DATABASE_URL": request.getfixturevalue("postgres").new_database()} if database == "postgres" else {}
    assert json.loads(python("-m", "tests.agent.web.test_search", **settings).stdout) == FINDS


@pytest.mark.django_db(transaction=True)
def test_a_long_history_is_indexed_a_part_at_a_time(monkeypatch):
    from tests.support.accounts import browser_of, member, research

    monkeypatch.setattr("agent.runs.search.INDEXING_SECONDS", 0)
    owner = member("owner")
    for _ in range(3):
        research(owner)
    client = browser_of(owner)
    pages = [client.get("/sessions/", {"q": "trades"}).text for _ in range(3)]
    assert [(page.count("<li>"), "Searching older" in page) for page in pages] == [(1, True), (2, True), (3, False)]


def test_sessions_of_the_first_release_are_found(tmp_path, page):
    zipfile.ZipFile(Path(__file__).parents[2] / "releases/format-1.zip").extractall(tmp_path)
    with Site(tmp_path / "home") as site:
        page.goto(site.url)
        page.fill("[name=login]", "admin")
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        page.wait_for_url(f"{site.url}/")
        page.fill("[name=q]", "made-up.csv GAINED")
        expect(page.locator("#session-list a")).to_have_text(["How did this do?"])
        page.fill("[name=q]", "EV")
        expect(page.locator("#session-list")).to_have_text("No session matches.")


if __name__ == "__main__":
    search_in_new_database()
