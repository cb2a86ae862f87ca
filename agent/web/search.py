"""Find a user's sessions by the words that their pages show."""

from __future__ import annotations

from dataclasses import dataclass

from agent.models import Run, SearchText, Session
from agent.runs.search import asked_in, index_finished_runs, plain_words, terms_of


@dataclass(frozen=True)
class Found:
    """`sessions` are newest first. Until `complete`, older runs remain to be indexed, and asking again reads on."""

    sessions: list[Session]
    complete: bool = True


def find_sessions(owner_id: int, query: str, limit: int) -> Found:
    """The sessions with every word of `query` in their title, questions, file names or reports."""
    sessions = Session.objects.filter(owner_id=owner_id).only("title").order_by("-updated_at")
    if not query.strip():
        return Found(list(sessions[:limit]))
    terms = terms_of(query)
    if not terms:
        return Found([])
    complete = index_finished_runs(owner_id)
    matching = list(sessions)
    unstored = {session.id: plain_words(session.title) for session in matching}
    for run in Run.objects.filter(session__owner_id=owner_id, status__in=Run.ACTIVE):
        unstored[run.session_id] = unstored.get(run.session_id, "") + plain_words(asked_in(run))
    for term in terms:
        texts = SearchText.objects.filter(run__session__owner_id=owner_id, words__contains=term)
        in_runs = set(texts.values_list("run__session_id", flat=True))
        matching = [session for session in matching if session.id in in_runs or term in unstored[session.id]]
    return Found(matching[:limit], complete)
