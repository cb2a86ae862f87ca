import numpy as np
import pandas as pd
import pytest

from agent.evidence.result import Source, ToolError
from agent.market.prices import bars_result
from agent.tools.toolbox import new_context
from tests.support.prices import as_csv, noise, reference, sp500, with_moments

POSITIONS = b"Symbol,Quantity,Market Value\nAAA,10,$3000\nBBB,5,$1000\nZZZQ,1,$1000\nCash,,$200\n"
LISTED = {"AAA": (noise(300, 1), "USD"), "BBB": (noise(300, 2), "USD"), "CCC.L": (noise(300, 3), "GBp")}


class Exchange:
    as_of = None

    def __init__(self, listed):
        self.listed = listed

    def ask(self, capability, symbol, start, end):
        if symbol not in self.listed:
            raise ToolError(f"{symbol} was not found.")
        prices, currency = self.listed[symbol]
        rows = [{"key": f"{day:%Y-%m-%d}", "close": price, "adj_close": price} for day, price in prices.items()]
        return bars_result(symbol, rows, currency, Source(provider="test"), [])


def session(files=None, more=None):
    return new_context(Exchange(LISTED | (more or {})), attachments=files or {})


def returns(symbol):
    return LISTED[symbol][0].pct_change().dropna()


def test_value_at_risk_of_an_attached_file_uses_all_of_it(run, shared):
    expected = reference(shared)["var_es"]["levels"]["0.95"]
    result = run("value_at_risk", {"sp500.csv": as_csv(sp500())}, symbol="sp500.csv")
    assert result.values["var"] == pytest.approx(expected["hist_var_numpy_linear"], abs=1e-9)
    assert result.values["expected_shortfall"] == pytest.approx(expected["hist_es_numpy_tail_mean"], abs=1e-9)
    assert result.rows[1]["var"] == pytest.approx(expected["normal_var_scipy"], abs=1e-9)
    assert result.rows[2]["var"] == pytest.approx(expected["normal_var_scipy"], rel=0.02)


def test_a_positions_file_is_a_portfolio_and_what_is_left_out_is_named(run):
    result = run("value_at_risk", context=session({"held.csv": POSITIONS}), symbol="held.csv")
    loss = -(0.75 * returns("AAA") + 0.25 * returns("BBB")).quantile(0.05)
    assert [result.values["var"], result.values["var_amount"]] == pytest.approx([loss, 4000 * loss])
    assert (result.values["excluded"], result.values["covered_weight"]) == ("ZZZQ, cash", pytest.approx(0.8))
    assert "ZZZQ" in result.notes[0]


@pytest.mark.parametrize(
    "held", [b"Symbol,Quantity\nAAA,10\nCCC.L,1000\n", b"Symbol,Quantity,Price\nAAA,10,100\nCCC.L,1000,100\n"]
)
def test_quantities_in_two_currencies_are_valued_and_measured_in_one(run, held):
    pound = noise(300, 4) / 80
    context = session({"held.csv": held}, {"GBPUSD=X": (pound, "USD")})
    result = run("risk_metrics", context=context, symbols=["held.csv"])
    in_dollars = LISTED["CCC.L"][0] / 100 * pound
    assert result.values["portfolio_value"] == pytest.approx(
        10 * LISTED["AAA"][0].iloc[-1] + 1000 * in_dollars.iloc[-1]
    )
    assert [row["key"] for row in result.rows] == ["Portfolio", "AAA", "CCC.L"]
    assert result.rows[2]["volatility"] == pytest.approx(in_dollars.pct_change().std() * np.sqrt(252))


def test_bare_values_of_holdings_in_two_currencies_are_said_to_be_taken_as_one(run):
    context = session({"held.csv": b"Symbol,Value\nAAA,300\nCCC.L,100\n"}, {"GBPUSD=X": (noise(300, 4) / 80, "USD")})
    result = run("risk_metrics", context=context, symbols=["held.csv"])
    assert [row["weight"] for row in result.rows] == [1, 0.75, 0.25]
    assert "taken to be in USD, though its holdings trade in GBp, USD" in result.notes[0]


