import logging

import pytest

from agent.market.errors import NotFound
from tests.support.market import asked, by_key, run
from tests.support.mirror import on_recordings
from tests.support.yahoo import serve_options, serve_quote


@on_recordings
def test_a_quote_has_its_change_as_a_fraction():
    quote = run("get_quote", symbol="AAPL")
    expected = {"price": 244.6, "change": 3.07, "change_percent": 0.012710667, "market_cap": 3674405863424}
    assert {field: quote.values[field] for field in expected} == pytest.approx(expected, rel=1e-5)
    assert (quote.values["name"], quote.source.as_of) == ("Apple Inc.", "2025-02-14T21:00:00+00:00")


def test_the_cookie_and_crumb_come_through_the_mirror_and_are_kept_out_of_sight(mirror, caplog):
    serve_quote(mirror, "AAPL")
    with caplog.at_level(logging.DEBUG):
        quote = run("get_quote", symbol="AAPL")
    assert asked(mirror, "fc.yahoo.com")
    assert asked(mirror, "symbols=AAPL&crumb=mirror-crumb")
    assert "mirror-crumb" not in quote.model_dump_json() + caplog.text


@on_recordings
@pytest.mark.parametrize("status", [401, 404, 500])
def test_a_quote_comes_from_the_chart_when_nothing_else_answers(mirror, status):
    mirror.override("yahoo", "", status)
    mirror.replay("chart/AAPL", "yahoo/2025-10_history_chart_AAPL.json.gz")
    values = run("get_quote", symbol="AAPL").values
    assert [values[f] for f in ("price", "previous_close", "year_low", "market_cap")] == [269.7, 269.0, 169.21, None]


def test_a_quote_in_pence_has_its_market_value_in_pounds(mirror):
    serve_quote(mirror, "AAPL", currency="GBp", marketCap=1_000)
    units = run("get_quote", symbol="AAPL").units
    assert (units["price"], units["market_cap"]) == ("GBp", "GBP")


def test_an_index_is_in_points(mirror):
    serve_quote(mirror, "^VXAPL", quoteType="INDEX")
    assert run("get_quote", symbol="^VXAPL").units["price"] == "points"


@on_recordings
def test_an_option_chain_begins_nearest_the_money():
    chain = run("get_option_chain", symbol="AAPL")
    assert (chain.values["spot"], chain.rows[0]["strike"]) == (269.7, 270)
    assert by_key(chain)["AAPL251031C00230000"] == {
        "key": "AAPL251031C00230000",
        "kind": "call",
        "expiry": "2025-10-31",
        "strike": 230,
        "bid": 38.45,
        "ask": 40.5,
        "last": 38.71,
        "volume": 24,
        "open_interest": 908,
        "implied_volatility": pytest.approx(1.444827),
    }


def test_a_placeholder_volatility_is_null(mirror):
    serve_options(mirror, "AAPL", impliedVolatility=1e-05)
    assert {row["implied_volatility"] for row in run("get_option_chain", symbol="AAPL").rows} == {None}


@on_recordings
def test_a_wrong_expiry_is_told_the_right_ones(mirror):
    mirror.replay(r"options/AAPL\?date=1646092800", "yahoo/options-AAPL-expire-2022-03-01.json.gz")
    with pytest.raises(NotFound, match="Expiries: 2025-02-28, 2025-03-07"):
        run("get_option_chain", symbol="AAPL", expiry="2022-03-01")
