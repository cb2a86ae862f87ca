"""Every change to a saved portfolio. Each takes its turn, and counts as a revision."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from agent import models
from agent.loop.portfolios import TRANSACTION_FIELDS, saved_imports, stored_positions
from agent.market.files.portfolio_names import folded, objection_to, tidied
from agent.market.files.saved import CASH, Position
from agent.market.files.transactions import Transaction
from agent.models import Portfolio, PortfolioImport
from agent.models.portfolios import LONGEST_NAME
from agent.monitoring.portfolios.limits import MAX_HOLDINGS, MAX_IMPORTS, MAX_PORTFOLIOS, MAX_TRANSACTIONS, Refused
from agent.monitoring.portfolios.matching import fingerprint, matches
from agent.monitoring.portfolios.previews import positions_of, transactions_of

TYPED = "Typed"
GONE = "This was deleted meanwhile."
_BATCH = 500


def save(draft: PortfolioImport, name: str = "") -> PortfolioImport:
    """Adds a preview to its portfolio, or makes a new one of that `name`. Saving it again changes nothing."""
    with _turn_of(draft.owner_id):
        current = PortfolioImport.objects.filter(id=draft.id).first()
        if current is None:
            raise Refused("This preview has expired. Choose the file again.")
        if current.saved_at:
            return current
        portfolio = current.portfolio = current.portfolio or _create(current, name)
        _check_imports(portfolio)
        if current.kind == Portfolio.Kind.POSITIONS:
            rows = [models.Position(source=current, **each._asdict()) for each in positions_of(current)]
            current.added = len(models.Position.objects.bulk_create(rows, _BATCH))
        else:
            lines = transactions_of(current)
            current.added = _add(portfolio, current, lines, matches(portfolio, lines))
        current.read, current.saved_at = [], timezone.now()
        current.save()
        _revise(portfolio)
    return current


def undo(portfolio: Portfolio, source: PortfolioImport) -> None:
    """A transaction that another import also brought stays. Undone positions give way to those before them."""
    with _changing(portfolio):
        PortfolioImport.objects.filter(id=source.id).delete()
        orphans = list(portfolio.transactions.filter(imports=None).values_list("id", flat=True))
        for start in range(0, len(orphans), _BATCH):
            models.Transaction.objects.filter(id__in=orphans[start : start + _BATCH]).only("id").delete()


def dismiss_warnings(portfolio: Portfolio) -> None:
    with _changing(portfolio):
        saved_imports(portfolio).update(warnings=[])


def configure(portfolio: Portfolio, **settings: Any) -> None:
    """Any of `name`, `currency`, `benchmark` and `targets`."""
    with _changing(portfolio):
        if "name" in settings:
            name = _free_name(portfolio.owner_id, settings["name"], portfolio.id)
            settings |= {"name": name, "folded_name": folded(name)}
        Portfolio.objects.filter(id=portfolio.id).update(**settings)


def delete(portfolio: Portfolio) -> None:
    with _turn_of(portfolio.owner_id):
        Portfolio.objects.filter(id=portfolio.id).delete()


def add_transaction(portfolio: Portfolio, line: Transaction, token: UUID) -> None:
    """It counts even beside an identical one. `token` is its form's, so that a double click adds it once."""
    with _changing(portfolio):
        if not PortfolioImport.objects.filter(id=token).exists():
            _check_imports(portfolio)
            _add(portfolio, _typed_import(portfolio, id=token), [line], [None])


def edit_transaction(portfolio: Portfolio, number: int, line: Transaction | None) -> None:
    """None deletes it."""
    with _changing(portfolio):
        rows = portfolio.transactions.filter(id=number)
        if line is None:
            rows.delete()
        elif row := rows.first():
            rows.update(imported_as=row.imported_as or fingerprint(row), **_fields(line))
        else:
            raise Refused(GONE)


