"""What an edit to a forecast's assumptions costs, against a view of the page of its report.

The built-in analyst models Apple from the recorded filings. The session's page and an edit are then requested in turn
through Django's test client, each edit with another growth rate, and the medians of processor time are compared.
"""

from __future__ import annotations

import asyncio
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from django.test import Client
from django.urls import reverse

from benchmarks.reporting import report
from tests.support.mirror import Mirror
from tests.support.shared import shared_folder
from vquant.startup import migrate, setup_django

ROUNDS = 40


def seconds(request: Callable[[], Any], expected: str) -> float:
    started = time.process_time()
    response = request()
    spent = time.process_time() - started
    assert expected in response.text, response.status_code
    return spent


def measure() -> None:
    from django.contrib.auth.models import User

    from agent import runs
    from agent.runs.rounds import play

    owner, client = User.objects.create_superuser("owner"), Client(headers={"host": "localhost"})
    client.force_login(owner)
    run = runs.ask("Build a model of AAPL", owner_id=owner.pk, as_of=date(2025, 2, 14))
    asyncio.run(play(run.id))
    page, address = run.session.get_absolute_url(), reverse("edit_case", args=[run.id, "E1"])
    rounds = [
        (
            seconds(partial(client.get, page), "Change the assumptions"),
            seconds(partial(client.post, address, {"revenue_growth": number / 4}), "Changed: Revenue growth"),
        )
        for number in range(ROUNDS)
    ]
    view, edit = map(statistics.median, zip(*rounds, strict=True))
    report(f"An edit over a view of the page ({edit * 1e3:.0f} ms against {view * 1e3:.0f} ms)", edit / view, at_most=2)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Mirror(shared_folder()) as mirror:
        for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
            del os.environ[name]
        os.environ.update(VQUANT_HOME=home, VQUANT_PROVIDERS="sec,yahoo,treasury", VQUANT_DATA_MIRROR=mirror.url)
        setup_django()
        migrate()
        measure()


if __name__ == "__main__":
    main()
