import pytest

from agent.evidence.result import ToolError
from agent.market import files


def read(text):
    return files.read("held.csv", text.encode())


def weights(result):
    return {row["key"]: row["weight"] for row in result.rows}


def test_a_schwab_statement_loses_its_title_totals_and_closed_positions(shared):
    result = files.read("s.csv", (shared / "market/prices/as-saved/schwab_positions.csv").read_bytes())
    assert {row["key"]: row["market_value"] for row in result.rows} == {
        "BND": 1821.09,
        "VTI": 3383.24,
        "193845XM2": 9979.72,
    }
    assert (result.values["cash"], result.values["currency"], result.values["unlisted"]) == (
        500.21,
        "USD",
        ["193845XM2"],
    )


def test_a_schwab_statement_of_all_accounts_is_one_portfolio(shared):
    result = files.read("s.csv", (shared / "market/prices/as-saved/schwab_positions_all_accounts.csv").read_bytes())
    assert [row["market_value"] for row in result.rows] == [3830, 7897, 1253]
    assert result.values["total_value"] == 3830 + 7897 + 1253 + 2000


@pytest.mark.parametrize(
    "text",
    [
        "Symbol,Quantity,Market Value\nAAA,10,3000\nBRK-B,2,1000\n",
        "ticker;shares;price\naaa;10;300,00\nBRK.B;2;500,00\nTotal;12;\n",
        "Ticker,Weight\nAAA,60%\nBRK/B,20%\nCash,20%\n",
        "Symbol,Qty,Value\nAAA,4,1200\nBRK B,2,1000\n\nRetirement\nSymbol,Value,Qty\nAAA,1800,6\nSPAXX**,50,\n",
        'Account,Symbol,Qty (Quantity),Mkt Val (Market Value)\nX,AAA,10,"$3,000"\nX,BRK.B,2,$1000\nTotal,,,"$4,000"\n',
    ],
)
def test_holdings_give_the_same_weights_however_they_are_written(text):
    assert weights(read(text)) == pytest.approx({"AAA": 0.75, "BRK-B": 0.25})


def test_a_short_position_in_brackets_is_negative():
    assert weights(read("Symbol,Quantity,Price\nAAA,30,10\nBBB,(12),10\n")) == pytest.approx(
        {"AAA": 5 / 3, "BBB": -2 / 3}
    )


def test_the_ticker_cash_is_not_cash():
    assert weights(read("Symbol,Quantity,Price\nCASH,10,70\n")) == {"CASH": 1}


def test_the_ticker_sum_is_told_from_a_total_by_its_price():
    assert weights(read("Symbol,Quantity,Price\nAAA,30,10\nSUM,2,50\n")) == {"AAA": 0.75, "SUM": 0.25}
    unpriced = read("Symbol,Value\nAAA,300\nSUM,300\n")
    assert weights(unpriced) == {"AAA": 1} and "Line 3, SUM, is taken as a total" in unpriced.notes[0]


def test_values_in_several_currencies_are_not_added():
    result = read("Symbol,Value,Currency\nAAA,100,USD\nBBB.T,15000,JPY\n")
    assert (result.values["total_value"], weights(result)) == (None, {"AAA": None, "BBB.T": None})


def test_a_list_of_trades_is_not_a_portfolio():
    assert read("Date,Action,Symbol,Quantity,Price\n2024-01-02,Sell,AAA,5,10\n").values["kind"] == "table"


def test_a_quantity_that_is_no_number_is_named():
    with pytest.raises(ToolError, match="line 3: “about 5” under Quantity"):
        read("Symbol,Quantity\nAAA,10\nBBB,about 5\n")
