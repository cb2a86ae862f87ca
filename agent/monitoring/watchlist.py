"""Changing a user's watchlist. The page and the agent's proposals both come through here."""

from __future__ import annotations

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from agent.evidence.result import ToolError
from agent.market.routing import Market
from agent.models import WatchedCompany
from agent.models.fields import storable
from agent.models.watchlist import MOST_WATCHED
from agent.tools.memory import LONGEST_THESIS
from sandbox.vocabulary.companies import dashed_class, without_state


class Refused(Exception):
    """Its message is written for the user."""


@transaction.atomic
def watch(owner_id: int, symbol: str, name: str = "") -> tuple[WatchedCompany, bool]:
    """Returns the company's row, and whether it is new."""
    # Holding the user keeps two requests from passing the limit together.
    User.objects.select_for_update(no_key=True).get(id=owner_id)
    if watched := find(owner_id, symbol):
        return watched, False
    if WatchedCompany.objects.filter(owner_id=owner_id).count() >= MOST_WATCHED:
        raise Refused(f"A watchlist holds at most {MOST_WATCHED} companies. Remove one to add {symbol}.")
    return WatchedCompany.objects.create(
        owner_id=owner_id, symbol=dashed_class(symbol), name=storable(name)[:200]
    ), True


def name_of(symbol: str) -> str:
    """Empty where no provider gives one."""
    try:
        return without_state(Market().ask("quote", symbol=dashed_class(symbol)).values.get("name") or "")
    except ToolError:
        return ""


def find(owner_id: int, symbol: str) -> WatchedCompany | None:
    return WatchedCompany.objects.filter(owner_id=owner_id, symbol=dashed_class(storable(symbol))).first()


def save_thesis(watched: WatchedCompany, thesis: str, replacing: str) -> None:
    """`replacing` is the thesis that the user saw. One that was written since, in another tab, is never overwritten."""
    thesis = as_saved(thesis)
    if len(thesis) > LONGEST_THESIS:
        raise Refused(f"A thesis can have {LONGEST_THESIS:,} characters, and this one has {len(thesis):,}.")
    row = WatchedCompany.objects.filter(id=watched.id)
    changed = row.filter(thesis=as_saved(replacing)).exclude(thesis=thesis)
    saved = changed.update(thesis=thesis, thesis_saved_at=timezone.now() if thesis else None)
    if not saved and not row.filter(thesis=thesis).exists():
        raise Refused(f"Your thesis on {watched.symbol} was changed elsewhere in the meantime, so this was not saved.")


def as_saved(thesis: str) -> str:
    return "\n".join(storable(thesis).splitlines()).strip()
