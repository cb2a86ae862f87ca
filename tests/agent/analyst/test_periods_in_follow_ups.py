"""A question is answered for the period and the position that it means, or else declined. The prices are made up."""

import math
import random
import statistics
from datetime import date, timedelta
from itertools import accumulate, pairwise

import pytest

from tests.support.analyst import ask
from tests.support.yahoo import serve_chart

DAYS = [str(day) for n in range(1826) if (day := date(2020, 1, 1) + timedelta(n)).weekday() < 5]
_dice = random.Random(3)
CLOSE = dict(zip(DAYS, accumulate(DAYS[1:], lambda close, _: close * _dice.gauss(1, 0.02), initial=100), strict=True))


@pytest.fixture(autouse=True)
def prices(mirror):
    serve_chart(mirror, "ABC", CLOSE)
    serve_chart(mirror, "OLD", {day: close for day, close in CLOSE.items() if day < "2023"})


def gain(first, last):
    return pytest.approx(CLOSE[last] / CLOSE[first] - 1)


def volatility(year):
    closes = [close for day, close in CLOSE.items() if day.startswith(str(year))]
    # The made-up market has no holidays, so its year may count as 252 days or as 261.
    return pytest.approx(statistics.stdev(b / a - 1 for a, b in pairwise(closes)) * math.sqrt(252), rel=0.02)


def last_of(questions):
    *earlier, question = questions.split(" | ")
    return ask(question, earlier=earlier)


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        ("ABC return in 2023 | And the year before?", gain("2021-12-31", "2022-12-30")),
        ("ABC return in 2023 | The previous year? | and the year before that?", gain("2020-12-31", "2021-12-31")),
        ("ABC return in 2021 | and two years later?", gain("2022-12-30", "2023-12-29")),
        ("OLD return in 2022 | What was ABC's return the following year?", gain("2022-12-30", "2023-12-29")),
        ("ABC return in Q1 2024 | and the previous quarter?", gain("2023-09-29", "2023-12-29")),
        ("ABC return in January 2024 | and the month before?", gain("2023-11-30", "2023-12-29")),
        ("ABC return in 2023 | How does that compare with the year before?", gain("2021-12-31", "2022-12-30")),
        ("ABC volatility in 2022 | And its return?", gain("2021-12-31", "2022-12-30")),
        ("ABC close on February 29, 2024 | And a year earlier?", pytest.approx(CLOSE["2023-02-28"])),
        ("ABC close on March 8, 2024 | And the day after?", pytest.approx(CLOSE["2024-03-11"])),
        ("ABC close on March 8, 2024 | And a week later?", pytest.approx(CLOSE["2024-03-15"])),
    ],
)
def test_a_follow_up_counts_from_the_last_period(questions, expected):
    assert last_of(questions).claims[0].value == expected


@pytest.mark.parametrize(
    ("questions", "years"),
    [
        ("ABC return in 2022 | And its volatility?", [2022]),
        ("ABC return in 2022 | And its volatility the year before?", [2021]),
        ("ABC volatility in 2022 | vs the year before?", [2021, 2022]),
        ("ABC volatility in 2020 vs 2023", [2020, 2023]),
    ],
)
def test_risk_is_measured_in_each_year_that_is_meant(questions, years):
    answer = last_of(questions)
    starts = [call.arguments["start"] for call in answer.calls if call.name == "risk_metrics"]
    assert starts == [f"{year}-01-01" for year in years]
    assert [claim.value for claim in answer.claims] == list(map(volatility, years))


@pytest.mark.parametrize(
    "questions",
    [
        "ABC return | And the year before?",
        "ABC return since 2021 | And the year before?",
        "ABC return in 2023 | And the month before?",
        "ABC price a year ago",
        "ABC return the year before last",
        "ABC volatility two years ago",
        "ABC volatility in FY2024",
        "ABC downside volatility",
        "What is the 99% VaR of a $50k short position in ABC?",
        "How far is ABC off its high?",
        "ABC return from 2021 to 2023 | Can you smooth that?",
    ],
)
def test_what_would_be_answered_as_another_question_is_declined(questions):
    assert last_of(questions).claims == []


def test_a_stretch_is_broken_down_by_year():
    answer = last_of("ABC return from 2022 to 2023 | by year?")
    gains = [claim.value for claim in answer.claims if claim.text.endswith("%")]
    assert gains == [gain("2021-12-31", "2022-12-30"), gain("2022-12-30", "2023-12-29")]


@pytest.mark.parametrize(
    "questions",
    ["ABC 50-day moving average on 2023-05-31 | Make it 20 days", "ABC close on 2023-05-31 | And its 20-day SMA?"],
)
def test_an_indicator_keeps_the_day(questions):
    closes = [close for day, close in CLOSE.items() if day <= "2023-05-31"]
    assert last_of(questions).claims[0].value == pytest.approx(statistics.mean(closes[-20:]))


@pytest.mark.parametrize(
    ("questions", "arguments"),
    [
        ("ABC Sharpe ratio in 2022 | Redo it with a 4% risk-free rate", {"symbol": "ABC", "risk_free_rate": 0.04}),
        ("NVDA's beta against ABC in 2022 | And OLD's?", {"symbol": "OLD", "benchmark": "ABC"}),
    ],
)
def test_a_measure_of_risk_keeps_what_the_follow_up_does_not_change(questions, arguments):
    assert last_of(questions).calls[-1].arguments == arguments | {"start": "2022-01-01", "end": "2022-12-31"}


def test_risk_is_ranked_only_over_the_same_dates():
    assert "not ranked" in last_of("Which is more volatile, ABC or OLD?").opening
    assert "had the highest" in last_of("Which did better in 2021, ABC or OLD? | Which was more volatile?").opening
