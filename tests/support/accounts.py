"""Users, and rows for them to own, made directly in the database."""

import csv
import io
import uuid
from decimal import Decimal

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import Client

from agent.evidence.result import Artifact, Evidence, Result, Source
from agent.evidence.session_store import SessionStore
from agent.models import LedgerEntry, Session
from tests.support.site import PASSWORD

SECRET = "Takeover"
SCRIPT = b"<html><script>document.title = 'ran'</script></html>"
ANSWER = f"# {SECRET}\n\nIt trades at [$50.00](ev:E1.price), not $57.00.\n\n![Price](figure:E1.1)\n"


def member(name, admin=False, **fields):
    return User.objects.create_user(name, password=PASSWORD, is_staff=admin, **fields)


def browser_of(user):
    client = Client()
    client.force_login(user)
    return client


def research(owner, status="done"):
    """A run whose words all hold SECRET, and whose figure, file and attachment are pages with a script."""
    session = Session.objects.create(owner=owner, title=f"{SECRET} plans", evidence_count=1)
    run = session.runs.create(question=f"{SECRET}?", status=status, answer=ANSWER if status == "done" else "")
    page = Artifact(name="../page.html", media_type="text/html", data=SCRIPT)
    figure = Artifact(name="chart.svg", media_type="image/png", data=SCRIPT)
    source = Source(provider="test")
    result = Result(values={"price": 50.0}, units={"price": "USD"}, source=source, figures=[figure], files=[page])
    SessionStore(session.id).put(Evidence(id="E1", tool="get_quote", arguments={}, result=result))
    path = default_storage.save(f"{session.folder}/upload-1", ContentFile(b"date,close\n2024-01-02,1\n2024-01-03,2\n"))
    run.attachments.create(name="prices.csv", path=path)
    message = session.messages.create(run=run, step="1", role="assistant", content=[{"type": "text", "text": SECRET}])
    run.calls.create(message=message, name="get_quote", arguments={"symbol": SECRET}, reply=SECRET, seconds=0.5)
    run.events.create(type="text", step="1", data={"text": ANSWER})
    if status == "done":
        run.events.create(type="done", data={"status": status})
    return run


def spend(user, cost, **fields):
    amount = None if cost is None else Decimal(cost)
    defaults = {"run_id": uuid.uuid4(), "model": "claude-opus-5-6", "purpose": "answer", "outcome": "done"}
    return LedgerEntry.objects.create(
        user=user, step=uuid.uuid4().hex, attempt=1, cost_usd=amount, counted_usd=amount or 0, **defaults | fields
    )


def csv_rows(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"), newline="")))
