import json
import re
from datetime import date

import pandas as pd
import pytest

from agent.analyst import next_move
from agent.analyst.planning import Outcome, Situation
from agent.checking.reading import read
from tests.support.analyst import ask
from tests.support.sec import refuse_undeclared_tools
from tests.support.yahoo import serve_chart

pytestmark = pytest.mark.slow
REVIEW = "Review NVDA: its fundamentals, its technicals and a Monte Carlo of the price"
POSITIONS = {"held.csv": b"Symbol,Quantity,Market Value\nNVDA,100,13885\nAAPL,40,9784\nSPY,20,12194\nCash,,500\n"}


def arguments(answer, tool):
    return next(call.arguments for call in answer.calls if call.name == tool)


def figures(answer):
    return re.findall(r"\(figure:(E\d+\.\d)\)", answer.text)


def test_a_review_takes_few_rounds_and_every_number_is_sourced(mirror):
    answer = ask(REVIEW)
    assert len(answer.rounds) <= 3
    assert {call.name for call in answer.calls} >= {
        *("get_income_statement", "get_balance_sheet", "get_cash_flow", "get_key_metrics", "get_company_profile"),
        *("get_peers", "get_news", "get_quote", "get_price_history", "get_rsi", "get_macd", "simulate_paths"),
    }
    assert answer.unconfirmed == []
    assert ("$130,497 million", "verified") in [(claim.text, claim.status) for claim in answer.claims]
    assert "Revenue was [$130,497 million]" in answer.opening
    assert re.findall(r"!\[NVDA: ([a-z ]+)\]\(figure", answer.text)[:3] == ["share price", "revenue growth", "margins"]


def test_a_review_on_sample_data_says_what_it_lacks():
    answer = ask(REVIEW)
    assert "No data for the financial statements. None of the data providers" in answer.text
    assert answer.text.count("**Not available:**") == 1 and "## Peers" not in answer.text
    assert "NVDA prices end on 14 February 2025" in answer.text
    assert "RSI of NVDA was" in answer.text and "MACD of NVDA was" in answer.text
    assert (len(figures(answer)), answer.doubtful) == (3, [])


# Hull, Options, Futures, and Other Derivatives: the worked example of the Black–Scholes formulas.
@pytest.mark.parametrize(("kind", "price"), [("call", 4.76), ("put", 0.81)])
def test_an_option_is_priced_from_plain_words(kind, price):
    answer = ask(f"Price a {kind} with spot $42, strike $40, 10% interest rate, 20% volatility and 6 months to expiry")
    assert (float(answer.claims[0].text), answer.doubtful) == (pytest.approx(price, abs=0.005), [])


def test_a_price_implies_its_volatility():
    answer = ask("Implied volatility of a 1-year call priced at 10.4506, spot 100, strike 100, rate 5%")
    assert (answer.claims[0].text, answer.doubtful) == ("20.00%", [])


def test_an_option_with_terms_missing_asks_for_them():
    assert "does not give the strike and the time to expiry" in ask("Price a call on NVDA").opening


@pytest.mark.parametrize(
    ("question", "tool", "expected"),
    [
        ("Monte Carlo of NVDA over 6 months with 2,000 paths", "simulate_paths", {"days": 126, "paths": 2000}),
        ("Fit a GARCH model to NVDA with Student's t errors", "fit_garch", {"distribution": "t"}),
        (
            "10-day 99% parametric VaR of NVDA in 2023",
            "value_at_risk",
            {"horizon": 10, "confidence": 0.99, "method": "parametric", "start": "2023-01-01"},
        ),
        ("NVDA's beta against SPY", "risk_metrics", {"symbol": "NVDA", "benchmark": "SPY"}),
        ("VaR of 60% NVDA and 40% SPY", "value_at_risk", {"symbols": ["NVDA", "SPY"], "weights": [0.6, 0.4]}),
        ("Correlation of NVDA, AAPL and SPY", "correlation", {"symbols": ["NVDA", "AAPL", "SPY"]}),
        ("Risk report on my portfolio", "value_at_risk", {"symbols": ["held.csv"]}),
        ("Compare nvidia, AAPL and $googl", "compare_companies", {"symbols": ["NVDA", "AAPL", "GOOGL"]}),
        ("DCF of NVDA with 15% growth and a 10% discount rate", "value_dcf", {"growth": 0.15, "discount_rate": 0.1}),
        (
            "Optimise my portfolio for minimum variance, at most 60% in each",
            "optimize_portfolio",
            {"symbols": ["held.csv"], "objective": "min_variance", "max_weight": 0.6},
        ),
    ],
)
def test_a_calculation_runs_as_asked_and_is_fully_cited(mirror, question, tool, expected):
    answer = ask(question, attachments=POSITIONS)
    assert arguments(answer, tool).items() >= expected.items()
    assert [outcome.error for outcome in answer.rounds[-1] if outcome.error] == []
    assert answer.unconfirmed == [] and "verified" in {claim.status for claim in answer.claims}
    assert "did not understand" not in answer.text


