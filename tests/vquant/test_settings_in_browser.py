import io
import time

import pytest
from PIL import Image
from playwright.sync_api import expect

from agent.database.settings import POLL_SECONDS
from tests.support.accessibility import violations
from tests.support.exports import members, picture, text_of
from tests.support.messages import say
from tests.support.processes import vquant
from tests.support.services import Worker
from tests.support.site import PASSWORD, Site, ask

KEY = "sk-typed-in-the-browser"


@pytest.mark.timeout(600)
def test_a_newcomer_gets_a_report_from_the_model_without_touching_a_file(home, claude, mirror, page, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    claude.script = [say("OK"), say("# A first report\n\nWritten by the model.")]
    mirror.override("company_tickers.json", "{}")
    with Site(home, "--no-worker") as site, Worker(VQUANT_HOME=str(home)) as worker:
        worker.wait()  # It is apart from the site, and running before anything is saved.
        page.goto(site.setup_link)
        for name, value in {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}.items():
            page.fill(f"[name={name}]", value)
        page.get_by_label("Contact address").fill("desk@example.com")
        page.get_by_role("button", name="Create the account").click()
        page.wait_for_selector(".composer")
        page.goto(f"{site.url}/admin/")
        page.get_by_role("link", name="Settings", exact=True).click()

        page.get_by_role("region", name="SEC filings").get_by_role("button").click()
        expect(page.get_by_text("SEC accepted the contact address")).to_be_visible()
        assert mirror.requests[-1][1]["User-Agent"] == "VQuant desk@example.com"
        page.get_by_label("Firm's name").fill("Ostra Partners")
        page.set_input_files("[name=logo]", {"name": "logo.png", "mimeType": "image/png", "buffer": picture((90, 30))})
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_alt_text("The saved logo")).to_be_visible()
        page.get_by_label("Anthropic key").fill(KEY)
        page.get_by_label("Anthropic key").press("Enter")
        expect(page.get_by_text("This unlocks any question")).to_be_visible()
        assert KEY not in page.content()
        assert violations(page) == []

        time.sleep(2 * POLL_SECONDS)
        page.goto(site.url)
        ask(page, "What should I read first?")
        page.wait_for_selector(".run-foot[data-status=done]")
        expect(page.get_by_text("Written by the model.")).to_be_visible()
        assert [KEY in str(dict(headers)) for headers in claude.headers] == [True, True]
    assert [file for file in home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()] == []

    (home / "note.md").write_text("# A note\n\nWords.")
    vquant("export", "note.md", "--to", "docx")
    word = (home / "note.docx").read_bytes()
    assert "Ostra Partners" in text_of(word, "docx")
    assert [Image.open(io.BytesIO(data)).size for name, data in members(word).items() if ".png" in name] == [(90, 30)]
