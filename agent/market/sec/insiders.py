"""Form 4: trades in a company's securities by its officers, directors and large holders."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from datetime import date
from itertools import islice

from agent.evidence.result import Result, Row
from agent.market.errors import NotFound
from agent.market.sec.client import ARCHIVED
from agent.market.sec.filings import Filer, Filing
from agent.market.sec.xml_forms import Element, flag, number, parse, text

TRANSACTIONS = {
    "P": "purchase",
    "S": "sale",
    "A": "award",
    "D": "return to the company",
    "F": "withheld for tax or exercise",
    "G": "gift",
    "M": "exercise",
    "X": "exercise",
    "C": "conversion",
}
ROLES = {"isDirector": "Director", "isTenPercentOwner": "10% owner"}
UNITS = {"shares": "shares", "shares_after": "shares", "price": "USD/share", "value": "USD", "filings": "count"}


def insider_trades(filer: Filer, start: date | None, end: date | None, limit: int) -> Result:
    filings = list(islice(filer.filings({"4", "4/A"}, start, end), limit + 1))
    filings, more = filings[:limit], filings[limit:]
    with ThreadPoolExecutor(4) as pool:
        context = copy_context()
        forms = list(pool.map(lambda filing: context.copy().run(_trades, filer, filing), filings))
    if all(form is None for form in forms):
        within = " in those dates" if start or end else filer.edgar.by_then
        raise NotFound(f"Not found: the SEC has no Form 4 that can be read for {filer.name}{within}.")
    result = Result(
        title=f"{filer.name} insider trades",
        values={"symbol": filer.company.symbol, "filings": sum(form is not None for form in forms)}
        | {"first_filed": filings[-1].filed, "last_filed": filings[0].filed},
        units=dict(UNITS),
        source=filer.reply.source("sec", filings[0].filed),
        notes=[
            "Totals count purchases and sales (codes P and S) alone. Shares and prices are not adjusted for splits."
        ],
    )
    for filing, rows in zip(filings, forms, strict=True):
        result.rows += rows or []
        result.origins |= {row["key"]: dict.fromkeys(("shares", "price"), filing.origin()) for row in rows or []}
    for code, verb in (("P", "bought"), ("S", "sold")):
        trades = [row for row in result.rows if row["code"] == code and not row["derivative"] and not row["amendment"]]
        priced = all(row["value"] is not None for row in trades)
        result.values[f"shares_{verb}"] = sum(row["shares"] or 0 for row in trades)
        result.values[f"value_{verb}"] = round(sum(row["value"] for row in trades), 2) if priced else None
        result.units |= {f"shares_{verb}": "shares", f"value_{verb}": "USD"}
    if more:
        result.notes.append(f"Only the latest {limit} filings were read, so the totals begin at {filings[-1].filed}.")
    if unread := forms.count(None):
        result.notes.append(f"{unread} of {len(forms)} filings could not be read, and are in no total.")
    if any(row["amendment"] for row in result.rows):
        result.notes.append("Amendments are listed but left out of the totals, as they repeat the trades they correct.")
    return result


def _trades(filer: Filer, filing: Filing) -> list[Row] | None:
    # The listed document is a rendering for browsers, in a folder beside the XML.
    name = filing.document.rpartition("/")[2]
    if not name.endswith(".xml"):
        return None
    try:
        form = parse(filer.edgar.get(filing.url(name), f"Form 4 {filing.accession}", ARCHIVED).body)
    except NotFound:
        return None
    # A company's list also holds the forms that it files as an investor in others.
    if number(form, "issuerCik") != filing.cik:
        return []
    owners = form.findall("reportingOwner")
    roles = [text(form, "officerTitle"), *(role for name, role in ROLES.items() if any(flag(o, name) for o in owners))]
    common = {
        "insider": "; ".join(text(owner, "rptOwnerName") or "" for owner in owners),
        "role": ", ".join(filter(None, roles)) or None,
    }
    filed = {"filed": filing.filed, "amendment": filing.form != "4"}
    return [
        {"key": f"{filing.accession}.{index}", "date": (text(trade, "transactionDate") or "")[:10] or None}
        | common
        | _trade(trade)
        | filed
        for index, trade in enumerate(form.iter("nonDerivativeTransaction", "derivativeTransaction"), 1)
    ]


def _trade(trade: Element) -> Row:
    code = text(trade, "transactionCode") or ""
    shares, price = number(trade, "transactionShares"), number(trade, "transactionPricePerShare")
    return {
        "transaction": TRANSACTIONS.get(code, "other"),
        "code": code,
        "acquired": text(trade, "transactionAcquiredDisposedCode") == "A",
        "shares": shares,
        "price": price,
        "value": round(shares * price, 2) if shares is not None and price is not None else None,
        "shares_after": number(trade, "sharesOwnedFollowingTransaction"),
        "direct": text(trade, "directOrIndirectOwnership") == "D",
        "security": text(trade, "securityTitle"),
        "derivative": trade.tag == "derivativeTransaction",
    }
