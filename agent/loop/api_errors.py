"""Turn the SDK's errors into messages that name the cause, and say which are worth another attempt."""

from __future__ import annotations

import re

import anthropic

from agent.loop.endpoint import Endpoint
from agent.loop.model import ModelError, PromptTooLong, StaleThinking

LONGEST_WAIT_SECONDS = 60
PASSING = {"overloaded_error", "api_error", "rate_limit_error", "timeout_error"}


class SearchRefused(ModelError):
    """The organisation or the endpoint has no web search, and refuses every request that declares it."""


def explain(error: anthropic.APIError, endpoint: Endpoint, model: str) -> ModelError:
    if isinstance(error, anthropic.APITimeoutError):
        return ModelError(f"The model at {endpoint.host} stopped answering.", wait=0)
    if not isinstance(error, anthropic.APIStatusError):
        return ModelError(f"The connection to the model at {endpoint.host} failed. Check the network.", wait=0)

    fault = error.body.get("error") if isinstance(error.body, dict) else None
    fault = fault if isinstance(fault, dict) else {}
    status, kind = error.status_code, fault.get("type")
    detail = str(fault.get("message") or f"HTTP {status}")
    detail = (detail.replace(endpoint.key, "[key]") if len(endpoint.key) > 8 else detail)[:500]

    if status == 401:
        return ModelError("The API key was refused. Check ANTHROPIC_API_KEY.")
    if status == 404:
        return ModelError(f"The model {model} was not found. Check VQUANT_MODEL and ANTHROPIC_BASE_URL.")
    if status == 413 or "prompt is too long" in detail or kind == "exceed_context_size_error":
        return PromptTooLong(f"The conversation is too long for the model: {detail}")
    if status == 400 and "`signature`" in detail:
        return StaleThinking(f"The model refused its own earlier reasoning: {detail}")
    if status == 400 and re.search(r"web[ _]search.*\bnot (enabled|supported|available)", detail, re.IGNORECASE):
        return SearchRefused(f"{detail} Set VQUANT_WEB_SEARCH=off, and ask in a new session.")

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
