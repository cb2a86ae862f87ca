"""A share link: one report, frozen, under an id that cannot be guessed."""

from __future__ import annotations

import contextlib
import re
from functools import partial
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import get_random_string

from reports.editing import retitled
from reports.exports import forget
from reports.snapshot import Snapshot

CHART_SUFFIX = ".json"
LONGEST_TITLE = 200
_ADDRESS = re.compile(r"(?:.*/s/)?([A-Za-z0-9]{8})(?:[/?#].*)?")


def new_id() -> str:
    return get_random_string(8)


def columns_of(snapshot: Snapshot) -> dict[str, str]:
    """The fields of a Share that follow from its snapshot."""
    report = snapshot.report
    return {
        "title": report.title[:LONGEST_TITLE] or "Report",
        "preview": snapshot.preview(),
        "byline": " · ".join(filter(None, [snapshot.author, snapshot.firm])),
        "cover": report.figures[0].name if report.figures else "",
        "snapshot": snapshot.stored(),
    }


class Shares(models.QuerySet["Share"]):
    def live(self) -> Shares:
        return self.exclude(expires_at__lte=timezone.now())

    def at_address(self, text: str) -> Share | None:
        """From a link, or from its id alone."""
        match = _ADDRESS.fullmatch(text.strip())
        return self.filter(id=match[1]).first() if match else None

    def publish(self, snapshot: Snapshot, **fields: Any) -> Share:
        share = Share(**columns_of(snapshot), **fields)
        with transaction.atomic():
            share.save(force_insert=True)
            _save_files(share, snapshot)
        return share


class Share(models.Model):
    """`snapshot` is a Snapshot as JSON. Its figures are in `folder`, and `cover` names the first of them."""

    id = models.CharField(primary_key=True, max_length=8, default=new_id)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="shares")
    session_id = models.UUIDField(db_index=True)
    run_id = models.UUIDField(unique=True)
    title = models.CharField(max_length=LONGEST_TITLE)
    preview = models.TextField(default="")
    byline = models.TextField(default="")
    cover = models.CharField(max_length=100, default="")
    listed = models.BooleanField(default=False)
    views = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    snapshot = models.TextField()

    objects = Shares.as_manager()

    class Meta:
        ordering = ["-created_at"]
        indexes = [models.Index(fields=["-created_at"], condition=models.Q(listed=True), name="gallery")]

    def get_absolute_url(self) -> str:
        return reverse("share", args=[self.id])

    @property
    def folder(self) -> str:
        return f"shares/{self.id}"

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    def read(self, *, with_figures: bool = False) -> Snapshot:
        snapshot = Snapshot.model_validate_json(self.snapshot)
        for figure in snapshot.report.figures if with_figures else ():
            figure.data = self.figure(figure.name)
            figure.chart = self.chart(figure.name) if figure.interactive else b""
        return snapshot

    def figure(self, name: str) -> bytes:
        """Empty where there is no such file."""
        try:
            with default_storage.open(f"{self.folder}/{name}") as file:
                return file.read()
        except FileNotFoundError:
            return b""

    def chart(self, name: str) -> bytes:
        """The description of that figure. Empty where it is only a picture."""
        return self.figure(name + CHART_SUFFIX)

    def retitle(self, title: str) -> None:
        """The page, the PDF and the gallery take the new title, and the cached PDF with the old one is dropped."""
        snapshot = self.read(with_figures=True)
        renamed = snapshot.model_copy(update={"report": retitled(snapshot.report, title)})
        Share.objects.filter(id=self.id).update(**columns_of(renamed))
        forget(snapshot.report)

    def replace(self, snapshot: Snapshot, **fields: Any) -> None:
        """The link shows another report from now on. Its address, terms and count of views stay."""
        Share.objects.filter(id=self.id).update(**columns_of(snapshot), **fields)
        _remove_files(self)
        _save_files(self, snapshot)
        self.refresh_from_db()

    def revoke(self) -> None:
        self.delete()


@receiver(pre_delete, sender=Share)
def _remove_files_too(instance: Share, **signal: object) -> None:
    """A signal, so that it also happens when the owner is deleted."""
    if share := Share.objects.filter(id=instance.id).first():
        transaction.on_commit(partial(_remove_files, share))


def _save_files(share: Share, snapshot: Snapshot) -> None:
    for figure in snapshot.report.figures:
        default_storage.save(f"{share.folder}/{figure.name}", ContentFile(figure.data))
        if figure.chart:
            default_storage.save(f"{share.folder}/{figure.name}{CHART_SUFFIX}", ContentFile(figure.chart))


def _remove_files(share: Share) -> None:
    report = share.read(with_figures=True).report
    for figure in report.figures:
        default_storage.delete(f"{share.folder}/{figure.name}")
        default_storage.delete(f"{share.folder}/{figure.name}{CHART_SUFFIX}")
    with contextlib.suppress(OSError):
        default_storage.delete(share.folder)
    forget(report)
