"""The filed statements and segments, as the history of a forecast."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date

from agent.analysis.accounts import Accounts, days_from
from agent.analysis.net_debt import BRIDGE
from agent.evidence.result import Origin, Result, Row, ToolError
from sandbox.forecast.basis import Figures, Filing
from sandbox.forecast.lines import YEARLY, revenue_line
from sandbox.vocabulary.doubts import doubts_in
from sandbox.vocabulary.measures import MEASURES, STATEMENTS, measures_in

YEARS_SHOWN = 5
ESSENTIAL = ("revenue", "net_income", "cash", "total_assets", "total_liabilities", "total_equity")
# The model's name for each line that it takes. Its own total equity includes the minorities'.
TAKEN = {
    measure.name: measure.name for measure in measures_in(*STATEMENTS) if measure.name in YEARLY and not measure.formula
} | {"total_equity": "shareholders_equity", "real_estate": "real_estate"}
BALANCES = {name: name for name in BRIDGE if not MEASURES[name].formula}
MOST_SEGMENTS = 12


@dataclass
class Provenance:
    """Where each figure that has been taken was filed. `origins` are by the period's key, and then by line."""

    filings: list[Filing] = field(default_factory=list)
    origins: dict[str, dict[str, Origin]] = field(default_factory=dict)

    def take(self, accounts: Accounts, row: Row, names: dict[str, str]) -> Figures:
        figures = Figures(key=row["key"], end=date.fromisoformat(row["period_end"][:10]), amounts={})
        origins = [result.origins.get(row["key"], {}) for result in (accounts.income, *accounts.others)]
        for name, line in names.items():
            if row.get(name) is not None:
                origin = next((each[name] for each in origins if name in each), None)
                self.add(figures, line, row[name], doubts_in(row).get(name), origin)
        return figures

    def add(self, figures: Figures, line: str, amount: float, doubt: str | None, origin: Origin | None) -> None:
        figures.amounts[line] = amount
        if doubt:
            figures.doubts[line] = doubt
        if origin:
            self.origins.setdefault(figures.key, {})[line] = origin
        if origin and origin.url:
            filing = Filing(form=origin.form or "", filed=origin.filed or "", url=origin.url)
            if filing not in self.filings:
                self.filings.append(filing)
            figures.filed_in[line] = self.filings.index(filing)


def history_of(symbol: str, accounts: Accounts, provenance: Provenance) -> list[Figures]:
    """The unbroken run of whole years that ends with the latest, oldest first."""
    latest = accounts.rows[0]
    if lacking := _lacking(latest):
        raise ToolError(
            f"{symbol}'s statements for {latest['key']} lack {' and '.join(lacking)}, without which they cannot be "
            "projected. value_dcf can work from figures that you give."
        )
    rows = [latest]
    for row in accounts.rows[1:YEARS_SHOWN]:
        if _lacking(row) or not 340 < days_from(row["period_end"], rows[-1]["period_end"]) < 390:
            break
        rows.append(row)
    names = dict(TAKEN)
    if any(row.get("gross_profit") is None for row in rows):
        del names["gross_profit"], names["cost_of_revenue"]
    return [provenance.take(accounts, _footed(row), names) for row in reversed(rows)]


def _lacking(row: Row) -> list[str]:
    missing = [name for name in ESSENTIAL if row.get(name) is None or (name == "revenue" and row[name] <= 0)]
    return [MEASURES[name].phrase for name in missing]


def _footed(row: Row) -> Row:
    """A tagged cost that does not lead to the filed gross profit is only part of it, and makes way for the whole."""
    cost, gross = row.get("cost_of_revenue"), row.get("gross_profit")
    foots = cost is not None and gross is not None and abs(row["revenue"] - cost - gross) < 1
    return row if foots else row | {"cost_of_revenue": None}


def add_segments(history: list[Figures], segments: Result, provenance: Provenance) -> dict[str, str]:
    """Add the revenue of each of the last year's members to the years that have it. Returns them by key."""
    base, rows = history[-1], {row["key"]: row for row in segments.rows}
    members = {
        key.partition(":")[2]: row["member"]
        for key, row in rows.items()
        if row["period"] == base.key and not row["parent"] and not row.get("reconciling") and (row["revenue"] or 0) > 0
    }
    if not 1 < len(members) <= MOST_SEGMENTS:
        raise ToolError(
            f"{base.key} has {len(members)} such parts with revenue, and a forecast by segment needs 2 to "
            f"{MOST_SEGMENTS}. Choose another breakdown, or leave out segments."
        )
    for figures in history:
        for member in members:
            row = rows.get(key := f"{figures.key}:{member}")
            if row and row["revenue"] is not None:
                origin = segments.origins.get(key, {}).get("revenue")
                provenance.add(figures, revenue_line(member), row["revenue"], doubts_in(row).get("revenue"), origin)
    return members
