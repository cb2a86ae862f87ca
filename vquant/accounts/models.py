from __future__ import annotations

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

INVITATION_LIFE = timedelta(days=7)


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
        return cls.objects.filter(expires_at__gt=timezone.now())

    @classmethod
    def matching(cls, token: str) -> models.QuerySet[Invitation]:
        return cls.pending().filter(token_hash=_hash(token))


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
