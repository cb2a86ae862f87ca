"""The outline of a report's slides, by a second model call where there is a model."""

from __future__ import annotations

import asyncio

from agent.config import Config
from agent.db import db
from agent.evidence.database import SessionStore
from agent.evidence.reading import read
from agent.ledger.entries import Charge, OverBudget
from agent.loop import calls
from agent.loop.endpoint import find_endpoint
from agent.loop.model import ModelError
from agent.models import LedgerEntry, Run
from reports.document import Report
from reports.exports.slides import Outline, outline_request, parse_outline

MAX_TOKENS = 16_000


async def outline_for(run: Run, report: Report) -> tuple[Outline | None, list[str]]:
    """With warnings for the user. None means the report's own structure. A report's outline is paid for once."""
    if run.outline:
        return Outline.model_validate_json(run.outline), []
    config = Config()
    if not config.has_model:
        return None, []
    endpoint = await find_endpoint(config)
    owner_id = await db(lambda: run.session.owner_id)
    charge = Charge(run.id, owner_id, "slides", LedgerEntry.Purpose.SLIDES, config.slides_model, endpoint.local)
    lookup = SessionStore(run.session_id).get
    try:
        reply = await calls.complete(endpoint, charge, *outline_request(report), MAX_TOKENS)
        outline = await asyncio.to_thread(parse_outline, reply, report, lambda markdown: read(markdown, lookup))
    except (ModelError, OverBudget, ValueError) as error:
        return None, [f"The slides follow the report's own structure, since the model gave no outline. {error}"]
    run.outline = outline.model_dump_json()
    await db(Run.objects.filter(id=run.id).update, outline=run.outline)
    return outline, []
