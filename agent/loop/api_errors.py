"""Turn the SDK's errors into messages that name the cause, and say which are worth another attempt."""

from __future__ import annotations

import re
from typing import Any

import anthropic

from agent.ledger.entries import Charge
from agent.loop.endpoint import Endpoint
from agent.loop.model import ModelError, PromptTooLong, StaleThinking
from agent.models import LedgerEntry
from agent.saved_settings import KEYS, WHERE

LONGEST_WAIT_SECONDS = 60
PASSING = {"overloaded_error", "api_error", "rate_limit_error", "timeout_error"}
MODEL_SETTINGS: dict[str, str] = {
    LedgerEntry.Purpose.SLIDES: "VQUANT_SLIDES_MODEL",
    LedgerEntry.Purpose.REVIEW: "VQUANT_REVIEW_MODEL",
}
# Gateways word their refusals in many ways, but they name the tool's type.
NO_SEARCH = re.compile(r"web_search_\d{8}|web[ _]search.*\bnot (enabled|supported|available|allowed)", re.IGNORECASE)


class SearchRefused(ModelError):
    """The organisation or the endpoint has no web search, and refuses every request that declares it."""


def explain(error: anthropic.APIError, endpoint: Endpoint, charge: Charge) -> ModelError:
    if not isinstance(error, anthropic.APIStatusError):
        return ModelError(f"The connection to the model at {endpoint.host} failed. Check the network.", wait=0)

    fault = _fault(error.body)
    status, kind = error.status_code, fault.get("type")
    detail = str(fault.get("message") or f"HTTP {status}")
    detail = (detail.replace(endpoint.key, "[key]") if len(endpoint.key) > 8 else detail)[:500]

    if remedy := _setting_to_mend(status, detail, endpoint, charge):
        return ModelError(remedy)
    if status == 413 or "prompt is too long" in detail or kind == "exceed_context_size_error":
        return PromptTooLong(f"The conversation is too long for the model: {detail}")
    if status == 400 and "`signature`" in detail:
        return StaleThinking(f"The model refused its own earlier reasoning: {detail}")
    if NO_SEARCH.search(detail):
        return SearchRefused(f"{detail} Set VQUANT_WEB_SEARCH=off.")

    # An error in mid-stream arrives with status 200, and only its type tells what it is.
    passing = kind in PASSING if status == 200 else status in (408, 409, 429) or status >= 500
    headers = error.response.headers
    if not {"true": True, "false": False}.get(headers.get("x-should-retry", ""), passing):
        return ModelError(f"The API refused the request: {detail}")
    if kind == "rate_limit_error" or status == 429:
        message = f"The API's rate or spending limit was reached: {detail}"
    else:
        message = "The model is overloaded." if kind == "overloaded_error" else f"The API failed: {detail}"
    try:
        wait = float(headers.get("retry-after", 0))
    except ValueError:
        wait = 0
    if wait > LONGEST_WAIT_SECONDS:
        return ModelError(f"{message} It asks for a wait of {wait:.0f} seconds.")
    return ModelError(message, wait=wait)


def _fault(body: object) -> dict[str, Any]:
    """Anthropic puts an object under `error`. Gateways also put a string there, or `message` at the top."""
    fault = body.get("error", body) if isinstance(body, dict) else {}
    return fault if isinstance(fault, dict) else {"message": fault}


def _setting_to_mend(status: int, detail: str, endpoint: Endpoint, charge: Charge) -> str | None:
    model_setting = MODEL_SETTINGS.get(charge.purpose, "VQUANT_MODEL")
    if "data retention" in detail.lower():
        return (
            f"{charge.model} needs 30 days of data retention, which this organisation or workspace does not have. "
            f"Turn that on, or set {model_setting} to a model that needs none, such as claude-opus-4-8."
        )
    if "anthropic-workspace-id" in detail or (status in (403, 404) and "workspace" in detail.lower()):
        return (
            f"The API refused the request: {detail} Set ANTHROPIC_WORKSPACE_ID to the id of a workspace that the key "
            "may use, from Settings, Workspaces in the Claude Console."
        )
    if status == 401:
        where = f" {WHERE}" if endpoint.key_setting in KEYS else ""
        return f"The API key was refused. Check {endpoint.key_setting}.{where}"
    if status == 404:
        where = f" {WHERE}" if model_setting == "VQUANT_MODEL" else ""
        return f"The model {charge.model} was not found. Check ANTHROPIC_BASE_URL and {model_setting}.{where}"
    return None
