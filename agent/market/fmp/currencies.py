"""The currency of figures that FMP sends without one."""

from __future__ import annotations

from agent.market.errors import Unavailable
from agent.market.fetch import DAY
from agent.market.fmp import cells
from agent.market.fmp.client import Client, Record
from sandbox.vocabulary.currencies import usual_code


def listing_currency(client: Client, symbol: str) -> str | None:
    """The currency in which the symbol trades."""
    return quoted_in(_first(client, "profile", symbol=symbol))


def reporting_currency(client: Client, symbol: str) -> str | None:
    return cells.text(_first(client, "income-statement", symbol=symbol, limit=1).get("reportedCurrency"))


def sole_currency(client: Client, symbol: str) -> str | None:
    """The currency of a company that trades as it reports, and not as a depositary receipt.

    For any other, FMP does not say on which basis it gives a figure that joins the market to the accounts.
    """
    profile = _first(client, "profile", symbol=symbol)
    listed = quoted_in(profile)
    return listed if listed and not profile.get("isAdr") and listed == reporting_currency(client, symbol) else None


def quoted_in(profile: Record) -> str | None:
    code = cells.text(profile.get("currency"))
    return code and usual_code(code)


def _first(client: Client, path: str, **params: object) -> Record:
    try:
        records = client.get(path, params, DAY).records
    except Unavailable:
        return {}
    return records[0] if records else {}
