"""Template tags for the app's frame."""

from __future__ import annotations

import json
from decimal import Decimal
from typing import Any

from django import template
from django.utils.html import json_script

from agent import disk
from agent.evidence.digest import cell, clip
from agent.loop.attachments import IMAGE_SUFFIXES
from agent.market.files import SUFFIXES
from agent.monitoring import inbox
from agent.web.search import find_sessions
from agent.web.sizes import limits_for_page
from sandbox.host import isolation

register = template.Library()
LISTED_SESSIONS = 100


@register.inclusion_tag("agent/session_list.html", takes_context=True)
def session_list(context: template.Context, query: str = "") -> dict[str, Any]:
    found = find_sessions(context["user"].pk, query, LISTED_SESSIONS + 1)
    return {
        "sessions": found.sessions[:LISTED_SESSIONS],
        "more": len(found.sessions) > LISTED_SESSIONS,
        "complete": found.complete,
        "query": query,
        "current": context.get("session"),
    }


@register.simple_tag(takes_context=True)
def unread_count(context: template.Context) -> int:
    return inbox.unread_count(context["user"].pk)


@register.simple_tag
def standing_warning() -> str:
    return " ".join(filter(None, [disk.warning(), isolation().warning]))


@register.simple_tag
def attachable_suffixes() -> str:
    return ",".join([*SUFFIXES, *IMAGE_SUFFIXES])


@register.simple_tag
def question_limits() -> str:
    return json_script(limits_for_page(), "question-limits")


@register.filter
def dollars(amount: Decimal | None) -> str:
    if amount is None:
        return "unknown"
    sign, size = "−" if amount < 0 else "", abs(amount)
    return f"{sign}${size:,.4f}" if 0 < size < 1 else f"{sign}${size:,.2f}"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 60 else f"{seconds // 60:.0f} min {int(seconds % 60)} s"


@register.filter
def brief(arguments: Any) -> str:
    if not isinstance(arguments, dict):
        return ""
    return clip(", ".join(cell(value) for name, value in arguments.items() if name not in ("code", "context")), 60)


@register.filter
def as_json(arguments: Any) -> str:
    """Without the code, which a card shows as code."""
    shown = {k: v for k, v in arguments.items() if k != "code"} if isinstance(arguments, dict) else arguments
    return clip(json.dumps(shown, indent=2, ensure_ascii=False), 5_000) if shown else ""
