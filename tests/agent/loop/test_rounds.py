import base64
import io
import json
from datetime import date
from decimal import Decimal

import pytest
from PIL import Image

from agent import runs
from agent.evidence.session_store import SessionStore
from agent.models import LedgerEntry
from tests.support.messages import error, say, thinking, use
from tests.support.mirror import on_recordings
from tests.support.runs import answer, results, scripted_tool, transcript
from tests.support.site import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


def test_text_of_every_round_stays_in_order_and_a_passing_remark_stays_out_of_the_exports(claude, act):
    claude.script = [
        say("Let me look that up.", use("act")),
        say("## Price\n\nIt closed at [$50.00](ev:E1.price).", use("act")),
        say("One more check.", use("act")),
        say("## Outlook\n\nSteady."),
    ]
    run = answer()
    assert run.status == "done"
    assert run.answer == "## Price\n\nIt closed at [$50.00](ev:E1.price).\n\n## Outlook\n\nSteady."
    assert transcript(run).opening_remarks == ["Let me look that up."]
    assert transcript(run).markdown(remarks=True).endswith("One more check.\n\n## Outlook\n\nSteady.")
    assert (run.claims_total, run.claims_verified) == (1, 1)


def test_each_kind_of_tool_failure_goes_back_to_the_model(claude):
    calls = [use("act", how="refuse"), use("nonesuch"), use("act", colour="red"), use("act", seconds=30)]
    claude.script = [say(*calls, use("act", how="crash"), use("act", how="exit")), say("I could not.")]
    with scripted_tool(timeout=1):
        run = answer()
    replies = results(claude.requests[1])
    assert run.status == "done"
    assert all(reply["is_error"] for reply in replies)
    causes = [
        "No such company",
        "no tool named nonesuch",
        "colour",
        "more than 1 seconds",
        "KeyError",
        "internal error",
    ]
    assert [cause in reply["content"] for cause, reply in zip(causes, replies, strict=True)] == [True] * 6
    assert "canary" not in json.dumps(claude.requests)


def test_evidence_is_numbered_in_the_order_requested_across_a_session(claude, act):
    claude.script = [say(use("act", seconds=0.2), use("act")), say("A."), say(use("call_tool", name="act")), say("B.")]
    first = answer()
    answer(session=first.session)
    assert [reply["content"][:2] for reply in results(claude.requests[1])] == ["E1", "E2"]
    assert results(claude.requests[3])[0]["content"].startswith("E3")
    assert SessionStore(first.session_id).get("E1").arguments["seconds"] == 0.2


@pytest.mark.parametrize("cap", [2, 6])
def test_tools_run_together_up_to_the_cap(claude, act, monkeypatch, cap):
    monkeypatch.setenv("VQUANT_TOOL_CONCURRENCY", str(cap))
    claude.script = [say(*(use("act", seconds=1 if cap == 6 else 0.3) for _ in range(6))), say("Done.")]
    answer()
    assert max(sum(start <= moment < end for start, end in act) for moment, _ in act) == cap


def test_the_prefix_is_frozen_and_cached_and_the_date_is_in_the_users_turn(claude, act, monkeypatch):
    claude.script = [say(thinking("Hm."), use("act")), say(thinking(""), "One."), say("Two.")]
    run = answer("First?")
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample")
    answer("Second?", session=run.session)
    first, second, third = claude.requests
    assert (first["system"], first["tools"]) == (third["system"], third["tools"])
    assert third["messages"][:3] == second["messages"]
    assert first["system"][0]["cache_control"] == first["cache_control"] == {"type": "ephemeral"}
    assert first["thinking"] == {"type": "adaptive", "display": "summarized"}
    today = run.created_at.date().isoformat()
    assert today in first["messages"][0]["content"][0]["text"]
    assert today not in json.dumps(first["system"])


