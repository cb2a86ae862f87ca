import base64
import io
import logging
import os
import zipfile

import pytest
from django.contrib.auth.models import User
from django.test import Client
from PIL import Image, PngImagePlugin

from agent import logs, saved_settings
from agent.config import Config
from agent.database import settings as saved
from agent.market.config import MarketConfig
from agent.models import SavedSetting
from tests.support.exports import picture
from tests.support.messages import error, say
from vquant import archive
from vquant.accounts.first_admin import setup_path

pytestmark = pytest.mark.django_db(transaction=True)
PAGE = "/admin/settings/"
KEY = "canary-0123456789-saved"


@pytest.fixture
def admin():
    client = Client()
    client.force_login(User.objects.create_user("admin", is_staff=True))
    return client


def submit(client, section, **fields):
    return client.post(PAGE, {"section": section, **fields}, follow=True).text


def upload(data):
    file = io.BytesIO(data)
    file.name = "logo.png"
    return file


@pytest.mark.parametrize(("typed", "contact"), [("", None), (" desk@example.com ", "desk@example.com")])
def test_the_first_admin_may_give_a_contact_address(typed, contact):
    account = {"username": "ada", "password1": "a long walk home", "password2": "a long walk home"}
    assert "unaccented" in Client().post(setup_path(), account | {"contact": "desk"}).text
    assert Client().post(setup_path(), account | {"contact": typed}).status_code == 302
    assert MarketConfig().contact == contact


def test_a_key_is_used_and_is_nowhere_to_be_read(admin, claude, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    claude.script = [say("OK")]
    page = submit(admin, "model", ANTHROPIC_API_KEY=f" {KEY}\n", VQUANT_MODEL="claude-haiku-4-5")
    assert "claude-haiku-4-5 answered" in page and "This unlocks any question" in page
    assert KEY in str(dict(claude.headers[0]))

    archive.write(backup := io.BytesIO())
    own_data = io.BytesIO(admin.post("/accounts/export/").getvalue())
    zipped = [opened.read(name) for opened in map(zipfile.ZipFile, (backup, own_data)) for name in opened.namelist()]
    refused = submit(admin, "model", ANTHROPIC_API_KEY=KEY, VQUANT_MODEL="two words")
    assert "nothing was saved" in refused
    logged = logs.Formatter().format(logging.makeLogRecord({"msg": f"It sent {KEY}."}))
    for text in (page, refused, logged, str(zipped), str(dict(os.environ)), repr(Config())):
        assert KEY not in text
    assert len(claude.requests) == 1


def test_with_no_model_the_home_page_leads_an_admin_here(admin):
    assert f'<a href="{PAGE}">add a key' in admin.get("/").text
    saved.save({"ANTHROPIC_API_KEY": KEY})
    assert "add a key" not in admin.get("/").text


def test_a_refused_key_is_said_to_be(admin, claude, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    claude.script = [error(401, "authentication_error", f"invalid {KEY}")]
    page = submit(admin, "model", ANTHROPIC_API_KEY=KEY)
    assert "The test failed. The API key was refused." in page and KEY not in page


def test_an_empty_field_keeps_a_key_and_the_button_removes_it(admin):
    assert "VQUANT_PROVIDERS leaves it out" in submit(admin, "fmp", FMP_API_KEY=KEY)
    submit(admin, "fmp", FMP_API_KEY="")
    assert MarketConfig().fmp_api_key.get_secret_value() == KEY
    submit(admin, "fmp", remove="FMP_API_KEY")
    assert MarketConfig().fmp_api_key is None


@pytest.mark.parametrize("typed", [f"FMP_API_KEY={KEY}", f'"{KEY}"', "two words here", "ключ-0123456789", "short"])
def test_what_cannot_be_a_key_is_refused(admin, typed):
    assert "nothing was saved" in submit(admin, "fmp", FMP_API_KEY=typed)
    assert not SavedSetting.objects.exists()


@pytest.mark.parametrize(
    ("section", "name", "address", "reply", "refusal"),
    [
        ("fmp", "FMP_API_KEY", "/profile", '[{"symbol": "AAPL"}]', ("Invalid API KEY", 401)),
        ("fred", "FRED_API_KEY", "series/search", '{"seriess": [{"id": "GDP"}]}', ("Bad api_key", 400)),
    ],
)
def test_a_wrong_key_does_not_pass_on_the_reply_to_a_right_one(admin, mirror, section, name, address, reply, refusal):
    mirror.override(address, reply)
    assert "accepted the key" in submit(admin, section, **{name: KEY})
    assert KEY in str(mirror.requests[-1])
    mirror.override(address, *refusal)
    assert "The test failed" in submit(admin, section, **{name: "another-0123456789"})


def test_the_contact_address_is_sent_to_the_sec(admin, mirror):
    mirror.override("company_tickers.json", "{}")
    assert "SEC accepted the contact address" in submit(admin, "sec", VQUANT_CONTACT="desk@example.com")
    assert mirror.requests[-1][1]["User-Agent"] == "VQuant desk@example.com"


def test_the_environment_wins_and_the_page_says_so(admin, monkeypatch):
    saved.save({"VQUANT_FIRM": "Saved", "FMP_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY})
    for name in ("VQUANT_FIRM", "FMP_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, f"outer-{name.lower()}")
    page = submit(admin, "firm", VQUANT_FIRM="Typed")
    assert page.count("which wins over this page") == 3
    assert "outer-fmp" not in page and "outer-anthropic" not in page
    assert (Config().firm, Config().api_key) == ("outer-vquant_firm", None)
    assert MarketConfig().fmp_api_key.get_secret_value() == "outer-fmp_api_key"
    monkeypatch.setenv("VQUANT_FIRM", "")
    assert Config().firm == "Saved"


def test_a_changed_secret_is_explained_and_the_key_can_be_entered_again(admin, settings):
    saved.save({"FMP_API_KEY": KEY, "VQUANT_FIRM": "Ostra"})
    settings.SECRET_KEY_FILE, settings.SECRET_KEY = None, "another secret"
    admin.force_login(User.objects.get())
    assert "The saved FMP_API_KEY cannot be read" in admin.get(PAGE).text
    assert (MarketConfig().fmp_api_key, Config().firm) == (None, "Ostra")
    assert "cannot be read" not in submit(admin, "fmp", FMP_API_KEY=KEY)


def test_a_logo_is_drawn_afresh_and_shrunk(admin):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Comment", "stowaway")
    Image.new("RGB", (1800, 300), "red").save(png := io.BytesIO(), "PNG", pnginfo=notes)
    submit(admin, "firm", logo=upload(png.getvalue() + b"stowaway"))
    submit(admin, "firm", VQUANT_FIRM="Ostra")
    served = admin.get(f"{PAGE}logo.png").content
    assert served == base64.b64decode(saved_settings.logo()) and b"stowaway" not in served
    assert Image.open(io.BytesIO(served)).size == (900, 150)
    submit(admin, "firm", remove="logo")
    assert admin.get(f"{PAGE}logo.png").status_code == 404


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "could not be read"),
        (picture()[:100], "could not be read"),
        (picture(format="GIF"), "could not be read"),
        (picture((4001, 2)), "4,001 by 2 pixels"),
        (picture() + bytes(2**21), "too large"),
    ],
    ids=["svg", "cut short", "gif", "wide", "heavy"],
)
def test_a_bad_logo_is_refused(admin, data, reason):
    assert reason in submit(admin, "firm", logo=upload(data), VQUANT_FIRM="Ostra")
    assert not SavedSetting.objects.exists()
