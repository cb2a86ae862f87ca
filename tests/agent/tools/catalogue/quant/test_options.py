import numpy as np
import pytest

from agent.evidence.result import ToolError
from sandbox.quant import black_scholes
from tests.support.prices import as_csv, noise, reference

CONTRACT = {"spot": 100, "strike": 100, "years": 1, "rate": 0.05, "currency": "USD"}


def test_an_american_put_is_priced_beside_the_european_where_python_is_off(run, shared, monkeypatch):
    monkeypatch.setenv("VQUANT_SANDBOX", "off")
    case = next(case for case in reference(shared)["options"]["cases"] if case["name"] == "atm put")
    result = run("price_option", kind="put", volatility=0.2, style="american", **CONTRACT)
    assert result.values["price"] == pytest.approx(case["american"]["price_qdfp"], abs=0.001)
    assert result.values["european_price"] == pytest.approx(case["european"]["price"], abs=1e-9)
    assert set(result.calculation.assumed) == {"spot", "strike", "years", "rate", "volatility", "dividend_yield"}


def test_a_symbol_supplies_the_spot_and_the_last_years_volatility(run):
    prices = noise(900)
    result = run("price_option", {"p.csv": as_csv(prices)}, kind="call", symbol="p.csv", strike=90, years=1, rate=0)
    last_year = prices[prices.index[-1] - np.timedelta64(365, "D") :]
    assert result.values["spot"] == pytest.approx(prices.iloc[-1])
    assert result.values["volatility"] == pytest.approx(np.log(last_year).diff().std() * np.sqrt(252))


def test_a_negative_volatility_is_explained(run):
    with pytest.raises(ToolError, match=r"^The volatility must be above zero, not -0\.2\. Give a yearly fraction"):
        run("price_option", kind="call", volatility=-0.2, **CONTRACT)


def test_quantlibs_price_implies_its_volatility(run):
    result = run("implied_volatility", kind="call", price=10.450583572185577, **CONTRACT)
    assert result.values["implied_volatility"] == pytest.approx(0.2, abs=1e-12)


def test_a_straddle_breaks_even_at_its_cost_on_either_side(run):
    legs = [{"kind": kind, "strike": 100, "premium": 4} for kind in ("call", "put")]
    values = run("option_strategy", legs=legs, spot=100, years=1, rate=0, volatility=0.1, currency="USD").values
    assert [values[name] for name in ("breakeven_1", "breakeven_2", "max_loss", "max_profit")] == [92, 108, 8, None]


def test_an_attached_chain_gives_a_surface_and_smiles(run):
    lines = ["Type,Expiration,Strike,Bid,Ask", "Call,2025-04-02,112,0,0.5"]
    for expiry, years, volatility in (("2025-04-02", 91 / 365, 0.3), ("2026-01-01", 1, 0.25)):
        for kind, strike in [("put", k) for k in range(80, 105, 5)] + [("call", k) for k in range(105, 125, 5)]:
            price = black_scholes(kind, 100, strike, years, 0.04, volatility)["price"]
            lines.append(f"{kind.title()},{expiry},{strike},{price - 0.01:.8f},{price + 0.01:.8f}")
    files = {"chain.csv": "\n".join(lines).encode()}
    result = run("volatility_surface", files, symbol="chain.csv", spot=100, quote_date="2025-01-01")
    assert [row["atm_volatility"] for row in result.rows] == pytest.approx([0.3, 0.25])
    assert (result.values["quotes_used"], result.values["dropped_no_market"], len(result.figures)) == (18, 1, 2)
