"""Whatever goes wrong, every tool_use has exactly one tool_result in the next message."""

import asyncio
import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent import runs
from agent.database.threads import db
from agent.models import LedgerEntry
from agent.runs.rounds import play
from tests.support.messages import error, say, thinking, use
from tests.support.runs import answer, scripted_tool

pytestmark = pytest.mark.django_db(transaction=True)

calls = st.sampled_from(
    [
        ("act", {}),
        ("act", {"how": "refuse"}),
        ("act", {"how": "crash"}),
        ("act", {"seconds": 5}),
        ("act", {"seconds": "soon"}),
        ("call_tool", {"name": "act"}),
        ("call_tool", {"name": 7}),
        ("nonesuch", {}),
    ]
).map(lambda call: use(call[0], **call[1]))
stops = st.sampled_from([None] * 6 + ["max_tokens", "refusal", "end_turn", "schema_enforcement_failed", "a_new_reason"])
faults = st.none() | st.none() | st.tuples(st.integers(0, 14), st.sampled_from(["end", "drop", "overloaded"]))
streams = st.builds(
    lambda asked, stop, fault: say(thinking("Hm."), "Looking.", *asked, stop=stop, fault=fault),
    st.lists(calls, min_size=1, max_size=4),
    stops,
    faults,
)
errors = st.sampled_from([error(529, "overloaded_error", "Busy"), error(403, "permission_error", "No")])


class Crash(BaseException):
    pass


@settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    script=st.lists(streams | streams | streams | errors, min_size=1, max_size=4),
    mishap=st.sampled_from(["none", "stop", "crash", "bug"]),
    at_step=st.integers(1, 5),
    after=st.sampled_from([0, 0.005, 0.03]),
)
def test_the_history_stays_valid_under_random_faults(claude, script, mishap, at_step, after):
    pending = list(script)
    claude.script = lambda request: pending.pop(0) if pending else say(thinking("So."), "Done.")
    run, steps = runs.ask("Why?"), []

    async def checkpoint(step, *arguments):
        steps.append(step)
        if len(steps) != at_step or mishap == "none" or step.__name__ == "finish":
            return await step(*arguments)
        if mishap == "bug":
            raise ZeroDivisionError
        work = asyncio.ensure_future(step(*arguments))
        await asyncio.sleep(after)
        if mishap == "crash":
            raise Crash
        await db(runs.stop, run)
        return await work

    with scripted_tool(timeout=0.1):
        with contextlib.suppress(Crash):
            asyncio.run(play(run.id, checkpoint))
        asyncio.run(play(run.id))
        pending.clear()
        follow_up = answer("And now?", session=run.session)

    run.refresh_from_db()
    history = [block for message in run.session.messages.all() for block in message.content]
    asked = [block["id"] for block in history if block["type"] == "tool_use"]
    assert [block["tool_use_id"] for block in history if block["type"] == "tool_result"] == asked
    assert claude.violations == []
    assert (run.active, follow_up.status) == (False, "done")
    assert [event.type for event in run.events.all()].count("done") == 1
    assert not LedgerEntry.objects.filter(outcome="open").exists()
