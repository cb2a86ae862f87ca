"""What each of FMP's refusals means, and a memory of them, so that no allowance is spent on hearing one twice."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from agent.market.cache import store
from agent.market.config import MarketConfig
from agent.market.errors import Unavailable
from agent.market.fetch import DAY, HOUR, MINUTE, Reply
from agent.saved_settings import WHERE

# A 429 does not say which allowance is spent. A minute's comes back at once; a day's shows itself by refusing again.
PAUSES_IN_MINUTES = (1, 10, 60, 240)


class OutsidePlan(Unavailable):
    """The path is open to this key, but not with this value of `parameter`."""

    def __init__(self, message: str, parameter: str) -> None:
        super().__init__(message)
        self.parameter = parameter


class Refusals:
    """The refusals of one key, shared by every process with the same data folder."""

    def __init__(self, config: MarketConfig, key: str) -> None:
        self._memory = store(config.home)
        self._account = "fmp/" + hashlib.sha256(f"{config.data_mirror} {key}".encode(errors="replace")).hexdigest()[:16]

    def largest_limit(self, path: str) -> int | None:
        return self._recall("limit", path)

    def raise_if_known(self, path: str, params: Mapping[str, Any]) -> None:
        if message := self._recall("key") or self._recall("path", path):
            raise Unavailable(message)
        for parameter, value in params.items():
            if message := self._recall("value", path, parameter, str(value)):
                raise OutsidePlan(message, parameter)

    def check(self, path: str, params: Mapping[str, Any], reply: Reply) -> None:
        """Raise for a reply that is an error, and remember it for as long as it is likely to hold."""
        text = reply.body[:600].decode(errors="replace")
        if reply.status == 200 and not re.match(r'\s*\{\s*"(Error Message|error)"', text):
            return
        if reply.status == 401 or "Invalid API KEY" in text:
            message = f"FMP rejected the API key (401). Check FMP_API_KEY. {WHERE}"
            raise Unavailable(self._remember(message, HOUR, "key"))
        if reply.status == 429 or "Limit Reach" in text:
            raise Unavailable(self._pause())
        if "Legacy Endpoint" in text:
            message = f"FMP has closed {path} to this key as a legacy endpoint (403)."
            raise Unavailable(self._remember(message, DAY, "path", path))
        if "Premium Query Parameter" in text:
            raise self._outside_plan(path, params, text)
        if reply.status == 402 or "Restricted Endpoint" in text:
            message = f"The FMP plan of this key does not include {path} (402)."
            raise Unavailable(self._remember(message, DAY, "path", path))
        if reply.status == 403:
            raise Unavailable(f"FMP denied access to {path} (403). Check that the account is active.")
        if said := re.search(r'"(?:Error Message|error)"\s*:\s*"([^"]{1,200})', text):
            raise Unavailable(f"FMP answered {path} with an error: {said[1]}")
        raise Unavailable(f"FMP answered {path} with status {reply.status}.")

    def _outside_plan(self, path: str, params: Mapping[str, Any], text: str) -> OutsidePlan:
        if largest := re.search(r"'limit' must be between \d+ and (\d+)", text):
            self._remember(int(largest[1]), DAY, "limit", path)
            return OutsidePlan(f"The FMP plan of this key allows {largest[1]} rows of {path} (402).", "limit")
        named = re.search(r"for '(\w+)'", text)
        parameter = named[1] if named else ""
        if parameter == "symbol" and "symbols" in params:
            parameter = "symbols"
        if parameter not in params:
            return OutsidePlan(f"The FMP plan of this key does not include this request of {path} (402).", parameter)
        value = str(params[parameter])
        message = f"The FMP plan of this key does not include the {parameter} {value} for {path} (402)."
        return OutsidePlan(self._remember(message, DAY, "value", path, parameter, value), parameter)

    def _pause(self) -> str:
        """Refusals of requests that were already under way count as one."""
        if message := self._recall("key"):
            return message
        strikes = self._recall("strikes") or 0
        minutes = PAUSES_IN_MINUTES[min(strikes, len(PAUSES_IN_MINUTES) - 1)]
        self._remember(strikes + 1, (minutes + 10) * MINUTE, "strikes")
        message = (
            f"The FMP allowance of this key is spent (429), so FMP is left alone for {minutes} min. "
            "A free plan's 250 calls come back the next day."
        )
        return self._remember(message, minutes * MINUTE, "key")

    def _recall(self, *subject: str) -> Any:
        return self._memory.get("\n".join((self._account, *subject)))

    def _remember(self, fact: Any, seconds: float, *subject: str) -> Any:
        self._memory.set("\n".join((self._account, *subject)), fact, expire=seconds)
        return fact
