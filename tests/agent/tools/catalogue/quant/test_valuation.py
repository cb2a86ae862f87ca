import pytest

from agent.evidence.result import ToolError
from agent.tools.toolbox import new_context
from tests.support.mirror import on_recordings

GIVEN = {"base_cash_flow": 100, "growth": 0.1, "discount_rate": 0.1, "terminal_growth": 0, "net_debt": -200}


@pytest.fixture
def filings(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,yahoo")
    monkeypatch.setenv("VQUANT_CONTACT", "analyst@example.com")
    return new_context()


def test_a_dcf_of_given_figures_holds_its_inputs_and_a_sensitivity_table(run):
    context = new_context()
    result = run("value_dcf", context=context, shares=10, price=85, currency="EUR", **GIVEN)
    assert GIVEN.items() <= result.values.items()
    assert [result.values["value_per_share"], result.values["upside"]] == pytest.approx([170, 1])
    table = context.store.get(result.values["sensitivity"]).result
    assert [row["discount_rate"] for row in table.rows] == [0.08, 0.09, 0.1, 0.11, 0.12]
    assert table.rows[2]["growth_0_0pct"] == pytest.approx(170)
    assert table.rows[2]["growth_minus_1_0pct"] == pytest.approx(70 + 10 * 0.99 / 0.11)


def test_a_dcf_of_a_symbol_takes_its_figures_from_the_statements(run, filings):
    result = run("value_dcf", context=filings, symbol="AAPL")
    flows = filings.run("get_cash_flow", {"symbol": "AAPL", "period": "ttm"}).result.rows[0]
    balance = filings.run("get_balance_sheet", {"symbol": "AAPL", "period": "quarter"}).result.rows[0]
    assert result.values["base_cash_flow"] == flows["operating_cash_flow"] - flows["capital_expenditure"]
    assert result.values["net_debt"] == balance["total_debt"] - balance["cash"] - balance["short_term_investments"]
    assert result.values["shares"] == pytest.approx(15e9, rel=0.03)
    assert result.calculation.assumed == ["growth", "years", "discount_rate", "terminal_growth"]


def test_the_sensitivity_table_traces_to_the_data_and_carries_its_warning(run, filings, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample")
    context = new_context()
    table = context.store.get(run("value_dcf", context=context, symbol="NVDA").values["sensitivity"])
    assert "get_key_metrics" in [context.store.get(name).tool for name in table.inputs]
    assert table.result.source.sample


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"shares": None}, "Give a symbol, or else shares"),
        ({"discount_rate": 9}, r"0\.09 for 9%"),
        ({"terminal_growth": 0.12}, "must be above terminal growth"),
    ],
)
def test_a_dcf_that_cannot_be_computed_says_what_to_give(run, change, message):
    with pytest.raises(ToolError, match=message):
        run("value_dcf", **GIVEN | {"shares": 10} | change)


@on_recordings
def test_comparables_keep_each_currency_and_name_who_is_left_out(run, filings):
    result = run("compare_companies", context=filings, symbols=["AAPL", "TSM", "ZZZQ"])
    apple, tsmc = result.rows
    assert (result.unit("revenue", apple), result.unit("revenue", tsmc)) == ("USD", "TWD")
    assert result.values["median_net_margin"] == pytest.approx((apple["net_margin"] + tsmc["net_margin"]) / 2)
    assert result.values["excluded"] == "ZZZQ"
    assert any("periods are far apart" in note for note in result.notes)


@on_recordings
def test_a_listed_chain_gives_its_smile_and_names_the_expiries_it_lacks(run, filings):
    result = run("volatility_surface", context=filings, symbol="AAPL")
    chain = filings.run("get_option_chain", {"symbol": "AAPL"}).result
    assert result.values["quotes_used"] + result.values["quotes_dropped"] == len(chain.rows)
    assert [row["key"] for row in result.rows] == ["2025-10-31"]
    assert "could not be fetched: 2025-11-07" in result.notes[0]


def test_the_models_python_has_the_routines_as_quant():
    code = "import quant\ndef main():\n    return quant.value_dcf(100, 0.1, 5, 0.1, 0, -200, 10)"
    assert new_context().run("run_python", {"code": code}).result.values["value_per_share"] == pytest.approx(170)
