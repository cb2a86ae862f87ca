"""Checks leave half of each provider's allowance to people's own questions."""

import time

import pytest

from agent.market import allowance
from agent.market.config import MarketConfig
from agent.market.errors import Unavailable


def test_checks_are_spread_over_half_of_the_tightest_limit():
    began = time.time()
    with allowance.in_background():
        for _ in range(3):
            allowance.take_turn(MarketConfig(), "yahoo", "12/second;240/minute")
    assert time.time() - began >= 1


def test_a_question_still_gets_fmp_when_the_checks_have_had_their_day():
    config = MarketConfig(fmp_checks_per_day=1)
    with allowance.in_background(), pytest.raises(Unavailable, match="fmp for background checks, 1 per 1 day"):
        for _ in range(2):
            allowance.take_turn(config, "fmp", "300/minute")
    allowance.take_turn(config, "fmp", "300/minute")
