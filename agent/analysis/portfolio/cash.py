"""The money that must have come in or gone out, where a file does not list it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from agent.analysis.portfolio.quotes import Days, Floats

SETTLEMENT_DAYS = 5
CENT = 0.005


@dataclass
class Implied:
    """`flows` are by day. `missing` is the part of them that came after the file had begun to list deposits."""

    flows: Floats
    missing: float = 0.0


def implied_flows(days: Days, balance: Floats, deposits: Floats, transferred: Floats, *, keeps_cash: bool) -> Implied:
    """`balance` is the sum of the file's amounts at each close. No day's flow depends on a later deposit.

    Until the first deposit, what is spent is money put in, and what is received is money taken out, unless the file
    `keeps_cash` by listing withdrawals. From then on an overdraft is a loan, up to all that has been put in, which is
    as much as a broker lends. A larger one means that deposits are missing.
    """
    implied = Implied(np.zeros(len(days)))
    added = paid_in = advanced = 0.0
    advanced_on, has_deposits = 0, False
    changes = (np.diff(balance, prepend=0) != 0) | (deposits > 0) | (transferred > 0)
    for index in np.flatnonzero(changes).tolist():
        day, deposit = int(days[index]), float(deposits[index])
        has_deposits |= deposit > 0
        paid_in += deposit + transferred[index]
        if day > advanced_on + SETTLEMENT_DAYS:
            advanced = 0.0
        # A deposit that follows a purchase by a few days is what paid for it.
        flow = -min(advanced, deposit)
        advanced += flow
        cash = float(balance[index]) + added + flow
        if cash < -(paid_in + CENT if has_deposits else 0):
            flow, advanced, advanced_on = flow - cash, advanced - cash, day
        elif cash > 0 and not (has_deposits or keeps_cash):
            flow -= cash
        if has_deposits:
            implied.missing = max(implied.missing + flow, 0)
        implied.flows[index] = flow
        added += flow
    return implied
