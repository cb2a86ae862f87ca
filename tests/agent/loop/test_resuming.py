import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent import runs
from agent.database import lease
from agent.database.threads import db_blocking
from agent.evidence.result import Evidence, Result, Source
from agent.evidence.session_store import SessionStore
from agent.loop.steps import Steps
from agent.models import ToolCall
from agent.runs.rounds import play
from tests.support.messages import say, use
from tests.support.runs import results, scripted_tool
from tests.support.site import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


class Crash(BaseException):
    pass


class Engine:
    """Remembers steps by their order, as DBOS does."""

    def __init__(self):
        self.names, self.outcomes = [], []

    def play(self, run):
        position = -1

        async def checkpoint(step, *arguments):
            nonlocal position
            position += 1
            if position == len(self.names):
                self.outcomes.append(await step(*arguments))
                self.names.append(step.__name__)
            assert self.names[position] == step.__name__
            return self.outcomes[position]

        return asyncio.run(play(run.id, checkpoint))


async def crash(*arguments):
    raise Crash


@pytest.mark.parametrize("call_steps", [None, 0, 2, 3])
def test_a_call_is_repeated_by_what_it_stored_and_not_by_its_step(claude, monkeypatch, call_steps):
    """Earlier releases stored the model's step before its tools ran, and then a step for each call."""
    claude.script = [say(*(use("act") for _ in range(3))), say("Done.")]
    run, engine = runs.ask("Go"), Engine()
    with monkeypatch.context() as patched, pytest.raises(Crash):
        patched.setattr(Steps, "run_tools", crash)
        engine.play(run)
    if call_steps is not None:
        engine.names = ["ask_model", *["run_tool"] * call_steps]
        engine.outcomes = [(None, [call.id for call in run.calls.all()]), *[None] * call_steps]
    # One call had finished, one had stored only its evidence, and one had done nothing.
    ToolCall.objects.filter(evidence_id="E1").update(reply="Answered before.")
    earlier = Result(values={"price": 7.0}, source=Source(provider="test"))
    SessionStore(run.session_id).put(Evidence(id="E2", tool="act", arguments={}, result=earlier))

    with scripted_tool() as spans:
        assert engine.play(run) == "done"
    first, second, third = (result["content"] for result in results(claude.requests[-1]))
    assert first == "Answered before." and "price = 7" in second and "price = 50" in third
    assert (len(spans), len(claude.requests)) == (1, 2)


def test_a_round_is_one_step_that_an_earlier_release_can_read(claude):
    claude.script = [say(use("act"), use("act")), say("Done.")]
    engine = Engine()
    with scripted_tool():
        engine.play(runs.ask("Go"))
    assert engine.names == ["ask_model", "ask_model", "finish"]
    assert engine.outcomes[:2] == [(None, []), (("done", ""), [])]


def test_a_round_whose_lease_is_lost_among_its_tools_is_not_remembered_as_done(claude):
    claude.script = [say(use("act", seconds=30)), say("Done.")]
    run, engine = runs.ask("Go"), Engine()

    def adopt():
        wait_until(lambda: db_blocking(run.events.filter(type="tool_start").exists))
        db_blocking(lease.claim, run.id)

    with scripted_tool(), ThreadPoolExecutor() as pool:
        pool.submit(adopt)
        assert engine.play(run) is None
    assert engine.names == []
