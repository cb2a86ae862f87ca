import io

import pandas as pd
import pytest
from click.testing import CliRunner

from agent.bundles.bundle import build
from agent.checking.reading import read
from agent.evidence.result import ToolError
from agent.tools.toolbox import new_context
from sandbox.vocabulary.notes import of_kind
from tests.support.market import by_key
from tests.support.mirror import on_recordings
from tests.support.prices import as_csv, noise
from vquant.cli import main

STOCKS = ["AAPL", "AMD", "AMZN", "BRK-B", "COST", "GOOGL", "JPM", "MMM", "MSFT", "NVDA", "O", "XOM"]
FREE = {"cost_bps": 0, "cash_rate": 0}
A, B = noise(400, 1), noise(400, 2)
FILES = {"a.csv": as_csv(A), "b.csv": as_csv(B), "late.csv": as_csv(B[100:])}
SWEEP = {"symbols": ["NVDA"], "signal": "close > sma(days)", "sweep": {"days": [20, 50, 100]}, "start": "2020-01-02"}
IN_PYTHON = """
def main():
    prices = pd.DataFrame({s: market.get_price_history(s)["adj_close"] for s in ("NVDA", "TSLA")}).dropna()
    tests = [quant.backtest(prices, lambda p, n=n: (p > p.rolling(n).mean()) / 2) for n in (30, 60)]
    return {"trials": tests[-1]["trials"], "cagr": tests[-1]["cagr"]}
"""


@pytest.fixture
def samples(monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sample")


@on_recordings
def test_the_reference_values(run):
    span = {"start": "2005-12-30", "end": "2024-12-31", "table": "years", **FREE}
    equal = run("backtest", symbols=STOCKS, rebalance="monthly", **span)
    assert equal.values["growth"] == pytest.approx(33.670286676738, rel=1e-9)
    assert [note[:17] for note in of_kind(equal.notes, "bias")] == ["Survivorship bias"]
    spy = run("backtest", symbols=["SPY"], **span)
    years = [by_key(spy)[year]["total_return"] for year in ("2008", "2013", "2022")]
    found = [*years, spy.values["max_drawdown"], spy.values["cagr"]]
    assert found == pytest.approx([-0.3679, 0.3231, -0.1818, -0.5519, 0.1056], abs=5e-5)
    assert not of_kind(spy.notes, "bias")
    timed = {"symbols": "SPY", "signal": "close > sma(200)", "start": "2006-12-29", "end": "2024-12-31", **FREE}
    cagrs = [run("backtest", **timed, **delay, table="years").values["cagr"] for delay in ({}, {"delay": 0})]
    assert cagrs == pytest.approx([0.0777, 0.0857], abs=1e-4)


@on_recordings
def test_cash_earns_what_bills_earned(run, monkeypatch):
    """Kenneth French's yearly table has 4.95% for 2023. The test lacks that year's last two days."""
    monkeypatch.setenv("VQUANT_PROVIDERS", "yahoo,french")
    idle = run("backtest", symbols="SPY", signal="close < 0", start="2022-12-30", end="2023-12-29", table="years")
    assert idle.values["total_return"] == pytest.approx(0.0495 * 363 / 365, abs=1e-4)


def test_files_get_their_warnings_their_tables_and_no_sample_data(run, samples):
    result = run("backtest", FILES, symbols=["a.csv", "b.csv"], weights=[0.5, 0.3], rebalance="never", cost_bps=0)
    assert result.values["growth"] == pytest.approx(0.2 + (0.5 * A.iloc[-1] + 0.3 * B.iloc[-1]) / 100)
    assert [note[:12] for note in of_kind(result.notes, "bias")] == ["Survivorship", "Dividends ma"]
    assert any("The other 20.0% is cash" in note for note in result.notes)
    assert any(note.startswith("There is no benchmark") for note in result.notes)
    assert not result.source.sample
    tables = {file.name: pd.read_csv(io.BytesIO(file.data)) for file in result.files}
    assert list(tables["backtest-trades.csv"]["amount"]) == [5_000, 3_000]
    assert list(tables["backtest-daily.csv"]["value"]) == pytest.approx(list(2_000 + 50 * A + 30 * B))


def test_a_heading_stays_text_in_the_trades_file(run, samples):
    files = {"wide.csv": as_csv(pd.DataFrame({"=1+1": A, "B": B}))}
    assert b",'=1+1,buy," in run("backtest", files, symbols="wide.csv").files[-1].data


def test_it_waits_for_every_holding_unless_given_a_start(run, samples):
    terms = {"symbols": ["a.csv", "late.csv"], "table": "years"}
    assert run("backtest", FILES, **terms).values["start"] == f"{B.index[100]:%Y-%m-%d}"
    early = run("backtest", FILES, **terms, start="2015-01-01")
    assert early.values["start"] == "2015-01-01"
    assert any("Prices start after the test does" in note for note in early.notes)


def test_a_portfolio_is_tested_at_its_own_weights(run, samples):
    files = {"mine.csv": b"Symbol,Quantity,Market Value\nNVDA,10,3000\nTSLA,10,1000\n"}
    terms = {"end": "2023-12-29", "table": "trades"}
    own = run("backtest", files, symbols="mine.csv", **terms)
    typed = run("backtest", symbols=["NVDA", "TSLA"], weights={"tsla": 0.25, "nvda": 0.75}, **terms)
    assert own.values["growth"] == pytest.approx(typed.values["growth"])
    assert [row["weight"] for row in own.rows[:2]] == pytest.approx([0.75, 0.25])


def test_a_benchmark_with_no_prices_gives_a_note(run, samples):
    result = run("backtest", FILES, symbols="a.csv", benchmark="NOSUCH", table="years")
    assert result.values["benchmark"] is None
    assert any("NOSUCH has no prices" in note for note in result.notes)


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"signal": "close >"}, "cannot be read"),
        ({"signal": "close > sma(900)"}, "too short"),
        ({"signal": "close / eps < 20"}, "Use pe_ratio"),
        ({"signal": "pe < 20"}, "SEC filings"),
        ({"weights": [60, 40]}, "60% is 0.6"),
        ({"weights": [1]}, "one weight for each"),
        ({"cash_rate": 4}, "Give a fraction"),
        ({"table": "grid"}, "Only a sweep"),
        ({"signal": "sma(a) > sma(b)", "sweep": {"a": [*range(2, 102)], "b": [*range(2, 102)]}}, "fewer values"),
    ],
)
def test_bad_input_gets_a_plain_message(run, samples, terms, message):
    with pytest.raises(ToolError, match=message) as refusal:
        run("backtest", FILES, symbols=["a.csv", "b.csv"], **terms)
    assert "Traceback" not in str(refusal.value)


