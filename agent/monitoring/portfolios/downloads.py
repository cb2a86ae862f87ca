"""A portfolio as files that import again to the same thing."""

from __future__ import annotations

import re

from agent.loop.portfolios import contents_of
from agent.market.files.saved import positions_csv
from agent.market.files.transactions import plain_csv
from agent.models import Portfolio
from sandbox.vocabulary.csv_cells import BYTE_ORDER_MARK


def file_stem(portfolio: Portfolio) -> str:
    """Its name, less what a file's name cannot hold on some system."""
    return re.sub(r"[^\w ()&,'-]", "_", portfolio.name)


def csv_of(portfolio: Portfolio) -> bytes:
    saved = contents_of(portfolio)
    is_positions = portfolio.kind == Portfolio.Kind.POSITIONS
    lines = positions_csv(saved.positions) if is_positions else plain_csv(saved.transactions)
    return BYTE_ORDER_MARK.encode() + lines
