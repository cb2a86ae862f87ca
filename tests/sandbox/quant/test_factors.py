import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.regression.rolling import RollingOLS

from sandbox.quant import QuantError
from sandbox.quant.factors import excess_returns, factor_regression, rolling_loadings


def sample(seed, count):
    """Errors whose size follows the market and which carry over, so that plain standard errors are wrong."""
    random = np.random.default_rng(seed)
    dates = pd.bdate_range("2020-01-01", periods=count)
    factors = pd.DataFrame(random.normal(0.0004, 0.01, (count, 3)), dates, ["market", "size", "value"])
    errors = (factors["market"] * random.normal(size=count)).ewm(alpha=0.5).mean()
    return factors @ [1.1, -0.3, 0.4] + errors + 0.0001, factors


@pytest.mark.parametrize(("seed", "count", "lags"), [(0, 24, 2), (1, 100, 4), (2, 1_260, 7)])
def test_it_agrees_with_statsmodels(seed, count, lags):
    excess, factors = sample(seed, count)
    fit = factor_regression(excess, factors)
    peer = sm.OLS(excess, sm.add_constant(factors)).fit(cov_type="HAC", cov_kwds={"maxlags": lags})
    table = fit["factors"]
    assert [fit["alpha"] / 252, *table["loading"]] == pytest.approx(list(peer.params), rel=1e-9)
    assert [fit["alpha_t_statistic"], *table["t_statistic"]] == pytest.approx(list(peer.tvalues), rel=1e-9)
    assert list(table["standard_error"]) == pytest.approx(list(peer.bse[1:]), rel=1e-9)
    assert [fit["r_squared"], table["share_of_variance"].sum()] == pytest.approx([peer.rsquared] * 2)
    assert table["contribution"].sum() + fit["alpha"] == pytest.approx(excess.mean() * 252)


def test_rolling_loadings_agree_with_statsmodels():
    excess, factors = sample(3, 200)
    peer = RollingOLS(excess, sm.add_constant(factors), 60).fit(params_only=True).params.dropna()
    pd.testing.assert_frame_equal(rolling_loadings(excess, factors, 60), peer[factors.columns], rtol=1e-8)


@pytest.mark.parametrize("period", ["D", "W-SAT"])
def test_the_market_itself_has_its_own_excess_return_across_gaps_and_in_bars_dated_by_their_first_day(period):
    factors = sample(4, 300)[1].assign(risk_free=0.0002)
    prices = (1 + factors["market"] + factors["risk_free"]).cumprod()
    if period == "D":
        prices = prices.drop(prices.index[50:58])
    else:
        prices = prices.resample("W-MON", label="left", closed="left").last()
    excess, moves = excess_returns(prices, factors, period)
    assert len(excess) == len(prices) - 1
    assert list(excess) == pytest.approx(list(moves["market"]))


def test_it_refuses_what_has_no_answer():
    excess, factors = sample(5, 100)
    with pytest.raises(QuantError, match="too short"):
        factor_regression(excess[:23], factors)
    with pytest.raises(QuantError, match="repeats the others"):
        factor_regression(excess, factors.assign(twice=2 * factors["size"]))
