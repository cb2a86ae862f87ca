import numpy as np
import pytest

from sandbox.quant import QuantError, american_option
from sandbox.quant.american import american_implied_volatility
from tests.support.prices import reference


def quantlib_price(kind, spot, strike, days, rate, volatility, dividend_yield):
    import QuantLib as ql

    today, basis = ql.Settings.instance().evaluationDate, ql.Actual365Fixed()
    curves = [ql.YieldTermStructureHandle(ql.FlatForward(today, level, basis)) for level in (dividend_yield, rate)]
    surface = ql.BlackVolTermStructureHandle(ql.BlackConstantVol(today, ql.NullCalendar(), volatility, basis))
    process = ql.BlackScholesMertonProcess(ql.QuoteHandle(ql.SimpleQuote(spot)), *curves, surface)
    payoff = ql.PlainVanillaPayoff(ql.Option.Call if kind == "call" else ql.Option.Put, strike)
    option = ql.VanillaOption(payoff, ql.AmericanExercise(today, today + days))
    option.setPricingEngine(ql.QdFpAmericanEngine(process, ql.QdFpAmericanEngine.accurateScheme()))
    return option.NPV()


def test_prices_delta_and_gamma_match_quantlib(shared):
    for case in reference(shared)["options"]["cases"]:
        terms = [case["inputs"][name] for name in ("type", "spot", "strike", "T", "rate", "vol", "dividend_yield")]
        found, expected = american_option(*terms), case["american"]
        assert found["price"] == pytest.approx(expected["price_qdfp"], abs=0.002), case["name"]
        assert found["delta"] == pytest.approx(expected["delta_fd"], abs=0.001), case["name"]
        assert found["gamma"] == pytest.approx(expected["gamma_fd"], abs=0.0001), case["name"]


def test_random_contracts_are_within_a_cent_or_a_thousandth_of_quantlib():
    random = np.random.default_rng(1)
    for kind in ["call", "put"] * 6:
        strike, rate, volatility, dividend_yield = random.uniform([70, 0.01, 0.05, 0.01], [130, 0.1, 0.9, 0.08])
        days = int(random.integers(5, 1500))
        found = american_option(kind, 100, strike, days / 365, rate, volatility, dividend_yield)["price"]
        expected = quantlib_price(kind, 100, strike, days, rate, volatility, dividend_yield)
        assert found == pytest.approx(expected, abs=0.01, rel=0.001)


def test_vega_rho_and_theta_match_differences_of_quantlib_prices():
    def price(days=365, rate=0.05, volatility=0.2):
        return quantlib_price("put", 100, 100, days, rate, volatility, 0)

    found = american_option("put", 100, 100, 1, 0.05, 0.2)
    assert found["vega"] == pytest.approx((price(volatility=0.201) - price(volatility=0.199)) / 0.002, rel=0.002)
    assert found["rho"] == pytest.approx((price(rate=0.051) - price(rate=0.049)) / 0.002, rel=0.002)
    assert found["theta"] == pytest.approx((price(days=364) - price(days=366)) * 365 / 2, rel=0.002)


def test_quantlibs_price_implies_the_volatility_that_made_it():
    price = quantlib_price("put", 36, 40, 365, 0.06, 0.2, 0)
    assert american_implied_volatility("put", price, 36, 40, 1, 0.06) == pytest.approx(0.2, abs=1e-4)


def test_a_price_at_the_exercise_value_implies_no_volatility():
    with pytest.raises(QuantError, match=r"more than 50\.0000"):
        american_implied_volatility("put", 50, 50, 100, 1, 0.08)
