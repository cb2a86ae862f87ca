"""Questions as people type them. Expected figures are those printed in the companies' filings."""

from datetime import date

import pytest

from agent.analyst import next_move
from agent.analyst.planning import Situation
from agent.analyst.recipes import RECIPES, Order
from agent.analyst.understanding.measures import ASKABLE
from agent.analyst.understanding.request import understand
from tests.support.analyst import ask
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
        (["nvda revenue fy24", "ok and apple"], "$391,035 million"),
        (["nvda revenue fy25", "how fast did that grow"], f"{130_497 / 60_922 - 1:.2%}"),
        (["nvda revenue fy24", "how does that compare to apple"], "$391,035 million"),
    ],
)
def test_shorthand_slips_and_follow_ups_are_read(filings, questions, first_number):
    answer = ask(questions[-1], earlier=questions[:-1])
    assert (answer.claims[0].text, answer.unconfirmed) == (first_number, [])


def test_the_reading_names_what_was_mended_and_what_was_passed_over(filings):
    answer = ask("dude what was nvda's revnue in FY2024")
    assert "`revenue` · `NVDA` · `in FY2024`" in answer.reading
    assert "took `revnue` for `revenue`" in answer.reading and "did not know `dude`" in answer.reading


def test_what_is_offered_after_a_refusal_is_answered(filings):
    refusal = ask("nvda recurring revenue in FY2024")
    assert (refusal.claims, refusal.offers[0]) == ([], "Show the Revenue of NVDA in FY2024")
    assert ask(refusal.offers[0]).claims[0].text == "$60,922 million"


def test_a_tool_with_no_recipe_is_found_by_its_own_words(mirror):
    assert ask("any insider selling at NVDA lately?").calls[-1].name == "get_insider_trades"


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
    answer = ask("Which has the highest volatility?", earlier=["Compare ^GSPC and NVDA"])
    assert answer.opening.startswith("NVDA had the highest annualised volatility")
