import csv

import pytest

from agent.market.errors import NotFound
from agent.market.sample import LISTINGS
from tests.support.market import by_key, run


@pytest.mark.parametrize("symbol", LISTINGS)
def test_each_series_is_in_order_and_labelled_with_its_end(symbol):
    result = run("get_price_history", symbol=symbol)
    days = [row["key"] for row in result.rows]
    assert days == sorted(set(days))
    assert result.source.sample
    assert f"Sample data, not live: {symbol} prices end on {days[-1]}." in result.notes


def test_as_of_a_holiday_the_label_names_the_last_close():
    result = run("get_price_history", as_of="2024-01-15", symbol="NVDA")
    assert "Sample data, not live: NVDA prices end on 2024-01-12." in result.notes


def test_closes_equal_a_separate_download(shared):
    with (shared / "market/prices/as-saved/yahoo_NVDA.csv").open() as file:
        expected = {line["Date"]: float(line["Close"]) for line in csv.DictReader(file)}
    rows = run("get_price_history", symbol="nvda", start="2020-01-01", end="2024-07-03").rows
    assert (rows[0]["key"], rows[-1]["key"]) == ("2020-01-02", "2024-07-03")
    assert [row["close"] for row in rows] == pytest.approx([expected[row["key"]] for row in rows], rel=1e-5)


def test_a_quote_is_the_last_close():
    quote = run("get_quote", symbol="NVDA")
    assert [quote.values[f] for f in ("price", "previous_close", "year_high")] == pytest.approx(
        [138.85, 135.29, 153.13]
    )
    assert quote.values["change_percent"] == pytest.approx(138.85 / 135.29 - 1, rel=1e-4)
    assert (quote.values["market_cap"], quote.units["price"], quote.source.sample) == (None, "USD", True)
    assert "This is the close of 2025-02-14, not a live quote." in quote.notes


def test_as_of_a_date_prices_equal_a_download_made_then(shared):
    with (shared / "market/prices/as-saved/yahoo_NVDA_before_2024_split.csv").open() as file:
        saved = list(csv.DictReader(file))
    result = run("get_price_history", as_of="2024-05-24", symbol="NVDA")
    assert result.rows[-1]["key"] == "2024-05-24"
    rows = by_key(result)
    for field, column, tolerance in [
        ("close", "Close", 1e-5),
        ("adj_close", "Adj Close", 1e-5),
        ("volume", "Volume", 0.02),
    ]:
        expected = [float(line[column]) for line in saved]
        assert [rows[line["Date"]][field] for line in saved] == pytest.approx(expected, rel=tolerance)


def test_an_unknown_symbol_is_told_what_the_sample_holds():
    with pytest.raises(NotFound, match=r"ZZZQ\.HK was not found in the sample data, which holds only NVDA, AMZN"):
        run("get_quote", symbol="ZZZQ.HK")


def test_dates_outside_the_sample_are_told_its_span():
    with pytest.raises(NotFound, match="1999-01-22 to 2025-02-14"):
        run("get_price_history", symbol="NVDA", start="2025-06-01")


def test_a_name_finds_its_symbol():
    assert list(by_key(run("search_symbols", query="Nvidia"))) == ["NVDA"]
