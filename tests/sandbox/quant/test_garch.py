import numpy as np
import pytest

from sandbox.quant import QuantError, fit_garch
from tests.support.prices import from_returns, noise, reference, sp500


@pytest.mark.parametrize("distribution", ["normal", "t"])
def test_the_fit_and_forecast_match_arch_in_fractions(shared, distribution):
    expected = reference(shared)["garch"]["fits"][distribution]
    fit = fit_garch(sp500(), distribution, horizon=5)
    found = {"mu": 100 * fit["mu"], "omega": 1e4 * fit["omega"], "alpha[1]": fit["alpha"], "beta[1]": fit["beta"]}
    assert found | ({"nu": fit["nu"]} if fit["nu"] else {}) == pytest.approx(expected["params"], abs=1e-3)
    assert list(1e4 * fit["variance_forecast"]) == pytest.approx(expected["variance_forecast_5"], abs=1e-3)
    assert fit["log_likelihood"] - 5030 * np.log(100) == pytest.approx(expected["loglik"], abs=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_daily_noise_of_one_percent_is_about_15_9_percent_a_year(seed):
    fit = fit_garch(noise(2000, seed), "t" if seed % 4 == 3 else "normal")
    assert fit["long_run_volatility"] == pytest.approx(0.159, abs=0.008)


def test_a_quiet_weekly_series_is_annualised_by_its_own_frequency():
    fit = fit_garch(noise(1500, size=0.0002, frequency="W"))
    assert fit["long_run_volatility"] == pytest.approx(0.0002 * np.sqrt(52), rel=0.06)


@pytest.mark.parametrize(
    ("returns", "message"),
    [
        ([0] * 500, "is flat"),
        ([0] * 499 + [0.01], "flat in most periods"),
        ([0.001] * 500, "no volatility"),
        ([0.01, -0.01] * 20, "at least 101 prices, and the series has 41"),
    ],
)
def test_a_series_that_cannot_be_fitted_is_refused(returns, message):
    with pytest.raises(QuantError, match=message):
        fit_garch(from_returns(returns))
