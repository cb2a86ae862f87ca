import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sandbox.quant import QuantError, black_scholes, implied_volatility
from tests.support.prices import reference

contracts = st.fixed_dictionaries(
    {
        "spot": st.floats(1, 1000),
        "strike": st.floats(1, 1000),
        "years": st.floats(0.003, 10),
        "rate": st.floats(-0.02, 0.15),
        "dividend_yield": st.floats(0, 0.1),
    }
)
volatilities = st.floats(0.01, 2)


def test_prices_and_greeks_match_quantlib(shared):
    for case in reference(shared)["options"]["cases"]:
        terms = [case["inputs"][name] for name in ("type", "spot", "strike", "T", "rate", "vol", "dividend_yield")]
        assert black_scholes(*terms) == pytest.approx(case["european"], abs=1e-9), case["name"]


@given(contracts, volatilities)
def test_a_call_less_a_put_is_the_forward(terms, volatility):
    call, put = (black_scholes(kind, volatility=volatility, **terms) for kind in ("call", "put"))
    carry, discount = np.exp(-terms["dividend_yield"] * terms["years"]), np.exp(-terms["rate"] * terms["years"])
    assert call["price"] - put["price"] == pytest.approx(terms["spot"] * carry - terms["strike"] * discount, abs=1e-9)
    assert call["delta"] - put["delta"] == pytest.approx(carry)


@given(st.sampled_from(["call", "put"]), contracts, volatilities, st.floats(0.5, 2))
def test_implied_volatility_undoes_pricing(kind, terms, volatility, moneyness):
    terms["strike"] = terms["spot"] * moneyness
    priced = black_scholes(kind, volatility=volatility, **terms)
    assume(priced["vega"] > 1e-6 * terms["spot"])
    assert implied_volatility(kind, priced["price"], **terms) == pytest.approx(volatility, abs=1e-7)


def test_implied_volatility_holds_far_out_of_the_money():
    strikes, volatility = np.geomspace(101, 400, 50)[:, None], np.geomspace(0.1, 5, 400)
    prices = black_scholes("call", 100, strikes, 0.25, 0.0, volatility)["price"]
    assert np.abs(implied_volatility("call", prices, 100, strikes, 0.25, 0.0) - volatility).max() < 1e-8


def test_an_impossible_price_is_missing_in_an_array():
    found = implied_volatility(["call", "call", "call", "put"], [10.450583572185577, 1, 101, np.nan], 100, 100, 1, 0.05)
    assert found == pytest.approx([0.2, np.nan, np.nan, np.nan], nan_ok=True)


def test_an_impossible_price_alone_is_refused_with_its_bounds():
    with pytest.raises(QuantError, match=r"more than 4\.8771 and less than 100\.0000"):
        implied_volatility("call", 1, 100, 100, 1, 0.05)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"volatility": -0.2}, "volatility must be above zero, not -0.2"),
        ({"years": 0}, "time to expiry must be above zero"),
        ({"spot": [100, np.nan]}, "spot price must be a number"),
        ({"kind": "straddle"}, '"call" or "put"'),
    ],
)
def test_bad_terms_are_named(change, message):
    terms = {"kind": "call", "spot": 100, "strike": 100, "years": 1, "rate": 0.05, "volatility": 0.2}
    with pytest.raises(QuantError, match=message):
        black_scholes(**terms | change)
