"""One line of a broker's activity as the transactions that it stands for."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from agent.market.files import instruments, transaction_words
from agent.market.files.limits import SUFFIXES
from agent.market.files.transaction_words import Meaning
from agent.market.files.transactions import Kind, Transaction
from agent.market.files.valuing import MULTIPLIERS, SHARES_PER_OPTION
from sandbox.vocabulary.csv_cells import from_text
from sandbox.vocabulary.currencies import COMMON_CODES

OPTION_NAME = re.compile(r"([A-Z.]{1,6}) (\d\d?/\d\d?/\d{4}) (Call|Put) \$([\d,.]+)")
CASH_FUND = re.compile(r"[A-Z]{3}XX|FCASH")
CASH_ITSELF = re.compile("|".join(["CASH", *COMMON_CODES]))
OUTWARD = re.compile(r"\b(?:out|outgoing|sent|paid|debit|withdrawal|to|distribution)\b", re.IGNORECASE)
LONGEST_SYMBOL = 100


class NotUnderstood(Exception):
    """Its message says why, as the end of a sentence."""


@dataclass
class Written:
    """A line's cells, with the signs that the file gave them. `amount` is None where the cell is empty."""

    line: int
    date: date
    action: str
    symbol: str
    description: str
    quantity: float
    price: float | None
    amount: float | None
    fee: float
    currency: str | None
    ratio: float | None = None


def _meaning(written: Written, symbol: str) -> Meaning:
    """What its type says, unless its figures show that this broker uses the word for something else."""
    meant, shares, amount = transaction_words.meaning(written.action), written.quantity, written.amount or 0
    by_sign: Meaning = "buy" if shares > 0 else "sell"
    if not written.action and shares and (written.price or amount):
        return by_sign
    match meant:
        case None:
            raise NotUnderstood(f"“{written.action[:60]}” is no known type" if written.action else "it has no type")
        case "buy" | "sell" if re.search(r"(?i)\bcancel", written.action):
            return "sell" if meant == "buy" else "buy"
        case "buy" if shares < 0 < amount:
            return "sell"
        case "exchange" if symbol and shares:
            return by_sign  # One fund for another.
        case "dividend" if shares and amount < 0 and "REINV" in written.description.upper():
            return "reinvestment"
        case "dividend" if shares and not amount and not written.price:
            return "split"  # It was paid in shares.
        case "distribution":
            return "split" if shares else "dividend" if symbol else "movement"
        case "fee" if symbol and shares < 0:
            raise NotUnderstood("it is a fee paid in shares, which needs a sale and a fee")
        case "movement" if "REVOLUT SECURITIES" in written.action:
            raise NotUnderstood("it is a move between two of the broker's own companies")
    return meant


def understood(written: Written, *, signed: bool) -> list[Transaction]:
    """Empty for a move between cash and a fund that counts as cash. `signed`: the file writes money out as negative."""
    symbol, amount = _symbol(written), written.amount
    meant, at_par = _meaning(written, symbol), written.price in (None, 0, 1)
    is_cash = bool(at_par and CASH_FUND.fullmatch(symbol))
    if meant == "sweep" or (is_cash and meant in ("buy", "sell", "reinvestment")):
        return []
    # CASH and USD are tickers too.
    if is_cash or (at_par and CASH_ITSELF.fullmatch(symbol) and meant not in ("buy", "sell", "short", "dividend")):
        written, symbol = replace(written, quantity=0, amount=amount or written.quantity or None), ""
    if meant == "movement" and not signed and written.quantity >= 0 and OUTWARD.search(written.action):
        meant = "withdrawal"
    if meant == "split" and written.action == "SPL":
        written = replace(written, quantity=abs(written.quantity))
    side: Kind = "sell" if meant == "sell" else "short" if meant == "short" else "buy"
    base = Transaction(written.date, side, symbol, currency=written.currency, line=written.line)
    match meant:
        case "buy" | "sell" | "short":
            return [_trade(base, written)]
        case "reinvestment":
            purchase = _trade(base, written)
            # A purchase that takes no cash is the only trace of the dividend that paid for it.
            paid = [replace(base, kind="dividend", amount=-purchase.amount)] * (not amount or (signed and amount > 0))
            return [*paid, purchase]
        case "dividend" | "interest" | "fee" | "tax" | "exchange":
            return [_payment(replace(base, kind=meant), written, signed=signed)]
        case "split":
            if not symbol or not (written.quantity or written.ratio):
                raise NotUnderstood("a split needs a symbol, and the shares gained or a ratio such as 4-for-1")
            return [replace(base, kind=meant, quantity=0 if written.ratio else written.quantity, ratio=written.ratio)]
        case "corporate_action":
            if not (amount or (symbol and written.quantity)):
                raise NotUnderstood("it gives neither an amount nor a symbol with a quantity")
            return [replace(base, kind=meant, quantity=written.quantity if symbol else 0, amount=amount or 0)]
        case _:
            return [_movement(base, written, meant)]


