"""Find a user's sessions by the words that their pages show.

SQLite and PostgreSQL disagree on case and accents, so text and query are both reduced to plain words here, and the
database only compares characters. A finished run's words are stored by the first search that needs them.
"""

from __future__ import annotations

import re
import time
import unicodedata
from contextlib import suppress
from dataclasses import dataclass

from django.db import IntegrityError

from agent import runs
from agent.models import Run, SearchText, Session

MOST_TERMS = 10
# A shorter term must be a whole word, or "EV" would find "every".
SHORTEST_PREFIX = 3
INDEXING_SECONDS = 2
# Unicode does not split these into a letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d),(?=\d)")
# Thai, Japanese and Chinese put no space between words, so each character counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")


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
    terms = [_term(words) for typed in query.split()[:MOST_TERMS] if (words := plain_words(typed).strip())]
    if not terms:
        return Found([])
    complete = _index_finished_runs(owner_id)
    matching = list(sessions)
    unstored = {session.id: plain_words(session.title) for session in matching}
    for run in Run.objects.filter(session__owner_id=owner_id, status__in=Run.ACTIVE):
        unstored[run.session_id] = unstored.get(run.session_id, "") + plain_words(_asked(run))
    for term in terms:
        texts = SearchText.objects.filter(run__session__owner_id=owner_id, words__contains=term)
        in_runs = set(texts.values_list("run__session_id", flat=True))
        matching = [session for session in matching if session.id in in_runs or term in unstored[session.id]]
    return Found(matching[:limit], complete)


def plain_words(text: str) -> str:
    """Lower-case words with no accents or punctuation, and a space on both sides of each."""
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    unaccented = "".join(letter for letter in letters if not unicodedata.category(letter).startswith("M"))
    return f" {' '.join(_WORD.findall(_THOUSANDS_SEPARATOR.sub('', unaccented)))} "


def _term(words: str) -> str:
    return f" {words}" if len(words) >= SHORTEST_PREFIX else f" {words} "


def _index_finished_runs(owner_id: int) -> bool:
    """Newest first, for `INDEXING_SECONDS`. Returns whether none is left."""
    deadline = time.monotonic() + INDEXING_SECONDS
    waiting = Run.objects.filter(session__owner_id=owner_id, search_text=None).exclude(status__in=Run.ACTIVE)
    while run := waiting.last():
        # Another search may have stored it first, or its session may just have been deleted.
        with suppress(IntegrityError):
            SearchText.objects.create(run=run, words=plain_words(f"{_asked(run)} {_report_text(run)}"))
        if time.monotonic() > deadline:
            break
    return not waiting.exists()


def _asked(run: Run) -> str:
    return " ".join([run.question, *run.attachments.values_list("name", flat=True)])


def _report_text(run: Run) -> str:
    """As it is shown: with its tables filled in, and without the markup of its citations."""
    return runs.answer_of(run).report.text
