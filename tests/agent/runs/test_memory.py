"""The agent's way to its user's earlier work, through the real loop and a scripted model."""

import json
from datetime import UTC, date, datetime

import pytest

from agent import runs
from agent.evidence.result import ToolError
from agent.market.routing import Market
from agent.models import Run, WatchedCompany
from agent.tools.toolbox import all_tools, new_context, offered_tools
from tests.support.accounts import member
from tests.support.memory import THEN, earlier_report
from tests.support.messages import say, use
from tests.support.runs import answer, results

pytestmark = pytest.mark.django_db(transaction=True)
PERSONAL = [name for name, declared in all_tools().items() if declared.personal]


def asked(claude, owner, tool, text="Done.", as_of=None, **arguments):
    """The run, and what the model was told by the tool. Its result is E1."""
    claude.script = [say(use("call_tool", name=tool, arguments=arguments)), say(text)]
    run = answer("What did I say?", owner_id=owner and owner.id, as_of=as_of)
    return run, json.dumps(results(claude.requests[-1]))


def recalling(claude, owner, earlier, text):
    return runs.answer_of(asked(claude, owner, "read_report", text, id=str(earlier.id))[0]).report


def test_a_user_finds_their_own_reports_and_theses_and_nobody_elses(claude):
    ann, bob = member("ann"), member("bob")
    own, others = earlier_report(ann), earlier_report(bob)
    bob.watchlist.create(symbol="AMD", thesis="Moats matter", thesis_saved_at=THEN)
    ann.watchlist.create(symbol="NVDA", thesis="Moats last", thesis_saved_at=THEN)
    for arguments in ({}, {"query": "MOAT"}, {"symbol": "nvda"}):
        told = asked(claude, ann, "search_memory", **arguments)[1]
        assert str(own.id) in told and "NVDA,thesis" in told
        assert str(others.id) not in told and "AMD" not in told
    assert str(own.id) not in asked(claude, ann, "search_memory", query="moat pineapple")[1]
    assert str(own.id) not in asked(claude, ann, "search_memory", symbol="AMD")[1]
    assert "Moats last" in (told := asked(claude, ann, "get_watchlist")[1]) and "AMD" not in told
    for wrong in (str(others.id), "nonsense"):
        assert "no such report" in asked(claude, ann, "read_report", id=wrong)[1]


def test_a_session_as_of_a_past_date_sees_nothing_later(claude):
    ann = member("ann")
    own = earlier_report(ann)
    later = datetime(2025, 6, 1, 12, tzinfo=UTC)
    ann.watchlist.create(symbol="NVDA", created_at=THEN, thesis="Hindsight", thesis_saved_at=later)
    ann.watchlist.create(symbol="AMD", created_at=later)
    before, on_the_day = date(2025, 3, 2), THEN.date()
    assert str(own.id) not in asked(claude, ann, "search_memory", as_of=before)[1]
    assert "no such report" in asked(claude, ann, "read_report", as_of=before, id=str(own.id))[1]
    assert "130.5B" in asked(claude, ann, "read_report", as_of=on_the_day, id=str(own.id))[1]
    told = asked(claude, ann, "get_watchlist", as_of=on_the_day)[1]
    assert "NVDA" in told and "AMD" not in told and "Hindsight" not in told
    assert "NVDA,thesis" not in asked(claude, ann, "search_memory", as_of=on_the_day, query="hindsight")[1]


def test_there_is_no_memory_without_a_user(claude):
    ownerless = earlier_report(None)
    _, told = asked(claude, None, "read_report", id=str(ownerless.id))
    assert "only in the web app" in told and "search_memory" not in json.dumps(claude.requests[-1]["system"])
    assert offered_tools(Market(), has_user=False).keys().isdisjoint(PERSONAL)
    for name in ("search_memory", "get_watchlist", "review_watchlist"):
        with pytest.raises(ToolError, match="only in the web app"):
            new_context().run(name, {})


def test_memory_adds_no_declared_tool(claude):
    asked(claude, member("ann"), "get_watchlist")
    request = claude.requests[0]
    assert {tool["name"] for tool in request["tools"]}.isdisjoint(PERSONAL)
    assert all(f"{name}(" in json.dumps(request["system"]) for name in PERSONAL)


