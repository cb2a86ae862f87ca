"""A run's way to what its user has kept. Every query here starts from the session's owner and the session's date."""

from __future__ import annotations

import hashlib
import json
import time
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from agent.database.lease import under_lease
from agent.database.threads import db_blocking
from agent.evidence.result import Passage, Result, Row, Source, ToolError
from agent.evidence.session_store import SessionStore
from agent.models import Portfolio, Proposal, Run, WatchedCompany
from agent.runs.own_reports import own_reports, reports_by_symbol
from agent.runs.recalling import recalled, title_of
from agent.runs.search import index_finished_runs, plain_words, terms_of
from agent.runs.stored_reports import answer_of
from sandbox.vocabulary.companies import dashed_class
from sandbox.vocabulary.notes import Note
from sandbox.vocabulary.providers import MEMORY

MOST_FOUND = 10
MOST_PROPOSALS = 25
INDEXING_SECONDS = 30
HOW_TO_READ = Note(
    "read_report(id) opens a report by its key, get_watchlist(symbol) a thesis, and read_file(name) a portfolio.",
    "advice",
)
OWN_WORDS = Note("A thesis is the user's own words, and no source. Write a number from it as an assumption.", "advice")


class UserMemory:
    def __init__(self, run: Run, owner_id: int) -> None:
        self._run_id, self._owner_id, self._as_of = run.id, owner_id, run.session.as_of

    def search(self, query: str, symbol: str | None) -> Result:
        terms, symbol = terms_of(query), symbol and dashed_class(symbol)
        deadline, complete = time.monotonic() + INDEXING_SECONDS, not terms
        while not complete and time.monotonic() < deadline:
            complete = db_blocking(index_finished_runs, self._owner_id)
        reports = db_blocking(self._reports, terms, symbol)
        rows = [*db_blocking(self._theses, terms, symbol), *db_blocking(self._portfolios, terms, symbol)]
        notes = [HOW_TO_READ, *["The oldest reports are not searched yet. Search again."] * (not complete)]
        return self._result(
            "Search of your earlier work",
            values={"reports_found": len(reports)},
            units={"reports_found": "count"},
            rows=[*(db_blocking(_report_row, run) for run in reports[:MOST_FOUND]), *rows],
            notes=notes,
        )

    def report(self, report_id: str) -> Result:
        run = db_blocking(self._report, report_id)
        if run is None:
            raise ToolError("The user has no such report. search_memory gives the keys of theirs.")
        result = recalled(answer_of(run).report, SessionStore(run.session_id).get, timezone.localdate(run.created_at))
        result.values["session"] = str(run.session_id)
        return result

    def watchlist(self, symbol: str | None) -> Result:
        watched = [each for each in db_blocking(self._watched) if not symbol or each.symbol == dashed_class(symbol)]
        rows = [{"key": each.symbol, "name": each.name, "thesis_written": _thesis_day(each)} for each in watched]
        theses = [Passage(title=each.symbol, text=each.thesis) for each in watched if each.thesis]
        notes = [OWN_WORDS] * bool(theses) + ["No such company is on the watchlist."] * (not rows)
        return self._result("Your watchlist", rows=rows, passages=theses, notes=notes)

    def propose(self, kind: str, terms: dict[str, Any]) -> None:
        db_blocking(under_lease, self._propose, kind, terms)

    def _propose(self, kind: str, terms: dict[str, Any]) -> None:
        digest = hashlib.sha256(json.dumps([kind, terms], sort_keys=True).encode()).hexdigest()
        made = Proposal.objects.filter(run_id=self._run_id)
        if made.exclude(digest=digest).count() >= MOST_PROPOSALS:
            raise ToolError(f"An answer can carry at most {MOST_PROPOSALS} proposals.")
        if kind == "watch":
            # The user is shown the thesis that this one replaces, and no other is ever overwritten.
            watched = WatchedCompany.objects.filter(owner_id=self._owner_id, symbol=dashed_class(terms["symbol"]))
            terms = terms | {"replacing": watched.values_list("thesis", flat=True).first() or ""}
        made.get_or_create(run_id=self._run_id, digest=digest, defaults={"kind": kind, "terms": terms})

    def _result(self, title: str, **contents: Any) -> Result:
        return Result(title=title, source=Source(provider=MEMORY), **contents)

    def _own(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        own = rows.filter(owner_id=self._owner_id)
        return own.filter(created_at__date__lte=self._as_of) if self._as_of else own

    def _watched(self) -> list[WatchedCompany]:
        watched = list(self._own(WatchedCompany.objects.all()))
        for each in watched:
            if self._as_of and (_thesis_day(each) or "") > str(self._as_of):
                each.thesis, each.thesis_saved_at = "", None
        return watched

    def _report(self, report_id: str) -> Run | None:
        try:
            return own_reports(self._owner_id, self._as_of).filter(id=UUID(report_id.strip())).first()
        except ValueError:
            return None

    def _reports(self, terms: list[str], symbol: str | None) -> list[Run]:
        reports = own_reports(self._owner_id, self._as_of)
        for term in terms:
            reports = reports.filter(search_text__words__contains=term)
        return reports_by_symbol(reports).get(symbol, []) if symbol else list(reports.only("created_at"))

    def _theses(self, terms: list[str], symbol: str | None) -> list[Row]:
        return [
            {"key": each.symbol, "kind": "thesis", "date": _thesis_day(each), "title": each.name or each.symbol}
            for each in self._watched()
            if each.thesis and symbol in (None, each.symbol)
            if _holds(f"thesis {each.symbol} {each.name} {each.thesis}", terms)
        ]

    def _portfolios(self, terms: list[str], symbol: str | None) -> list[Row]:
        """By symbol, those that have ever held it."""
        portfolios = self._own(Portfolio.objects.all())
        if symbol:
            saved = {"imports__saved_at__date__lte": self._as_of} if self._as_of else {}
            traded = {"transactions__day__lte": self._as_of} if self._as_of else {}
            held = portfolios.filter(Q(imports__positions__symbol=symbol, **saved)).values("id")
            bought = portfolios.filter(Q(transactions__symbol=symbol, **traded)).values("id")
            portfolios = portfolios.filter(Q(id__in=held) | Q(id__in=bought))
        return [
            {
                "key": each.name,
                "kind": "portfolio",
                "date": str(timezone.localdate(each.created_at)),
                "title": each.name,
            }
            for each in portfolios
            if _holds(f"portfolio {each.name}", terms)
        ]


def memory_of(run: Run) -> UserMemory | None:
    """A session from the command line has no owner, and so no memory."""
    owner_id = run.session.owner_id
    return None if owner_id is None else UserMemory(run, owner_id)


def _report_row(run: Run) -> Row:
    title = title_of(answer_of(run).report)
    return {"key": str(run.id), "kind": "report", "date": str(timezone.localdate(run.created_at)), "title": title}


def _thesis_day(watched: WatchedCompany) -> str | None:
    return str(timezone.localdate(watched.thesis_saved_at)) if watched.thesis_saved_at else None


def _holds(text: str, terms: list[str]) -> bool:
    words = plain_words(text)
    return all(term in words for term in terms)
