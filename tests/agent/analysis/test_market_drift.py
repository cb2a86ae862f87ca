import math

import pytest

from agent.tools.toolbox import new_context
from tests.support.analyst import ask
from tests.support.macro import serve_yields
from tests.support.prices import as_csv, noise


def simulated(files=None, **arguments):
    return new_context(attachments=files or {}).run("simulate_paths", arguments).result


def test_the_markets_drift_is_the_treasury_yield_of_the_last_price_plus_a_premium(mirror):
    serve_yields(mirror, {"2025-02-14": [4.47], "2025-02-18": [9.0]}, ["10 Yr"])
    result = simulated(symbol="NVDA", drift_basis="market")
    values = result.values
    assert (values["risk_free_rate"], values["drift"]) == pytest.approx((0.0447, 0.0947))
    assert values["median"] == pytest.approx(138.85 * math.exp(0.0947 - values["volatility"] ** 2 / 2), rel=0.01)
    assert values["historical_drift"] == simulated(symbol="NVDA").values["drift"] > 0.6
    assert "risk_premium" in result.calculation.assumed and "risk_free_rate" not in result.calculation.assumed


def test_a_quiet_asset_earns_less_premium_and_a_rate_with_no_source_is_marked_as_assumed():
    result = simulated({"bond.csv": as_csv(noise(300))}, symbol="bond.csv", volatility=0.03, drift_basis="market")
    assert result.values["drift"] == pytest.approx(0.04 + 0.05 * 3 / 15)
    assert "risk_free_rate" in result.calculation.assumed


@pytest.mark.parametrize(("arguments", "drift"), [({"symbol": "^VIX"}, 0), ({"symbol": "NVDA", "drift": 0.2}, 0.2)])
def test_no_premium_is_added_to_a_given_drift_or_to_what_earns_nothing(arguments, drift):
    assert simulated(drift_basis="market", **arguments).values["drift"] == drift


@pytest.mark.parametrize(
    ("wording", "basis", "said"),
    [
        ("", "market", "is not assumed to last"),
        (" with its historical drift", "history", "As asked, the drift is history's own"),
        (" without using the historical drift", "market", "plus an assumed risk premium"),
        (" with zero drift", "given", "The drift is from the question"),
    ],
)
def test_the_analyst_uses_historys_drift_only_when_asked_and_says_which(wording, basis, said):
    answer = ask(f"Monte Carlo of NVDA{wording}")
    assert answer.rounds[-1][0].evidence.result.values["drift_basis"] == basis
    assert said in answer.text and answer.doubtful == []
