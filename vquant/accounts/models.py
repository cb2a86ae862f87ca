from __future__ import annotations

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.db import models
from django.dispatch import receiver
from django.utils import timezone

INVITATION_LIFE = timedelta(days=7)
PASSWORD_LINK_LIFE = timedelta(days=1)


class Invitation(models.Model):
    """A link that creates one account, and is then deleted. Only a hash of its token is kept."""

    token_hash = models.CharField(max_length=64, unique=True)
    note = models.CharField(max_length=100, blank=True)
    for_admin = models.BooleanField(default=False)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    @classmethod
    def issue(cls, invited_by_id: int, note: str = "", for_admin: bool = False) -> str:
        token = secrets.token_urlsafe(24)
        cls.objects.filter(expires_at__lte=timezone.now()).delete()
        cls.objects.create(
            token_hash=_hash(token),
            note=note,
            for_admin=for_admin,
            invited_by_id=invited_by_id,
            expires_at=timezone.now() + INVITATION_LIFE,
        )
        return token

    @classmethod
    def pending(cls) -> models.QuerySet[Invitation]:
        return cls.objects.filter(expires_at__gt=timezone.now(), invited_by__is_active=True, invited_by__is_staff=True)

    @classmethod
    def matching(cls, token: str) -> models.QuerySet[Invitation]:
        return cls.pending().filter(token_hash=_hash(token))


class PasswordLink(models.Model):
    """A link that sets a user's password. A user has one at most, and only a hash of its token is kept.

    It is a row, not a signed token, so that it can be listed and withdrawn. `made_by` is the admin, if one made it.
    """

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    token_hash = models.CharField(max_length=64, unique=True)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    mailed = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    @classmethod
    def issue(cls, user: User, made_by: User | None = None, mailed: bool = False) -> str:
        """Returns the token of a link that replaces the user's last one."""
        token, expires_at = secrets.token_urlsafe(24), timezone.now() + PASSWORD_LINK_LIFE
        fields = {"token_hash": _hash(token), "made_by": made_by, "mailed": mailed, "expires_at": expires_at}
        cls.objects.update_or_create(user=user, defaults=fields)
        return token

    @classmethod
    def pending(cls) -> models.QuerySet[PasswordLink]:
        # Rights are checked here too, for a link that was being made while they were taken away.
        entitled = models.Q(made_by=None) | models.Q(made_by__is_active=True, made_by__is_staff=True)
        return cls.objects.filter(entitled, user__is_active=True, expires_at__gt=timezone.now())

    @classmethod
    def matching(cls, user: User, token: str) -> models.QuerySet[PasswordLink]:
        return cls.pending().filter(user=user, token_hash=_hash(token))

    @classmethod
    def withdraw(cls, user: User) -> None:
        cls.objects.filter(user=user).delete()


class PasswordLinkTokens:
    """allauth's token generator. It makes tokens only for mail, and checks those of every password link."""

    def make_token(self, user: User) -> str:
        return PasswordLink.issue(user, mailed=True)

    def check_token(self, user: User, token: str) -> bool:
        return PasswordLink.matching(user, token).exists()


@receiver(user_logged_in)
def _withdraw_unneeded_link(user: User, **signal: object) -> None:
    PasswordLink.withdraw(user)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
