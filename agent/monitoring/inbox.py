"""Where the results of schedules and alerts arrive."""

from __future__ import annotations

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from agent.models import InboxEntry, Run
from agent.models.fields import storable
from agent.monitoring import periodic

KEPT_ENTRIES = 2_000


@transaction.atomic
def deliver(
    user_id: int,
    key: str,
    title: str,
    text: str = "",
    *,
    link: str = "",
    run: Run | None = None,
    mail: bool = False,
    pdf: bool = False,
) -> bool:
    """True where this call made the entry. A key that the user has already, or a deactivated user, gets none.

    `title` and `text` are plain text, and `link` is a path on this site. `pdf` attaches the report of `run`.
    Call it inside the transaction that records what the entry is about.
    """
    address = User.objects.filter(id=user_id, is_active=True).values_list("email", flat=True).first()
    if address is None:
        return False
    fields = {"title": " ".join(storable(title).split())[:200], "text": storable(text), "link": link, "run": run}
    mailing = {"mail": InboxEntry.Mail.WAITING, "mail_at": timezone.now(), "pdf": pdf}
    mailed = bool(mail and address and settings.HAS_MAIL_SERVER)
    _, made = InboxEntry.objects.get_or_create(
        owner_id=user_id, key=key, defaults={**fields, **(mailing if mailed else {})}
    )
    if made:
        own = InboxEntry.objects.filter(owner_id=user_id)
        if too_old := own.values_list("id", flat=True)[KEPT_ENTRIES:].first():
            own.filter(id__lte=too_old).delete()
        if mailed:
            periodic.run_soon(periodic.MAIL)
    return made


def unread_count(user_id: int | None) -> int:
    return InboxEntry.objects.filter(owner_id=user_id or 0, read=False).count()
