"""All the periodic work that a worker does."""

from __future__ import annotations

import time

from agent.config import Config
from agent.database.threads import db_blocking
from agent.monitoring import firing, mailing, number_alerts, periodic, results, scheduled_refreshes
from agent.monitoring.filing_checks import FilingChecks
from agent.monitoring.periodic import Job
from agent.monitoring.price_alerts import PriceChecks


def start() -> None:
    periodic.start(
        [
            Job(periodic.SCHEDULES, tend_schedules, Config().tick_seconds),
            Job(periodic.REFRESHES, scheduled_refreshes.run_due),
            Job(periodic.MAIL, mailing.send_due),
            Job("filing-checks", lambda: FilingChecks().run_due(), Config().tick_seconds),
            Job("price-checks", lambda: PriceChecks().run_due(), Config().tick_seconds),
            Job(number_alerts.JOB, lambda: number_alerts.NumberChecks().run_due(), Config().tick_seconds),
            Job("tidying", periodic.forget_old_ticks, 600),
        ]
    )
    # After downtime, what is due need not wait for the first tick.
    db_blocking(periodic.run_soon, periodic.SCHEDULES)


def tend_schedules() -> None:
    """While scheduled runs are going it looks each second, so that their results need not wait for a tick."""
    until = time.monotonic() + Config().tick_seconds
    db_blocking(firing.fire_due)
    for name, due in ((periodic.REFRESHES, scheduled_refreshes.due()), (periodic.MAIL, mailing.due())):
        if db_blocking(due.exists):
            db_blocking(periodic.run_soon, name)
    while db_blocking(results.close_finished) and time.monotonic() < until and not periodic.stopping.wait(1):
        pass
