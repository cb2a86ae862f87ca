"""What goes over the wire, against rules of the API that only show in a later request."""

import pytest

from tests.support.messages import error, say, thinking, use
from tests.support.runs import answer, results

pytestmark = pytest.mark.django_db(transaction=True)


def marks(request):
    return [number for number, message in enumerate(request["messages"]) if "cache_control" in message["content"][-1]]


def test_a_reply_of_thinking_alone_does_not_spoil_the_session(claude):
    claude.script = [say(thinking("Hm.")), say(thinking("Right."), "Here."), say("Again.")]
    run = answer()
    assert (run.status, run.answer) == ("done", "Here.")
    assert answer("More?", session=run.session).status == "done"


def test_white_space_between_blocks_is_shown_but_not_sent_back(claude, act):
    claude.script = [say(thinking("Hm."), "\n\n", use("act")), say("One.", "\n\n", "Two."), say("Again.")]
    run = answer()
    assert run.answer == "One.\n\nTwo."
    assert answer("More?", session=run.session).status == "done"


@pytest.mark.parametrize(("tools", "marked"), [(9, []), (12, [0])])
def test_the_cache_is_pointed_to_an_entry_beyond_its_twenty_blocks(claude, act, tools, marked):
    claude.script = [say(thinking("Hm."), *(use("act") for _ in range(tools))), say("Done."), say("Again.")]
    run = answer()
    assert answer("More?", session=run.session).status == "done"
    assert [marks(request) for request in claude.requests] == [[], marked, []]


def test_an_organisation_without_web_search_still_gets_its_answer(claude):
    refusal = error(400, "invalid_request_error", "Web search is not enabled for this organization.")
    claude.script = lambda request: refusal if any("max_uses" in tool for tool in request["tools"]) else say("Fine.")
    run = answer()
    assert (run.status, answer("More?", session=run.session).status, len(claude.requests)) == ("done", "done", 3)


def test_arguments_written_as_a_string_of_json_are_read(claude, act):
    claude.script = [say(use("call_tool", name="act", arguments='{"how": "refuse"}')), say("No.")]
    answer()
    assert "No such company" in results(claude.requests[1])[0]["content"]
