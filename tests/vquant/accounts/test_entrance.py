import re
from datetime import datetime, timedelta

import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.test import Client
from django.utils import timezone

from tests.support.accounts import browser_of, member
from tests.support.site import PASSWORD, free_port
from vquant.accounts import membership
from vquant.accounts.models import Invitation
from vquant.commands import recover

pytestmark = pytest.mark.django_db
NEW = "seven quiet herons at dusk"


def log_in(name, password, **options):
    return Client().post("/accounts/login/", {"login": name, "password": password}, **options)


def sign_up(url, name, password=PASSWORD):
    return Client().post(url, {"username": name, "password1": password, "password2": password})


def link_in(text):
    return re.search(r"https?://[^\s<\"]+/accounts/[^\s<\"]+", text)[0]


def invite(admin, **form):
    return link_in(browser_of(admin).post("/admin/invitations/", form).text)


def resets_password(link):
    client = Client()
    page = client.get(link, follow=True)
    if "was used or has expired" in page.text:
        return False
    return client.post(page.redirect_chain[-1][0], {"password1": NEW, "password2": NEW}).url == "/"


def test_five_wrong_passwords_lock_a_name_from_any_address_and_host(ada, admin):
    for attempt in range(5):
        log_in("Ada", "wrong", REMOTE_ADDR=f"127.0.0.{attempt + 2}", headers={"host": f"localhost:{8000 + attempt}"})
    assert "Too many failed login attempts" in log_in("ada", PASSWORD).text
    assert log_in("admin", PASSWORD).url == "/"


def test_one_address_cannot_try_name_after_name(ada):
    for attempt in range(30):
        log_in(f"name{attempt}", "wrong")
    assert "Too many failed login attempts" in log_in("ada", PASSWORD).text


def test_sign_up_is_closed_unless_opened(admin, settings):
    assert "by invitation" in sign_up("/accounts/signup/", "bo").text
    settings.SIGNUP_OPEN = True
    assert sign_up("/accounts/signup/", "bo").url == "/"
    assert not User.objects.get(username="bo").is_staff


def test_open_sign_up_waits_for_the_first_admin(settings):
    settings.SIGNUP_OPEN = True
    sign_up("/accounts/signup/", "bo")
    assert not User.objects.exists()


@pytest.mark.parametrize("for_admin", [False, True])
def test_an_invitation_makes_one_account(admin, for_admin):
    link = invite(admin, for_admin=for_admin)
    assert "too short" in sign_up(link, "bo", "short").text
    assert "already exists" in sign_up(link, "ADMIN").text
    assert sign_up(link, "bo").url == "/"
    assert sign_up(link, "cy").status_code == 404
    assert dict(User.objects.values_list("username", "is_staff")) == {"admin": True, "bo": for_admin}


@pytest.mark.parametrize("end", ["expiry", "withdrawal", "demotion"])
def test_an_invitation_ends(admin, end):
    member("second", admin=True)
    link = invite(admin)
    if end == "expiry":
        Invitation.objects.update(expires_at=timezone.now())
    elif end == "withdrawal":
        browser_of(admin).post(f"/admin/invitations/{Invitation.objects.get().id}/withdraw/")
    else:
        membership.demote(admin)
    assert "no longer works" in sign_up(link, "bo").text


def test_links_use_the_public_address(admin, settings):
    settings.PUBLIC_URL = "https://research.example.com"
    assert invite(admin).startswith("https://research.example.com/accounts/join/")


def test_changing_a_password_needs_the_old_one_and_logs_other_browsers_out(ada):
    here, elsewhere = browser_of(ada), browser_of(ada)
    form = {"password1": NEW, "password2": NEW}
    assert here.post("/accounts/password/change/", form | {"oldpassword": "wrong"}).status_code == 200
    assert "is changed" in here.post("/accounts/password/change/", form | {"oldpassword": PASSWORD}, follow=True).text
    assert (here.get("/").status_code, elsewhere.get("/").status_code) == (200, 302)


def test_an_admins_link_resets_a_password_once(admin, ada):
    assert "Ask an admin" in Client().get("/accounts/password/reset/").text
    link = link_in(browser_of(admin).post(f"/admin/users/{ada.id}/password-link/").text)
    assert [resets_password(link), resets_password(link)] == [True, False]
    assert log_in("ada", NEW).url == "/"


def test_a_reset_link_expires_after_a_day(ada, monkeypatch):
    link = membership.reset_path(ada)
    monkeypatch.setattr(PasswordResetTokenGenerator, "_now", lambda self: datetime.now() + timedelta(hours=25))
    assert not resets_password(link)


def test_mail_goes_only_to_an_accounts_present_address(ada, settings, mailoutbox):
    settings.HAS_MAIL_SERVER = True
    Client().post("/accounts/password/reset/", {"email": "ADA@example.com"})
    browser_of(ada).post("/accounts/email/", {"email": "new@example.com", "password": PASSWORD})
    for address in ("ada@example.com", "nobody@example.com", "new@example.com"):
        assert Client().post("/accounts/password/reset/", {"email": address}).url == "/accounts/password/reset/sent/"
    assert [mail.to for mail in mailoutbox] == [["ada@example.com"], ["new@example.com"]]
    assert [resets_password(link_in(mail.body)) for mail in mailoutbox] == [False, True]


def test_a_mail_server_that_is_down_is_logged_and_gives_no_account_away(ada, settings, caplog):
    settings.HAS_MAIL_SERVER, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    assert Client().post("/accounts/password/reset/", {"email": ada.email}).url == "/accounts/password/reset/sent/"
    assert "Check VQUANT_EMAIL_URL" in caplog.text


def test_the_recover_command_lets_a_locked_out_admin_in(admin, monkeypatch):
    monkeypatch.setattr(recover, "migrate", lambda: None)
    User.objects.update(is_active=False)
    assert "The admins are: admin" in CliRunner().invoke(recover.command, ["nobody"]).output
    assert "is deactivated" in CliRunner().invoke(recover.command, ["admin"]).output
    assert resets_password(link_in(CliRunner().invoke(recover.command, ["Admin", "--admin"]).output))