def test_an_old_number_is_confirmed_and_shown_with_its_date(claude):
    ann = member("ann")
    earlier = earlier_report(ann)
    assert "[$130.5B](ev:ID.revenue_1)" in asked(claude, ann, "read_report", id=str(earlier.id))[1].replace("\\", "")
    report = recalling(claude, ann, earlier, "NVDA's revenue was [$130.5B](ev:E1.revenue_1) in FY2025.")
    assert (report.claims[0].verdict, report.claims[0].value) == ("verified", 130_497e6)
    assert report.text == "NVDA's revenue was $130.5B (as of 2025-03-03) in FY2025."
    assert report.notices == ["Some numbers are from earlier reports, as they stood on 2025-03-03."]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("On 3 March 2025 NVDA traded at [$50.00](ev:E1.price_3).", "verified"),
        ("NVDA trades at [$50.00](ev:E1.price_3).", "unconfirmed"),
        ("NVDA's revenue is [$130.5B](ev:E1.revenue_1).", "unconfirmed"),
        ("NVDA's revenue grew [114.2%](ev:E1.figure_2) in FY2025.", "verified"),
        ("NVDA's net income was [$130.5B](ev:E1.revenue_1) in FY2025.", "mismatch"),
        ("NVDA's revenue was [$130.5B](ev:E1.revenue_1) in FY2024.", "mismatch"),
        ("NVDA's revenue was [$140.5B](ev:E1.revenue_1) in FY2025.", "mismatch"),
        ("NVDA's net income was [$72.9B](ev:E1.net_income_4) in FY2025.", "doubtful"),
    ],
)
def test_an_old_number_is_checked_as_what_it_was(claude, text, verdict):
    ann = member("ann")
    report = recalling(claude, ann, earlier_report(ann), text)
    assert [claim.verdict for claim in report.claims if "3 March" not in claim.text] == [verdict]
    assert ("as of 2025-03-03" in report.text) != ("3 March" in text)


def test_a_number_that_was_flagged_or_assumed_never_comes_back_verified(claude):
    ann = member("ann")
    earlier = earlier_report(ann)
    then = {claim.text: claim.status for claim in runs.answer_of(earlier).report.claims}
    assert (then["$57.25"], then["$61.50"], then["9.25%"]) == ("unsourced", "mismatch", "assumed")
    references = ["E1", "E2", "E1.title", "E1.quote[{}]", *(f"E1.price_{number}" for number in range(1, 9))]
    text = "\n\n".join(
        f"The target was [{number}](ev:{reference.format(number)})."
        for number in ("$57.25", "$61.50", "9.25%")
        for reference in references
    )
    claims = recalling(claude, ann, earlier, text).claims
    assert len(claims) == 36 and {claim.status for claim in claims} == {"unsourced", "mismatch"}


def test_a_number_in_a_thesis_is_no_source(claude):
    ann = member("ann")
    ann.watchlist.create(symbol="NVDA", thesis="My target is $212.50", thesis_saved_at=THEN)
    run, _ = asked(claude, ann, "get_watchlist", "My target is [$212.50](ev:E1).")
    assert [claim.status for claim in runs.answer_of(run).report.claims] == ["unsourced"]


def test_a_number_that_is_recalled_twice_keeps_its_first_date(claude):
    ann = member("ann")
    text = "NVDA's revenue was [$130.5B](ev:E1.revenue_1) in FY2025."
    second, _ = asked(claude, ann, "read_report", text, id=str(earlier_report(ann).id))
    (claim,) = recalling(claude, ann, second, text).claims
    assert (claim.verdict, claim.cited[0].recalled) == ("verified", "2025-03-03")


def test_an_old_price_keeps_its_own_day(claude):
    ann = member("ann")
    earlier = written_on_sample_data(claude, ann)
    assert recalling(claude, ann, earlier, "It was [$138.85](ev:E1.price_1).").text.endswith("(as of 2025-02-14).")


def written_on_sample_data(claude, owner):
    return asked(claude, owner, "get_quote", "It is at [](ev:E1.price).", symbol="NVDA")[0]


def test_the_copy_of_a_share_is_not_the_readers_own_report(claude):
    ann = member("ann")
    copy = earlier_report(ann)
    Run.objects.filter(id=copy.id).update(shared_by={"author": "bob", "firm": "", "date": "2025-03-01"})
    assert str(copy.id) not in asked(claude, ann, "search_memory")[1]


def test_a_proposal_saves_nothing(claude):
    run, told = asked(claude, member("ann"), "propose_watch", symbol="nvda", thesis="Buy")
    assert "Nothing is saved" in told and not WatchedCompany.objects.exists()
    assert run.proposals.get().terms == {"symbol": "NVDA", "thesis": "Buy", "replacing": ""}
