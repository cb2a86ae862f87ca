"""What can be done to an account. A site always keeps one active admin."""

from __future__ import annotations

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from agent import runs
from agent.models import Run, Session
from vquant.accounts.models import Invitation


class LastAdmin(Exception):
    def __init__(self) -> None:
        super().__init__("This is the only admin. Make another user an admin first.")


def reset_path(user: User) -> str:
    """It works until it is used, the user logs in, or a day has passed."""
    key = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return reverse("account_reset_password_from_key", kwargs=key)


def demote(user: User) -> None:
    _withdraw(user, is_staff=False, is_superuser=False)


def deactivate(user: User) -> None:
    _withdraw(user, is_active=False)
    for run in Run.objects.filter(session__owner=user, status__in=Run.ACTIVE):
        runs.stop(run)


def delete(user: User) -> None:
    """Ledger entries stay, with no name on them. Deactivating first keeps new sessions from slipping in."""
    deactivate(user)
    for session in Session.objects.filter(owner=user):
        runs.delete_session(session)
    user.delete()


@transaction.atomic
def _withdraw(user: User, **rights: bool) -> None:
    # The lock keeps two admins from each removing the other.
    admins = User.objects.filter(is_staff=True, is_active=True).order_by("id").select_for_update()
    if list(admins) == [user]:
        raise LastAdmin
    User.objects.filter(id=user.id).update(**rights)
    Invitation.objects.filter(invited_by=user).delete()
