"""Fills orders. Costs come out of the account first, so the weights after a trade are exactly the targets."""

from __future__ import annotations

import numpy as np

from sandbox.quant.backtesting.account import Account, Book
from sandbox.quant.backtesting.orders import Orders
from sandbox.quant.backtesting.panel import Mask, blocks
from sandbox.quant.errors import Array

# A share of the account below this is rounding, not a trade or a debt.
DUST = 1e-12


def fill(account: Account, orders: Orders) -> Book:
    return fill_in_turn(account, orders) if depends_on_path(account, orders) else fill_at_once(account, orders)


def depends_on_path(account: Account, orders: Orders) -> bool:
    return bool(account.terms.contribution or orders.bands.any() or _meets_a_gap(account, orders))


def fill_at_once(account: Account, orders: Orders) -> Book:
    """When every order resets all the weights, the spans between orders are independent and their growth multiplies."""
    rows, index = orders.rows, account.cash_index[orders.rows]
    spare = 1 - orders.weights.sum(axis=1)
    spare[np.abs(spare) < DUST] = 0
    # Until they are scaled at the end, amounts are for an account that was worth 1 after the order before.
    units, traded, kept, cash = (
        np.empty(orders.weights.shape),
        np.empty(orders.weights.shape),
        np.empty(len(rows)),
        spare / index,
    )
    for part in blocks(*orders.weights.shape):
        weights, prices = orders.weights[part], account.prices[rows[part]]
        np.divide(weights, prices, out=units[part])
        before = np.arange(part.start - 1, part.stop - 1)
        carried, left = units[before], cash[before]
        if part.start == 0:
            before[0], carried[0], left[0] = 0, 0, 1 / index[0]
        if account.borrows(carried, left):
            left -= account.fees(carried, left, rows[before], rows[part])
        held = carried * prices
        kept[part] = _after_costs(held.sum(axis=1) + left * index[part], weights, held, account.cost)
        change = weights * kept[part, None] - held
        np.multiply(change, np.abs(change) >= DUST, out=traded[part])
    lost = kept <= 0
    kept[lost] = 1
    values = account.terms.initial * np.cumprod(kept)
    units *= values[:, None]
    traded *= (values / kept)[:, None]
    book = Book(rows, units, cash * values, traded, np.zeros(len(rows)), len(account.prices) - 1)
    return book.ending_at(rows[lost.argmax()]) if lost.any() else book


def fill_in_turn(account: Account, orders: Orders) -> Book:
    """For what depends on the account's path: bands, cash flows, closed markets and assets that stop trading."""
    panel, terms, start = account.panel, account.terms, int(orders.rows[0])
    flows = panel.period_ends(terms.contribution_every) * float(terms.contribution)
    flows[: start + 1] = 0
    eventful = flows != 0
    eventful[orders.rows] = True
    reopens = np.zeros(len(flows), dtype=bool)
    if len(panel.gapped):
        eventful[1:] |= (panel.live[:-1] & ~panel.live[1:]).any(axis=1)
        reopens[1:] = (panel.quoted[1:] & ~panel.quoted[:-1]).any(axis=1)
    numbers = dict(zip(orders.rows.tolist(), range(len(orders.rows)), strict=True))
    portfolio = _Portfolio(account, start)
    for row in (np.flatnonzero((eventful | reopens)[start:]) + start).tolist():
        if not (eventful[row] or portfolio.waiting.any() or portfolio.deferred.any()):
            continue
        number = numbers.get(row)
        order = None if number is None else (orders.weights[number], orders.bands[number])
        if not portfolio.trade(row, order, flows[row]):
            return portfolio.book(row)
    return portfolio.book(len(panel.days) - 1)


