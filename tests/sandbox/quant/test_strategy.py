import pytest

from sandbox.quant import QuantError, option_strategy


def strategy(*legs):
    fields = ("kind", "quantity", "strike", "premium")
    return option_strategy([dict(zip(fields, leg, strict=False)) for leg in legs], 100, 1, 0.05, 0.2)


def test_an_iron_condor_has_bounded_profit_and_loss():
    found = strategy(("put", 1, 85, 1), ("put", -1, 90, 2), ("call", -1, 110, 2.5), ("call", 1, 115, 1.5))
    assert (found["net_cost"], found["max_profit"], found["max_loss"]) == (-2, 2, 3)
    assert found["breakevens"] == [88, 112]


def test_a_sold_call_has_no_limit_to_its_loss():
    found = strategy(("call", -100, 105, 3))
    assert (found["max_profit"], found["max_loss"], found["breakevens"]) == (300, None, [108])


def test_a_covered_call_can_lose_the_share_less_the_premium():
    found = strategy(("stock", 1), ("call", -1, 110, 4))
    assert (found["max_profit"], found["max_loss"], found["breakevens"]) == (14, 96, [96])


def test_a_bought_call_and_a_sold_put_move_like_the_share():
    found = strategy(("call", 1, 100), ("put", -1, 100))
    assert [found["delta"], found["gamma"], found["vega"]] == pytest.approx([1, 0, 0])


def test_an_option_with_no_strike_is_refused():
    with pytest.raises(QuantError, match="needs a strike"):
        strategy(("call", 1))
