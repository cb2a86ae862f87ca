"""The words by which a user's runs are found, in the search box and by the agent.

SQLite and PostgreSQL disagree on case and accents, so text and query are both reduced to plain words here, and the
database only compares characters. A finished run's words are stored by the first search that needs them.
"""

from __future__ import annotations

import re
import time
import unicodedata
from contextlib import suppress

from django.db import IntegrityError

from agent.models import Run, SearchText
from agent.runs.stored_reports import answer_of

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


def terms_of(query: str) -> list[str]:
    """Each must be within the `plain_words` of a text that matches."""
    return [_term(words) for typed in query.split()[:MOST_TERMS] if (words := plain_words(typed).strip())]


def plain_words(text: str) -> str:
    """Lower-case words with no accents or punctuation, and a space on both sides of each."""
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    unaccented = "".join(letter for letter in letters if not unicodedata.category(letter).startswith("M"))
    return f" {' '.join(_WORD.findall(_THOUSANDS_SEPARATOR.sub('', unaccented)))} "


def _term(words: str) -> str:
    return f" {words}" if len(words) >= SHORTEST_PREFIX else f" {words} "


def index_finished_runs(owner_id: int) -> bool:
    """Newest first, for `INDEXING_SECONDS`. Returns whether none is left."""
    deadline = time.monotonic() + INDEXING_SECONDS
    waiting = Run.objects.filter(session__owner_id=owner_id, search_text=None).exclude(status__in=Run.ACTIVE)
    while run := waiting.last():
        # Another search may have stored it first, or its session may just have been deleted.
        with suppress(IntegrityError):
            SearchText.objects.create(run=run, words=plain_words(f"{asked_in(run)} {_report_text(run)}"))
        if time.monotonic() > deadline:
            break
    return not waiting.exists()


def asked_in(run: Run) -> str:
    return " ".join([run.question, *run.attachments.values_list("name", flat=True)])


def _report_text(run: Run) -> str:
    """As it is shown: with its tables filled in, and without the markup of its citations."""
    return answer_of(run).report.text
