import numpy as np
import pandas as pd
import pytest

from sandbox.quant import QuantError, black_scholes, volatility_surface


def chain(strikes=range(80, 125, 5)):
    rows = [(kind, years, strike) for kind in ("call", "put") for years in (0.25, 1) for strike in strikes]
    quotes = pd.DataFrame(rows, columns=["kind", "years", "strike"])
    quotes["true"] = 0.3 - 0.2 * np.log(quotes.strike / 100)
    price = black_scholes(quotes.kind, 100, quotes.strike, quotes.years, 0.04, quotes.true)["price"]
    return quotes.assign(bid=0.99 * price, ask=1.01 * price)


def test_the_smile_that_made_the_quotes_is_recovered():
    found = volatility_surface(chain(), 100, 0.04)["quotes"]
    assert len(found) == 18
    assert found.volatility.to_numpy() == pytest.approx(found.true.to_numpy())


def test_each_bad_quote_is_dropped_and_counted_under_its_reason():
    bad = pd.DataFrame(
        [
            ("call", 0, 110, 1, 1.1),
            ("call", 1, 111, None, 1),
            ("call", 1, 112, 2, 1),
            ("call", 1, 113, 1, 9),
            ("call", 1, 300, 1, 1.1),
            ("call", 1, 114, 150, 151),
            ("put", 1, 92, 30, 31),
            ("call", 2, 130, 8, 8.2),
        ],
        columns=["kind", "years", "strike", "bid", "ask"],
    )
    found = volatility_surface(pd.concat([chain(), bad], ignore_index=True), 100, 0.04)
    assert found["dropped"].pop("in_the_money") == 18
    assert list(found["dropped"].values()) == [1] * 8
    assert len(found["quotes"]) == 18


def test_a_chain_with_no_bids_says_why():
    with pytest.raises(QuantError, match=r"no market: 36.*market hours"):
        volatility_surface(chain().assign(bid=0), 100, 0.04)
