"""Figures that failed a check. A row, or a result's `values`, maps each such field to the reason under `doubtful`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from sandbox.vocabulary.measures import label
from sandbox.vocabulary.periods import period_label

DOUBTFUL = "doubtful"
REASONS_GIVEN = 3


def doubts_in(row: Mapping[str, Any]) -> dict[str, str]:
    """A user's file or Python may have a column of that name, which is no such map."""
    doubts = row.get(DOUBTFUL)
    return {field: str(reason) for field, reason in doubts.items()} if isinstance(doubts, dict) else {}


def with_doubts(row: Mapping[str, Any], doubts: Mapping[str, str]) -> dict[str, Any]:
    """A copy with these doubts added to its own. A field with no value has no doubt."""
    added = {field: reason for field, reason in doubts.items() if reason and row.get(field) is not None}
    return {**row, DOUBTFUL: doubts_in(row) | added} if added else dict(row)


def passed_on(field: str, key: str, reason: str) -> str:
    """The reason as a figure that is worked out from this one gives it."""
    return f"{', '.join(filter(None, [label(field), period_label(key)]))}: {reason}"


def joined(reasons: Iterable[str]) -> str:
    """The first few distinct reasons, as sentences."""
    sentences = dict.fromkeys(f"{reason.rstrip('.')}." for reason in reasons if reason)
    return " ".join(list(sentences)[:REASONS_GIVEN])
