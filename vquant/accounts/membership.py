"""What can be done to an account. A site always keeps one active admin."""

from __future__ import annotations

from allauth.account.utils import user_pk_to_url_str
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session as Login
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from agent import runs
from agent.models import Run, Session
from agent.monitoring import schedules
from vquant.accounts.models import Invitation, PasswordLink


class LastAdmin(Exception):
    def __init__(self) -> None:
        super().__init__("This is the only admin. Make another user an admin first.")


def reset_path(user: User, made_by: User | None = None) -> str:
    """The path of a new password link, which replaces the user's last one."""
    key = {"uidb36": user_pk_to_url_str(user), "key": PasswordLink.issue(user, made_by)}
    return reverse("account_reset_password_from_key", kwargs=key)


def demote(user: User) -> None:
    _withdraw(user, is_staff=False, is_superuser=False)


def deactivate(user: User) -> None:
    with transaction.atomic():
        _withdraw(user, is_active=False)
        _end_logins_and_links(user)
        schedules.pause_all_of(user.id)
    for run in Run.objects.filter(session__owner=user, status__in=Run.ACTIVE):
        runs.stop(run)


@transaction.atomic
def reactivate(user: User) -> None:
    """The user starts with no logins or links, even if an earlier release deactivated them and left some."""
    if User.objects.filter(id=user.id, is_active=False).update(is_active=True):
        _end_logins_and_links(user)


@transaction.atomic
def promote(user: User) -> None:
    if User.objects.filter(id=user.id, is_staff=False).update(is_staff=True):
        _withdraw_links_made_by(user)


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
    _withdraw_links_made_by(user)


def _withdraw_links_made_by(user: User) -> None:
    Invitation.objects.filter(invited_by=user).delete()
    PasswordLink.objects.filter(made_by=user).delete()


def _end_logins_and_links(user: User) -> None:
    _withdraw_links_made_by(user)
    PasswordLink.withdraw(user)
    # Django keeps a login's user inside its signed data, where no query can reach it.
    logins = Login.objects.filter(expire_date__gt=timezone.now()).iterator()
    own = [login.pk for login in logins if login.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Login.objects.filter(pk__in=own).delete()
