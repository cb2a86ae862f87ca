"""Every recorded stream and error body, through the real SDK and the loop."""

import json
from decimal import Decimal

import anthropic
import httpx2
import pytest

from agent.ledger.prices import Usage
from agent.loop.streamed_message import StreamedMessage
from agent.models import LedgerEntry
from tests.support.messages import Raw, say, use
from tests.support.runs import answer, results, transcript

pytestmark = pytest.mark.django_db(transaction=True)

ANSWERS = ["text", "thinking", "redacted_thinking", "thinking_tool_use_answer", "tool_use_answer"]
ANSWERS += ["cache_read", "cache_write_1h"]
CALLS = {"thinking_tool_use": 1, "tool_use": 1, "parallel_tool_use": 2, "tool_empty_input": 1, "tool_search": 1}
REFUSALS = ["refusal", "synthetic_refusal_after_output"]
RETRIED = ["max_tokens_in_tool_input", "synthetic_overloaded_midstream", "empty_content"]
OTHERS = ["max_tokens_in_text", "web_search_citations", "pause_turn", "pause_turn_resumed"]

# Anthropic's list prices in dollars per million tokens: input, output, cache read, 5-minute write, 1-hour write.
LIST_PRICES = {
    "claude-haiku-4-5": ("1", "5", "0.10", "1.25", "2"),
    "claude-sonnet-4": ("3", "15", "0.30", "3.75", "6"),
    "claude-3-7-sonnet": ("3", "15", "0.30", "3.75", "6"),
    "claude-opus-4-8": ("5", "25", "0.50", "6.25", "10"),
}
SONNET_4_5_ABOVE_200K = ("6", "22.50", "0.60", "7.50", "12")


@pytest.fixture
def streams(shared):
    return shared / "anthropic" / "streams"


@pytest.fixture
def recorded(streams):
    return lambda name: Raw((streams / f"{name}.sse").read_bytes())


def events_of(reply):
    return [json.loads(line[5:]) for line in reply.body.decode().splitlines() if line.startswith("data:")]


def streamed(reply, key):
    return "".join(event["delta"].get(key, "") for event in events_of(reply) if event["type"] == "content_block_delta")


def test_every_recording_is_covered_here(streams):
    assert {path.stem for path in streams.glob("*.sse")} == {*ANSWERS, *CALLS, *REFUSALS, *RETRIED, *OTHERS}


@pytest.mark.parametrize("name", ANSWERS)
def test_an_answer_is_kept_whole_and_its_thinking_returned_untouched(claude, recorded, name):
    reply = recorded(name)
    claude.script = [reply, say("Next.")]
    run = answer()
    assert (run.status, run.answer) == ("done", streamed(reply, "text").strip())
    assert transcript(run).thinking == streamed(reply, "thinking")

    answer(session=run.session)
    returned = claude.requests[1]["messages"][1]["content"]
    opened = [event["content_block"] for event in events_of(reply) if event["type"] == "content_block_start"]
    assert [(block["type"], block.get("data")) for block in returned] == [(b["type"], b.get("data")) for b in opened]
    assert "".join(block.get("signature", "") for block in returned) == streamed(reply, "signature")


@pytest.mark.parametrize("name", [*ANSWERS, *CALLS, *REFUSALS, *OTHERS, "empty_content"])
def test_a_message_is_put_together_as_the_sdk_would(recorded, name):
    ours = StreamedMessage()
    for event in events_of(recorded(name)):
        ours.add(event)
    reply = httpx2.Response(200, content=recorded(name).body, headers={"content-type": "text/event-stream"})
    http = httpx2.Client(transport=httpx2.MockTransport(lambda request: reply))
    client = anthropic.Anthropic(api_key="none", base_url="http://127.0.0.1", http_client=http)
    with client.messages.stream(model="any", max_tokens=1, messages=[]) as stream:
        theirs = stream.get_final_message().to_dict(warnings=False)
    for field in ("content", "model", "stop_reason", "stop_details"):
        assert ours.message.get(field) == theirs.get(field)
    assert Usage.from_api(ours.message["usage"]) == Usage.from_api(theirs["usage"])


@pytest.mark.parametrize("name", CALLS)
def test_each_recorded_call_gets_one_result(claude, recorded, name):
    claude.script = [recorded(name), say("Done.")]
    assert answer().status == "done"
    opened = [event.get("content_block", {}) for event in events_of(recorded(name))]
    asked = [block["id"] for block in opened if block.get("type") == "tool_use"]
    assert len(asked) == CALLS[name]
    assert [result["tool_use_id"] for result in results(claude.requests[1])] == asked


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_discards_the_partial_output(claude, recorded, name):
    claude.script = [recorded(name)]
    run = answer()
    assert (run.status, run.answer, run.calls.count()) == ("failed", "", 0)
    assert "declined" in run.error


@pytest.mark.parametrize("name", RETRIED)
def test_an_unusable_reply_is_followed_by_another_request(claude, recorded, name):
    claude.script = [recorded(name), say("Whole.")]
    run = answer()
    first, second = claude.requests
    assert (run.status, run.answer, run.calls.count()) == ("done", "Whole.", 0)
    assert (second["max_tokens"] > first["max_tokens"]) == (name == "max_tokens_in_tool_input")
    assert (second["messages"] != first["messages"]) == (name == "empty_content")


