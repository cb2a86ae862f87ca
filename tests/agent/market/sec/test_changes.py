import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.evidence.redline import redline
from agent.evidence.result import ToolError
from agent.market.sec.rewording import find_changes
from agent.tools.toolbox import all_tools, new_context
from tests.support.market import run
from tests.support.mirror import on_recordings
from tests.support.sec import FILER, filed_document, serve_filings

SUPPLY = "We buy wafers from two foundries in Taiwan. A fire at either would halt our shipments for months."
RIVALS = "Larger rivals can cut their prices for longer than we can. Some customers design chips of their own."
STAFF = "As of January 28, 2024, we had 900 engineers. Competition for them rose in fiscal year 2024."
TARIFFS = "New tariffs on imported semiconductors could raise the cost of every product that we sell."
VIRUS = "The pandemic has closed our offices, and may delay the roll-out of networks by carriers."


def kinds(now, before):
    return [(change.kind, change.text or change.was) for change in find_changes(now, before)]


def test_moved_paragraphs_and_new_dates_are_no_change():
    redated = STAFF.replace("January 28, 2024", "February 2, 2025").replace("year 2024", "year 2025")
    assert kinds([redated, RIVALS, SUPPLY], [SUPPLY, RIVALS, STAFF]) == []


@pytest.mark.parametrize(("was", "now"), [("900", "1,200"), ("900", "2,000"), ("$2024", "$2025"), ("rose", "fell")])
def test_one_changed_figure_or_word_is_a_change(was, now):
    before = STAFF.replace("900", was) if was.startswith("$") else STAFF
    (change,) = find_changes([before.replace(was, now)], [before])
    assert (change.kind, change.was) == ("changed", before)


def test_a_new_subject_comes_before_a_rewording():
    reworded = SUPPLY.replace("two foundries", "three foundries")
    assert kinds([reworded, TARIFFS], [SUPPLY, VIRUS]) == [
        ("added", TARIFFS),
        ("removed", VIRUS),
        ("changed", reworded),
    ]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.permutations([SUPPLY, RIVALS, STAFF, VIRUS]), st.lists(st.booleans(), min_size=7, max_size=7))
def test_splitting_joining_and_moving_paragraphs_hides_nothing_and_adds_nothing(order, breaks):
    sentences = " ".join(order).replace(". ", ".\n").split("\n")
    joined = "".join(sentence + ("\n" if cut else " ") for sentence, cut in zip(sentences, breaks, strict=True))
    assert kinds([*joined.strip().split("\n"), TARIFFS], [SUPPLY, RIVALS, STAFF, VIRUS]) == [("added", TARIFFS)]


WORDS = st.lists(st.sampled_from(["we", "may", "not", "sell", "chips"]), max_size=30).map(" ".join)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(WORDS, WORDS)
def test_a_redline_holds_both_texts(was, now):
    stretches = redline({"change": "changed", "text": now, "was": was})
    assert " ".join(text for kind, text in stretches if kind != "removed") == now
    assert " ".join(text for kind, text in stretches if kind != "added") == was


def serve_years(sec, **risks_by_document):
    filings = [
        ("0000000007-25-000002", "10-K/A", "2025-04-01", "2025-02-02", "amended.htm"),
        ("0000000007-25-000001", "10-K", "2025-03-01", "2025-02-02", "now.htm"),
        ("0000000007-24-000001", "10-K", "2024-03-01", "2024-01-28", "before.htm"),
    ]
    serve_filings(sec, *filings)
    for name, risks in risks_by_document.items():
        paragraphs = "".join(f"<p>{risk}</p>" for risk in risks)
        page = f"<p><b>Item 1A. Risk Factors</b></p>{paragraphs}<p><b>Item 2. Properties</b></p><p>In {name}.</p>"
        sec.override(f"/{name}.htm$", f"<html><body>{page}</body></html>", content_type="text/html")


def test_the_tool_compares_an_item_with_the_year_before(sec):
    reworded = SUPPLY.replace("two", "three")
    serve_years(sec, now=[RIVALS, reworded, TARIFFS], before=[SUPPLY, RIVALS, VIRUS])
    evidence = new_context().run("compare_filings", {"symbol": FILER})
    assert [(row["change"], row["text"], row["was"]) for row in evidence.result.rows] == [
        ("added", TARIFFS, None),
        ("removed", VIRUS, VIRUS),
        ("changed", reworded, SUPPLY),
    ]
    filed = {passage.text: passage.origin.filed for passage in evidence.result.passages}
    assert filed == {TARIFFS: "2025-03-01", reworded: "2025-03-01", VIRUS: "2024-03-01", SUPPLY: "2024-03-01"}
    assert "[-two-] {+three+} foundries" in all_tools()["compare_filings"].digest(evidence)


def test_a_first_filing_and_a_missing_item_say_so(sec):
    serve_years(sec, now=[RIVALS], before=[RIVALS])
    with pytest.raises(ToolError, match="no 10-K from a year before the one filed 2024-03-01"):
        run("compare_filings", as_of="2024-12-31", symbol=FILER)
    with pytest.raises(ToolError, match=r"In the 10-K filed 2025-03-01.*7A"):
        run("compare_filings", symbol=FILER, item="7A")


@on_recordings
def test_nvidias_largest_new_risk_of_2025_is_the_ai_diffusion_rule(sec, shared):
    sec.override("/nvda-20240128.htm$", filed_document(shared, "nvda-10-k-fy2024.html"), content_type="text/html")
    first, *_ = run("compare_filings", as_of="2025-03-03", symbol="NVDA").rows
    assert first["change"] == "added"
    assert first["text"].startswith("On January 15, 2025, the USG published the “AI Diffusion” IFR")