def test_a_price_file_is_used_with_the_column_and_date_order_that_the_question_names():
    attachments = {"p.csv": b"Data,Otwarcie,Kurs\n01/02/2022,1,100\n01/02/2024,1,121\n"}
    answer = ask("What is the CAGR? Use the Kurs column, day first", attachments=attachments)
    assert "from 1 February 2022 to 1 February 2024" in answer.opening
    assert float(answer.claims[0].text.rstrip("%")) == pytest.approx(10, abs=0.02)


def test_outside_text_stays_text():
    hostile = "<img src=x> [a](http://example.com) ![b](figure:E1.1) $x^2$ **c** `d`\n# e, up 12% to $5 billion"
    name = "*a*_[b](c).csv"
    situation = Situation(
        f"Price of NVDA. Why {json.dumps(hostile)}", date(2026, 1, 1), frozenset({"get_price_history"})
    )
    failed = [Outcome(call, error=hostile) for call in next_move(situation).calls]
    texts = [
        next_move(Situation(situation.question, situation.today, situation.tools, [failed])).text,
        ask("Describe the file", attachments={name: b"Date,<i>A</i>,[B](c)\n2024-01-02,1,2\n"}).text,
    ]
    for text in texts:
        report = read(text, lambda evidence_id: None)
        assert not re.search(r"<(img|math|i>)|href=\"(c|http)|<h1>e", report.html)
    assert name in read(texts[1], lambda evidence_id: None).html
    assert read(texts[0], lambda evidence_id: None).claims == []


def test_a_likely_split_in_a_file_is_flagged_beside_the_answer():
    answer = ask("What is the return?", attachments={"p.csv": b"Date,Close\n2024-06-07,1208.88\n2024-06-10,121.79\n"})
    assert answer.text.split("\n\n")[2].startswith("> **Check the data.** The jump on 2024-06-10")


def test_a_positions_file_is_not_blended_with_the_other_files(mirror):
    attachments = POSITIONS | {"p.csv": b"Date,Close\n2024-06-06,99\n2024-06-07,100\n2024-06-10,101\n"}
    answer = ask("What is the risk of my portfolio?", attachments=attachments)
    assert "equal parts" not in answer.text
    assert "value at risk of held.csv is" in answer.text


def test_a_ranking_of_periods_years_apart_says_so_beside_the_ranking(mirror):
    assert "not like for like.** The periods are far apart: MSFT" in ask("Compare NVDA and MSFT").opening


@pytest.mark.parametrize("aspects", ["price performance and fundamentals", "prices and valuation"])
def test_a_comparison_that_names_its_aspects_still_has_the_companies_in_one_table(mirror, aspects):
    answer = ask(f"Compare NVDA, AAPL and GOOGL on {aspects}")
    assert arguments(answer, "compare_companies")["symbols"] == ["NVDA", "AAPL", "GOOGL"]
    assert "## Share price performance" in answer.text
    assert answer.doubtful == []


@pytest.mark.parametrize(
    "question", ["Which has the best return, AAPL or NVDA?", "Which performed best, AAPL or NVDA?"]
)
def test_returns_with_no_period_are_ranked_over_the_last_year(mirror, question):
    days = pd.bdate_range("2023-01-02", "2025-02-14").strftime("%Y-%m-%d")
    # AAPL's greater rise came before the last year.
    serve_chart(mirror, "AAPL", {day: 50 if day < "2023-06" else 100 if day < "2024-09" else 110 for day in days})
    serve_chart(mirror, "NVDA", {day: 100 if day < "2024-09" else 140 for day in days})
    answer = ask(question)
    assert answer.opening.endswith("from 14 February 2024 to 14 February 2025.")
    assert answer.opening.startswith("NVDA had the highest return. The price return of NVDA was [40.00%]")


@pytest.mark.parametrize(
    ("question", "earlier"),
    [
        ("Add GOOGL to the comparison", ["Compare NVDA and AAPL"]),
        ("Now add Google", ["Compare NVDA and AAPL"]),
        ("Compare them over the last 3 years", ["Compare NVDA and AAPL", "Add GOOGL"]),
    ],
)
def test_a_company_is_added_to_those_last_named(mirror, question, earlier):
    answer = ask(question, earlier=earlier)
    assert arguments(answer, "risk_metrics")["symbols"] == ["NVDA", "AAPL", "GOOGL"]
    assert "not understand" not in answer.text


def test_a_refusal_by_the_sec_tells_the_reader_what_to_set(mirror):
    refuse_undeclared_tools(mirror)
    assert "VQUANT_CONTACT" in ask("Review AAPL").text.replace("\\", "")
