"""All the periodic work that a worker does."""

from __future__ import annotations

from agent.config import Config
from agent.database.threads import db_blocking
from agent.monitoring import firing, periodic
from agent.monitoring.filing_checks import FilingChecks
from agent.monitoring.periodic import Job
from agent.monitoring.price_alerts import PriceChecks


def start() -> None:
    periodic.start(
        [
            Job(periodic.SCHEDULES, tend_schedules, Config().tick_seconds),
            Job("filing-checks", lambda: FilingChecks().run_due(), Config().tick_seconds),
            Job("price-checks", lambda: PriceChecks().run_due(), Config().tick_seconds),
            Job("tidying", periodic.forget_old_ticks, 600),
        ]
    )


def tend_schedules() -> None:
    db_blocking(firing.fire_due)
