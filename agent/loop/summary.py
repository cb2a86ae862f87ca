"""Near the context limit, the conversation carries on from a summary. Evidence keeps its ids."""

from __future__ import annotations

import json
from dataclasses import replace

from agent.database.lease import db_under_lease
from agent.evidence.digest import clip
from agent.ledger.entries import Charge
from agent.loop import calls, history
from agent.loop.endpoint import Endpoint
from agent.loop.model import Block
from agent.loop.prompt import load_prompt
from agent.models import LedgerEntry, Message, Run, StoredEvidence

LISTED_EVIDENCE = 200


async def summarise(endpoint: Endpoint, charge: Charge, run: Run, messages: list[Message], room: int) -> None:
    """The conversation goes as plain text of at most `room` characters, so this works even when it no longer fits."""
    text = "\n\n".join(f"{m.role}: {line}" for m in messages for block in m.content if (line := _plain(block)))
    if len(text) > room:
        text = f"{text[: room // 4]}\n\n[…]\n\n{text[-room * 3 // 4 :]}"
    charge = replace(charge, step=f"{charge.step}-summary", purpose=LedgerEntry.Purpose.SUMMARY)
    summary = await calls.complete(endpoint, charge, load_prompt("summary"), text, 1_000 if endpoint.local else 8_000)
    await db_under_lease(_open_context, run, charge.step, summary)


def _plain(block: Block) -> str:
    match block["type"]:
        case "text":
            return block["text"]
        case "tool_use":
            return clip(f"calls {block['name']} {json.dumps(block['input'])}", 2_000)
        case "tool_result":
            return clip(f"result {block['content']}", 3_000)
    return ""


def _open_context(run: Run, step: str, summary: str) -> None:
    stored = StoredEvidence.objects.filter(session_id=run.session_id).values_list("name", "tool", "title")
    index = "\n".join(f"{name} {tool}: {clip(title, 80)}" for name, tool, title in list(stored)[-LISTED_EVIDENCE:])
    text = (
        f"The conversation so far was replaced by this summary.\n\n<summary>\n{summary}\n</summary>\n\n"
        f"This evidence can still be cited and read:\n{index}\n\nCarry on with the current question:"
    )
    history.append(
        run, step, "user", [{"type": "text", "text": text}, *history.question_blocks(run)], opens_context=True
    )
