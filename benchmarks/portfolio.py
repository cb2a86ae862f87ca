"""A finished risk report on a large portfolio, for benchmarks of what is done with one.

The built-in analyst answers through the real loop and tools. Each holding is one of two long price histories of the
sample data under a ticker of its own, so the session has the size of a real one and its findings mean nothing.
"""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING
from unittest.mock import patch

from agent.market.sample import LISTINGS

if TYPE_CHECKING:
    from agent.models import Run


def risk_report(positions: int = 200, owner_id: int | None = None) -> Run:
    """Store the session and return its run. Django must be set up, with `VQUANT_PROVIDERS=sample` and no model."""
    from agent import runs
    from agent.runs.rounds import play

    holdings = {f"H{number:03}": LISTINGS["AMZN" if number % 2 else "NVDA"] for number in range(positions)}
    lines = ["Symbol,Quantity", *(f"{symbol},{10 + number}" for number, symbol in enumerate(holdings))]
    run = runs.ask("Risk report on my portfolio", [("positions.csv", "\n".join(lines).encode())], owner_id=owner_id)
    with patch.dict(LISTINGS, holdings):
        asyncio.run(play(run.id))
    run.refresh_from_db()
    assert run.status == "done" and run.claims_verified, run.error or run.answer
    return run
