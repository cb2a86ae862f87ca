"""The review's two model calls. An answer is waiting, so each gets one attempt and little time."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from string import Template

from agent.config import Config
from agent.ledger.entries import Charge
from agent.ledger.model_names import CLAUDE
from agent.loop import calls
from agent.loop.claude import Claude
from agent.loop.endpoint import Endpoint
from agent.loop.model import ModelError
from agent.loop.prompt import load_prompt
from agent.loop.review import mending
from agent.loop.review.second_reader import Question
from agent.models import LedgerEntry, Run

CHEAP_MODEL = "claude-haiku-5-5"
CHEAP_MODEL_WITH_A_DOT = "claude-haiku-5.5"
SILENT_SECONDS = 30
LONGEST_SECONDS = 150
# Room to think, and then for a line on each claim.
READER_TOKENS = 4_000
READER_TOKENS_A_CLAIM = 80
MEND_TOKENS = 8_000


def reader_model(config: Config, endpoint: Endpoint) -> str:
    """Empty where there is to be no second reader: a small local model would confirm what it had not understood."""
    if config.review_model or endpoint.local:
        return config.review_model
    if not (named := CLAUDE.search(config.model)):
        return config.model
    # A gateway is taken to spell the cheap model as it spells this one.
    return config.model[: named.start()] + (CHEAP_MODEL_WITH_A_DOT if "." in named[0] else CHEAP_MODEL)


def reader_request(question: Question, model: str, endpoint: Endpoint) -> calls.Request:
    max_tokens = READER_TOKENS + READER_TOKENS_A_CLAIM * len(question.claim_ids)
    return calls.plain_request(endpoint, model, load_prompt("second_reader"), question.text, max_tokens)


async def ask_reader(run: Run, endpoint: Endpoint, model: str, question: Question) -> str:
    charge = Charge(run.id, run.session.owner_id, "review", LedgerEntry.Purpose.REVIEW, model, endpoint.local)
    return await _call(endpoint, charge, reader_request(question, model, endpoint))


async def ask_author(run: Run, endpoint: Endpoint, config: Config, passages: list[mending.Flagged]) -> str:
    charge = Charge(run.id, run.session.owner_id, "mend", LedgerEntry.Purpose.MEND, config.model)
    text = Template(load_prompt("mend")).substitute(passages=mending.listing(passages))
    return await _call(endpoint, charge, await Claude(config).aside(run, text, MEND_TOKENS))


async def _call(endpoint: Endpoint, charge: Charge, request: calls.Request) -> str:
    """A timeout that the admin has set holds here too, since the error for a silent model advises raising it."""
    if not endpoint.local and Config().model_timeout is None:
        endpoint = replace(endpoint, timeout=SILENT_SECONDS)
    longest = max(endpoint.timeout, LONGEST_SECONDS)
    try:
        async with asyncio.timeout(longest):
            return (await calls.call(endpoint, charge, replace(request, attempts=1), calls.unheard)).text
    except TimeoutError:
        raise ModelError(f"The model had not finished after {longest:g} seconds.") from None
