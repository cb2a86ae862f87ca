"""The parameters for thinking and effort that each version of Claude takes."""

from __future__ import annotations

from typing import Any

from agent.ledger.model_names import older_than

SUMMARISED = {"type": "adaptive", "display": "summarized"}


def for_a_round(model: str, effort: str, drop_stale: bool) -> dict[str, Any]:
    """With `drop_stale`, the API leaves out thinking that was signed for another prompt, and does not refuse it."""
    if older_than(model, 4, 6):
        return {}
    if effort == "xhigh" and older_than(model, 4, 7):
        effort = "high"
    options: dict[str, Any] = {"thinking": SUMMARISED, "output_config": {"effort": effort}}
    if drop_stale and not older_than(model, 5, 1):
        options["thinking"] = SUMMARISED | {"block_binding": {"prefix_mismatch_behavior": "drop_block"}}
        options["extra_headers"] = {"anthropic-beta": "thinking-binding-controls-2026-08-01"}
    return options


def for_a_plain_call(model: str) -> dict[str, Any]:
    """From 5.5 on a model thinks unasked. Unless that is streamed, it cannot be told from a call that has stalled."""
    return {} if older_than(model, 5, 5) else {"thinking": SUMMARISED}
