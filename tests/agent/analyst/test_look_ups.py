"""Expected figures are those printed in the companies' filings and in the price files."""

from datetime import date

import pytest

from tests.support.analyst import ask
from tests.support.yahoo import serve_chart


@pytest.fixture
def filings(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample")


@pytest.mark.parametrize(
    ("question", "first_number"),
    [
        ("What was NVDA's revenue in FY2025?", "$130,497 million"),
        ("what was nvda's net income in fiscal 2024", "$29,760 million"),
        ("$nvda revenue in the fourth quarter of fiscal 2025", "$39,331 million"),
        ("NVDA's revenue in the last quarter of fiscal 2025", "$39,331 million"),
        ("How much cash did Nvidia generate from operations in FY2025?", "$64,089 million"),
        ("NVDA's bottom line in FY2025", "$72,880 million"),
        ("What did NVDA earn per diluted share in FY2024, post-split?", "$1.19"),
        ("NVIDIA's revenue for the quarter ended October 27, 2024", "$35,082 million"),
        ("How fast did Nvidia's sales grow in FY2025?", f"{130_497 / 60_922 - 1:.2%}"),
        ("NVDA revenue CAGR from FY2023 to FY2025", f"{(130_497 / 26_974) ** 0.5 - 1:.2%}"),
        ("Apple's gross margin in FY2024", f"{180_683 / 391_035:.2%}"),
        ("Which had the higher net margin in FY2024, AAPL or NVDA?", f"{29_760 / 60_922:.2%}"),
        ("What were NVDA's total assets at the end of fiscal 2025?", "$111,601 million"),
    ],
)
def test_a_figure_opens_the_answer(filings, question, first_number):
    answer = ask(question)
    assert (answer.claims[0].text, answer.unconfirmed) == (first_number, [])
    assert first_number in answer.opening


def test_a_derived_fourth_quarter_eps_says_so(filings):
    answer = ask("NVDA diluted EPS in Q4 FY2025")
    assert answer.claims[0].text == "$0.89"
    assert "was not filed" in answer.opening


@pytest.mark.parametrize(
    ("question", "first_number"),
    [
        ("WHAT IS THE PRICE OF NVIDIA", "$138.85"),
        ("What did NVDA close at on March 8, 2024?", "$87.53"),
        ("NVDA's split-adjusted close on March 8, 2024", "$87.53"),
        ("NVDA close on 2024-06-15", "$131.88"),
        ("NVDA's price return in 2023", f"{49.522 / 14.614 - 1:.2%}"),
    ],
)
def test_a_price_opens_the_answer_and_the_sample_is_named(question, first_number):
    answer = ask(question)
    assert (answer.claims[0].text, answer.unconfirmed) == (first_number, [])
    assert "Sample data, not live.** NVDA prices end on 14 February 2025" in answer.text


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("NVDA revenue in FY2035", "not available for FY2035"),
        ("NVDA revenue in calendar 2024", "no fiscal period that is held ends then"),
        ("NVDA close on 2025-02-18", "prices held run from 22 January 1999 to 14 February 2025"),
        ("NVDA return in 2025", "is not available"),
        ("NVDA's P/E in 2020", "only its latest value"),
        ("Price of ZZZQ.HK", "not found"),
    ],
)
def test_a_figure_that_is_not_to_be_had_is_not_replaced_by_another(filings, question, reason):
    answer = ask(question)
    assert reason in answer.opening
    assert answer.claims == []


@pytest.mark.parametrize(
    ("question", "symbols"),
    [
        ("Where did Tesla close on 12/31/2019?", {"TSLA"}),
        ("AMD's beta to SPY over 2024, daily returns", {"AMD", "SPY"}),
        ("AMD's risk in 2024, rolling or interactive", {"AMD"}),
        ("msft vs costco revenue in FY2020", {"MSFT", "COST"}),
        ("costco revenue in FY2020", {"COST"}),
    ],
)
def test_a_word_that_begins_a_companys_name_is_not_taken_for_it(mirror, monkeypatch, question, symbols):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,yahoo")
    calls = ask(question).calls
    assert {call.arguments.get(name) for call in calls for name in ("symbol", "benchmark")} - {None} == symbols


@pytest.mark.parametrize(
    ("question", "end"),
    [
        ("NVDA's volatility in 2023, from daily returns", "2023-12-31"),
        ("From the data, what was NVDA's volatility in 2023?", "2023-12-31"),
        ("NVDA's volatility from the start of 2023", None),
    ],
)
def test_from_leaves_a_period_open_only_where_it_leads_into_it(question, end):
    assert ask(question).calls[-1].arguments.get("end") == end


