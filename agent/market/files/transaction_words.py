"""What brokers call the columns of a file of transactions, and each kind of transaction."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

from agent.market.files import headings
from agent.market.files.transactions import Kind

# Earlier spellings are preferred. Every column of fees is counted.
SPELLINGS = {
    "date": "trade date, date, transaction date, activity date, run date, activity trade date, date time, "
    "execution date, time, timestamp, datetime, date of trade, datum, process date, settle date, settlement date",
    "action": "action, transaction type, trans code, activity type, activity, buy sell, side, transaction, type, "
    "trade type, transaction code",
    "symbol": "symbol, ticker, ticker symbol, stock symbol, symbol cusip, instrument, stock, security, asset, "
    "security id, epic, code",
    "identifier": "isin, cusip, sedol",
    "description": "description, transaction description, security description, investment name, product, name, "
    "security name, investment",
    "quantity": "quantity, qty, shares, units, no of shares, number of shares, share quantity, number, aantal, anzahl",
    "price": "price, share price, trade price, t price, price share, price per share, unit price, execution price, "
    "average price, koers, kurs",
    "amount": "net amount, net cash, amount, total, total amount, net value, cash amount, totaal, gesamt, value",
    "gross": "proceeds, principal amount, gross amount",
    "fee": "fee, fees, commission, commissions, fees comm, comm fee, comm, commission fees, commissions and fees, "
    "ib commission, transaction costs, transaction fee, transaction and or third, currency conversion fee, "
    "transaction and or third party fees, stamp duty, stamp duty reserve tax, auto fx fee, reg fee, brokerage",
    "currency": "currency, ccy, currency primary, currency code",
    "ratio": "ratio, split ratio",
    "asset_class": "asset category, asset class, security type",
    "level": "data discriminator, level of detail",
    "direction": "direction",
    "status": "status, order status",
    "opens": "open close indicator",
}
ROLES = headings.by_spelling(SPELLINGS)

# A movement is cash or shares, in or out, as its figures show. A sweep moves cash to a fund that counts as cash.
Meaning = Kind | Literal["movement", "reinvestment", "distribution", "sweep"]

# The first that the words start with wins. Some brokers go on to the security's name, which must not be read.
PHRASES: tuple[tuple[Meaning, str], ...] = (
    (
        "sweep",
        r"(?:bank |cash |degiro cash )?sweep|purchase into core|redemption from core"
        r"|money market (?:purchase|redemption)",
    ),
    ("short", r"(?:you )?(?:sell|sold) (?:short|to open|opening)|you sold short sale|short(?: sale| sell)?$|sto$"),
    ("buy", r"(?:you |market |limit |stop |stop limit )?(?:buy|bought|purchased?)|(?:bot|bto|btc|b|cover)$"),
    ("sell", r"(?:you |market |limit |stop |stop limit )?(?:sell|sold|sale)|(?:sld|stc|s)$"),
    ("tax", r"(?:foreign |nra |dividend |federal |fed |state |non resident )?(?:tax(?:es)?|withholding)|dtax$"),
    (
        "fee",
        r"(?:adr |mgmt |management |service |advisor |advisory |account |custody |wire |misc |other )*fees?"
        r"|degiro (?:\w+ ){0,5}fees?|commissions?|margin interest|interest (?:charged?|expense)|debit interest"
        r"|(?:[ad]fee|gold|mint)$",
    ),
    ("reinvestment", r"reinvest(?:ment|ed)?(?! div)|dividend reinvest(?:ment|ed)|drip"),
    ("split", r"(?:stock |reverse |forward |share )*split|stock div(?:idend)?|(?:spl|spr|sdiv)$"),
    (
        "dividend",
        r"(?:(?:cash|non|qual|qualified|special|ordinary|pr yr|reinvest|foreign) )*div(?:idends?)?|[cm]div$"
        r"|(?:(?:long|short) term |[ls]t )?cap(?:ital)? gains?|payment in lieu|[ls]cap$",
    ),
    ("interest", r"(?:bank |credit |bond |cash |lending |flatex )?interest|coupon|(?:int|slip)$"),
    (
        "corporate_action",
        r"corporate action|corp action|(?:stock |cash )?merger|spin ?off|(?:name|symbol) change|(?:cash )?in lieu"
        r"|return of capital|(?:option )?(?:expired?|expiration)|assigned|exercised?"
        r"|(?:oexp|oasgn|soff|mrgs|mrgc|cil|sxch)$",
    ),
    ("exchange", r"exchange$|(?:currency|fx) (?:exchange|conversion|credit|debit)|forex"),
    ("transfer_in", r"transfer in$|opening(?: position| balance)?$|(?:shares in|delivery inbound|acati)$"),
    ("transfer_out", r"transfer out$|(?:shares out|delivery outbound|acato)$"),
    (
        "deposit",
        r"(?:cash |direct |ach |moneylink |ideal |flatex |sofort )?deposit$|contribution$|cash in$|(?:cash )?top up",
    ),
    ("withdrawal", r"(?:cash |ach |flatex )?withdraw(?:al)?$|cash out$"),
    ("distribution", r"distribution"),
    (
        "movement",
        r"(?:cash |direct |ach |moneylink |check |partic |co )?(?:deposits?|withdrawals?|contr(?:ibution)?)"
        r"|(?:moneylink |security |internal |bank |online |cash |electronic funds? )?transfer(?:s|red)?"
        r"|wire|journal(?:ed)?|funds (?:received|paid)|direct debit|check (?:paid|received)|rollover"
        r"|stock plan activity|(?:ach|rtp|rec|eft)$",
    ),
)
_PHRASES = [(meaning, re.compile(rf"(?:{phrase})\b")) for meaning, phrase in PHRASES]


@lru_cache(maxsize=1_000)
def role(heading: str) -> tuple[str, int] | None:
    """What a column holds, and the rank of its spelling."""
    words = headings.spaced_words(heading)
    if re.fullmatch(r"currency (?:total|amount)", words):
        return "currency", -1
    if re.fullmatch(r"currency price.*", words):
        return "price_currency", 0
    if words.startswith("currency ") and "(" in heading:
        return None
    bare = headings.spaced_words(re.sub(r"\b(?:in )?[A-Z]{3}$|\([^()]*\)", " ", heading))
    return ROLES.get(words) or ROLES.get(headings.words(heading)) or ROLES.get(bare)


@lru_cache(maxsize=1_000)
def meaning(action: str) -> Meaning | None:
    words = headings.words(action[:200])
    return next((meant for meant, phrase in _PHRASES if phrase.match(words)), None)
