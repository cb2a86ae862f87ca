import numpy as np
import pytest
from scipy import stats

from sandbox.quant import QuantError, value_at_risk
from tests.support.prices import from_returns, noise, reference, sp500


@pytest.mark.parametrize("level", ["0.95", "0.99"])
def test_historical_and_normal_figures_match_numpy_and_scipy(shared, level):
    expected, prices = reference(shared)["var_es"]["levels"][level], sp500()
    found = [
        value for how in ("historical", "parametric") for value in value_at_risk(prices, float(level), how).values()
    ]
    names = ("hist_var_numpy_linear", "hist_es_numpy_tail_mean", "normal_var_scipy", "normal_es_scipy")
    assert found == pytest.approx([expected[name] for name in names], abs=1e-12)


def test_ten_day_simulation_matches_the_lognormal_closed_form():
    prices = noise(1000)
    moves = np.log(prices).diff()
    growth = stats.lognorm(moves.std() * np.sqrt(10), scale=np.exp(10 * moves.mean()))
    found = value_at_risk(prices, 0.99, "simulated", 10)
    assert found["var"] == pytest.approx(1 - growth.ppf(0.01), rel=0.015)
    assert found["expected_shortfall"] == pytest.approx(1 - growth.expect(ub=growth.ppf(0.01)) / 0.01, rel=0.015)


@pytest.mark.parametrize("method", ["parametric", "simulated"])
def test_a_fitted_t_recovers_the_tail_of_t_returns(method):
    truth = stats.t(4, scale=0.005)
    returns = np.random.default_rng(0).permutation(truth.ppf((np.arange(3000) + 0.5) / 3000))
    found = value_at_risk(from_returns(returns), 0.99, method, distribution="t")
    assert found["var"] == pytest.approx(-truth.ppf(0.01), rel=0.03)
    assert found["expected_shortfall"] == pytest.approx(-truth.expect(ub=truth.ppf(0.01)) / 0.01, rel=0.04)


def test_a_longer_historical_horizon_uses_overlapping_returns():
    prices = noise(500)
    assert value_at_risk(prices, horizon=10)["var"] == pytest.approx(-prices.pct_change(10).quantile(0.05))


def test_a_history_with_no_outcome_in_the_tail_is_refused():
    with pytest.raises(QuantError, match="at 99% needs at least 101 prices"):
        value_at_risk(noise(60), 0.99)


def test_a_confidence_in_percent_is_refused():
    with pytest.raises(QuantError, match=r"Write 95% as 0\.95"):
        value_at_risk(noise(60), 95)
