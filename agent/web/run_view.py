"""A run as HTML: whole for a page, and as changes for a socket. Both come from its transcript."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from agent import disk, runs
from agent.analyst.reading import offered
from agent.checking.reading import read
from agent.config import Config
from agent.database.threads import db_blocking
from agent.evidence.session_store import SessionStore
from agent.ledger.entries import Totals
from agent.models import Event, Run
from agent.monitoring.versions import has_history
from agent.progress import events
from agent.progress.transcript import Card, Transcript
from agent.runs.stored_reports import figure_source
from agent.web.companies.links import symbol_urls
from agent.web.proposals import cards_of
from reports.display import body_html
from reports.document import Dataset, Report
from reports.markdown import split_settled
from reports.source_cards import cards_html
from sandbox.forecast import FORECASTING_TOOLS

# An open block is sent whole each time. Past this size it waits for a share of growth, which keeps the total linear.
SHORT_TAIL = 1_500
TAIL_GROWTH = 1.1
# The latest report brings its source cards along, up to this many. Others are fetched when a number is first selected.
CARDS_SENT_AHEAD = 300


class RunView:
    def __init__(self, run: Run, latest: bool = True) -> None:
        self.run, self._latest = run, latest
        self.prefix = f"r{run.id.hex[:8]}"
        self.transcript = Transcript()
        self._lookup = SessionStore(run.session_id).get
        self._revision: int | None = None
        self._status = ""
        self._thinking_sent = self._settled = self._tail_sent = 0
        self._cards: dict[str, Card] = {}

    def whole(self) -> SafeString:
        self.transcript.extend(events.read(self.run.id))
        return self._render("run", body=self._body(), attachments=self.run.attachments.all())

    def placeholder(self) -> SafeString:
        """The question alone, which fetches the whole run when it is scrolled to."""
        return self._render("run_placeholder")

    def source_cards(self) -> str:
        return cards_html(runs.answer_of(self.run).on_page, self.prefix, self._filing_url, self._alert_url)

    def changes(self, batch: list[Event], whole_blocks: bool = False) -> str:
        """With `whole_blocks`, an update that has a finished block leaves out the open one."""
        self.transcript.extend(batch)
        if self.transcript.done or self._revision != self.transcript.revision:
            return self._swap("body", self._body())
        return "".join([*self._new_status(), *self._new_thinking(), *self._new_cards(), *self._new_text(whole_blocks)])

    def _body(self) -> SafeString:
        transcript = self.transcript
        if transcript.done:
            return self._finished_body()
        self._revision, self._status = transcript.revision, transcript.status
        self._thinking_sent, self._settled = len(transcript.thinking), 0
        self._cards = {name: replace(card) for name, card in transcript.cards.items()}
        settled, tail = self._unsent_text()
        self._tail_sent = len(tail)
        return self._render("run_live", settled=self._prose(f"{settled}\n\n"), tail=self._prose(tail))

    def _finished_body(self) -> SafeString:
        db_blocking(self.run.refresh_from_db)
        answer = runs.answer_of(self.run)
        claims = answer.on_page.claims
        flagged = sum(claim.status in ("mismatch", "unsourced") for claim in claims)
        continuable = self.run.status in (Run.Status.CANCELLED, Run.Status.OVER_BUDGET) or self.transcript.cut_short
        cards_ahead = self._latest and len(claims) <= CARDS_SENT_AHEAD
        return self._render(
            "run_finished",
            report=answer.on_page if answer.markdown else None,
            models=[] if self.run.shared_by else _models(answer.on_page),
            offered=[] if self.run.shared_by else offered(self.run.answer),
            cards_url="" if cards_ahead else reverse("source_cards", args=[self.run.id]),
            figure_url=self._figure_url,
            filing_url=self._filing_url,
            alert_url=self._alert_url,
            symbol_urls=symbol_urls(answer.on_page),
            totals=db_blocking(Totals.of_run, self.run.id),
            proposals=db_blocking(cards_of, self.run),
            recalled=_recalled(answer.on_page),
            has_history=db_blocking(has_history, self.run),
            continuable=continuable,
            mendable=flagged if Config().has_model and not continuable and not self.run.shared_by else 0,
        )

    def _new_status(self) -> list[str]:
        # A run that cannot write to its log cannot say so there.
        before, self._status = self._status, disk.FULL if disk.is_full() else self.transcript.status
        return [self._swap("status", self._status)] if before != self._status else []

    def _new_thinking(self) -> list[str]:
        added = self.transcript.thinking[self._thinking_sent :]
        self._thinking_sent += len(added)
        return [self._swap("thinking", added, "beforeend")] if added else []

    def _new_cards(self) -> list[str]:
        fragments = []
        for name, card in self.transcript.cards.items():
            if name not in self._cards:
                fragments.append(self._swap("cards", self._render("card", card=card), "beforeend"))
            elif card != self._cards[name]:
                fragments.append(self._swap(f"card-{name}-head", self._render("card_head", card=card)))
                if card.state != "running":
                    fragments.append(self._swap(f"card-{name}-outcome", self._render("card_outcome", card=card)))
                if card.figures or card.files:
                    fragments.append(self._swap("outputs", self._render("outputs")))
            self._cards[name] = replace(card)
        return fragments

    def _new_text(self, whole_blocks: bool) -> list[str]:
        settled, tail = self._unsent_text()
        if whole_blocks and settled and len(settled) >= self._tail_sent:
            tail = ""
        grown = len(tail) > self._tail_sent * (TAIL_GROWTH if len(tail) > SHORT_TAIL else 1)
        fragments = [self._swap("settled", self._prose(f"{settled}\n\n"), "beforeend")] if settled else []
        if settled or grown:
            self._tail_sent = len(tail)
            fragments.append(self._swap("tail", self._prose(tail)))
        return fragments

    def _unsent_text(self) -> tuple[str, str]:
        text = "\n\n".join(part.text for part in self.transcript.parts)
        settled, tail = split_settled(text[self._settled :])
        self._settled += len(settled)
        return settled, tail

    def _prose(self, markdown: str) -> str:
        """A partial reading spares the rows and the list of sources. It holds back nothing before a blank line."""
        if not markdown.strip():
            return ""
        report = read(markdown, self._lookup, partial=True)
        return mark_safe(body_html(report, self.prefix, self._figure_url, interactive=False))

    @property
    def _alert_url(self) -> str:
        return "" if self.run.shared_by else reverse("number_alert", args=[self.run.id])

    @property
    def _filing_url(self) -> str:
        return reverse("filing", args=[self.run.session_id])

    def _figure_url(self, name: str) -> str:
        return reverse("figure", args=[self.run.session_id, *figure_source(name)])

    def _swap(self, target: str, content: str, how: str = "innerHTML") -> str:
        return format_html('<div id="{}-{}" hx-swap-oob="{}">{}</div>', self.prefix, target, how, content)

    def _render(self, template: str, **context: Any) -> SafeString:
        common = {"run": self.run, "transcript": self.transcript, "prefix": self.prefix}
        return render_to_string(f"agent/run/{template}.html", common | context)


def _recalled(report: Report) -> dict[str, str]:
    """The titles of the user's earlier reports that it cites, by their sessions."""
    read = (dataset for dataset in report.datasets if dataset.tool == "read_report")
    return {dataset.values["session"]: dataset.title for dataset in read if "session" in dataset.values}


def _models(report: Report) -> list[Dataset]:
    """The forecasts that a report uses, less those that it only revises."""
    models = [dataset for dataset in report.datasets if dataset.tool in FORECASTING_TOOLS]
    if revised := {name for dataset in models for name in dataset.inputs}:
        revised -= {cited.evidence_id for claim in report.claims for cited in claim.cited}
    return [dataset for dataset in models if dataset.id not in revised]
