"""Finished runs over the small body of evidence, and a browser of someone's own."""

from django.contrib.auth import get_user_model
from django.test import Client

from agent.evidence.session_store import SessionStore
from agent.models import Session
from tests.support.evidence import EVIDENCE

REPORT = """# NVIDIA and Halvern

FY2025 revenue was **[$130.5B](ev:E1.revenue[FY2025])**, up [114%](ev:E1.revenue[FY2025]/E1.revenue[FY2024]-1).

## Halvern

It closed at [$57.00](ev:E2.price), has [36,000](ev:E6) employees and owes $4.1bn. Its fair value is
[$61.24](ev:E7.fair_value), against a target of [$57](ev:E7.target).

![Earnings](table:E1?fields=net_income&rows=FY2024,FY2025)

![Closes](figure:E7.1)
"""


def person(name, **fields):
    return get_user_model().objects.get_or_create(username=name, defaults=fields)[0]


def visitor(name=None, **options):
    client = Client(**options)
    if name:
        client.force_login(person(name))
    return client


def finished(answer=REPORT, more=(), status="done", **session_fields):
    owner = person("owner", first_name="Ada", last_name="Analyst")
    session = Session.objects.create(owner=owner, title="private-title", **session_fields)
    for evidence in [*EVIDENCE.values(), *more]:
        SessionStore(session.id).put(evidence)
    return session.runs.create(question="private-question", answer=answer, status=status)


def cached_exports(home):
    import diskcache

    with diskcache.Cache(home / "cache" / "exports") as cache:
        return len(cache)
