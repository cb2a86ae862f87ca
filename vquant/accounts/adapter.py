import logging
from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import reverse

from vquant.accounts.models import PasswordLink

logger = logging.getLogger(__name__)


def signup_is_open() -> bool:
    """Not before there is an admin: the first user would end the link that creates one."""
    return settings.SIGNUP_OPEN and User.objects.exists()


def public_link(request: HttpRequest, path: str) -> str:
    """A link is for someone else, who may not reach the site by the name that this request used."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return signup_is_open()

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **more: Any
    ) -> None:
        """Logging in and out speak for themselves."""
        if message_template.endswith("password_changed.txt"):
            super().add_message(request, level, message="Your password is changed. Other browsers must log in again.")

    def set_password(self, user: User, password: str) -> None:
        """Saving the whole user would undo a deactivation that came while the password was being hashed."""
        user.set_password(password)
        user.save(update_fields=["password"])
        PasswordLink.withdraw(user)

    def lift_lockout(self, user: User) -> None:
        """allauth does this for a user's addresses, but here wrong passwords are counted by name."""
        self._delete_login_attempts_cached_email(self.request, username=user.username)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def get_reset_password_from_key_url(self, key: str) -> str:
        return public_link(self.request, urlsplit(super().get_reset_password_from_key_url(key)).path)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """An error page would tell a stranger that the address has an account."""
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            logger.error("Mail could not be sent. Check VQUANT_EMAIL_URL. %s", error)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """allauth's own key holds the Host header, so each other port named there would bring five more tries."""
        return credentials.get("username", "").lower()
