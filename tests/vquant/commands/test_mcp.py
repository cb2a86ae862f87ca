"""`vquant mcp` as a child process, driven by the official client."""

import base64
import json
import os
import sys

from mcp import Client, StdioServerParameters

from agent.market.routing import Market
from agent.tools.toolbox import offered_tools
from tests.support.fmp import Fmp
from tests.support.shared import ROOT


def server(*options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    arguments = ["-P", "-m", "vquant", "mcp", *options]
    return StdioServerParameters(command=sys.executable, args=arguments, env=environment, cwd=os.environ["VQUANT_HOME"])


async def test_the_official_client_lists_and_calls_the_tools(mirror, monkeypatch):
    year = {"date": "2025-09-27", "fiscalYear": "2025", "period": "FY", "revenue": 416_161_000_000}
    Fmp(mirror, monkeypatch).answer("income-statement", [year | {"reportedCurrency": "USD"}])
    async with Client(server()) as client:
        listed = await client.list_tools()
        statement = await client.call_tool("get_income_statement", {"symbol": "AAPL"})
        file = await client.call_tool("download", {"evidence": statement.structured_content["id"]})
        refused = await client.call_tool("get_executives", {"ticker": "AAPL"})

    assert [tool.name for tool in listed.tools] == [
        name for name, tool in offered_tools(Market()).items() if not tool.personal
    ]
    assert statement.structured_content["rows"][0]["revenue"] == 416_161_000_000
    assert json.loads(statement.content[0].text) == statement.structured_content
    assert b"FY2025,2025-09-27,416161000000" in base64.b64decode(file.content[1].resource.blob)
    assert refused.is_error and "It takes: symbol" in refused.content[0].text


async def test_a_client_of_the_older_protocol_gets_a_pinned_date_a_digest_and_a_figure():
    async with Client(server("--as-of", "2024-01-15"), mode="legacy") as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        prices = await client.call_tool("get_price_history", {"symbol": "NVDA"})
        chart = await client.call_tool("draw_chart", {"kind": "line", "symbol": "NVDA"})

    assert "get_quote" not in names
    assert prices.structured_content["rows"][-1]["key"] == "2024-01-12"
    assert len(prices.content[0].text) <= 10_000 and "SAMPLE DATA" in prices.content[0].text
    assert base64.b64decode(chart.content[1].data).startswith(b"\x89PNG")


async def test_digest_shortens_both_parts_and_the_rest_can_be_read():
    async with Client(server("--digest")) as client:
        prices = await client.call_tool("get_price_history", {"symbol": "NVDA"})
        short = prices.structured_content
        older = await client.call_tool("read_evidence", {"id": short["id"], "keys": ["2024-01-12"]})
        day = await client.call_tool("get_price_history", {"symbol": "NVDA", "start": "2025-02-14"})

    assert len(prices.model_dump_json()) < 8_000
    assert short["digest"] == prices.content[0].text and short["source"]["sample"]
    # NVDA closed at $138.85 on the sample's last day.
    assert all(words in short["digest"] for words in ("SAMPLE DATA", "138.85", "Left out"))
    assert "2024-01-12" not in short["digest"] and "2024-01-12" in json.dumps(older.structured_content)
    assert [row["key"] for row in day.structured_content["rows"]] == ["2025-02-14"]
