"""Citations with no text. The expected numbers are worked by hand from the figures in `tests.support.evidence`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports.markdown import read_markdown
from tests.agent.checking.test_false_alarms import SOURCES
from tests.support.evidence import checked, make

CITED = {
    "revenue": "E1.revenue[FY2025]",
    "growth": "E1.revenue[FY2025]/E1.revenue[FY2024]-1",
    "fall": "E8.close[2025-02-14]/E8.close[2025-02-12]-1",
    "margin": "E1.gross_profit[FY2025]/E1.revenue[FY2025]",
    "points": "E1.gross_profit[FY2025]/E1.revenue[FY2025]-E1.gross_profit[FY2024]/E1.revenue[FY2024]",
}


def report(text, **options):
    return checked(text.format(**CITED), *SOURCES, **options)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Revenue was [](ev:{revenue}).", "Revenue was $130.5B."),
        ("Revenue grew [ ](ev:{growth}).", "Revenue grew 114.2%."),
        ("[](ev:({growth})*100)", "114.2%"),
        ("[](ev:({revenue}-E1.revenue[FY2024])/E1.revenue[FY2024])", "114.2%"),
        ("[](ev:({revenue}/E1.revenue[FY2023])^(1/2)-1)", "120.0%"),
        ("[](ev:{revenue}-E1.revenue[FY2024])", "$69.6B"),
        ("[](ev:{revenue}/E1.revenue[FY2024])", "2.14x"),
        ("Gross margin was [](ev:{margin}).", "Gross margin was 75.0%."),
        ("Gross margin rose [](ev:{points}).", "Gross margin rose 2.3 percentage points."),
        ("[](ev:E2.price/E1.eps_diluted[FY2025])", "17.0x"),
        ("[](ev:E2.price*E2.shares/{revenue})", "0.040x"),
        ("[](ev:E2.pe_ratio/(E2.growth*100))", "5.65x"),
        ("[](ev:E10.receivables[FY2025Q4]/E10.revenue[FY2025Q4]*91) days", "40 days"),
        ("[](ev:E3.market_cap[OSTR.L])", "£21.0B"),
        ("[](ev:E4.price)", "£2.50"),
        ("[](ev:E7.upside_pct)", "22.5%"),
        ("[](ev:E2.shares) shares", "105.0M shares"),
        ("The price fell [](ev:{fall}).", "The price fell 20.0%."),
        ("It was a [](ev:{fall}) decline.", "It was a 20.0% decline."),
        ("The change was [](ev:{fall}).", "The change was −20.0%."),
        ("It had growth of [](ev:{fall}).", "It had growth of −20.0%."),
        ("It made a loss of [](ev:E2.net_income).", "It made a loss of $163.0M."),
        ("Sell [](ev:E11.trade_value[HVC]).", "Sell $9,980.00."),
        ("−[](ev:{fall})", "−20.0%"),
        ("$[](ev:{revenue})", "$130.5B"),
        ("[](ev:{revenue}/1e9) billion", "$130.5 billion"),
        ("[](ev:{growth})%", "114.2%"),
        ("up [](ev:{points}) bps", "up 227 bps"),
        ("up [](ev:{points}) points", "up 2.3 points"),
        ("[](ev:E2.pe_ratio) times earnings", "45.2 times earnings"),
        ("It went from [](ev:E1.revenue[FY2024]) to **[](ev:{revenue})**", "It went from $60.9B to $130.5B"),
        ("| | FY2025 |\n|-|-|\n| Revenue ($M) | [](ev:{revenue}) |", "FY2025\nRevenue ($M)\n130,497"),
        ("| $M | FY2025 |\n|-|-|\n| EPS | [](ev:E1.eps_diluted[FY2025]) |", "$M\nFY2025\nEPS\n$2.94"),
        ("| Item | Change |\n|-|-|\n| Gross margin | [](ev:{points}) |", "Item\nChange\nGross margin\n2.3 pp"),
    ],
)
def test_the_server_writes_the_number_to_suit_its_measure_and_its_words(text, shown):
    written = report(text)
    assert (written.text, {claim.status for claim in written.claims}) == (shown, {"verified"})


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[](ev:E2.price*100)", "$5,000.00"),
        ("$[](ev:5000*(1+E2.growth))", "$5,400"),
        ("$[](ev:1000*(1+E2.growth))", "$1,080"),
    ],
)
def test_a_typed_quantity_is_kept_and_makes_the_number_an_assumption(text, shown):
    written = report(text)
    assert (written.text, written.claims[0].status) == (shown, "assumed")


@pytest.mark.parametrize(
    "text",
    [
        "The price rose [](ev:{fall}).",
        "Revenue fell [](ev:{growth}).",
        "Net income was [](ev:{revenue}).",
        "FY2024 revenue was [](ev:{revenue}).",
        "Revenue was €[](ev:{revenue}).",
    ],
)
def test_wrong_words_around_a_written_number_are_flagged(text):
    assert [claim.status for claim in report(text).claims] == ["mismatch"]


@pytest.mark.parametrize(
    "reference",
    [
        "E99.price",
        "E1.revenue[FY2031]",
        "E6",
        "E7.text",
        "assumed",
        "",
        "E2.price/0",
        "E4.price+E2.price",
        "E2.price/1e3",
    ],
)
def test_a_reference_that_gives_no_number_is_a_flagged_gap(reference):
    written = checked(f"It was [](ev:{reference}).")
    [claim] = written.claims
    assert (written.text, claim.status, claim.text) == ("It was [missing].", "unsourced", "[missing]")
    assert claim.reason
    assert r"It was \[missing\]." in written.markdown


def test_with_no_evidence_at_hand_the_gap_still_shows():
    assert read_markdown("It was [](ev:E1.price).").text == "It was [missing]."


def test_titles_captions_footnotes_formulas_and_the_markdown_get_the_number():
    written = report(
        "# Up [](ev:{growth})\n\n![Now [](ev:E2.price)](figure:E7.1)\n\n\\(m = [](ev:{margin})\\)[^a]\n\n"
        "[^a]: Of [](ev:{revenue})."
    )
    assert (written.title, written.figures[0].caption) == ("Up 114.2%", "Now $50.00")
    assert [claim.text for claim in written.claims] == ["114.2%", "$50.00", "75.0%", "$130.5B"]
    assert written.markdown.startswith("# Up 114.2%\n")
    assert "ev:" not in written.markdown


def test_while_it_streams_a_number_is_absent_or_whole():
    text = "Revenue grew [](ev:{growth}) in all".format(**CITED)
    shown = {checked(text[:end], partial=True).text for end in range(12, text.index(" in all") + 1)}
    assert shown == {"Revenue grew", "Revenue grew 114.2%"}


@given(
    st.floats(1e-4, 1e14) | st.floats(-1e14, -1e-4),
    st.sampled_from(["USD", "JPY", "GBp", "USD/share", "fraction", "percent", "multiple", "shares", "count", None]),
    st.sampled_from(["It was {}.", "({})", "| A | B |\n|-|-|\n| It | {} |"]),
)
def test_any_value_is_written_so_that_it_verifies(value, unit, text):
    source = make("E9", values={"x": value}, units={"x": unit} if unit else {})
    assert [claim.status for claim in checked(text.format("[](ev:E9.x)"), source).claims] == ["verified"]


@given(*[st.text("$€(−-+.,1 %xBe)", max_size=5)] * 2)
def test_whatever_touches_an_empty_citation_the_report_is_read(before, after):
    assert "ev:" not in checked(f"It was {before}[](ev:E2.price){after}").text
