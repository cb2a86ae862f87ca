"""What goes over the wire, against rules of the API that only show in a later request."""

import json

import pytest

from tests.support.messages import Raw, error, say, thinking, use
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


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "invalid_request_error", "Web search is not enabled for this organization."),
        error(
            400,
            "invalid_request_error",
            "tools.21: Input tag 'web_search_20250305' found using 'type' does not match any of the expected tags",
        ),
        Raw(b"""{"message": "tool type 'web_search_20250305' is not supported for this model"}""", 400),
        Raw(b"""{"error": "tool type 'web_search_20250305' is not allowed"}""", 403),
    ],
)
def test_an_organisation_or_gateway_without_web_search_still_gets_its_answer(claude, refusal):
    claude.script = lambda request: refusal if any("max_uses" in tool for tool in request["tools"]) else say("Fine.")
    run = answer()
    assert (run.status, answer("More?", session=run.session).status, len(claude.requests)) == ("done", "done", 3)


@pytest.mark.parametrize(
    "before_the_refusal",
    [[], [[say(thinking("Hm."), use("act"))]], [[error(400, "invalid_request_error", "No credit.")], []]],
    ids=["at once", "after tools", "after a failed attempt"],
)
def test_a_declined_turn_is_not_sent_again(claude, act, before_the_refusal):
    claude.script = [say(thinking("Hm."), "Cheap.")]
    session = answer("Is it cheap?").session
    *attempts, rounds = before_the_refusal or [[]]
    for script in (*attempts, [*rounds, say(stop="refusal")]):
        claude.script = list(script)
        declined = answer("Something forbidden", session=session)
    assert "declined" in declined.error

    claude.script = [say(thinking("Hm."), "Safe."), say("Growing.")]
    assert [answer(question, session=session).status for question in ("Is it safe?", "Growing?")] == ["done"] * 2
    sent = json.dumps(claude.requests[-2:])
    assert ("forbidden" in sent, "Cheap." in sent, "Safe." in sent) == (False, True, True)


def test_arguments_written_as_a_string_of_json_are_read(claude, act):
    claude.script = [say(use("call_tool", name="act", arguments='{"how": "refuse"}')), say("No.")]
    answer()
    assert "No such company" in results(claude.requests[1])[0]["content"]
