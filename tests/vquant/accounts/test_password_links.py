from datetime import timedelta

import pytest
from allauth.account.forms import EmailAwarePasswordResetTokenGenerator
from allauth.account.utils import user_pk_to_url_str
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from tests.support.accounts import browser_of, member
from tests.support.entrance import NEW, invite, link_in, log_in, resets_password, sign_up
from tests.support.site import PASSWORD, free_port
from vquant.accounts import membership
from vquant.commands import recover

pytestmark = pytest.mark.django_db


def password_link(admin, user):
    return link_in(browser_of(admin).post(f"/admin/users/{user.id}/password-link/").text)


def change(admin, user, *changes):
    for each in changes:
        browser_of(admin).post(f"/admin/users/{user.id}/change/", {"change": each})


def test_an_admins_link_resets_a_password_once(admin, ada):
    assert "Ask an admin" in Client().get("/accounts/password/reset/").text
    link = password_link(admin, ada)
    assert [resets_password(link), resets_password(link)] == [True, False]
    assert log_in("ada", NEW).url == "/"


def test_a_reset_link_expires_after_a_day(ada, monkeypatch):
    link = membership.reset_path(ada)
    later = timezone.now() + timedelta(hours=25)
    monkeypatch.setattr(timezone, "now", lambda: later)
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


@pytest.mark.parametrize("changes", [["deactivate"], ["deactivate", "reactivate"], ["demote"], ["demote", "promote"]])
def test_the_links_that_an_admin_made_end_with_their_rights_for_good(admin, changes):
    other = member("other", admin=True)
    acting = browser_of(other)
    link, invitation = password_link(admin, other), invite(admin, for_admin=True)
    for each in changes:
        acting.post(f"/admin/users/{admin.id}/change/", {"change": each})
    assert not resets_password(link)
    assert sign_up(invitation, "bo").status_code == 404


def test_a_form_that_was_opened_before_the_deactivation_sets_no_password(admin, ada):
    member("other", admin=True)
    client = Client()
    form = client.get(password_link(admin, ada)).url
    membership.deactivate(admin)
    assert "was withdrawn" in client.post(form, {"password1": NEW, "password2": NEW}).text
    assert log_in("ada", PASSWORD).url == "/"


@pytest.mark.parametrize("changes", [["deactivate"], ["deactivate", "reactivate"]])
def test_a_deactivated_users_link_ends_for_good(admin, ada, changes):
    link = password_link(admin, ada)
    change(admin, ada, *changes)
    assert not resets_password(link)


def test_a_deactivated_user_gets_no_link(admin, ada):
    change(admin, ada, "deactivate")
    assert "Reactivate them first" in browser_of(admin).post(f"/admin/users/{ada.id}/password-link/", follow=True).text


def test_a_new_link_replaces_the_last(admin, ada):
    links = [password_link(admin, ada), membership.reset_path(ada), password_link(admin, ada)]
    assert [resets_password(link) for link in links] == [False, False, True]


def test_a_link_sets_only_its_own_users_password(admin, ada):
    link = membership.reset_path(ada)
    assert not resets_password(link.replace(f"/{user_pk_to_url_str(ada)}-", f"/{user_pk_to_url_str(admin)}-"))


@pytest.mark.parametrize("path", ["login", "password/change", "email"])
def test_a_link_ends_when_its_user_logs_in_or_changes_their_password_or_address(admin, ada, path):
    client = Client() if path == "login" else browser_of(ada)
    link = password_link(admin, ada)
    form = {"login": "ada", "password": PASSWORD, "oldpassword": PASSWORD, "password1": NEW, "password2": NEW}
    client.post(f"/accounts/{path}/", form | {"email": "new@example.com"})
    assert not resets_password(link)


def test_a_signed_link_of_the_first_release_is_dead_since_its_maker_is_unknown(ada):
    token = EmailAwarePasswordResetTokenGenerator().make_token(ada)
    assert not resets_password(f"/accounts/password/reset/key/{user_pk_to_url_str(ada)}-{token}/")


def test_a_reset_lifts_the_lockout(admin):
    user = member("Bo")
    for _ in range(5):
        log_in("bo", "wrong")
    assert "Too many failed" in log_in("bo", PASSWORD).text
    assert resets_password(password_link(admin, user))
    assert log_in("bo", NEW).url == "/"


def test_an_old_browser_stays_logged_out_after_reactivation(admin, ada):
    old, others = browser_of(ada), browser_of(admin)
    change(admin, ada, "deactivate", "reactivate")
    new = browser_of(ada)
    change(admin, ada, "reactivate")
    assert [client.get("/").status_code for client in (old, new, others)] == [302, 200, 200]


@pytest.mark.parametrize("by", ["dashboard", "command"])
def test_a_login_that_the_first_release_left_to_a_deactivated_user_does_not_come_back(admin, ada, by, monkeypatch):
    old = browser_of(ada)
    User.objects.filter(id=ada.id).update(is_active=False)
    if by == "dashboard":
        change(admin, ada, "reactivate")
    else:
        monkeypatch.setattr(recover, "migrate", lambda: None)
        CliRunner().invoke(recover.command, ["ada", "--admin"])
    assert (old.get("/").status_code, log_in("ada", PASSWORD).url) == (302, "/")