class _Portfolio:
    def __init__(self, account: Account, start: int) -> None:
        count = len(account.panel.names)
        self.account, self.since = account, start
        self.units, self.cash = np.zeros(count), np.float64(account.terms.initial / account.cash_index[start])
        self.borrows = False
        self.targets = np.zeros(count)
        # For assets whose market was closed: whether an order awaits them, and their part of a cash flow.
        self.waiting, self.deferred = np.zeros(count, dtype=bool), np.zeros(count)
        self.entries: list[tuple[int, Array, float, Array, float]] = []

    def trade(self, row: int, order: tuple[Array, float] | None, flow: float) -> bool:
        """Does all that is due at this close, and says whether any money is left."""
        account, panel = self.account, self.account.panel
        held = self.units * account.prices[row]
        fees = account.fees(self.units, np.asarray(self.cash), self.since, row) if self.borrows else 0.0
        worth = held.sum() + (self.cash - fees) * account.cash_index[row]
        if worth <= 0:
            return False
        rebalance = False
        if order is not None:
            self.targets, band = order
            rebalance = not band or np.abs(held / worth - self.targets).max() > band
        if not (rebalance or flow or len(panel.gapped)):
            return True
        live, quoted = panel.live[row], panel.quoted[row]
        proceeds = worth - account.cost * np.abs(held).sum()
        if proceeds <= 0:
            return False
        if flow < 0 and -flow >= proceeds * (1 - DUST):
            self.entries.append((row, np.zeros(len(held)), 0.0, -held, -proceeds))
            return False
        if rebalance:
            self.waiting = (held != 0) | (self.targets != 0)
        if rebalance or (self.waiting & quoted).any():
            wanted = self._rebalanced(held, worth + flow, live, live & ~quoted)
            self.waiting &= live & ~quoted
            self.deferred = np.zeros(len(held))
        else:
            if flow > 0:
                targets = self.targets * live
                self.deferred += flow * targets / (1 + account.cost * np.abs(targets).sum())
            elif flow < 0:
                self.deferred += flow * held / proceeds
            wanted = (held + self.deferred * quoted) * live
            self.deferred *= live & ~quoted
        traded = wanted - held
        traded[np.abs(traded) < DUST * worth] = 0
        if traded.any() or flow or not self.entries:
            spare = worth + flow - account.cost * np.abs(traded).sum() - wanted.sum()
            self.units, self.since = wanted / account.prices[row], row
            self.cash = spare / account.cash_index[row] * (abs(spare) > DUST * (worth + abs(flow)))
            self.borrows = account.borrows(self.units, np.asarray(self.cash))
            self.entries.append((row, self.units, self.cash, traded, flow))
        return True

    def _rebalanced(self, held: Array, worth: float, live: Mask, closed: Mask) -> Array:
        weights, cost = self.targets * live, self.account.cost
        if not closed.any():
            return weights * _after_costs(worth, weights, held, cost)
        free = worth - held[closed].sum()
        if free <= DUST * worth:
            return held * live
        # Money that is still in a closed market cannot be spent in an open one.
        room = 1 + max(weights.sum() - 1, 0) * worth / free
        weights = weights * ~closed * worth / free
        if (excess := weights.sum() - room) > 0:
            weights[weights > 0] *= 1 - excess / weights[weights > 0].sum()
        return np.where(closed, held, weights * _after_costs(free, weights, held * ~closed, cost))

    def book(self, last: int) -> Book:
        rows, units, cash, traded, flows = map(np.array, zip(*self.entries, strict=True))
        return Book(rows, units, cash, traded, flows, last)


def _after_costs(worth: Array | float, weights: Array, held: Array, cost: float) -> Array:
    """Solves `kept = worth - cost * sum(|weights * kept - held|)`, for one order or a row of each.

    The equation is linear once it is known which assets are bought and which sold, and that settles in a step or two.
    """
    kept = np.asarray(worth)
    sides = np.sign(weights * kept[..., None] - held)
    for _ in range(weights.shape[-1] + 2 if cost else 0):
        kept = (worth + cost * (sides * held).sum(axis=-1)) / (1 + cost * (sides * weights).sum(axis=-1))
        gaps = weights * kept[..., None] - held
        if (np.abs(gaps) - sides * gaps).max() <= DUST * np.abs(kept).min():
            break
        sides = np.sign(gaps)
    return kept


def _meets_a_gap(account: Account, orders: Orders) -> bool:
    """Whether an asset is traded while its market is closed, or held when it stops trading."""
    panel = account.panel
    if not len(panel.gapped):
        return False
    held = orders.weights[:, panel.gapped] != 0
    traded = held.copy()
    traded[1:] |= held[:-1]
    stops = np.logical_or.reduceat(~panel.live[:, panel.gapped], orders.rows, axis=0)
    return bool((traded & ~panel.quoted[orders.rows][:, panel.gapped]).any() or (held & stops).any())
