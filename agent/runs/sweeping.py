"""Every worker compares the runs with the engine's workflows, and mends what a dead process left behind.

A run counts as abandoned when a sweeper has itself watched it for a while and seen no heartbeat. Clocks are never
compared, and time during which the sweeper was cut off or asleep does not count.
"""

from __future__ import annotations

import logging
import threading
from typing import NamedTuple
from uuid import UUID

from django.db.models import F

from agent.config import Config
from agent.database.threads import db_blocking
from agent.models import Run
from agent.runs import engine
from agent.runs.ending import close

logger = logging.getLogger(__name__)
QUIET_SWEEPS = 5
# Nobody can adopt a run of the command line, so one that was only suspended gets longer.
COMMAND_LINE_QUIET_SWEEPS = 30
# A run that keeps killing its worker must not work through them all for ever.
MOST_LEASES = 10


class RunState(NamedTuple):
    """`heartbeats` is None where the run is over or deleted, and `workflow` is empty where there is none."""

    heartbeats: int | None
    owned: bool
    workflow: str


class Sweeper:
    def __init__(self) -> None:
        self._seen: dict[UUID, tuple[RunState, int]] = {}
        self._stopped = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._sweep_forever, name="sweeper", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def sweep(self) -> None:
        before, self._seen = self._seen, {}
        seen, spent = {}, []
        for run_id, sighting in _look().items():
            last, quiet = before.get(run_id, (None, 0))
            quiet = quiet + 1 if sighting == last else 0
            seen[run_id] = (sighting, quiet)
            if sighting.heartbeats is None:
                if quiet >= QUIET_SWEEPS:
                    spent.append(str(run_id))
            elif not sighting.owned:
                if quiet >= COMMAND_LINE_QUIET_SWEEPS and (run := db_blocking(_seize, run_id, sighting)):
                    _give_up(run, "The command that was answering this question was killed.")
            elif not sighting.workflow:
                if run := db_blocking(Run.objects.select_related("session").filter(id=run_id).first):
                    engine.enqueue(run)
            elif sighting.workflow != "ENQUEUED" and quiet >= QUIET_SWEEPS:
                _adopt(run_id, sighting)
        if spent:
            engine.client().delete_workflows(spent)
        self._seen = seen

    def _sweep_forever(self) -> None:
        pause = Config().adopt_after / QUIET_SWEEPS
        while not self._stopped.is_set():
            try:
                self.sweep()
            except Exception as error:
                logger.warning("Could not look for abandoned runs: %s", " ".join(str(error).split()))
            self._stopped.wait(pause)


def _look() -> dict[UUID, RunState]:
    workflows = {
        UUID(workflow.workflow_id): workflow.status if workflow.app_version == engine.WORKFLOW_VERSION else "OUTDATED"
        for workflow in engine.client().list_workflows(name=engine.WORKFLOW, load_input=False, load_output=False)
    }
    active = Run.objects.filter(status__in=Run.ACTIVE).values_list("id", "heartbeats", "session__owner_id")
    return {run_id: RunState(None, True, status) for run_id, status in workflows.items()} | {
        run_id: RunState(heartbeats, owner_id is not None, workflows.get(run_id, ""))
        for run_id, heartbeats, owner_id in db_blocking(lambda: list(active))
    }


def _adopt(run_id: UUID, sighting: RunState) -> None:
    run = db_blocking(_seize, run_id, sighting)
    if run is None:
        return
    if run.lease >= MOST_LEASES:
        _give_up(run, f"The run was given up after it had been interrupted {run.lease} times.")
        return
    logger.warning("The run's worker has gone silent; it goes back in the queue", extra={"run_id": run_id})
    if sighting.workflow == "PENDING":
        engine.client().resume_workflow(str(run_id))
    else:
        # A new workflow finds in the run's own tables what is done already.
        engine.client().delete_workflow(str(run_id))
        engine.enqueue(run)


def _seize(run_id: UUID, sighting: RunState) -> Run | None:
    """Of all the sweepers that saw this silence, one changes the row."""
    silent = Run.objects.filter(id=run_id, status__in=Run.ACTIVE, heartbeats=sighting.heartbeats or 0)
    if not silent.update(heartbeats=F("heartbeats") + 1):
        return None
    return Run.objects.select_related("session").filter(id=run_id).first()


def _give_up(run: Run, reason: str) -> None:
    logger.warning(reason, extra={"run_id": run.id})
    db_blocking(close, run, Run.Status.FAILED, reason)
