import json
import textwrap
import threading

import pytest
from click.testing import CliRunner

from agent.evidence.result import Evidence, Result, Source, ToolError
from agent.market.routing import Market
from agent.tools.toolbox import new_context, offered_tools
from tests.sandbox.support import need_level
from vquant.cli import main


@pytest.fixture
def tools():
    need_level("landlock")
    return new_context()


def python(tools, code, **arguments):
    return tools.run("run_python", {"code": textwrap.dedent(code), **arguments})


def store(tools, **result):
    result = Result(source=Source(provider="test"), **result)
    tools.store.put(Evidence(id=tools.store.reserve(), tool="test", arguments={}, result=result))


def test_the_result_holds_values_units_output_figures_and_files(tools):
    code = """
        def main():
            print('working')
            plt.title('Value')
            open('a.csv', 'w').write('1')
            return {'base': {'price': np.sqrt(spot)}, 'units': {'price': 'USD/share'}}
    """
    result = python(tools, code, context={"spot": 144}).result
    assert (result.values, result.units, result.output) == (
        {"base_price": 12},
        {"base_price": "USD/share"},
        "working\n",
    )
    assert (result.figures[0].caption, result.files[0].data) == ("Value", b"1")
    assert result.calculation.code == textwrap.dedent(code)


def test_what_market_fetches_is_stored_as_evidence_and_named_to_the_model(tools):
    code = """
        def main():
            prices = market.get_price_history('NVDA', pd.Timestamp('2024-01-02'), end='2024-01-31')
            last = prices.loc['2024-01', 'close'].iloc[-1]
            return {'last': last, 'days': len(prices), 'from': prices.attrs['evidence']}
    """
    evidence = python(tools, code)
    fetched = tools.evidence("E1")
    assert evidence.result.values == {"last": fetched.rows_by_key["2024-01-31"]["close"], "days": 21, "from": "E1"}
    assert evidence.inputs == ["E1"]
    assert "E1 get_price_history(NVDA" in evidence.result.notes[0]
    assert evidence.result.source.sample


def test_evidence_loads_an_earlier_result_whole(tools):
    rows = [{"key": f"R{n}", "end": "2025-01-26", "x": n, "missing": None} for n in range(20_000)]
    store(tools, rows=rows, units={"x": "USD"})
    code = """
        t = evidence('e1')
        def main(): return [t.x.sum(), t.end.dt.year.max(), t.missing.mean(), t.attrs['units']['x']]
    """
    assert python(tools, code).result.values == {"result": [19_999 * 20_000 // 2, 2025, None, "USD"]}


def test_a_result_without_rows_is_one_row_of_its_values(tools):
    store(tools, values={"price": 10.45})
    assert python(tools, "def main(): return evidence('E1').price.iloc[0]").result.values == {"result": 10.45}


def test_a_typed_in_number_is_marked_as_assumed(tools):
    store(tools, values={"price": 10.45})
    code = "def main(): return {'case': {'rate': 0.09, 'price': evidence('E1').price.iloc[0] * 2}}"
    assert python(tools, code).result.calculation.assumed == ["case_rate"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("market.get_price_histroy('NVDA')", "Similar names: get_price_history"),
        ("market.run_python('1')", "not a data tool"),
        ("market.get_quote('A', 'B')", "Too many arguments"),
        ("market.get_quote('A', symbol='B')", "symbol twice"),
        ("market.get_quote(ticker='A')", "It takes: symbol"),
        ("evidence('E9')", "no evidence E9"),
        ("def main(): return dict.fromkeys(range(10_001), 1)", "more than 10,000 named values"),
    ],
)
def test_a_bad_request_says_what_to_change(tools, code, message):
    with pytest.raises(ToolError, match=message):
        python(tools, code)


def test_a_failure_carries_the_traceback_and_the_output_so_far(tools):
    with pytest.raises(ToolError, match=r"(?s)line 2.*ZeroDivisionError.*Output so far:\nbefore"):
        python(tools, "print('before')\n1 / 0")


def test_the_recorded_seed_replays_a_simulation(tools):
    code = "def main(): return np.random.default_rng().normal()"
    first, second = python(tools, code).result, python(tools, code).result
    assert first.values != second.values
    assert python(tools, code, seed=first.calculation.seed).result.values == first.values


def test_stop_ends_the_tool(tools):
    threading.Timer(0.2, tools.cancelled.set).start()
    with pytest.raises(ToolError, match="stopped"):
        python(tools, "while True: pass")


def test_the_tool_is_not_offered_when_the_sandbox_is_off(tools, monkeypatch):
    assert "run_python" in offered_tools(Market())
    monkeypatch.setenv("VQUANT_SANDBOX", "off")
    assert "run_python" not in offered_tools(Market())


def test_the_command_prints_the_outcome_and_saves_the_figures(tools, tmp_path):
    (tmp_path / "job.py").write_text("print('é')\r\nplt.plot([1])\r\ndef main(): return {'a': {'b': 1}}", "utf-8-sig")
    done = CliRunner().invoke(main, ["python", str(tmp_path / "job.py"), "--out", str(tmp_path), "--seed", "1"])
    assert done.exit_code == 0
    assert json.loads(done.stdout) == {
        "success": True,
        "output": "é\n",
        "result": {"a": {"b": 1}},
        "figures": [str(tmp_path / "figure-1.png")],
        "files": [],
        "error": None,
        "seed": 1,
    }
    assert (tmp_path / "figure-1.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_exits_1_when_the_code_fails(tools):
    done = CliRunner().invoke(main, ["python", "-"], input="1 / 0")
    assert done.exit_code == 1
    assert "ZeroDivisionError" in json.loads(done.stdout)["error"]