def test_a_pinned_session_has_no_web_search_and_is_told_its_date(claude):
    claude.script = [say("Now."), say("Then.")]
    answer()
    answer(as_of=date(2024, 1, 15))
    assert ["web_search" in {tool["name"] for tool in request["tools"]} for request in claude.requests] == [True, False]
    assert "2024-01-15" in claude.requests[1]["messages"][0]["content"][0]["text"]


def test_web_search_can_be_switched_off(claude, monkeypatch):
    monkeypatch.setenv("VQUANT_WEB_SEARCH", "off")
    claude.script = [say("Fine.")]
    answer()
    assert "web_search" not in {tool["name"] for tool in claude.requests[0]["tools"]}


def test_at_the_cap_on_rounds_the_model_is_asked_for_its_answer(claude, act, monkeypatch):
    monkeypatch.setenv("VQUANT_MAX_ROUNDS", "3")
    claude.script = lambda request: say("In sum.") if "tool_choice" in request else say(use("act"))
    run = answer()
    assert (run.status, run.answer, len(claude.requests)) == ("done", "In sum.", 3)
    assert "final answer" in claude.requests[-1]["messages"][-1]["content"][-1]["text"]


def test_a_model_that_never_stops_calling_tools_stops_within_ten_cents_and_keeps_its_work(claude, act, monkeypatch):
    monkeypatch.setenv("VQUANT_RUN_BUDGET_USD", "0.10")
    claude.script = lambda request: say("## Finding\n\nIt is [$50](ev:E1.price).", use("act"))
    run = answer()
    spent = sum(entry.cost_usd for entry in LedgerEntry.objects.all())
    assert run.status == "over_budget"
    assert "$0.10" in run.error
    assert Decimal("0.02") < spent <= Decimal("0.10")
    assert run.answer.count("## Finding") == len(claude.requests)

    claude.script = [say("The rest.")]
    assert answer("Continue.", session=run.session).status == "done"


def test_stop_during_tools_answers_every_call_and_a_follow_up_works(claude, act):
    claude.script = [say(thinking("Hm."), use("act"), use("act", seconds=60)), say("Carrying on.")]

    def stop_after_the_quick_one(run):
        wait_until(lambda: run.calls.exclude(reply="").exists())
        runs.stop(run)

    run = answer(during=stop_after_the_quick_one)
    assert run.status == "cancelled"
    assert wait_until(lambda: len(act) == 2, 20)
    assert answer("Go on", session=run.session).status == "done"
    assert [reply.get("is_error", False) for reply in results(claude.requests[1])] == [False, True]


def test_stop_in_mid_stream_keeps_the_text_and_charges_an_estimate(claude):
    claude.script = [say("A" * 400 + " and then more", hold_at="then", piece=10)]

    def stop_when_written(run):
        wait_until(lambda: "A" * 400 in transcript(run).markdown(remarks=True))
        runs.stop(run)

    run = answer(during=stop_when_written)
    entry = LedgerEntry.objects.get()
    assert (run.status, run.answer) == ("cancelled", "A" * 400)
    assert (entry.outcome, entry.estimated, entry.output_tokens) == ("stopped", True, 100)


@pytest.mark.parametrize("fault", ["end", "drop", "overloaded"])
def test_a_stream_that_breaks_is_retried_and_its_text_replaced(claude, fault):
    claude.script = [say("This text never ends properly.", piece=5, fault=(5, fault)), say("Whole.")]
    run = answer()
    assert (run.status, run.answer) == ("done", "Whole.")
    assert list(LedgerEntry.objects.order_by("id").values_list("attempt", "outcome")) == [(1, "failed"), (2, "done")]


def test_lasting_overload_fails_with_its_cause(claude):
    claude.script = lambda request: error(529, "overloaded_error", "Overloaded")
    run = answer()
    assert (run.status, run.error, len(claude.requests)) == ("failed", "The model is overloaded.", 4)