def test_doing_better_in_a_year_counts_from_the_close_before_it(mirror, monkeypatch):
    serve_chart(mirror, "AMZN", {"2023-12-29": 100, "2024-01-02": 90, "2024-12-31": 140, "2025-01-02": 141})
    serve_chart(mirror, "TSLA", {"2023-12-29": 100, "2024-01-02": 110, "2024-12-31": 150, "2025-01-02": 151})
    monkeypatch.setenv("VQUANT_PROVIDERS", "yahoo")
    assert ask("Which did better in 2024, AMZN or TSLA?").claims[0].text == "50.00%"


def test_a_year_filed_after_the_pinned_date_is_not_available(filings):
    assert "not available for FY2025" in ask("NVDA revenue in FY2025", as_of=date(2025, 2, 1)).opening


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("NVDA data center revenue in FY2025", "data center"),
        ("What was Apple services revenue in 2024?", "services"),
        ("AMZN's AWS revenue", "AWS"),
        ("What was NVDA's revenue? Exclude gaming.", "Exclude gaming"),
        ("NVDA revenue versus guidance", "guidance"),
        ("NVDA's cash ratio", "ratio"),
        ("NVDA non-GAAP EPS", "non-GAAP"),
        ("When did NVDA report earnings?", "When"),
        ("NVDA close on 03/04/2024", "03/04/2024"),
        ("Price a barrier call, spot 100, strike 100, 1 year, volatility 20%", "barrier"),
        ("What is the meaning of life?", "meaning"),
    ],
)
def test_a_question_it_does_not_understand_is_not_answered_as_another(filings, question, words):
    answer = ask(question)
    assert f"did not understand `{words}`" in answer.opening
    assert answer.claims == []
    assert answer.offers and "ANTHROPIC_API_KEY" in answer.text


def test_the_part_that_is_understood_is_answered_and_the_rest_is_named(filings):
    answer = ask("What was NVDA's revenue in FY2025, and who is its CEO?")
    assert "Part of the question is not answered" in answer.opening
    assert answer.claims[0].text == "$130,497 million"


def test_a_name_that_fits_several_companies_is_not_guessed(mirror):
    tickers = [(1, "GM", "General Motors Co"), (2, "GD", "General Dynamics Corp")]
    listing = ",".join(f'"{n}":{{"cik_str":{n},"ticker":"{ticker}","title":"{name}"}}' for n, ticker, name in tickers)
    mirror.override("company_tickers", "{" + listing + "}")
    answer = ask("Review General")
    assert "fits several listings" in answer.opening
    assert {call.name for call in answer.calls} == {"search_symbols"}


@pytest.mark.parametrize(
    ("question", "first_number"),
    [
        ("And its net income?", "$29,760 million"),
        ("What about FY2023?", "$26,974 million"),
        ("And Apple?", "$391,035 million"),
    ],
)
def test_a_follow_up_carries_on_from_the_last_question(filings, question, first_number):
    assert ask(question, earlier=["What was nvidia's revenue in FY2024?"]).claims[0].text == first_number


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("Which has the best net margin in FY2024?", f"NVDA had the highest net margin, at [{29_760 / 60_922:.2%}]"),
        ("Which of them had the smallest revenue in FY2024?", "NVDA had the lowest revenue, at [$60,922 million]"),
        ("Who had the largest revenue in FY2024?", "AAPL had the highest revenue, at [$391,035 million]"),
    ],
)
def test_a_superlative_ranks_the_companies_last_named(filings, question, opening):
    assert ask(question, earlier=["Compare AAPL and NVDA"]).opening.startswith(opening)


@pytest.mark.parametrize(
    ("question", "earlier"),
    [
        ("What was the best net margin?", "Compare AAPL and NVDA"),
        ("Which year had the highest revenue?", "Compare AAPL and NVDA"),
        ("Which of the quarters had the highest revenue?", "Compare AAPL and NVDA"),
        ("Which had the highest revenue?", "Review NVDA"),
    ],
)
def test_a_superlative_over_time_is_neither_answered_nor_taken_for_a_company(filings, question, earlier):
    answer = ask(question, earlier=[earlier])
    assert answer.claims == []
    assert "BEST" not in answer.text


def test_an_unknown_company_in_a_follow_up_is_not_taken_for_the_last_one():
    answer = ask("What is the price of Zzyzx Widgets?", earlier=["Review NVDA"])
    assert "No company was found for `Zzyzx Widgets`" in answer.opening
    assert answer.claims == []


def test_two_questions_in_one_message_keep_their_own_dates():
    answer = ask("What did NVDA close at on March 8, 2024? What was its price return in 2023?")
    assert [claim.text for claim in answer.claims[:2]] == ["$87.53", f"{49.522 / 14.614 - 1:.2%}"]
