"""Questions as analysts type them. The figures are typed from the filings, or are closed forms."""

import pytest

from agent.analyst.understanding.request import understand
from benchmarks.answers.known import close
from tests.support.analyst import ask
from tests.support.mirror import on_recordings
from tests.support.printed import table
from tests.support.sec import Company, serve_companies, serve_documents, serve_filings

INVENTORIES = "<h3>Inventories</h3><p>(in millions)</p>" + table(
    "| 2023 | 2022", "Inventories:", ">Work in process | $30 | $20", ">Finished goods | 70 | 60"
)
DEFERRED_TAX = "<h3>Income taxes</h3><p>(in millions)</p>" + table(
    "| 2023 | 2022", "Deferred tax assets:", ">Warranty reserves | $9 | $8", ">Tax credits | 5 | 4"
)
RISKS = (
    "<h2>Item 1. Business</h2><p>We make pumps.</p><h2>Item 1A. Risk Factors</h2><p>Consider the following.</p>"
    "<p>Risks Related to Supply</p><p>One supplier makes 40% of our valves.</p><p>It may fail.</p>"
    "<p>Legal Risks</p><p>•We may be sued.</p><p>•We may be [fined](http://example.com).</p>"
    "<h2>Item 2. Properties</h2><p>We rent a shed.</p>"
)


@pytest.fixture
def pumps(mirror):
    serve_companies(mirror, Company("PUMP", 7, "Pump Inc."))
    serve_filings(
        mirror, ("0000000007-24-000001", "10-K", "2024-02-20", "2023-12-31", "main.htm"), fiscalYearEnd="1231"
    )
    serve_documents(mirror, main=RISKS + INVENTORIES + DEFERRED_TAX)


@pytest.mark.parametrize(
    ("question", "amount"),
    [("PUMP finished goods inventory at the end of FY23", "$70"), ("PUMP work in process inventory", "$30")],
)
def test_a_printed_line_is_found_by_its_words(pumps, question, amount):
    answer = ask(question)
    assert [claim.text.split()[0].removesuffix(".0") for claim in answer.claims][:1] == [amount]
    assert not answer.doubtful


@pytest.mark.parametrize(
    "question",
    [
        "PUMP warranty reserves in FY23",
        "PUMP finished goods inventory in Japan in FY23",
        "PUMP finished goods inventory growth in FY23",
        "PUMP finished goods inventory as a percentage in FY23",
        "PUMP finished goods inventory in June 2023",
        "PUMP risk factors about China",
    ],
)
def test_a_line_that_says_more_or_less_than_the_question_is_no_answer(pumps, question):
    assert ask(question).text.startswith("# The built-in analyst cannot answer this")


def test_risk_factors_are_quoted_under_their_headings(pumps):
    answer = ask("What are PUMP's key risk factors?")
    assert "**Risks Related to Supply**\n\n- `One supplier makes 40% of our valves.`\n\n**Legal Risks**" in answer.text
    assert "- We may be sued.\n- We may be \\[fined\\]" in answer.text
    assert not answer.claims


def test_what_is_new_in_risk_factors_is_a_comparison_of_filings(pumps):
    assert [call.name for call in ask("Anything new in PUMP's risk factors vs last year?").calls] == ["compare_filings"]


@on_recordings
@pytest.mark.parametrize(
    ("question", "written"),
    [
        ("NVDA operating expenses FY25", "$16,405 million"),
        ("AAPL opex as a percentage of revenue in FY24, per the 10-K", f"{57_467 / 391_035:.2%}"),
        ("AAPL opex in the March quarter of FY2025", "$15,278 million"),
        ("AAPL revenue in the December quarter of 2024", "$124,300 million"),
        ("AAPL revenue in the December quarter of FY2024", "$119,575 million"),
        ("AAPL revenue in the June quarter of FY23", "$81,797 million"),  # It ended on 1 July.
        ("MSFT revenue in the December quarter", "$43,076 million"),
        ("If COST grows revenue 7% a year from FY2020, what is FY2027 revenue?", f"${166_761 * 1.07**7:,.0f} million"),
    ],
)
def test_the_answer_opens_with_the_figure(question, written):
    answer = ask(question)
    assert answer.claims[0].text == written
    assert not answer.doubtful


@on_recordings
@pytest.mark.parametrize(
    "question",
    [
        "AAPL NIM in 2023",
        "AAPL current lease liabilities FY24",
        "AAPL services backlog FY24",
        "AAPL revenue in the November quarter",
        "Forecast NVDA data center revenue at 20% growth",
        "Forecast NVDA US revenue at 20% growth",
        "Forecast MSFT EPS at 12% growth",
        "What would $10,000 in NVDA be worth in 5 years?",
        "Forecast MSFT revenue with growth of 12% in FY2023",
        "If MSFT grows revenue 7% a year from FY2018, what is FY2023 revenue?",
    ],
)
def test_a_near_question_is_not_answered_in_its_place(question):
    assert not ask(question).claims


@pytest.mark.parametrize(
    ("question", "assumptions"),
    [
        ("Model MSFT with revenue growth of 15%, 12% and 10%", {"revenue_growth": [0.15, 0.12, 0.1]}),
        ("Project MSFT sales for 3 years at 5% growth", {"revenue_growth": 0.05, "years": 3}),
    ],
)
def test_rates_of_growth_are_read(question, assumptions):
    request = understand(question, [])
    assert (request.settings["model"]["assumptions"], request.unknown) == (assumptions, [])


def test_a_rate_with_a_name_is_no_years_growth():
    given = understand("Model MSFT with growth of 10%, 9% cost of capital", []).settings["model"]["assumptions"]
    assert not isinstance(given.get("revenue_growth"), list)


@pytest.mark.parametrize("question", ["DCF of NVDA assuming 15% growth", "NVDA revenue forecast"])
def test_other_questions_ask_for_no_projection(question):
    assert "model" not in understand(question, []).topics


def test_total_lease_liabilities_are_not_the_operating_ones():
    assert not understand("AAPL total lease liabilities", []).measures
    assert understand("AAPL total operating lease liabilities", []).measures[0].name == "lease_liabilities"


@pytest.mark.parametrize(("size", "value"), [("a $3m position in", 3e6), ("$250,000 in", 250e3), ("500k of", 500e3)])
def test_a_value_at_risk_takes_the_size_of_the_position(size, value):
    request = understand(f"99% VaR of {size} NVDA", [])
    assert (request.settings["risk"]["portfolio_value"], request.settings["risk"]["confidence"]) == (value, 0.99)
    assert ([each.text for each in request.symbols], request.unknown) == (["NVDA"], [])


@on_recordings
@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What would $10,000 put into AMZN on 2014-12-31 be worth on 2024-12-31?", ("2014-12-31", "2024-12-31")),
        ("If I had invested $10,000 in AMZN in 2020, what would it be worth today?", ("2019-12-31", "9999")),
        ("What would $10k in AMZN at the end of 2022 be worth now?", ("2022-12-30", "9999")),
    ],
)
def test_a_past_purchase_grows_as_the_price_did(question, expected):
    bought, sold = (close("AMZN", day) for day in expected)
    answer = ask(question)
    assert float(answer.claims[0].text.strip("$").replace(",", "")) == pytest.approx(10_000 * sold / bought, abs=0.5)
    assert not answer.doubtful
