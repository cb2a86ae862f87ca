"""The kernel denies a job the network. This only makes the refusal quick, and says what to do instead."""

from __future__ import annotations

import socket
from typing import Any, NoReturn

from sandbox.inside.imports import after_import

MESSAGE = (
    "The sandbox has no network. Fetch data with market.NAME(...), "
    'such as market.get_price_history("NVDA") or market.get_income_statement("NVDA").'
)


class NoNetwork(PermissionError):
    pass


def refuse(*positional: Any, **named: Any) -> NoReturn:
    raise NoNetwork(MESSAGE)


def explain_absence() -> None:
    create = socket.socket.__init__

    def create_or_explain(*positional: Any, **named: Any) -> None:
        try:
            create(*positional, **named)
        except PermissionError:
            raise NoNetwork(MESSAGE) from None

    socket.socket.__init__ = create_or_explain  # type: ignore[method-assign]
    for lookup in ("getaddrinfo", "gethostbyname", "gethostbyname_ex"):
        setattr(socket, lookup, refuse)
    after_import("curl_cffi", lambda curl: setattr(curl.Curl, "perform", refuse))
    after_import("yfinance", _stop_yfinance)


def _stop_yfinance(yfinance: Any) -> None:
    """Left alone, it swallows the failure and returns an empty table, which reads as "no data"."""
    yfinance.download = yfinance.multi.download = refuse
    for name in ("history", "download", "news"):
        setattr(yfinance.Tickers, name, refuse)
    for name in dir(yfinance.base.TickerBase):
        if name.startswith("get_") or name == "history":
            setattr(yfinance.base.TickerBase, name, refuse)
    yfinance.data.YfData.get = yfinance.data.YfData.post = refuse
