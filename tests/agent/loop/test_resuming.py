import asyncio

import pytest

from agent import runs
from agent.evidence.result import Evidence, Result, Source
from agent.evidence.session_store import SessionStore
from agent.models import ToolCall
from agent.runs.rounds import play
from tests.support.messages import say, use
from tests.support.runs import results, scripted_tool

pytestmark = pytest.mark.django_db(transaction=True)


class Crash(BaseException):
    pass


class Engine:
    """Remembers steps by their order, as DBOS does, and can crash once it has so many."""

    def __init__(self):
        self.names, self.outcomes = [], []

    def play(self, run, crash_after=None):
        position = -1

        async def checkpoint(step, *arguments):
            nonlocal position
            position += 1
            if position == len(self.names):
                self.outcomes.append(await step(*arguments))
                self.names.append(step.__name__)
            assert self.names[position] == step.__name__
            if len(self.names) == crash_after:
                raise Crash
            return self.outcomes[position]

        return asyncio.run(play(run.id, checkpoint))


def test_a_call_is_repeated_by_what_it_stored_and_not_by_its_step(claude):
    claude.script = [say(*(use("act") for _ in range(3))), say("Done.")]
    run, engine = runs.ask("Go"), Engine()
    with pytest.raises(Crash):
        engine.play(run, crash_after=1)
    # Each call has its step, but one had finished, one had stored only its evidence, and one had done nothing.
    engine.names += ["run_tool"] * 3
    engine.outcomes += [None] * 3
    ToolCall.objects.filter(evidence_id="E1").update(reply="Answered before.")
    earlier = Result(values={"price": 7.0}, source=Source(provider="test"))
    SessionStore(run.session_id).put(Evidence(id="E2", tool="act", arguments={}, result=earlier))

    with scripted_tool() as spans:
        assert engine.play(run) == "done"
    first, second, third = (result["content"] for result in results(claude.requests[-1]))
    assert first == "Answered before." and "price = 7" in second and "price = 50" in third
    assert len(spans) == 1


def test_a_run_has_the_steps_of_the_first_release(claude):
    claude.script = [say(use("act"), use("act")), say("Done.")]
    engine = Engine()
    with scripted_tool():
        engine.play(runs.ask("Go"))
    assert engine.names == ["ask_model", "run_tool", "run_tool", "ask_model", "finish"]
