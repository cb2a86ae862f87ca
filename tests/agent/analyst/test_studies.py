"""Backtests, factor exposure and stress tests, from the question to the report."""

import pytest

from agent.analyst.understanding.request import understand
from agent.checking.reading import read
from tests.support.analyst import ask
from tests.support.mirror import on_recordings

CROSS = {"signal": "sma(50) > sma(200)"}
MINE = {"mine.csv": b"Symbol,Quantity,Market Value\nNVDA,10,30000\nNFLX,10,10000\n"}


@pytest.fixture
def samples(monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sample")


def first_call(answer, tool):
    return next(call.arguments for call in answer.calls if call.name == tool)


@pytest.mark.parametrize(
    ("question", "rule"),
    [
        ("Backtest a 50/200 day crossover on SPY", CROSS),
        ("backtest the golden cross on nvda since 2010", CROSS),
        (
            "Backtest SPY: buy when the 50-day moving average crosses above the 200-day, sell when it crosses below",
            CROSS,
        ),
        ("back test the 50dma/200dma cross on QQQ", CROSS),
        ("Backtest a golden cross / death cross strategy on AAPL", CROSS),
        ("Backtest: hold SPY if price > 200-day MA, otherwise cash", {"signal": "close > sma(200)"}),
        (
            "Backtest the two best performing of AAPL, MSFT, XOM over the past 6 months",
            {"rank_by": "momentum(126)", "top": 2},
        ),
        ("How would a 20/100 EMA crossover have done on QQQ?", {"signal": "ema(20) > ema(100)"}),
        ("Test a 10-month moving average strategy on the S&P 500", {"signal": "close > sma(210)"}),
        ("Backtest buying AAPL when RSI is below 30, selling above 70", {"signal": "hold(rsi(14) < 30, rsi(14) > 70)"}),
        (
            "Backtest AAPL when its P/E is below 20 or ROE is over 30%",
            {"signal": "pe_ratio < 20 or return_on_equity > 0.3"},
        ),
        ("Backtest close > sma(200) and rsi(14) < 70 on SPY", {"signal": "close > sma(200) and rsi(14) < 70"}),
        ("Backtest the top 2 of AAPL, MSFT and XOM by 6-month momentum", {"rank_by": "momentum(126)", "top": 2}),
        ("backtest the 2 lowest P/E of AAPL, MSFT, COST", {"rank_by": "-pe_ratio", "top": 2}),
        (
            "Backtest long SPY above the 200-day moving average and short below it",
            {"signal": "close > sma(200)", "short": "not (close > sma(200))"},
        ),
        (
            "Find the best moving average length for QQQ from 50 to 150 in steps of 50",
            {"signal": "close > sma(days)", "sweep": {"days": [50, 100, 150]}},
        ),
    ],
)
def test_a_rule_in_words(question, rule):
    request = understand(question, [])
    assert (request.settings["backtest"], request.unknown) == ({"rule": rule}, [])


@pytest.mark.parametrize(
    ("question", "topic", "settings"),
    [
        (
            "Backtest 60% SPY, 40% TLT with annual rebalancing and 10 bps costs against QQQ",
            "backtest",
            {"weights": [0.6, 0.4], "rebalance": "yearly", "cost_bps": 10, "benchmark": "QQQ"},
        ),
        (
            "Backtest SPY starting with $1m, withdrawing $4,000 a month",
            "backtest",
            {"initial": 1e6, "contribution": -4_000, "contribution_every": "monthly"},
        ),
        ("Fama French 3-factor model for AAPL, monthly", "factors", {"model": "ff3", "frequency": "monthly"}),
        ("How would my portfolio do in the 2008 financial crisis?", "stress", {"episodes": ["financial_crisis"]}),
        ("What if stocks fall 20% and rates rise 50 bps?", "stress", {"shocks": [("market", -0.2), ("rates", 0.005)]}),
    ],
)
def test_terms_in_words(question, topic, settings):
    request = understand(question, [])
    assert (list(request.topics), request.settings[topic], request.unknown) == ([topic], settings, [])


def test_weights_hold_for_all_that_is_asked():
    settings = understand("Stress test 60% TSLA and 40% XOM and show the factor exposure", []).settings
    assert settings["stress"] == settings["factors"] == {"weights": [0.6, 0.4]}


@pytest.mark.parametrize(
    "question", ["NVDA's risk factors", "NVDA's 50 day moving average", "The results of JPM's stress test"]
)
def test_other_questions_are_left_alone(question):
    assert understand(question, []).topics.keys().isdisjoint(["backtest", "factors", "stress"])


@pytest.mark.parametrize(
    "rule",
    [
        "a 50/200 crossover on NVDA with a trailing stop",
        "NVDA after three down days",
        "buying NVDA when TSLA is above its 200-day moving average",
        "NVDA when the VIX is below 20",
        "shorting NVDA",
        "NVDA with its 20 day average, then its 90 day average",
    ],
)
def test_a_rule_that_is_partly_understood_is_not_tested(samples, rule):
    answer = ask(f"Backtest {rule}")
    assert "backtest" not in [call.name for call in answer.calls]
    assert "I did not understand" in answer.text


@on_recordings
def test_the_crossover_is_stated_and_confirmed():
    answer = ask("Backtest a 50/200 day crossover on SPY from 2007 to 2024")
    assert first_call(answer, "backtest") == {**CROSS, "symbols": ["SPY"], "start": "2006-12-29", "end": "2024-12-31"}
    assert "Hold SPY while `sma(50) > sma(200)`" in answer.text
    assert len(answer.claims) > 50
    assert answer.unconfirmed == []


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Backtest my portfolio in 2019, adding $100 a month", "at today's weights"),
        ("Sweep moving averages of 20, 50 and 100 days on TSLA", "The deflated Sharpe was"),
        ("What is NVDA's factor exposure?", "Fama and French's factors end on 30 November 2018"),
        ("Stress test my portfolio", "**Estimated in at least one scenario:** NFLX"),
        ("What happens to my portfolio if Nvidia falls 30%?", "`NVDA -30%`"),
    ],
)
def test_each_recipe_has_its_numbers_confirmed(samples, question, words):
    answer = ask(question, attachments=MINE if "my" in question else None)
    assert words in answer.text
    assert answer.claims
    assert answer.unconfirmed == []
    notices = read(answer.text, answer.store.get).notices
    assert any(each.startswith("Survivorship") for each in notices) == question.startswith("Backtest my")


@pytest.mark.parametrize(
    ("follow_up", "changes"),
    [
        ("What about 20/50 days?", {"signal": "sma(20) > sma(50)"}),
        ("And with no costs?", {"cost_bps": 0}),
        ("And TSLA?", {"symbols": ["TSLA"]}),
    ],
)
def test_a_follow_up_changes_one_thing(samples, follow_up, changes):
    answer = ask(follow_up, earlier=["Backtest a 50/200 day crossover on NVDA since March 2, 2023"])
    assert first_call(answer, "backtest") == {**CROSS, "symbols": ["NVDA"], "start": "2023-03-02"} | changes
