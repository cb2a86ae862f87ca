import numpy as np
import pandas as pd
import pytest
from scipy.stats import linregress

from sandbox.quant import QuantError, align, portfolio_prices, risk_metrics
from tests.support.prices import from_returns, noise, sp500


@pytest.mark.parametrize("count", [2, 3, 25, 732])
def test_100_to_121_in_two_years_is_ten_percent_a_year(count):
    prices = pd.Series(np.geomspace(100, 121, count), pd.date_range("2020-01-01", "2022-01-01", count))
    found = risk_metrics(prices)
    assert found["cagr"] == pytest.approx(0.1, abs=1e-12)
    assert found["sharpe"] is found["sortino"] is found["calmar"] is None


@pytest.mark.parametrize(("frequency", "periods"), [("B", 252), ("D", 365), ("W", 52), ("ME", 12), ("QE", 4)])
def test_ratios_are_annualised_by_the_datas_own_frequency(frequency, periods):
    found = risk_metrics(from_returns([0.03, -0.01] * 20, frequency), risk_free_rate=0.005 * periods)
    deviation = 0.02 * np.sqrt(40 / 39)
    assert found["volatility"] == pytest.approx(deviation * np.sqrt(periods))
    assert found["sharpe"] == pytest.approx(0.005 / deviation * np.sqrt(periods))
    assert found["sortino"] == pytest.approx(0.005 / np.sqrt(0.015**2 / 2) * np.sqrt(periods))


def test_the_worst_drawdown_of_the_sp500_is_that_of_2007_to_2009():
    found = risk_metrics(sp500())
    assert found["max_drawdown"] == pytest.approx(676.53 / 1565.15 - 1, abs=1e-6)
    dates = [found[f"drawdown_{part}"] for part in ("peak", "trough", "recovery")]
    assert dates == ["2007-10-09", "2009-03-09", "2013-03-28"]


def test_beta_and_alpha_are_a_regression_on_the_shared_dates():
    market = noise(700, seed=1, frequency="D")
    asset = (market**1.5 * noise(700, seed=2, frequency="D"))[market.index.day_of_week < 5]
    line = linregress(*(each[asset.index].pct_change().dropna() - 0.04 / 252 for each in (market, asset)))
    found = risk_metrics(asset, market, 0.04)
    expected = [line.slope, line.intercept * 252, line.rvalue]
    assert [found["beta"], found["alpha"], found["correlation"]] == pytest.approx(expected)


def test_order_and_missing_prices_do_not_change_the_result():
    prices = noise(300)
    untidy = prices.asfreq("D").iloc[::-1]
    assert risk_metrics(untidy.set_axis(untidy.index.strftime("%Y-%m-%d"))) == risk_metrics(prices)


def test_a_portfolios_return_is_the_weighted_return_of_its_holdings():
    prices = pd.DataFrame({"a": from_returns([0.1, -0.1]), "b": from_returns([0.0, 0.2])})
    assert list(portfolio_prices(prices, {"a": 0.75, "b": 0.25})) == pytest.approx([100, 107.5, 107.5 * 0.975])


@pytest.mark.parametrize(
    ("returns", "message"),
    [([], "too short"), ([0.01] * 5, "too short"), ([0] * 300, "is flat"), ([0.1, -1.5] * 20, "above zero")],
)
def test_an_unusable_history_is_refused(returns, message):
    with pytest.raises(QuantError, match=message):
        risk_metrics(from_returns(returns))


def test_daily_and_monthly_histories_are_not_mixed():
    with pytest.raises(QuantError, match="a is daily, b is monthly"):
        align({"a": noise(900), "b": noise(40, frequency="MS")})
