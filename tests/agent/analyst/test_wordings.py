"""Questions as people type them. Expected figures are those printed in the companies' filings."""

from dataclasses import replace
from datetime import date

import pytest

from agent.analyst import next_move
from agent.analyst.planning import Outcome, Situation
from agent.analyst.recipes import RECIPES, Order
from agent.analyst.understanding.measures import ASKABLE
from agent.analyst.understanding.request import understand
from agent.evidence.result import Origin
from agent.evidence.store import MemoryStore
from tests.support.analyst import Answer, ask
from tests.support.evidence import make
from tests.support.mirror import on_recordings

PRICES = b"Date,Close\n2024-06-06,99\n2024-06-07,100\n2024-06-10,101\n"


@pytest.fixture
def filings(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample")


@pytest.mark.parametrize("name", [name for name, recipe in RECIPES.items() if recipe.wording and name != "files"])
def test_an_order_is_read_back_as_its_recipe(name):
    request = understand(Order(name, ("NVDA",), ("revenue",)).question, [])
    assert (name in request.topics, request.unknown) == (True, [])


def test_every_measure_of_the_vocabulary_can_be_asked_for_by_its_label():
    read = {name: understand(Order("figures", ("NVDA",), (name,)).question, []) for name in ASKABLE if name != "shares"}
    assert [name for name, request in read.items() if request.measures != [ASKABLE[name]] or request.unknown] == []


@pytest.mark.parametrize(
    ("questions", "first_number"),
    [
        (["yo whats nvidias rev in fy24 pls"], "$60,922 million"),
        (["nvdia revnue fy24"], "$60,922 million"),
        (["how much money did apple make in 2024"], "$93,736 million"),
        (["nvda revenue fy24", "fy23?"], "$26,974 million"),
        (["nvda revenue fy25", "and the year before?"], "$60,922 million"),
        (["nvda revenue fy25", "how does that compare with the year before"], f"{130_497 / 60_922 - 1:.2%}"),
        (["apple net income fy24", "as a percentage of revenue?"], f"{93_736 / 391_035:.2%}"),
        (["nvda revenue fy24", "ok and apple"], "$391,035 million"),
        (["nvda revenue fy25", "how fast did that grow"], f"{130_497 / 60_922 - 1:.2%}"),
        (["nvda revenue fy24", "how does that compare to apple"], "$391,035 million"),
    ],
)
def test_shorthand_slips_and_follow_ups_are_read(filings, questions, first_number):
    answer = ask(questions[-1], earlier=questions[:-1])
    assert (answer.claims[0].text, answer.unconfirmed) == (first_number, [])


def test_dividends_after_a_statement_line_are_those_paid_by_the_same_company():
    earlier = ["how much stock did AAPL buy back in fy24"]
    text = next_move(Situation("what about dividends", date(2026, 1, 1), frozenset(), [], earlier)).text
    assert "`dividends paid` · `AAPL` · `in FY2024`" in text


@pytest.mark.parametrize("question", ["what about zorblax", "Risk report on Zorblax"])
def test_a_name_that_is_not_found_is_declined_and_the_session_keeps_its_company(filings, question):
    answer = ask(question, earlier=["AAPL revenue in FY2024"])
    assert answer.claims == [] and answer.offers and all("AAPL" in offer for offer in answer.offers)


def test_a_follow_up_changes_the_confidence_of_a_value_at_risk():
    earlier = ["What's the 10-day 99% VaR of AAPL?"]
    situation = Situation("redo it at 95%", date(2026, 1, 1), frozenset({"value_at_risk"}), [], earlier)
    arguments = next_move(situation).calls[0].arguments
    assert [arguments[name] for name in ("symbol", "confidence", "horizon")] == ["AAPL", 0.95, 10]


@pytest.mark.parametrize("question", ["throw NVDA in there too", "toss in NVDA"])
def test_a_company_that_is_thrown_in_is_added(question):
    situation = Situation(question, date(2026, 1, 1), frozenset({"get_income_statement"}), [], ["AAPL revenue"])
    assert [call.arguments["symbol"] for call in next_move(situation).calls] == ["AAPL", "NVDA"]


def test_bs_beside_an_option_is_the_formula():
    request = understand("BS put S=245 K=230 90 days iv 25% r 4%", [])
    assert (request.symbols, request.unknown, request.settings["option"]["spot"]) == ([], [], 245)


@pytest.mark.parametrize(
    ("question", "measures"),
    [
        ("Summarize NVDA's latest quarterly earnings.", []),
        ("a summary of NVDA earnings in Q3 FY2025", []),
        ("Summarize NVDA's earnings per share", ["eps_diluted"]),
        ("NVDA earnings in FY2024", ["net_income"]),
    ],
)
def test_a_summary_of_earnings_is_the_earnings_note(question, measures):
    request = understand(question, [])
    assert ("earnings" in request.topics, [each.name for each in request.measures]) == (not measures, measures)


@pytest.mark.parametrize(
    "question", ["NVDA opex q4 vs q3 fy25", "anything new in NVDA's risk factors vs last years 10k?"]
)
def test_vs_with_one_company_is_no_comparison_with_peers(question):
    move = next_move(Situation(question, date(2026, 1, 1), frozenset()))
    assert move.text.partition("\n")[0] in ("# NVDA: operating expenses", "# NVDA: risk factors")


def answer_from(question, line, **statements):
    """Each company's income statement is given as rows of period, last day, revenue and that line, in millions."""
    situation, store = Situation(question, date(2025, 3, 3), frozenset({"get_income_statement"})), MemoryStore()
    outcomes = []
    for call in next_move(situation).calls:
        symbol = call.arguments["symbol"]
        evidence = make(
            store.reserve(),
            call.name,
            title=f"{symbol} income statement",
            values={"symbol": symbol},
            rows=[
                {"key": key, "period_end": end, "revenue": revenue * 10**6, line: amount * 10**6}
                for key, end, revenue, amount in statements[symbol]
            ],
            units={"revenue": "USD", line: "USD"},
            origins={"FY2025Q4": {line: Origin(note="FY2025 − nine months")}},
        )
        store.put(evidence)
        outcomes.append(Outcome(call, evidence))
    return Answer(next_move(replace(situation, rounds=[outcomes])).text, [outcomes], store)


def test_a_remark_does_not_run_into_the_last_item_of_a_list():
    quarters = [
        ("FY2025Q4", "2025-01-26", 39_331, 28_723),
        ("FY2025Q3", "2024-10-27", 35_082, 26_156),
        ("FY2025Q2", "2024-07-28", 30_040, 22_574),
    ]
    answer = answer_from("nvda gm% last 3 quarters", "gross_profit", NVDA=quarters)
    assert "\n\nA fourth quarter is" in answer.text and answer.unconfirmed == []


def test_a_ranking_by_share_of_revenue_is_confirmed():
    answer = answer_from(
        "Compare R&D as a percentage of revenue for NVDA and AAPL in FY2024",
        "research_and_development",
        NVDA=[("FY2024", "2024-01-28", 60_922, 8_675)],
        AAPL=[("FY2024", "2024-09-28", 391_035, 31_370)],
    )
    assert answer.opening.startswith("NVDA had the highest R") and answer.unconfirmed == []
    assert [claim.text for claim in answer.claims] == [f"{8_675 / 60_922:.2%}", f"{31_370 / 391_035:.2%}"]


def test_the_latest_close_is_confirmed_after_another_measure(filings):
    answer = ask("NVDA P/E and latest close", as_of=date(2025, 3, 3))
    assert ("The latest closing price of NVDA" in answer.text, answer.unconfirmed) == (True, [])


def test_everyday_words_for_paths_leverage_and_a_trend_are_read():
    assert understand("monte carlo NVDA 1 yr out, 10k sims", []).settings["simulation"]["paths"] == 10_000
    asked = {"how leveraged is AAPL? d/e is fine": "debt_to_equity", "are inventories piling up at NVDA?": "inventory"}
    for question, name in asked.items():
        request = understand(question, [])
        assert ([each.name for each in request.measures], request.unknown) == ([name], [])


def test_the_reading_names_what_was_mended_and_what_was_passed_over(filings):
    answer = ask("dude what was nvda's revnue in FY2024")
    assert "`revenue` · `NVDA` · `in FY2024`" in answer.reading
    assert "took `revnue` for `revenue`" in answer.reading and "did not know `dude`" in answer.reading


def test_what_is_offered_after_a_refusal_is_answered(filings):
    refusal = ask("nvda recurring revenue in FY2024")
    assert (refusal.claims, refusal.offers[0]) == ([], "Show the Revenue of NVDA in FY2024")
    assert ask(refusal.offers[0]).claims[0].text == "$60,922 million"


@pytest.mark.parametrize(
    "question", ["any insider selling at NVDA lately?", "NVDA insider trades", "Any insider trading at NVDA?"]
)
def test_a_tool_with_no_recipe_is_found_by_its_own_words(mirror, question):
    assert ask(question).calls[-1].name == "get_insider_trades"


def test_new_files_take_the_place_of_the_last_company():
    question, files = "a risk report and a GARCH fit", {"a.csv": PRICES, "b.csv": PRICES}
    answer = ask(question, earlier=["Price of NVDA"], attachments=files, without={"fit_garch", "value_at_risk"})
    assert {call.arguments["symbol"] for call in answer.calls if call.name == "risk_metrics"} == set(files)


def test_a_file_or_an_image_that_is_not_used_is_named():
    situation = Situation("Why?", date(2026, 1, 1), frozenset(), images=["chart.png"])
    assert "takes a model, so I did not use `chart.png`" in next_move(situation).text
    assert "did not use `a.csv`" in ask("Price of NVDA", attachments={"a.csv": PRICES}).reading


def test_a_part_that_a_file_cannot_give_is_not_dropped_unsaid():
    answer = ask("Describe my portfolio and run a Monte Carlo", attachments={"h.csv": b"Symbol,Qty\nNVDA,3\n"})
    assert "(Monte Carlo) cannot be had from h.csv" in answer.text


def test_giving_the_column_answers_the_question_before():
    files = {"p.csv": b"Data,Otwarcie,Kurs\n2022-02-01,1,100\n2024-02-01,1,121\n"}
    assert ask("Use the Kurs column", earlier=["What is the return?"], attachments=files).claims[0].text == "21.00%"


def test_a_review_as_of_a_day_opens_with_that_days_price():
    answer = ask("Review NVDA as of March 8, 2024", without={"draw_chart"})
    assert answer.claims[0].text == "$87.53" and "February 2025" not in answer.text.partition("## Technicals")[2]


def test_a_follow_up_changes_one_input_of_a_dcf():
    earlier = ["DCF of NVDA with 15% growth and a 10% discount rate"]
    situation = Situation("What about 20% growth?", date(2026, 1, 1), frozenset({"value_dcf"}), [], earlier)
    assert next_move(situation).calls[0].arguments == {"symbol": "NVDA", "growth": 0.2, "discount_rate": 0.1}


@on_recordings
@pytest.mark.parametrize(
    ("question", "as_of", "expected"),
    [
        ("How did NVDA do last quarter?", date(2025, 9, 1), "$46,743 million"),
        ("Write an earnings note on NVDA", date(2025, 9, 1), "$46,743 million"),
        ("How much stock did Apple buy back in FY2025?", None, "$90,711 million"),
        ("what's apple's net cash position", date(2025, 9, 1), f"${101_698 - 36_269 - 19_103:,} million"),
        ("NVDA gross margin trend last 8 quarters", date(2025, 9, 1), f"{33_853 / 46_743:.2%}"),
        ("NVDA data center revenue last quarter", date(2025, 9, 1), "$41,096 million"),
        ("AAPL vs GOOGL on EV/EBITDA and FCF yield", date(2025, 9, 1), "free cash flow yield of GOOGL is"),
        ("SNOW stock comp as a percent of revenue", date(2025, 9, 1), f"{1_479_314 / 3_626_396:.2%}"),
        ("10 year treasury yield", date(2024, 12, 31), "4.58%"),
        ("NVDA's smallest segment", date(2025, 9, 1), "is Graphics"),
    ],
)
def test_an_analysts_usual_questions_are_answered(question, as_of, expected):
    answer = ask(question, as_of=as_of, without={"draw_chart"})
    assert (expected in answer.opening, answer.unconfirmed) == (True, [])


def test_a_superlative_ranks_by_a_measure_of_risk():
    answer = ask("Which had the highest volatility in 2018?", earlier=["Compare ^GSPC and NVDA"])
    assert answer.opening.startswith("NVDA had the highest annualised volatility")
