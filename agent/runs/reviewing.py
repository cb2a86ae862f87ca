"""Between a model's last word and the end of its run: a second reader, then one chance to mend what is flagged.

Each outcome is one event in the run's log, from which the report is read. So a repeated step pays for nothing that it
has already, and however the review is cut off, the log holds a whole answer.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable
from dataclasses import asdict
from functools import partial

from agent.checking.reading import read
from agent.config import Config
from agent.database.lease import db_under_lease
from agent.database.threads import db
from agent.evidence.session_store import SessionStore
from agent.ledger.entries import OverBudget, settle_abandoned
from agent.loop import history
from agent.loop.endpoint import Endpoint, find_endpoint
from agent.loop.model import ModelError
from agent.loop.review import asking, mending, second_reader, verdicts
from agent.loop.stopping import Stopped, unless_stopped
from agent.models import Run
from agent.models.fields import storable
from agent.progress import events, wake
from agent.progress.edits import Edit
from agent.progress.transcript import Transcript
from reports.document import Report

logger = logging.getLogger(__name__)


class Review:
    def __init__(self, run: Run, stop: asyncio.Event) -> None:
        self.run, self.stop, self.config = run, stop, Config()
        self.transcript = Transcript()
        self._read = partial(read, lookup=SessionStore(run.session_id).get)
        self._logged = 0

    async def play(self) -> None:
        endpoint = await find_endpoint(self.config)
        await self._catch_up()
        if "edits" in self.transcript.reviewed:
            return
        report = await asyncio.to_thread(self._check, [])
        if "verdicts" not in self.transcript.reviewed and await self._second_reading(endpoint, report):
            report = await asyncio.to_thread(self._check, [])
        # A small local model cannot write citations, so it cannot mend them.
        if mending.flagged_claims(report) and not endpoint.local:
            await self._mend(endpoint, report)

    async def _second_reading(self, endpoint: Endpoint, report: Report) -> bool:
        model = asking.reader_model(self.config, endpoint)
        if not model or not (question := await asyncio.to_thread(second_reader.question_on, report)):
            return False
        status = f"Checking the wording of {_numbers(len(question.claim_ids))}"
        reply, problem = await self._ask(status, asking.ask_reader(self.run, endpoint, model, question))
        found = second_reader.verdicts_in(reply, question)
        if not found:
            problem = f"The second reader gave no verdict on the wording. {problem}".strip()
        filed = await asyncio.to_thread(verdicts.filed, report, found)
        await db_under_lease(self._log, "verdicts", verdicts=filed, problem=problem)
        await self._catch_up()
        return bool(found)

    async def _mend(self, endpoint: Endpoint, report: Report) -> None:
        parts = [part.text for part in self.transcript.parts]
        reply = problem = ""
        if passages := await asyncio.to_thread(mending.flagged_passages, report, parts):
            status = f"Mending {_numbers(sum(len(passage.claims) for passage in passages), 'flagged ')}"
            reply, problem = await self._ask(status, asking.ask_author(self.run, endpoint, self.config, passages))
        edits, report = await asyncio.to_thread(mending.improvements, reply, passages, report, self._check, self._plain)

        def keep() -> None:
            said = problem and f"The flagged numbers were not mended. {problem}"
            self._log("edits", edits=[asdict(edit) for edit in edits], problem=said)
            if note := mending.note_for_the_author(edits, report):
                history.append_text(self.run, "review", "user", note)

        await db_under_lease(keep)
        wake.wake([self.run.id])

    async def _ask(self, status: str, call: Awaitable[str]) -> tuple[str, str]:
        """The reply, or else why there is none."""
        if not self.stop.is_set():
            await db_under_lease(settle_abandoned, self.run.id)
            events.emit(self.run.id, "status", "review", text=status)
        try:
            return storable(await unless_stopped(self.stop, call)), ""
        except Stopped:
            return "", "The review was stopped."
        except (ModelError, OverBudget) as error:
            logger.warning("A call of the review failed: %s", error)
            return "", str(error)
        finally:
            await events.flush()

    def _log(self, kind: events.EventType, **data: object) -> None:
        self.run.events.create(type=kind, step="review", data=data)

    async def _catch_up(self) -> None:
        if batch := await db(events.read, self.run.id, self._logged):
            self._logged = batch[-1].id
            self.transcript.extend(batch)

    def _check(self, edits: list[Edit]) -> Report:
        markdown = storable(self.transcript.markdown(remarks=False, edits=edits))
        return verdicts.read_with(self.transcript.verdicts, self._read, markdown)

    def _plain(self, markdown: str) -> str:
        return self._read(storable(markdown)).text


def _numbers(count: int, kind: str = "") -> str:
    return f"{count:,} {kind}number{'s' * (count != 1)}"
