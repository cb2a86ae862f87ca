"""Cost and realised gain, first in, first out."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from agent.analysis.portfolio.quotes import Floats


def match_lots(units: Floats, amounts: Floats, sells: list[bool]) -> tuple[Floats, float]:
    """The gain that each transaction realises, and the cost of what is left, which is negative for a short position.

    `amounts` are changes in cash. Shares that leave where `sells` is false take their cost with them.
    """
    lots: deque[list[float]] = deque()  # The units of each, and the cost of one.
    realised = np.zeros(len(units))
    for index, (left, amount) in enumerate(zip(units.tolist(), amounts.tolist(), strict=True)):
        if not left:
            continue
        price, gain, negligible = -amount / left, 0.0, abs(left) * 1e-9
        while lots and lots[0][0] * left < 0 and abs(left) > negligible:
            closed = math.copysign(min(abs(left), abs(lots[0][0])), lots[0][0])
            gain += closed * (price - lots[0][1])
            lots[0][0] -= closed
            left += closed
            if abs(lots[0][0]) <= negligible:
                lots.popleft()
        if abs(left) > negligible:
            lots.append([left, price])
        if gain and sells[index]:
            realised[index] = gain
    return realised, sum(size * cost for size, cost in lots)
