import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from tests.support.accounts import browser_of, member
from tests.support.entrance import NEW, invite, log_in, sign_up
from tests.support.site import PASSWORD
from vquant.accounts import membership
from vquant.accounts.models import Invitation

pytestmark = pytest.mark.django_db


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


@pytest.mark.parametrize(
    "headers",
    [
        {"HX-Request": "true", "HX-Current-URL": "http://testserver/shares/?page=2"},
        {"Referer": "http://testserver/shares/?page=2"},
    ],
)
def test_logging_in_leads_back_to_the_page_whose_button_was_pressed(ada, headers):
    refused = Client().post("/shares/abcdefgh/revoke/", headers=headers)
    login = refused.get("HX-Redirect") or refused.url
    assert Client().post(login, {"login": "ada", "password": PASSWORD}).url == "/shares/?page=2"


def test_closed_sign_up_passes_the_wanted_page_on(admin):
    assert "/accounts/login/?next=%2Fshares%2F" in Client().get("/accounts/signup/?next=/shares/").text