def test_a_long_retry_after_is_reported_and_not_slept(claude):
    claude.script = [error(429, "rate_limit_error", "Slow down.", retry_after=3600)]
    assert "3600 seconds" in answer().error


@pytest.mark.parametrize(
    "broken",
    [
        say(use("act") | {"raw": '{"how": "wo'}),
        say(use("act") | {"raw": "{nonsense"}),
        say(use("act"), stop="max_tokens"),
        say(use("act"), stop="schema_enforcement_failed"),
        say(use("act"), fault=(3, "end")),
    ],
)
def test_a_half_written_call_is_never_run(claude, act, broken):
    claude.script = [broken, say("Without tools, then.")]
    assert answer().answer == "Without tools, then."
    assert act == []


def test_near_the_context_limit_the_run_carries_on_from_a_summary(claude, act, monkeypatch):
    monkeypatch.setenv("VQUANT_CONTEXT_TOKENS", "100000")
    claude.script = [
        say(thinking("Hm."), use("act"), usage={"input_tokens": 90_000}),
        say("The price is in E1."),
        say("It is [$50.00](ev:E1.price)."),
    ]
    run = answer("What is the price?")
    (carried,) = claude.requests[2]["messages"]
    assert "The price is in E1." in carried["content"][0]["text"]
    assert carried["content"][-1]["text"].endswith("What is the price?")
    assert (run.answer, run.claims_verified) == ("It is [$50.00](ev:E1.price).", 1)
    assert list(LedgerEntry.objects.order_by("id").values_list("purpose", flat=True)) == ["answer", "summary", "answer"]
    assert run.messages.count() == 5


def test_an_image_goes_to_the_model(claude):
    picture = io.BytesIO()
    Image.new("RGB", (3000, 1500), "red").save(picture, "PNG")
    claude.script = [say("A red square.")]
    answer("What is this?", [("chart.PNG", picture.getvalue())])
    source = claude.requests[0]["messages"][0]["content"][0]["source"]
    sent = Image.open(io.BytesIO(base64.b64decode(source["data"])))
    assert (source["media_type"], sent.size, sent.getpixel((0, 0))[:3]) == ("image/png", (2000, 1000), (255, 0, 0))


def test_a_local_server_gets_a_short_prompt_and_costs_nothing(claude, monkeypatch):
    monkeypatch.delenv("VQUANT_PROFILE")
    claude.front_page = b"Ollama is running"
    claude.script = [say("Hello.")]
    answer()
    (request,) = claude.requests
    assert len(json.dumps(request)) < 5_000
    assert not {"thinking", "output_config", "cache_control"} & set(request)
    assert LedgerEntry.objects.get().cost_usd == 0


@on_recordings
def test_eight_long_histories_reach_the_model_as_digests_and_python_whole(claude, mirror):
    symbols = ["NVDA", "AAPL", "MSFT", "AMZN", "JPM", "XOM", "COST", "MMM"]
    prices = (mirror.market / "prices/daily/NVDA.csv").read_text().splitlines()
    window = {"start": prices[-2_500][:10], "end": prices[-1][:10]}
    code = "def main(): return {'bars': sum(len(evidence(f'E{n}')) for n in range(1, 9))}"
    claude.script = [
        say(*(use("get_price_history", symbol=symbol, **window) for symbol in symbols)),
        say(use("run_python", code=code)),
        say("Done."),
    ]
    answer()
    for number, reply in enumerate(results(claude.requests[1]), 1):
        assert len(reply["content"]) <= 3_000
        assert f'evidence("E{number}")' in reply["content"]
    assert "bars = 20000" in results(claude.requests[2])[0]["content"]


def test_a_figure_that_the_report_does_not_place_stays_out_of_it(claude):
    claude.script = [say(use("draw_chart", kind="line", symbol="NVDA")), say("It rose.")]
    run = answer()
    assert [len(card.figures) for card in transcript(run).cards.values()] == [1]
    assert (run.answer, runs.report_of(run).figures) == ("It rose.", [])
