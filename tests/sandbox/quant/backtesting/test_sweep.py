import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sandbox.quant import LookAheadError, QuantError, backtest, deflated_sharpe, sweep
from sandbox.quant.backtesting.trials import counting_trials
from tests.support.backtests import FREE, walks

PRICES = walks(500, "AB")
RULE, GRID = "sma(fast) > sma(slow)", {"fast": [2, 5, 10], "slow": [20, 40]}


def alone(fast, slow, **options):
    return backtest(PRICES, f"sma({fast}) > sma({slow})", start=PRICES.index[40], **options)


def test_each_row_of_the_grid_is_that_backtest_over_the_same_days():
    found = sweep(PRICES, RULE, GRID, cash_rate=0.02)
    assert len(found.grid) == found["variants"] == 6
    for row in found.grid.to_dict("records"):
        expected = alone(row.pop("fast"), row.pop("slow"), cash_rate=0.02)
        assert row == pytest.approx({name: expected[name] for name in row})
    assert found["best_sharpe"] == found.grid["sharpe"].max()


def test_the_walk_forward_trades_what_was_best_before_each_fold():
    prices = PRICES[["A"]]
    found = sweep(prices, RULE, GRID, folds=3, **FREE)
    tests = {
        (fast, slow): backtest(prices, f"sma({fast}) > sma({slow})", start=found["start"], **FREE).daily["growth"]
        for fast in GRID["fast"]
        for slow in GRID["slow"]
    }
    returns, growth = pd.DataFrame(tests).pct_change(), 1
    for fold in found.folds.itertuples():
        before = returns.loc[: fold.start].iloc[:-1]
        assert (fold.fast, fold.slow) == (before.mean() / before.std()).idxmax()
        growth *= tests[fold.fast, fold.slow][fold.end] / tests[fold.fast, fold.slow][fold.start]
    assert len(found.folds) == 3
    assert found["walk_forward_growth"] == pytest.approx(growth)


@pytest.mark.parametrize("cut", [200, 300, 400])
def test_later_prices_do_not_change_the_walk_forward_even_if_they_ruin_a_variant(cut):
    changed = PRICES.copy()
    changed.iloc[cut + 1 :] *= 5
    options = {"short": "momentum(days) < level", "grid": {"days": [5, 20], "level": [-0.08, 0, 0.02, 9]}}
    one, other = (sweep(prices, **options) for prices in (PRICES, changed))
    assert (other.grid["growth"] == 0).any() and other["best_growth"] > 0
    day = PRICES.index[cut]
    pd.testing.assert_frame_equal(one.walk_forward.daily.loc[:day], other.walk_forward.daily.loc[:day])


def test_the_ratio_is_deflated_by_the_grids_own_spread_and_the_bests_own_shape():
    found = sweep(PRICES, RULE, GRID)
    returns = found.best.daily["growth"].pct_change().dropna()
    shape = stats.skew(returns), stats.kurtosis(returns, fisher=False)
    expected = deflated_sharpe(found["best_sharpe"], 6, found.grid["sharpe"].var(), len(returns), *shape)
    assert found["deflated_sharpe"] == pytest.approx(expected["deflated_sharpe"])


def test_earlier_trials_count_and_a_repeat_counts_once():
    earlier = json.loads(json.dumps(sweep(PRICES, "rsi(days) < 50", {"days": range(2, 22)}).trials))
    first, later = sweep(PRICES, RULE, GRID), sweep(PRICES, RULE, GRID, earlier_trials=earlier)
    assert (first["trials"], later["trials"], len(later.trials)) == (6, 26, 6)
    assert later["deflated_sharpe"] < first["deflated_sharpe"]
    assert sweep(PRICES, RULE, GRID, earlier_trials=first.trials)["trials"] == 6
    assert alone(5, 20, earlier_trials=first.trials)["trials"] == 6
    assert alone(6, 20, earlier_trials=first.trials)["trials"] == 7


def test_backtests_in_a_loop_count_each_other():
    with counting_trials(alone(2, 20).trials) as made:
        assert [alone(fast, 20)["trials"] for fast in (3, 4, 4)] == [2, 3, 3]
    assert len({one["id"] for one in made}) == 2
    assert alone(3, 20)["trials"] == 1


def test_options_can_be_swept():
    grid = {"top": np.arange(1, 3), "rebalance": ["weekly", "monthly"], "days": [20]}
    found = sweep(walks(), grid=grid, rank_by="momentum(days)")
    assert found.grid["growth"][1] == pytest.approx(backtest(walks(), rank_by="momentum(20)", top=1)["growth"])


def test_a_python_rule_is_swept_and_checked():
    def rule(prices, days):
        return (prices > prices.shift(days)) / 2

    expected = sweep(PRICES, "close > lag(days)", {"days": [5, 10]}, start="2019-03-01", rebalance="daily").grid
    pd.testing.assert_frame_equal(sweep(PRICES, rule, {"days": [5, 10]}, start="2019-03-01").grid, expected)
    with pytest.raises(LookAheadError):
        sweep(PRICES, rule, {"days": [5, -1]})


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ({"fast": range(2, 102), "slow": range(10**12)}, {}, "may have 5,000 variants"),
        (GRID | {"days": [1]}, {}, "does not use"),
        ({"fast": [2]}, {}, "no series slow"),
        ({"fast": [], "slow": [20]}, {}, "list of values"),
        ({"fast": ["a"], "slow": [20]}, {}, "must be a number"),
        ({"fast": range(2, 62), "slow": range(20, 60)}, {"band": 0.01}, "may have about"),
        (None, {}, "needs a grid"),
        (GRID, {"end": "2019-04-01"}, "fewer folds"),
        ({"fast": [20], "slow": [20]}, {}, "stays in cash"),
    ],
)
def test_a_bad_sweep_gets_a_plain_message(grid, options, message):
    with pytest.raises(QuantError, match=message):
        sweep(PRICES, RULE, grid, **options)