def test_two_currencies_with_no_exchange_rate_are_refused(run):
    with pytest.raises(ToolError, match="priced in GBP and the portfolio in USD"):
        run("optimize_portfolio", context=session(), symbols=["AAA", "CCC.L"])


def test_a_comparison_names_a_missing_symbol_and_each_currency(run):
    result = run("risk_metrics", context=session(), symbols="AAA, CCC.L, ZZZQ", benchmark="aaa")
    assert [row["beta"] for row in result.rows] == pytest.approx(
        [1, returns("CCC.L").cov(returns("AAA")) / returns("AAA").var()]
    )
    assert result.notes[0] == "Left out: ZZZQ. ZZZQ was not found."
    assert "AAA in USD, CCC.L in GBP" in result.notes[1]


def test_a_file_that_goes_from_100_to_121_in_two_years_has_a_cagr_of_ten_percent(run):
    prices = b"Date,Close\n2020-01-01,100\n2021-01-01,104\n2022-01-01,121\n"
    values = run("risk_metrics", {"p.csv": prices}, symbol="p.csv").values
    assert (values["cagr"], values["volatility"]) == (pytest.approx(0.1), None)


def test_an_unadjusted_split_is_pointed_out_in_the_result(run):
    prices = noise(100)
    prices.iloc[50:] /= 10
    assert "unadjusted 10-for-1 split" in run("risk_metrics", {"p.csv": as_csv(prices)}, symbol="p.csv").notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"symbols": ["AAA", "BBB"], "weights": [0.5, 0.3]}, r"add up to 0\.8"),
        ({"symbols": ["AAA", "BBB"], "weights": {"AAA": 1}}, "one weight for each of AAA, BBB"),
        ({"symbols": ["AAA", "ZZZQ"]}, "ZZZQ was not found"),
        ({"symbols": ["AAA", "aaa"]}, "listed twice"),
        ({"symbol": "AAA", "start": "2030-01-01"}, "too short"),
        ({}, "symbol or symbols"),
    ],
)
def test_a_portfolio_that_is_not_well_stated_is_refused(run, arguments, message):
    with pytest.raises(ToolError, match=message):
        run("value_at_risk", context=session(), **arguments)


def test_correlations_of_a_file_with_a_column_per_asset(run):
    prices = pd.DataFrame({"BRK-B": noise(200, 1), "KEY": noise(200, 1) * noise(200, 2), "2330.TW": noise(200, 3)})
    result = run("correlation", {"wide.csv": as_csv(prices)}, symbols=["wide.csv"])
    first, expected = result.rows[0], prices.pct_change().corr().iloc[0]
    assert (first["key"], result.values["highest_pair"]) == ("BRK-B", "BRK-B and KEY")
    assert [first["brk_b"], first["key_2"], first["asset_2330_tw"]] == pytest.approx(list(expected))


def test_optimising_a_file_with_the_reference_moments_gives_the_reference_weights(run, shared):
    expected = reference(shared)["portfolio"]
    prices = with_moments(expected["mu"], expected["cov"], expected["assets"])
    result = run("optimize_portfolio", {"wide.csv": as_csv(prices)}, symbols=["wide.csv"])
    weights = dict(zip(expected["assets"], expected["max_sharpe"]["PyPortfolioOpt"]["weights"], strict=True))
    assert {row["key"]: row["weight"] for row in result.rows} == pytest.approx(weights, abs=1e-6)


def test_optimising_positions_gives_the_trades_from_the_current_weights(run):
    context = session({"held.csv": POSITIONS})
    result = run("optimize_portfolio", context=context, symbols="held.csv", objective="min_variance")
    first, second = returns("AAA"), returns("BBB")
    weight = (second.var() - first.cov(second)) / (first - second).var()
    trade = 4000 * (weight - 0.75)
    assert [row["trade_value"] for row in result.rows] == pytest.approx([trade, -trade], abs=0.01)
