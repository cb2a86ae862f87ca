from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.analyst import next_move
from agent.analyst.planning import Situation
from agent.analyst.understanding.request import understand
from tests.support.analyst import ask


@pytest.mark.parametrize(
    "question",
    [
        "Price a 6-month 105 call, spot 100, volatility 25%, rate 4%",
        "Value a call with 25% volatility, 4% interest rate, a $105 strike, half a year left and the stock at $100",
        "call option S=100 K=105 T=0.5 r=0.04 sigma=0.25",
        "A stock trades at $100. What is a six-month $105 call worth if vol is 25 percent and risk-free rate is 4%?",
    ],
)
def test_an_options_terms_are_read_in_any_order(question):
    request = understand(question, [])
    terms = [request.settings["option"][name] for name in ("kinds", "spot", "strike", "years", "volatility", "rate")]
    assert (terms, request.unknown, request.symbols) == ([["call"], 100, 105, 0.5, 0.25, 0.04], [], [])


@pytest.mark.parametrize(
    "question",
    [
        "DCF of NVDA with 15% growth for 10 years, a 9.5% discount rate and 3% terminal growth",
        "NVDA 10-year dcf: terminal growth 3% WACC 9.5% growth of 15%",
    ],
)
def test_a_dcfs_rates_go_to_their_own_names(question):
    expected = {"growth": 0.15, "discount_rate": 0.095, "terminal_growth": 0.03, "years": 10}
    assert understand(question, []).settings["dcf"] == expected


@pytest.mark.parametrize(
    "words", ["Q4 FY2025", "q4 2025", "4Q25", "FY25 Q4", "FY2025Q4", "the fourth quarter of fiscal 2025", "Q4'25"]
)
def test_a_quarter_is_read_however_it_is_spelled(words):
    request = understand(f"NVDA revenue in {words}", [])
    assert ([(period.year, period.quarter) for period in request.when.periods], request.unknown) == ([(2025, 4)], [])


@pytest.mark.parametrize("words", ["2024-03-18", "March 18th, 2024", "18 Mar 2024", "3/18/2024", "18.03.2024"])
def test_a_date_is_read_however_it_is_spelled(words):
    assert [period.last for period in understand(f"NVDA close on {words}", []).when.periods] == [date(2024, 3, 18)]


def test_the_longest_question_gets_a_bounded_round():
    question = "Compare " + ", ".join(f"Firm{chr(97 + n % 26)}{chr(97 + n // 26 % 26)}" for n in range(2_400))
    assert len(next_move(Situation(question, date(2026, 1, 1), frozenset({"search_symbols"}))).calls) == 12


PHRASES = (
    "TSLA|TSLA|p.csv|h.csv|price|close|return|revenue growth|RSI|since|from|to|and|last 0 days"
    "|2023|1900|February 30, 2024|2024-02-29|last 9999 years|YTD|CAGR|May 2020|at the end of|<b>|`|[|$5"
    "|Q4|FY25|2099"
)
FILES = {"p.csv": b"Date,Close\n2024-01-02,0\n2024-01-03,11\n", "h.csv": b"Symbol,Qty\nNVDA,3\n"}


@settings(max_examples=25)
@given(st.lists(st.sampled_from(PHRASES.split("|")), min_size=1, max_size=5))
def test_any_jumble_of_phrases_ends_in_a_report_with_no_doubtful_number(phrases):
    answer = ask(" ".join(phrases), attachments=FILES, without={"value_at_risk", "risk_metrics", "draw_chart"})
    assert "No language model wrote this report" in answer.text
    assert answer.doubtful == []
