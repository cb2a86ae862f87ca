import pytest
from click.testing import CliRunner

from agent.bundles.bundle import build
from agent.tools.toolbox import all_tools, new_context
from tests.support.yahoo import serve_options
from vquant.cli import main

REQUIRED = {
    "symbol": "AAPL",
    "symbols": ["AAPL", "NVDA"],
    "name": "WMA",
    "code": "def main(): return {'draw': np.random.rand()}",
    "kind": "call",
    "legs": [{"kind": "call", "strike": 100, "quantity": 1}],
    "price": 10,
    "spot": 100,
    "strike": 100,
    "years": 1,
    "rate": 0.04,
    "volatility": 0.3,
    "base_cash_flow": 100,
    "growth": 0.05,
    "discount_rate": 0.09,
    "terminal_growth": 0.02,
    "net_debt": 0,
    "shares": 10,
    "table": "bridge",
    "forecast": "E40",
    "basis": "E41",
    "portfolio": "trades.csv",
    "targets": {"NVDA": 0.6, "cash": 0.4},
}
FILES = {
    "trades.csv": b"Date,Type,Symbol,Quantity,Price,Amount\n"
    b"2024-07-01,Deposit,,,,2000\n"
    b"2024-07-01,Buy,NVDA,10,124.30,-1243\n"
}
CALCULATIONS = [
    name for name, declared in all_tools().items() if declared.kind == "calculation" and not declared.personal
]


@pytest.mark.slow
@pytest.mark.parametrize("name", CALCULATIONS)
def test_it_replays_the_same_with_no_request(name, mirror, monkeypatch, tmp_path):
    serve_options(mirror, "AAPL")
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample,yahoo")
    monkeypatch.setenv("VQUANT_CONTACT", "analyst@example.com")
    fields = all_tools()[name].arguments.model_fields
    arguments = {each: REQUIRED[each] for each, field in fields.items() if field.is_required() or each == "symbol"}
    if "cost_of_equity" in fields:
        arguments["cost_of_equity"] = 0.1
    if name == "factor_exposure":
        arguments["symbol"] = "NVDA"  # The sample factors end in 2018.
    context = new_context(attachments=FILES)
    for argument, maker in {"forecast": "forecast_company", "basis": "forecast_basis"}.items():
        if argument in arguments:
            context.run(maker, {"symbol": "AAPL"}, arguments[argument])
    context.run(name, arguments | ({"kind": "line"} if name == "draw_chart" else {}), "E50")
    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(build("![](figure:E50.1)" if name == "draw_chart" else "![](table:E50)", context.store.get))
    mirror.requests.clear()
    result = CliRunner().invoke(main, ["replay", str(bundle)])
    assert (result.exit_code, mirror.requests) == (0, []), result.output
    assert f"same     E50 {name}" in result.output
