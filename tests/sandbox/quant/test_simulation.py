import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import ndtr

from sandbox.quant import QuantError, simulate_paths

PATHS = 20_001


@settings(max_examples=25)
@given(st.floats(1, 1e4), st.floats(-0.3, 0.5), st.floats(0.02, 0.7), st.integers(1, 504), st.integers(0, 1000))
def test_simulated_prices_follow_the_lognormal_closed_form(spot, drift, volatility, days, seed):
    found = simulate_paths(spot, drift, volatility, days, PATHS, seed, target=1.1 * spot)

    def share_below(price, day=days):
        years = day / 252
        return ndtr((np.log(price / spot) - (drift - volatility**2 / 2) * years) / (volatility * np.sqrt(years)))

    mean = spot * np.exp(drift * days / 252)
    error = mean * np.sqrt(np.expm1(volatility**2 * days / 252) / PATHS)
    assert found["mean"] == pytest.approx(mean, abs=5 * error)
    assert found["probability_of_loss"] == pytest.approx(share_below(spot), abs=0.015)
    assert found["probability_above_target"] == pytest.approx(1 - share_below(1.1 * spot), abs=0.015)
    for day, row in found["fan"].iloc[1:].iterrows():
        assert share_below(row.to_numpy(), day) == pytest.approx([0.05, 0.25, 0.5, 0.75, 0.95], abs=0.015)


def test_the_seed_alone_decides_the_draws():
    first, again, other = (simulate_paths(100, 0.1, 0.3, seed=seed)["p95"] for seed in (1, 1, 2))
    assert first == again != other


def test_memory_does_not_grow_with_the_number_of_paths():
    def peak(paths):
        tracemalloc.start()
        simulate_paths(100, 0.1, 0.3, 2, paths)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(3_000_000) < 1.1 * peak(300_000)


@pytest.mark.parametrize(("volatility", "message"), [(-0.2, "above zero"), (0, "above zero"), (30, "too large")])
def test_an_unusable_volatility_is_refused(volatility, message):
    with pytest.raises(QuantError, match=message):
        simulate_paths(100, 0.1, volatility)