def test_text_cut_at_the_token_limit_says_so(claude, recorded):
    claude.script = [recorded("max_tokens_in_text")]
    text = answer().answer
    assert text.startswith(streamed(recorded("max_tokens_in_text"), "text").strip())
    assert "cut short" in text


def test_a_web_search_shows_its_sources_and_returns_its_encrypted_parts(claude, recorded):
    claude.script = [recorded("web_search_citations"), say("Next.")]
    run = answer()
    assert "https://www.ruby-lang.org/en/downloads/" in transcript(run).sources
    assert "](https://www.ruby-lang.org/en/downloads/)" in run.answer
    assert [(card.name, card.state) for card in transcript(run).cards.values()] == [("web_search", "done")]
    answer(session=run.session)
    for key in ('"encrypted_content"', '"encrypted_index"'):
        assert json.dumps(claude.requests[1]).count(key) == recorded("web_search_citations").body.decode().count(key)


def test_a_paused_turn_is_resent_with_no_user_message(claude, recorded):
    claude.script = [recorded("pause_turn"), recorded("pause_turn_resumed")]
    run = answer()
    assert run.status == "done"
    assert [message["role"] for message in claude.requests[1]["messages"]] == ["user", "assistant"]
    assert claude.requests[1]["messages"][-1]["content"][-1]["type"] == "server_tool_use"
    assert {card.state for card in transcript(run).cards.values()} == {"done"}


def test_a_follow_up_works_after_a_run_ended_on_an_unresolved_search(claude, recorded, monkeypatch):
    monkeypatch.setenv("VQUANT_MAX_ROUNDS", "1")
    claude.script = [recorded("pause_turn"), say("Next.")]
    assert answer(session=answer().session).status == "done"


@pytest.mark.parametrize("name", [*ANSWERS, *CALLS, *OTHERS[:3], "max_tokens_in_tool_input", "empty_content"])
def test_the_ledger_equals_the_list_price_of_the_recorded_usage(claude, recorded, name, monkeypatch):
    monkeypatch.setenv("VQUANT_RUN_BUDGET_USD", "50")
    claude.script = [recorded(name), *([recorded("pause_turn_resumed")] if name == "pause_turn" else [say("Done.")])]
    replies = [reply for reply in claude.script if isinstance(reply, Raw)]
    answer()
    for reply, entry in zip(replies, LedgerEntry.objects.order_by("id"), strict=False):
        events = events_of(reply)
        model, usage = events[0]["message"]["model"], events[0]["message"]["usage"]
        usage |= next(event["usage"] for event in events if event["type"] == "message_delta")
        hour = usage.get("cache_creation", {}).get("ephemeral_1h_input_tokens", 0)
        read, written = usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"]
        counts = (usage["input_tokens"], usage["output_tokens"], read, written - hour, hour)
        prices = next(prices for prefix, prices in LIST_PRICES.items() if model.startswith(prefix))
        if model.startswith("claude-sonnet-4-5") and usage["input_tokens"] > 200_000:
            prices = SONNET_4_5_ABOVE_200K
        searches = usage.get("server_tool_use", {}).get("web_search_requests", 0)
        tokens = sum(count * Decimal(price) for count, price in zip(counts, prices, strict=True)) / 1_000_000
        assert (entry.model, entry.input_tokens, entry.output_tokens) == (model, *counts[:2])
        assert (entry.cache_read_tokens, entry.cache_write_tokens, entry.searches) == (read, written, searches)
        assert entry.cost_usd == tokens + searches * Decimal("0.01")


def recorded_error(streams, name):
    return Raw((streams / "errors" / f"{name}.json").read_bytes(), int(name[:3]))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("401_bad_key", "ANTHROPIC_API_KEY"),
        ("404_unknown_model", "claude-opus-5-6 was not found"),
        ("400_effort_unsupported", "effort level"),
        ("400_schema_root_not_object", "input_schema"),
        ("400_too_many_strict_tools", "Too many strict tools"),
        ("400_tool_pairing", "tool_use_id"),
        ("400_prompt_too_long", "too long"),
    ],
)
def test_a_refused_request_names_its_cause_and_keeps_the_question(claude, streams, name, cause):
    claude.script = [recorded_error(streams, name)]
    run = answer("Is it cheap?")
    assert (run.status, run.question, LedgerEntry.objects.get().cost_usd) == ("failed", "Is it cheap?", 0)
    assert cause in run.error


def test_a_rate_limit_is_retried(claude, streams):
    claude.script = [recorded_error(streams, "429_rate_limit"), say("Now.")]
    assert answer().answer == "Now."


def test_a_prompt_that_is_too_long_is_summarised(claude, streams, act):
    claude.script = [say(use("act")), recorded_error(streams, "400_prompt_too_long"), say("Summary."), say("Answer.")]
    assert answer().answer == "Answer."
    assert len(claude.requests[-1]["messages"]) == 1


def test_stale_thinking_is_dropped_from_then_on(claude, streams):
    claude.script = [recorded_error(streams, "400_thinking_prefix_changed"), say("One."), say("Two.")]
    answer(session=answer().session)
    assert ["block_binding" in request["thinking"] for request in claude.requests] == [False, True, True]
    assert claude.headers[2]["anthropic-beta"] == "thinking-binding-controls-2026-08-01"
