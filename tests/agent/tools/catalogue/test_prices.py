import pytest

from agent.evidence.result import ToolError
from tests.support.market import by_key, run

FILES = {"My Prices.CSV": b"Date,Close,Bid\n01/02/2024,10,9\n02/02/2024,11,8\n03/02/2024,12,7\n"}


def test_an_attached_file_is_found_in_any_letter_case_and_read_as_asked():
    result = run("get_price_history", attachments=FILES, symbol="my prices.csv", column="Bid", date_order="mdy")
    assert {day: row["close"] for day, row in by_key(result).items()} == {
        "2024-01-02": 9,
        "2024-02-02": 8,
        "2024-03-02": 7,
    }


def test_as_of_a_date_a_files_later_rows_are_withheld():
    result = run("get_price_history", as_of="2024-02-02", attachments=FILES, symbol="My Prices.CSV", date_order="dmy")
    assert (result.values["last_date"], result.values["last_close"]) == ("2024-02-02", 11)


def test_a_column_may_follow_the_files_name():
    result = run("get_price_history", attachments=FILES, symbol="My Prices.CSV#Bid", date_order="dmy")
    assert result.values["last_close"] == 7


def test_a_quote_of_a_file_is_its_last_close():
    quote = run("get_quote", attachments={"a.csv": b"Date,Close\n2024-01-02,10\n2024-01-03,11\n"}, symbol="a.csv")
    assert (quote.values["price"], quote.values["change_percent"]) == (11, pytest.approx(0.1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"symbol": "other.csv"}, "No file named other.csv is attached. Attached: My Prices.CSV"),
        ({"symbol": "Apple Inc"}, "neither a ticker nor an attached file"),
        ({"symbol": "../NVDA"}, "neither a ticker nor an attached file"),
        ({"symbol": "NVDA", "start": "2024-02-01", "end": "2024-01-01"}, "is after the end"),
        ({"symbol": "NVDA", "start": "2024-02-01", "as_of": "2024-01-15"}, "withheld"),
    ],
)
def test_a_bad_request_for_prices_names_the_cause(arguments, message):
    with pytest.raises(ToolError, match=message):
        run("get_price_history", attachments=FILES, **arguments)
