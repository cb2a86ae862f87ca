"""What the review adds to the cost of a run: twelve tools on recorded data, then a report with 100 claims.

The real loop makes the requests and the ledger prices them. Replies are scripted, and tokens are estimated from their
sizes. The report is in German, which the rules cannot read, so every right number goes to the second reader. Five
numbers, each in another paragraph, have wrong digits.
"""

import json
import os
import tempfile
from collections import defaultdict
from decimal import Decimal

from benchmarks.reporting import report
from tests.support.messages import MessagesServer, say
from tests.support.mirror import Mirror
from tests.support.review import QUESTION, tool_round
from tests.support.second_reader import mends, reads
from tests.support.shared import SHARED
from vquant.startup import migrate, setup_django

CHARACTERS_A_TOKEN = 3
MISTAKES = 5
LINES = {
    "revenue": "Die Erlöse lagen",
    "gross_profit": "Das Bruttoergebnis lag",
    "operating_income": "Das Betriebsergebnis lag",
    "net_income": "Der Reingewinn lag",
    "cost_of_revenue": "Die Herstellkosten lagen",
}
# Tokens of thinking that are assumed for the round of tools, the report, the second reader and the mending.
THINKING = {"no thinking": (0, 0, 0, 0), "thinking": (500, 2_000, 4_000, 500)}


def tokens(value):
    return len(json.dumps(value, ensure_ascii=False)) // CHARACTERS_A_TOKEN


def hundred_claims(rows):
    """The report, and the corrections to it."""
    sections, corrections = ["# NVIDIA im Überblick"], []
    for number in range(20):
        row, sentences = rows[number % len(rows)], []
        for field, words in LINES.items():
            written = right = f"${row[field] / 1e6:,.0f}M"
            if field == "revenue" and number < MISTAKES:
                written = f"${row[field] / 1e6 + 111 * (number + 1):,.0f}M"
                corrections.append((written, right))
            sentences.append(f"{words} in jenem Geschäftsjahr bei [{written}](ev:E1.{field}[{row['key']}]).")
        sections.append(f"## {row['key']}\n\n{' '.join(sentences)}")
    return "\n\n".join(sections), corrections


def metered(replies, thinking, caches):
    """A script whose replies report their usage. A prompt that begins as an earlier one did reads that from cache."""
    earlier = []

    def reply(request):
        scripted = replies.pop(0)(request)
        blocks = [request.get("tools"), *request["system"], *(b for m in request["messages"] for b in m["content"])]
        marked = max(number for number, block in enumerate(blocks) if block and "cache_control" in block) + 1
        blocks = [{k: v for k, v in b.items() if k != "cache_control"} if isinstance(b, dict) else b for b in blocks]
        cached = blocks[: len(blocks) if "cache_control" in request else marked] if caches else []
        hit = max((prefix for prefix in earlier if cached[: len(prefix)] == prefix), key=len, default=[])
        earlier.append(cached)
        scripted.usage = {
            "cache_read_input_tokens": tokens(hit),
            "cache_creation_input_tokens": tokens(cached[len(hit) :]),
            "input_tokens": tokens(blocks[len(cached) :]),
            "output_tokens": tokens(scripted.blocks) + thinking[len(earlier) - 1],
        }
        return scripted

    return reply


def share_of_the_run(server, thinking, caches=True):
    from agent import runs
    from agent.evidence.session_store import SessionStore
    from agent.models import LedgerEntry, Session
    from tests.support.runs import answer

    corrections = []

    def write(request):
        rows = SessionStore(Session.objects.latest("created_at").id).get("E1").result.rows
        text, corrections[:] = hundred_claims(rows)
        return say(text)

    replies = [lambda request: tool_round(), write, reads(), lambda request: mends(*corrections)(request)]
    server.script = metered(replies, thinking, caches)
    run = answer(QUESTION)
    claims = runs.answer_of(run).report.claims
    assert [claim.status for claim in claims] == ["verified"] * 100 and not replies, run.error
    costs = defaultdict(Decimal)
    for entry in LedgerEntry.objects.filter(run_id=run.id):
        costs[entry.purpose] += entry.cost_usd
    asked = sum(claim.second_reader for claim in claims)
    print(f"{asked} read again. " + ", ".join(f"{purpose} ${cost:.4f}" for purpose, cost in costs.items()))
    return float(100 * (costs["review"] + costs["mend"]) / costs["answer"])


def main():
    with MessagesServer() as server, Mirror(SHARED) as mirror, tempfile.TemporaryDirectory() as home:
        os.environ.update(VQUANT_HOME=home, VQUANT_DATA_MIRROR=mirror.url, VQUANT_PROVIDERS="sec,yahoo,sample")
        os.environ.update(ANTHROPIC_BASE_URL=server.url, ANTHROPIC_API_KEY="benchmark", VQUANT_PROFILE="full")
        setup_django()
        migrate()
        for name, thinking in THINKING.items():
            report(f"The review over the rest of the run, {name}, %", share_of_the_run(server, thinking), at_most=15)
        thinking = THINKING["thinking"]
        print(f"With no prompt cache: {share_of_the_run(server, thinking, caches=False):.0f}%")
        os.environ["VQUANT_REVIEW_MODEL"] = "claude-opus-5-6"
        print(f"With the report's own model as the second reader: {share_of_the_run(server, thinking):.0f}%")


if __name__ == "__main__":
    main()
