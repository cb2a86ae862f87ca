"""A file is read into a preview, which changes nothing until its owner saves it."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

from django.utils import timezone

from agent.evidence.result import ToolError
from agent.loop.portfolios import TRANSACTION_FIELDS
from agent.market import files
from agent.market.files.errors import NeedsNaming
from agent.market.files.saved import Position
from agent.market.files.transactions import Activity, Transaction
from agent.models import Portfolio, PortfolioImport
from agent.models.fields import storable
from agent.models.portfolios import LONGEST_SYMBOL
from agent.monitoring.portfolios.limits import MAX_HOLDINGS, MAX_PREVIEWS, Refused
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import of_kind

KEPT_FOR = timedelta(days=1)
MOST_UNREAD_KEPT = 500
AMBIGUOUS_DATES = "The dates in {} could be day first or month first. Choose which under Dates, and try again."


def preview(
    owner_id: int,
    name: str,
    data: bytes,
    portfolio: Portfolio | None = None,
    currency: str = "",
    date_order: files.DateOrder | None = None,
) -> PortfolioImport:
    """`currency` is that of amounts for which the file names none. Raises Refused."""
    name = storable(name)[-255:]
    try:
        found = files.read_portfolio(name, data, timezone.localdate(), date_order)
    except NeedsNaming:
        raise Refused(AMBIGUOUS_DATES.format(name)) from None
    except ToolError as error:
        raise Refused(str(error)) from None
    draft = PortfolioImport(owner_id=owner_id, portfolio=portfolio, name=name)
    draft.currency = currency or (portfolio.currency if portfolio else "")
    if isinstance(found, Activity):
        _take_transactions(draft, found)
    else:
        _take_positions(draft, *found)
    draft.count = len(draft.read)
    if portfolio and portfolio.kind != draft.kind:
        raise Refused(
            f"{name} lists {draft.kind}, and {portfolio.name} is kept as {portfolio.kind}. Save it as a new portfolio."
        )
    unsaved = PortfolioImport.objects.filter(saved_at=None)
    unsaved.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    older = unsaved.filter(owner_id=owner_id).order_by("-created_at").values_list("id", flat=True)[MAX_PREVIEWS - 1 :]
    unsaved.filter(id__in=list(older)).delete()
    draft.save()
    return draft


def transactions_of(draft: PortfolioImport) -> list[Transaction]:
    return [Transaction(date.fromisoformat(day), *rest) for day, *rest in draft.read]


def positions_of(draft: PortfolioImport) -> list[Position]:
    return [Position(symbol, date.fromisoformat(day), *rest) for symbol, day, *rest in draft.read]


def _take_transactions(draft: PortfolioImport, found: Activity) -> None:
    draft.kind, draft.notes = Portfolio.Kind.TRANSACTIONS, for_readers(found.notes)
    _settle_currency(draft, [each.currency for each in found.transactions])
    stamped = (replace(each, currency=each.currency or draft.currency) for each in found.transactions)
    draft.read = [[str(each.date), *(getattr(each, name) for name in TRANSACTION_FIELDS[1:])] for each in stamped]
    draft.unread = found.unread[:MOST_UNREAD_KEPT]
    if count := len(found.unread):
        lines = "One line of the imported transactions was" if count == 1 else f"{count:,} imported lines were"
        draft.warnings = [f"{lines} not understood and left out, so holdings, cash and returns may be wrong."]


def _take_positions(draft: PortfolioImport, held: list[Position], notes: list[str]) -> None:
    if len(held) > MAX_HOLDINGS:
        raise Refused(f"{draft.name} lists {len(held):,} holdings, and the limit is {MAX_HOLDINGS:,}.")
    draft.kind, draft.warnings = Portfolio.Kind.POSITIONS, for_readers(of_kind(notes, "suspect"))
    draft.notes = [note for note in for_readers(notes) if note not in draft.warnings]
    _settle_currency(draft, [each.currency for each in held])
    stamped = (each._replace(currency=each.currency or draft.currency) for each in held)
    draft.read = [[each.symbol[:LONGEST_SYMBOL], str(each.day), *each[2:]] for each in stamped]


def _settle_currency(draft: PortfolioImport, stated: list[str | None]) -> None:
    """Each line is stored with its currency, so that a change of the portfolio's converts it and never relabels it."""
    if not draft.currency:
        draft.currency = next((code for code, _ in Counter(filter(None, stated)).most_common(1)), "USD")
    if not all(stated):
        draft.notes.append(f"Amounts for which no currency is given are taken to be in {draft.currency}.")