def test_a_sweep_counts_the_sessions_variants_and_replays_without_them(samples, tmp_path):
    alone = new_context().run("backtest", SWEEP | {"table": "grid"}).result
    context = new_context()
    for table in ("years", "trades"):
        context.run("backtest", {"symbols": ["TSLA"], "signal": "rsi(14) < 70", "table": table})
    python = context.run("run_python", {"code": IN_PYTHON}, "E40").result
    swept = context.run("backtest", SWEEP, "E50").result
    assert [each.values["trials"] for each in (alone, python, swept)] == [3, 3, 6]
    assert swept.values["best_sharpe"] == alone.values["best_sharpe"] == swept.rows[0]["sharpe"]
    assert swept.values["deflated_sharpe"] != pytest.approx(alone.values["deflated_sharpe"])
    assert read("It made [](ev:E40.cagr*1).", context.store.get).notices[-1].startswith("Survivorship bias")
    for text in ("![](table:E50?fields=trials,deflated_sharpe)", "![](table:E40)"):
        (tmp_path / "bundle.zip").write_bytes(build(text, context.store.get))
        replayed = CliRunner().invoke(main, ["replay", str(tmp_path / "bundle.zip")])
        assert replayed.exit_code == 0, replayed.output


@on_recordings
def test_a_signal_on_fundamentals_trades_on_the_day_after_the_filing(run, monkeypatch):
    """NVIDIA's twelve-month revenue first grew by half in the 10-Q that it filed on 21 November 2023."""
    monkeypatch.setenv("VQUANT_CONTACT", "analyst@example.com")
    terms = {"signal": "revenue_growth > 0.5 and P/E > 0", "start": "2023-01-03", "delay": 0, "table": "trades"}
    trades = pd.DataFrame(run("backtest", symbols=["NVDA", "SPY"], **terms).rows)
    assert trades[["date", "symbol", "side"]].iloc[0].tolist() == ["2023-11-22", "NVDA", "buy"]
    assert set(trades["symbol"]) == {"NVDA"}


def test_the_notes_of_backtests_in_python_reach_the_report():
    code = """
def main():
    prices = pd.Series(np.linspace(100, 120, 60), pd.bdate_range("2024-01-01", periods=60))
    tests = [quant.backtest(prices, signal) for signal in ("close > sma(5)", "close < sma(5)")]
    return {"cagr": tests[0]["cagr"]}
"""
    context = new_context()
    report = read(f"It made [](ev:{context.run('run_python', {'code': code}).id}.cagr).", context.store.get)
    assert "The test covers less than a year" in report.markdown
    assert "In 1 of 2 tests: Nothing was ever bought" in report.markdown


def test_small_trades_beside_large_ones_are_in_whole_dollars(samples):
    context = new_context()
    terms = {"symbols": ["NVDA", "TSLA"], "start": "2022-01-03", "rebalance": "quarterly", "initial": 4e6}
    trades = context.run("backtest", terms | FREE | {"table": "trades"})
    assert min(row["amount"] for row in trades.result.rows) < 1e6
    header, first, *_ = read(f"![](table:{trades.id}?fields=symbol,amount)", context.store.get).body[0].texts
    assert (header[-1], first[-1]) == ("Amount ($)", "2,000,000")