def _symbol(written: Written) -> str:
    if len(written.symbol) > LONGEST_SYMBOL:
        raise NotUnderstood(f"its symbol is longer than {LONGEST_SYMBOL} characters")
    # Robinhood puts an option under the symbol of its share.
    if option := OPTION_NAME.search(written.description):
        return f"{option[1]} {option[2]} {option[4].replace(',', '')} {option[3][0]}"
    return _usual_symbol(written.symbol)


@lru_cache(maxsize=2_000)
def _usual_symbol(written: str) -> str:
    """A price file's name keeps its case."""
    symbol = from_text(written)
    return symbol if symbol.lower().partition("#")[0].endswith(SUFFIXES) else instruments.usual_symbol(symbol)


def _trade(base: Transaction, written: Written) -> Transaction:
    quantity, price, fee = abs(written.quantity), written.price and abs(written.price), written.fee
    if not base.symbol:
        raise NotUnderstood("a trade needs a symbol")
    if not quantity:
        raise NotUnderstood("a trade needs a quantity")
    side = -1 if base.kind == "buy" else 1
    if not written.amount:
        if price is None:
            raise NotUnderstood("a trade needs a price or an amount")
        size = SHARES_PER_OPTION if instruments.OPTION.fullmatch(base.symbol) else 1
        amount = round(side * quantity * price * size - fee, 8)
        return replace(base, quantity=quantity, price=price, amount=amount, fee=fee)
    paid = abs(written.amount)
    if price:
        gross, sizes = quantity * price, _multipliers(base.symbol)
        if not any(abs(gross * each - side * fee - paid) <= _slack(gross * each, quantity) for each in sizes):
            raise NotUnderstood(f"quantity times price is {gross:,.2f}, and the amount is {paid:,.2f}")
        if fee > 0.015 and math.isclose(gross, paid, abs_tol=0.005, rel_tol=0):
            paid = round(paid - side * fee, 8)  # The amount was before the fee.
    return replace(base, quantity=quantity, price=price or None, amount=side * paid, fee=fee)


@lru_cache(maxsize=2_000)
def _multipliers(symbol: str) -> tuple[float, ...]:
    """A share's price may be in pence. What has no ticker may be an option or a bond."""
    if instruments.is_ticker(symbol):
        return (1, 0.01) if "." in symbol else (1,)
    return (*MULTIPLIERS["option"], *MULTIPLIERS["bond"])


def _slack(gross: float, quantity: float) -> float:
    """Room for a commission or accrued interest that has no column, and for a rounded price."""
    return 0.05 * gross + min(50, gross / 2) + 0.005 * quantity + 0.01


def _payment(base: Transaction, written: Written, *, signed: bool) -> Transaction:
    amount, is_cost = written.amount, base.kind in ("fee", "tax")
    if not amount and is_cost and written.fee:
        amount = -written.fee
    elif amount is None and written.quantity and written.price:
        amount = round(written.quantity * written.price, 8) * (-1 if is_cost else 1)
    if amount is None:
        raise NotUnderstood("it has no amount")
    is_unsigned_cost = is_cost and not signed and "refund" not in written.action.casefold()
    return replace(base, amount=-abs(amount) if is_unsigned_cost else amount)


def _movement(base: Transaction, written: Written, meant: Meaning) -> Transaction:
    inward = {"deposit": True, "transfer_in": True, "withdrawal": False, "transfer_out": False}.get(meant)
    if base.symbol and written.quantity:
        kind: Kind = "transfer_in" if inward is not False and written.quantity > 0 else "transfer_out"
        # On a broker's line the price is that day's, which is not what the shares cost.
        cost = written.price if meant == "transfer_in" and not written.amount else None
        return replace(base, kind=kind, quantity=abs(written.quantity), price=cost or None)
    if not written.amount:
        raise NotUnderstood("it gives neither an amount nor a symbol with a quantity")
    if inward is not False and written.amount > 0:
        return replace(base, kind="deposit", symbol="", amount=written.amount)
    return replace(base, kind="withdrawal", symbol="", amount=-abs(written.amount))