def edit_position(portfolio: Portfolio, number: int | None, position: Position | None) -> None:
    """With no `number` it is added, and with no `position` deleted."""
    with _changing(portfolio):
        held = stored_positions(portfolio)
        if position is None:
            held.filter(id=number or 0).delete()
            return
        same = held.filter(symbol=position.symbol).exclude(id=number or 0)
        if (same.filter(currency=position.currency) if position.symbol == CASH else same).exists():
            raise Refused(f"{position.symbol} is in the portfolio already. Edit its line.")
        if number is None:
            if held.count() >= MAX_HOLDINGS:
                raise Refused(f"A portfolio can have at most {MAX_HOLDINGS:,} holdings.")
            source = saved_imports(portfolio).last() or _typed_import(portfolio)
            source.positions.create(**position._asdict())
        elif not held.filter(id=number).update(**position._asdict()):
            raise Refused(GONE)


@contextmanager
def _turn_of(owner_id: int) -> Iterator[None]:
    """Holding the user's row orders two tabs' changes, so that neither a limit nor a match is judged on old rows."""
    with transaction.atomic():
        list(User.objects.select_for_update(no_key=True).filter(id=owner_id).values_list("id"))
        yield


@contextmanager
def _changing(portfolio: Portfolio) -> Iterator[None]:
    with _turn_of(portfolio.owner_id):
        _revise(portfolio)
        yield


def _revise(portfolio: Portfolio) -> None:
    if not Portfolio.objects.filter(id=portfolio.id).update(revision=F("revision") + 1, updated_at=timezone.now()):
        raise Refused(GONE)


def _create(draft: PortfolioImport, name: str) -> Portfolio:
    if Portfolio.objects.filter(owner_id=draft.owner_id).count() >= MAX_PORTFOLIOS:
        raise Refused(f"You can keep at most {MAX_PORTFOLIOS} portfolios. Delete one first.")
    name = _free_name(draft.owner_id, name)
    settings = {"kind": draft.kind, "currency": draft.currency}
    return Portfolio.objects.create(owner_id=draft.owner_id, name=name, folded_name=folded(name), **settings)


def _free_name(owner_id: int, name: str, own_id: UUID | None = None) -> str:
    name = tidied(name)
    if objection := objection_to(name):
        raise Refused(objection)
    if len(name) > LONGEST_NAME:
        raise Refused(f"A name can have at most {LONGEST_NAME} characters.")
    holders = Portfolio.objects.filter(owner_id=owner_id, folded_name=folded(name)).values_list("id", flat=True)
    if set(holders) - {own_id}:
        raise Refused(f"You have a portfolio called {name} already. Choose another name.")
    return name


def _check_imports(portfolio: Portfolio) -> None:
    if saved_imports(portfolio).count() >= MAX_IMPORTS:
        raise Refused(f"A portfolio can have at most {MAX_IMPORTS:,} imports. Download it, and save that as a new one.")


def _typed_import(portfolio: Portfolio, **fields: Any) -> PortfolioImport:
    fields |= {"name": TYPED, "kind": portfolio.kind, "count": 1, "added": 1, "saved_at": timezone.now()}
    return portfolio.imports.create(owner_id=portfolio.owner_id, currency=portfolio.currency, **fields)


def _add(portfolio: Portfolio, source: PortfolioImport, lines: Sequence[Transaction], known: list[int | None]) -> int:
    new = [line for line, number in zip(lines, known, strict=True) if number is None]
    if portfolio.transactions.count() + len(new) > MAX_TRANSACTIONS:
        raise Refused(f"That would take the portfolio past the limit of {MAX_TRANSACTIONS:,} transactions.")
    symbols = {*portfolio.transactions.order_by().values_list("symbol", flat=True).distinct()}
    if len(symbols.union(line.symbol for line in new) - {""}) > MAX_HOLDINGS:
        raise Refused(f"That would take the portfolio past the limit of {MAX_HOLDINGS:,} different holdings.")
    rows = [models.Transaction(portfolio_id=portfolio.id, **_fields(line)) for line in new]
    numbers = [row.id for row in models.Transaction.objects.bulk_create(rows, _BATCH)] + list(filter(None, known))
    link = models.Transaction.imports.through
    link.objects.bulk_create([link(transaction_id=number, portfolioimport_id=source.id) for number in numbers], _BATCH)
    return len(new)


def _fields(line: Transaction) -> dict[str, Any]:
    return {name: getattr(line, name) for name in TRANSACTION_FIELDS}
