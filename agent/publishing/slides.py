"""The outline of a report's slides, by a second model call where there is a model.

`Run.outline` holds the outline as JSON or, until there is one, `STATE:DETAIL`. Whoever changes it to "writing" makes
the call, and every other request, in any process, waits for that one's outcome.
"""

from __future__ import annotations

import asyncio
import time
import uuid

from agent.checking.reading import read
from agent.config import Config
from agent.database.threads import db
from agent.evidence.session_store import SessionStore
from agent.ledger.entries import Charge, OverBudget, settle_abandoned
from agent.loop.model import Declined, ModelError
from agent.models import LedgerEntry, Run
from agent.models.fields import storable
from reports.document import Report
from reports.exports.slides import Outline, outline_request, parse_outline

MAX_TOKENS = 16_000
# A writer renews its claim four times in this span, so one that lapses belonged to a process that died.
CLAIM_SECONDS = 60.0
POLL_SECONDS = 0.25
NO_OUTLINE = "The slides follow the report's own structure, since the model gave no outline."

_writers: set[asyncio.Task[None]] = set()


async def outline_for(run: Run, report: Report) -> tuple[Outline | None, list[str]]:
    """With warnings for the user. None means the report's own structure. A report's outline is paid for once."""
    row, waited = Run.objects.filter(id=run.id), False
    while (stored := await db(row.values_list("outline", flat=True).first)) is not None:
        state, _, detail = stored.partition(":")
        if stored.startswith("{"):
            return Outline.model_validate_json(stored), []
        if state == "unusable" or (state == "failed" and waited):
            return None, [f"{NO_OUTLINE} {detail}"]
        if not Config().has_model:
            break
        if state == "writing" and float(detail.split()[0]) > time.time():
            await asyncio.sleep(POLL_SECONDS)
        else:
            writer = asyncio.create_task(_write(run, report, stored))
            _writers.add(writer)
            writer.add_done_callback(_writers.discard)
            # What is being paid for is finished and kept, even if the user closes the page.
            await asyncio.shield(writer)
        waited = True
    return None, []


async def _write(run: Run, report: Report, held: str) -> None:
    async def replace(new: str) -> bool:
        nonlocal held
        if changed := await db(Run.objects.filter(id=run.id, outline=held).update, outline=new):
            held = new
        return bool(changed)

    def claim() -> str:
        return f"writing:{time.time() + CLAIM_SECONDS} {uuid.uuid4().hex}"

    if not await replace(claim()):
        return
    asking = asyncio.create_task(_ask(run, report))
    outcome = ""
    try:
        while not (await asyncio.wait([asking], timeout=CLAIM_SECONDS / 4))[0]:
            if not await replace(claim()):
                return
        outcome = asking.result()
    finally:
        asking.cancel()
        await replace(storable(outcome))


async def _ask(run: Run, report: Report) -> str:
    """A failed call may be tried again. A refusal, or a reply that is no outline, was paid for, so it is not."""
    # The SDK is slow to load, and an installation with no model never needs it.
    from agent.loop import calls
    from agent.loop.endpoint import find_endpoint

    config = Config()
    endpoint = await find_endpoint(config)
    owner_id = await db(lambda: run.session.owner_id)
    await db(settle_abandoned, run.id)
    charge = Charge(run.id, owner_id, "slides", LedgerEntry.Purpose.SLIDES, config.slides_model, endpoint.local)
    store, own = SessionStore(run.session_id), {dataset.id for dataset in report.datasets}

    # The rules alone would pass again a number that only the second reader found wrong.
    conflicts = [claim for claim in report.claims if claim.second_reader and claim.meaning == "conflict"]

    def check(markdown: str) -> Report:
        return read(markdown, lambda name: store.get(name) if name in own else None, kept=conflicts)

    try:
        reply = await calls.complete(endpoint, charge, *await asyncio.to_thread(outline_request, report), MAX_TOKENS)
    except Declined as error:
        return f"unusable:{error}"
    except (ModelError, OverBudget) as error:
        return f"failed:{error}"
    try:
        outline = await asyncio.to_thread(parse_outline, reply, report, check)
    except ValueError as error:
        return f"unusable:{error}"
    return outline.model_dump_json()
