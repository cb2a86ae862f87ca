"""A team's installation under test: a scripted run that halts in mid-report, and what must be true once it is over."""

import asyncio
import contextlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from types import SimpleNamespace

from agent.progress.transcript import Transcript
from tests.support.messages import say, use
from tests.support.services import query
from tests.support.site import wait_until
from tests.support.visitor import Watched

WORDS = [f"w{first}{second}" for first in "abcdefgh" for second in "abcdefghijklmnopqrst"]
REPORT = " ".join(WORDS)
HALT_AT, SEEN_BY_THEN = WORDS[80], WORDS[70]
USAGE = {"input_tokens": 1_000, "output_tokens": 500}
# claude-opus-4-8 lists at $5 and $25 a million tokens.
MODEL = "claude-opus-4-8"
INPUT_PRICE, OUTPUT_PRICE = Decimal(5) / 10**6, Decimal(25) / 10**6


def script(request):
    if len(request["messages"]) == 1:
        return say(use("get_quote", symbol="NVDA"), use("get_rsi", symbol="NVDA"), usage=USAGE)
    return say(REPORT, hold_at=HALT_AT, pace=0.01, usage=USAGE)


@contextlib.contextmanager
def halted_runs(model, visitor, count=2):
    """Runs with open sockets, halted in mid-report. On leaving, they carry on and their sockets must finish."""
    model.release = threading.Event()
    model.requests.clear()
    runs = {visitor.ask("Review NVDA")[1]: Watched() for _ in range(count)}

    async def watch():
        async with asyncio.timeout(200):
            await asyncio.gather(*(visitor.watch(run_id, watched) for run_id, watched in runs.items()))

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(asyncio.run, watch())
        try:
            wait_until(lambda: all(SEEN_BY_THEN in "".join(watched.frames) for watched in runs.values()), 120)
            yield runs
        finally:
            model.release.set()
        watching.result()


def assert_whole(url, model, runs):
    """Each run finished with its report, once, in the log, the history and the page, and each call has one charge."""
    charges = []
    for run_id, watched in runs.items():
        assert query(url, "SELECT status, answer FROM agent_run WHERE id = %s", run_id) == [("done", REPORT)]
        rows = query(url, "SELECT type, step, data FROM agent_event WHERE run_id = %s ORDER BY id", run_id)
        log = Transcript(SimpleNamespace(type=kind, step=step, data=json.loads(data)) for kind, step, data in rows)
        assert [part.text for part in log.parts] == [REPORT]
        assert [card.state for card in log.cards.values()] == ["done", "done"]
        assert [row[0] for row in rows if row[0] in ("tools", "done")] == ["tools", "done"] and rows[-1][0] == "done"
        steps = query(url, "SELECT step FROM agent_message WHERE run_id = %s ORDER BY id", run_id)
        assert [step for (step,) in steps] == ["question", "round-1", "round-1-results", "round-2"]
        assert watched.frames[-1].count(REPORT) == 1 and 'data-status="done"' in watched.frames[-1]
        columns = "outcome, input_tokens, output_tokens, cost_usd, counted_usd, estimated"
        charges += query(url, f"SELECT {columns} FROM agent_ledgerentry WHERE run_id = %s", run_id)
    # A call that is cut off before its reply starts has a row with no tokens, and may never have reached the model.
    assert sum(tokens_in > 0 for _, tokens_in, *_ in charges) <= len(model.requests) <= len(charges)
    assert sum(outcome == "done" for outcome, *_ in charges) >= 2 * len(runs)
    for outcome, tokens_in, tokens_out, cost, counted, estimated in charges:
        assert outcome != "open"
        assert (tokens_in, tokens_out) == (1_000, 500) or estimated or (outcome != "done" and cost == 0)
        assert cost == counted == tokens_in * INPUT_PRICE + tokens_out * OUTPUT_PRICE
