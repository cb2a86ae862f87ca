"""The reports that a user has asked for, and the companies that each is about."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from datetime import date
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from agent.models import Run, ToolCall
from sandbox.vocabulary.companies import dashed_class

# Past this many symbols, most of them are peers or benchmarks.
MOST_SUBJECTS = 3
# These name a company without researching it.
_NO_RESEARCH = re.compile(r"propose_|search_memory|get_watchlist")


def own_reports(owner_id: int, as_of: date | None = None) -> QuerySet[Run]:
    """Newest first. The copy of a share is its author's report, and so is not among them."""
    from agent.loop.builtin import BuiltInAnalyst  # It brings all of the analyst's rules.

    finished = Run.objects.filter(session__owner_id=owner_id, status=Run.Status.DONE).exclude(answer="")
    copies = [run_id for run_id, shared_by in finished.values_list("id", "shared_by") if shared_by]
    if as_of:
        finished = finished.filter(finished_at__date__lte=as_of)
    # The built-in analyst's answers that only quote, propose or decline would crowd out the work itself.
    echoes = Q(calls__name="search_memory") | Q(model=BuiltInAnalyst.name, claims_total=0)
    return finished.exclude(id__in=copies).exclude(echoes).order_by("-created_at")


def reports_by_symbol(reports: QuerySet[Run]) -> dict[str, list[Run]]:
    """Told from the tools that each run called, so that no report has to be loaded."""
    asked: dict[UUID, Counter[str]] = defaultdict(Counter)
    calls = ToolCall.objects.filter(run__in=reports, failed=False, arguments__contains='"symbol')
    for run_id, name, arguments in calls.values_list("run_id", "name", "arguments"):
        asked[run_id].update(_symbols(name, arguments))
    found = defaultdict(list)
    for run in reports.only("question", "created_at", "session_id", "claims_total"):
        for symbol in _subjects(asked[run.id], run):
            found[symbol].append(run)
    return dict(found)


def _symbols(tool: str, arguments: Any) -> list[str]:
    if not isinstance(arguments, dict) or _NO_RESEARCH.match(tool):
        return []
    if tool == "call_tool":
        return _symbols(str(arguments.get("name")), arguments.get("arguments"))
    several = arguments.get("symbols")
    named = [arguments.get("symbol"), *(several if isinstance(several, list) else [])]
    return [dashed_class(symbol.strip().upper()) for symbol in named if isinstance(symbol, str)]


def _subjects(calls: Counter[str], run: Run) -> list[str]:
    typed = {dashed_class(word.strip(".")) for word in re.findall(r"[\w.^=-]+", run.question)}
    if not calls:
        # A follow-up can be answered from the data that its session has already.
        return [word for word in typed if word.isupper() and len(word) > 1 and run.claims_total]
    if len(calls) <= MOST_SUBJECTS:
        return list(calls)
    return [symbol for symbol, count in calls.items() if symbol in typed or count == max(calls.values()) > 1]
