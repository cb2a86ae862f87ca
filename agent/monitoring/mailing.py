"""Inbox entries go out by mail, at least once unless every try fails.

A mail server and a database share no transaction. A worker that dies after the server took a message, and before that
was recorded, leaves it to be sent again. The copy has the same Message-ID.
"""

from __future__ import annotations

import hashlib
import logging
import smtplib
from datetime import datetime, timedelta
from email.utils import parseaddr

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from agent import runs, saved_settings
from agent.database.threads import db_blocking
from agent.models import InboxEntry, Run
from agent.monitoring import periodic
from agent.publishing.places import with_places
from reports import exports

logger = logging.getLogger(__name__)
Mail = InboxEntry.Mail
# After each try, the time until the next. The first is also how long a worker has for its PDF.
WAITS = [timedelta(minutes=minutes) for minutes in (5, 15, 60, 240, 720)]
LARGEST_PDF_BYTES = 10 * 2**20


def due() -> QuerySet[InboxEntry]:
    return InboxEntry.objects.filter(mail_at__lte=timezone.now())


def send_due() -> None:
    while not periodic.stopping.is_set() and (entry := db_blocking(_claim)):
        try:
            message = _message(entry)
            # A PDF can take minutes. Meanwhile another worker may have taken over, or the user may have left.
            if db_blocking(_held(entry).filter(owner__is_active=True).update, mail_at=_next_try(entry)):
                message.send()
                db_blocking(_held(entry).update, mail=Mail.SENT, mail_at=None, mail_error="")
        except (OSError, ValueError) as error:
            cause = _cause(error)
            logger.warning("Inbox entry %d was not mailed: %s", entry.id, cause)
            last = entry.mail_attempts >= len(WAITS) or _is_final(error)
            db_blocking(
                _held(entry).update, mail_error=cause, **({"mail": Mail.FAILED, "mail_at": None} if last else {})
            )


def _claim() -> InboxEntry | None:
    while entry := due().select_related("owner", "run__session__owner").order_by("mail_at").first():
        row = _held(entry)
        if not (entry.owner.is_active and entry.owner.email and settings.HAS_MAIL_SERVER):
            row.update(mail=Mail.NONE, mail_at=None)
        elif entry.mail_attempts >= len(WAITS):
            row.update(mail=Mail.FAILED, mail_at=None)
        else:
            entry.mail_attempts += 1
            if row.update(mail_attempts=entry.mail_attempts, mail_at=_next_try(entry)):
                return entry
    return None


def _held(entry: InboxEntry) -> QuerySet[InboxEntry]:
    return InboxEntry.objects.filter(id=entry.id, mail_attempts=entry.mail_attempts, mail_at__isnull=False)


def _next_try(entry: InboxEntry) -> datetime:
    return timezone.now() + WAITS[entry.mail_attempts - 1]


def _message(entry: InboxEntry) -> EmailMessage:
    identity = hashlib.sha256(f"{entry.owner_id} {entry.key} {entry.created_at.timestamp()}".encode()).hexdigest()[:32]
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2] or "localhost"
    headers = {"Message-ID": f"<{identity}@{domain}>", "Auto-Submitted": "auto-generated"}
    message = EmailMessage(f"[VQuant] {entry.title}", to=[entry.owner.email], headers=headers)
    remark = _attach_pdf(message, entry.run) if entry.pdf and entry.run else ""
    if site := settings.PUBLIC_URL:
        ending = f"Open it: {site}{entry.link or reverse('inbox')}\nChange what you get: {site}{reverse('schedules')}"
    else:
        ending = "It is in your inbox in VQuant. To stop these mails, open Schedules there."
    message.body = "\n\n".join(filter(None, [entry.title, entry.text, remark, ending])) + "\n"
    return message


def _attach_pdf(message: EmailMessage, run: Run) -> str:
    """Returns what the reader should know about it. A PDF that fails does not hold up the mail."""
    try:
        report = with_places(runs.report_of(run, rows=False))
        exported = exports.export(report, "pdf", **runs.credit_of(run), logo=saved_settings.logo())
    except Exception as error:
        logger.warning("The PDF for a mail could not be made: %s", error, extra={"run_id": run.id})
        return "The PDF could not be made. Export it from the report's page."
    if len(exported.data) > LARGEST_PDF_BYTES:
        return "The PDF is too large to attach. Export it from the report's page."
    kind = exports.FORMATS["pdf"]
    message.attach(kind.filename(report.title), exported.data, kind.media_type)
    return " ".join(exported.warnings)


def _cause(error: Exception) -> str:
    """Without the server's own words, which users need not see."""
    if isinstance(error, smtplib.SMTPRecipientsRefused | ValueError):
        return "The address was refused."
    if isinstance(error, smtplib.SMTPResponseException):
        return f"The mail server refused it, with code {error.smtp_code}."
    return "The mail server could not be reached."


def _is_final(error: Exception) -> bool:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code >= 500 for code, _ in error.recipients.values())
    return isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500
