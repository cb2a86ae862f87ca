"""A user's saved portfolios, as tools read them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from uuid import UUID

from django.db.models import QuerySet
from django.utils.functional import cached_property

from agent import models
from agent.database.threads import db_blocking
from agent.market.files.saved import Position, SavedPortfolio
from agent.market.files.transactions import Transaction

TRANSACTION_FIELDS = ("date", "kind", "symbol", "quantity", "price", "amount", "fee", "currency", "ratio")


def saved_imports(portfolio: models.Portfolio) -> QuerySet[models.PortfolioImport]:
    """Oldest first."""
    return portfolio.imports.filter(saved_at__isnull=False)


def imports_in_force(portfolio: models.Portfolio) -> list[models.PortfolioImport]:
    """Files of transactions add up, but a file of positions takes the place of those before it."""
    imports = saved_imports(portfolio).defer("read", "unread", "notes")
    return list(imports.reverse()[:1] if portfolio.kind == "positions" else imports)


def stored_positions(portfolio: models.Portfolio) -> QuerySet[models.Position]:
    return models.Position.objects.filter(source=saved_imports(portfolio).values_list("id", flat=True).last())


def contents_of(portfolio: models.Portfolio) -> SavedPortfolio:
    return SavedPortfolio(
        portfolio.name,
        portfolio.currency,
        [Position(*row) for row in stored_positions(portfolio).values_list(*Position._fields)],
        [Transaction(*row) for row in portfolio.transactions.values_list(*TRANSACTION_FIELDS)],
        [warning for each in imports_in_force(portfolio) for warning in each.warnings],
        portfolio.targets,
    )


def portfolios_asked_about(session: models.Session, questions: Sequence[str]) -> list[list[str]]:
    """For each question, the names of the owner's portfolios that it is about."""
    names = list(models.Portfolio.objects.filter(owner_id=session.owner_id).values_list("name", flat=True))
    if not names:
        return [[] for _ in questions]
    from agent.analyst.understanding.portfolios import portfolios_in  # The server starts without the analyst.

    is_settled = models.Attachment.objects.filter(run__session=session, image_type="").exists()
    found = []
    for question in questions:
        found.append(portfolios_in(question, names, is_settled=is_settled))
        is_settled |= bool(found[-1])
    return found


class SavedPortfolios(Mapping[str, SavedPortfolio]):
    """One user's, by name, read when a tool asks. A session from the command line has no owner, and so has none."""

    def __init__(self, owner_id: int | None) -> None:
        self.owner_id = owner_id

    @cached_property
    def _ids(self) -> dict[str, UUID]:
        owned = models.Portfolio.objects.filter(owner_id=self.owner_id)
        return db_blocking(lambda: dict(owned.values_list("name", "id"))) if self.owner_id else {}

    def __getitem__(self, name: str) -> SavedPortfolio:
        wanted = models.Portfolio.objects.filter(id=self._ids[name])
        found = db_blocking(lambda: [contents_of(each) for each in wanted])
        if not found:
            raise KeyError(name)
        return found[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)
