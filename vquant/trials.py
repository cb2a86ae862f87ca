"""One real request with each key, for `vquant doctor` and the Settings page."""

from __future__ import annotations

import uuid
from collections.abc import Callable

from agent.config import Config
from agent.evidence.result import ToolError
from agent.ledger.entries import Charge, OverBudget
from agent.loop.model import ModelError
from agent.market.cache import store
from agent.market.config import MarketConfig
from agent.market.fetch import MINUTE
from agent.market.fmp.client import Client
from agent.market.fred import Fred
from agent.market.sec.client import Edgar
from agent.models import LedgerEntry

# Whether it works (None where it was not tried), what it is, and what was found.
Finding = tuple[bool | None, str, str]


async def try_model() -> Finding:
    """It goes the way of every call, so it is in the ledger and its errors name the setting to mend."""
    config = Config()
    if not config.has_model:
        return None, "Model call", "There is no key to test, so the built-in analyst answers."
    # The SDK is slow to load, and an installation with no model never needs it.
    from agent.loop import calls
    from agent.loop.endpoint import find_endpoint

    endpoint = await find_endpoint(config)
    charge = Charge(uuid.uuid4(), None, "doctor", LedgerEntry.Purpose.ANSWER, config.model, endpoint.local)
    try:
        await calls.complete(endpoint, charge, "This is a test of the connection.", "Reply with the word OK.", 200)
    except (ModelError, OverBudget) as error:
        return False, "Model call", str(error)
    # llama.cpp answers with the model that it has loaded, whatever name it is sent.
    return True, "Model call", f"{'A local model' if endpoint.local else config.model} answered at {endpoint.host}"


def try_sec() -> Finding:
    def request(config: MarketConfig) -> object:
        return Edgar(config, None).get("https://www.sec.gov/files/company_tickers.json", "list of companies", MINUTE)

    return _try_provider("sec", "contact address", MarketConfig().contact, request)


def try_fmp() -> Finding:
    def request(config: MarketConfig) -> object:
        return Client(config).require("profile", {"symbol": "AAPL"}, MINUTE, "profile of AAPL")

    return _try_provider("fmp", "key", MarketConfig().fmp_api_key, request)


def try_fred() -> Finding:
    return _try_provider("fred", "key", MarketConfig().fred_api_key, lambda c: Fred(c).macro_search("GDP", 1))


def _try_provider(name: str, credential: str, value: object, request: Callable[[MarketConfig], object]) -> Finding:
    config, label = MarketConfig(), name.upper()
    subject = f"{label} call"
    if not value:
        return None, subject, f"There is no {credential} to test."
    if name not in config.providers.split(","):
        return None, subject, f"{label} was not asked, because VQUANT_PROVIDERS leaves it out."
    # In an empty cache of its own: a reply that an earlier key fetched would make a wrong one look right.
    config = config.model_copy(update={"home": config.home / "cache" / "trials" / name})
    store(config.home).clear()
    try:
        request(config)
    except ToolError as error:
        return False, subject, str(error)
    except (LookupError, ValueError):
        return False, subject, f"The reply from {label} could not be read."
    return True, subject, f"{label} accepted the {credential}" + (", through the mirror" if config.data_mirror else "")
