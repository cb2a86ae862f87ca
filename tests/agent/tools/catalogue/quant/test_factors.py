import pandas as pd
import pytest
import statsmodels.api as sm
from arch.data import frenchdata

from agent.evidence.result import ToolError
from tests.support.market import by_key
from tests.support.mirror import on_recordings
from tests.support.prices import as_csv, sp500


@pytest.fixture
def french(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "yahoo,french")


@on_recordings
def test_the_reference_values(run, shared, french):
    files = {"SPY.csv": (shared / "market/prices/daily/SPY.csv").read_bytes()}
    spy = run("factor_exposure", files, symbol="SPY.csv", model="ff5")
    rows = by_key(spy)
    assert list(rows) == ["market", "size", "value", "profitability", "investment"]
    found = rows["market"]["loading"], rows["size"]["loading"], spy.values["r_squared"]
    assert found == pytest.approx((0.9964, -0.1163, 0.9865), abs=5e-5)
    assert sum(row["share_of_return"] for row in spy.rows) + spy.values["alpha_share_of_return"] == pytest.approx(1)
    rows = by_key(run("factor_exposure", symbol="BRK-B", start="1990-01-01"))
    assert (rows["market"]["loading"], rows["value"]["loading"]) == pytest.approx((0.7029, 0.4389), abs=5e-5)


@on_recordings
def test_a_portfolio_has_the_weighted_loadings_of_its_holdings(run, french):
    terms = {"model": "ff5_momentum", "start": "2022-01-01", "end": "2024-12-31"}
    files = {"mine.csv": b"Symbol,Quantity,Market Value\nXOM,10,3000\nNVDA,10,1000\n"}
    whole = by_key(run("factor_exposure", files, symbol="mine.csv", **terms))
    xom, nvda = (by_key(run("factor_exposure", symbol=each, **terms)) for each in ("XOM", "NVDA"))
    assert len(whole) == 6
    for name, row in whole.items():
        assert row["loading"] == pytest.approx(0.75 * xom[name]["loading"] + 0.25 * nvda[name]["loading"])


@pytest.mark.parametrize("saved_as", ["daily", "months dated by their first day"])
def test_sample_factors_are_monthly_and_labelled(run, monkeypatch, saved_as):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sample")
    months = sp500().resample("MS").last()
    result = run("factor_exposure", {"p.csv": as_csv(sp500() if saved_as == "daily" else months)}, symbol="p.csv")
    factors = frenchdata.load().iloc[-238:].set_axis(pd.date_range("1999-02-01", "2018-11-01", freq="MS")) / 100
    excess = (months.pct_change() - factors.pop("RF")).dropna()
    peer = sm.OLS(excess, sm.add_constant(factors)).fit()
    assert [row["loading"] for row in result.rows] == pytest.approx(list(peer.params[1:]))
    assert (result.values["model"], result.values["frequency"], result.values["end"]) == (
        "ff3",
        "monthly",
        "2018-11-30",
    )
    assert result.source.sample
    assert all("sample data" in figure.caption for figure in result.figures)


def test_samples_do_not_stand_in_for_a_model_that_they_lack(run, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sample")
    with pytest.raises(ToolError, match="Use ff3 or capm"):
        run("factor_exposure", symbol="NVDA", model="ff5")
    with pytest.raises(ToolError, match="too short"):
        run("factor_exposure", symbol="NVDA", start="2018-01-01")
