import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from sandbox.quant import QuantError, efficient_frontier, estimate_moments, optimize_portfolio
from tests.support.prices import noise, reference

MEAN, COVARIANCE = np.array([0.06, 0.1, 0.14]), np.array([[0.02, 0.004, 0.0], [0.004, 0.05, 0.02], [0.0, 0.02, 0.12]])


@pytest.mark.parametrize(("objective", "name"), [("max_sharpe", "max_sharpe"), ("min_variance", "min_vol")])
def test_weights_match_pyportfolioopt(shared, objective, name):
    expected = reference(shared)["portfolio"]
    found = optimize_portfolio(expected["mu"], expected["cov"], objective)
    assert list(found["weights"]) == pytest.approx(expected[name]["PyPortfolioOpt"]["weights"], abs=1e-6)
    assert found["sharpe"] == pytest.approx(expected[name]["PyPortfolioOpt"]["sharpe"])


def test_with_loose_bounds_maximum_sharpe_is_the_tangency_portfolio():
    tangency = np.linalg.solve(COVARIANCE, MEAN - 0.065)
    found = optimize_portfolio(MEAN, COVARIANCE, risk_free_rate=0.065, min_weight=-10, max_weight=10)
    assert list(found["weights"]) == pytest.approx(tangency / tangency.sum(), abs=1e-6)


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.floats(-0.2, 0.1), st.floats(0.2, 1))
def test_a_general_solver_finds_no_better_sharpe_within_the_bounds(seed, lower, upper):
    random = np.random.default_rng(seed)
    mean, covariance = random.uniform(0.03, 0.2, 6), np.cov(random.normal(0, 0.3, (6, 30)))
    found = optimize_portfolio(mean, covariance, risk_free_rate=0.02, min_weight=lower, max_weight=upper)
    rival = minimize(
        lambda weights: (0.02 - mean @ weights) / np.sqrt(weights @ covariance @ weights),
        np.full(6, 1 / 6),
        bounds=[(lower, upper)] * 6,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
    )
    assert found["weights"].between(lower, upper).all()
    assert found["weights"].sum() == pytest.approx(1, abs=1e-6)
    assert found["sharpe"] >= -rival.fun - 1e-6


def test_a_target_return_is_met_with_the_least_variance():
    limits = np.array([np.ones(3), MEAN])
    leverage = np.linalg.solve(COVARIANCE, limits.T)
    expected = leverage @ np.linalg.solve(limits @ leverage, [1, 0.1])
    found = optimize_portfolio(MEAN, COVARIANCE, "target_return", target_return=0.1)
    assert list(found["weights"]) == pytest.approx(expected, abs=1e-6)


def test_the_frontier_rises_to_the_best_asset():
    frontier = efficient_frontier(MEAN, COVARIANCE)
    assert frontier.volatility.is_monotonic_increasing
    assert list(frontier.iloc[-1]) == pytest.approx([0.14, np.sqrt(0.12)], abs=1e-6)


def test_bounds_that_leave_one_portfolio_give_it():
    for objective in ("max_sharpe", "min_variance"):
        found = optimize_portfolio(MEAN, COVARIANCE, objective, max_weight=1 / 3)
        assert list(found["weights"]) == pytest.approx([1 / 3] * 3)


def test_shrinkage_matches_scikit_learn():
    ledoit_wolf = pytest.importorskip("sklearn.covariance").ledoit_wolf
    prices = pd.DataFrame({f"a{n}": noise(60, n, size=0.01 * (1 + n)) for n in range(5)})
    expected, _ = ledoit_wolf(prices.pct_change().dropna())
    assert estimate_moments(prices, shrinkage=True)[1].to_numpy() == pytest.approx(252 * expected)


def test_a_singular_covariance_names_the_pair_and_shrinkage_mends_it():
    prices = pd.DataFrame({"A": noise(200, 1), "B": noise(200, 2), "C": 2 * noise(200, 1)})
    with pytest.raises(QuantError, match=r"A and C move exactly together.*shrinkage"):
        optimize_portfolio(*estimate_moments(prices), "min_variance")
    weights = optimize_portfolio(*estimate_moments(prices, shrinkage=True), "min_variance")["weights"]
    assert weights["A"] == pytest.approx(weights["C"], abs=1e-6)


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"max_weight": 0.25}, r"add up to 75\.0%. Raise max_weight to 0\.3334"),
        ({"min_weight": 0.4}, r"add up to 120\.0%. Lower min_weight to 0\.3333"),
        ({"min_weight": 0.6, "max_weight": 0.5}, "min_weight is above max_weight"),
        ({"risk_free_rate": 0.15}, "No asset has an expected return above.*min_variance"),
        ({"risk_free_rate": 0.13, "max_weight": 0.5}, r"No portfolio within these bounds.*12\.00%"),
        ({"objective": "target_return", "target_return": 0.2}, r"highest within these bounds is 14\.00%"),
    ],
)
def test_an_impossible_request_says_what_would_work(terms, message):
    with pytest.raises(QuantError, match=message):
        optimize_portfolio(MEAN, COVARIANCE, **terms)
