"""Which questions ask for a forecast model, and with which assumptions."""

import pytest

from agent.analyst.understanding.request import understand
from tests.agent.tools.catalogue.test_forecast import Bank
from tests.support.analyst import ask
from tests.support.statements import context_with


@pytest.mark.parametrize(
    ("question", "assumptions"),
    [
        ("Build a model of AAPL", {}),
        ("Model AAPL", {}),
        ("Give me a five-year view and DCF of AAPL", {"years": 5}),
        ("Three-statement model for AAPL in Excel, bear case", {"scenario": "bear"}),
        ("What is your price target for AAPL?", {}),
        ("Build a 10-year model of AAPL with 8% revenue growth", {"years": 10, "revenue_growth": 0.08}),
        ("Financial model of AAPL: WACC 9%, terminal growth 3%", {"discount_rate": 0.09, "terminal_growth": 0.03}),
        ("Model AAPL with a 15x exit multiple and 48% gross margin", {"exit_multiple": 15, "gross_margin": 0.48}),
        ("What growth is priced into AAPL?", {}),
        ("What growth does AAPL's price imply?", {}),
        ("Reverse DCF of AAPL", {}),
    ],
)
def test_it_is_read(question, assumptions):
    request = understand(question, [])
    assert (request.topics.keys() - {"price"}, request.unknown) == ({"model"}, [])
    assert request.settings["model"]["assumptions"] == assumptions


@pytest.mark.parametrize(
    "question",
    [
        "Fit a GARCH model to NVDA",
        "Model NVDA's volatility with GARCH",
        "DCF model of NVDA",
        "What is a call priced in the Black-Scholes model?",
        "Is AAPL priced in USD?",
    ],
)
def test_other_questions_are_left_alone(question):
    assert "model" not in understand(question, []).topics


@pytest.mark.parametrize(
    "assumption",
    ["services growth of 15%", "EPS growth of 15%", "15% growth in EPS", "20% growth in FY2027", "a 30% net margin"],
)
def test_an_assumption_that_it_cannot_take_is_not_taken_for_another(mirror, assumption):
    answer = ask(f"Build a model of AAPL with {assumption}")
    assert "forecast_company" not in [call.name for call in answer.calls]


def test_what_is_priced_in_comes_first(mirror):
    answer = ask("What growth is priced into AAPL?")
    assert "revenue growth that the price implies is" in answer.opening
    assert answer.unconfirmed == []


def test_a_bank_is_valued_by_residual_income(monkeypatch):
    monkeypatch.setattr("tests.support.analyst.Market", lambda as_of: context_with(Bank()).market)
    answer = ask("Build a model of ACME with a 12.5% discount rate and 5% growth")
    # It earns 100 on 800, which is just its cost of equity, so each of its 50 shares is worth its book value.
    assert answer.claims[0].value == pytest.approx(800 / 50)
    assert "is a bank" in answer.opening and "no use for the revenue growth" in answer.opening
    assert answer.unconfirmed == []
