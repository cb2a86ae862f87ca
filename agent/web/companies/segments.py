"""Revenue and profit by segment, product or region, with a column for each period."""

from __future__ import annotations

from agent.market.sec.segments.result import SECOND_CUT
from agent.tools.context import ToolContext
from agent.web.companies.choices import Choices
from agent.web.companies.content import (
    Content,
    claims_by_reference,
    doubt_footnote,
    placed,
    placement,
    showing,
    table_of,
    tables_of,
)
from reports.blocks import plain
from sandbox.chart import Points, chart_of
from sandbox.vocabulary.periods import Period

MEASURES_SHOWN = ("revenue", "share_of_revenue", "operating_income")


def segments(context: ToolContext, symbol: str, choices: Choices) -> Content:
    evidence = context.call("get_segments", symbol=symbol, by=choices.by, period=choices.span)
    result = evidence.result
    periods = sorted(filter(None, {Period.parse(row["period"]) for row in result.rows}))
    # The latest period gives each member its name and its place.
    members: dict[str, dict[str, str]] = {}
    for period in reversed(periods):
        for row in (row for row in result.rows if row["period"] == period.key):
            members.setdefault(row["key"].partition(":")[2], row)
    names = [name for name in MEASURES_SHOWN if any(row.get(name) is not None for row in result.rows)]
    report = placed(context, *(placement(evidence, [name]) for name in names))
    claims, tables = claims_by_reference(report), []
    for name, listing in zip(names, tables_of(report), strict=True):
        lines = (
            [_name(row), *(claims.get(f"{evidence.id}.{name}[{period.key}:{member}]") for period in periods)]
            for member, row in members.items()
        )
        header = [plain(listing.rows[0][-1]), *(period.label for period in periods)]
        tables.append(table_of(header, (line for line in lines if any(line[1:])), plain(listing.note)))
    points = []
    for member, row in members.items():
        if not row["parent"] and not row.get("reconciling"):
            found = {period.key: evidence.rows_by_key.get(f"{period.key}:{member}", {}) for period in periods}
            revenues = {key: each.get("revenue") for key, each in found.items()}
            points.append(Points(_name(row), result.unit("revenue"), revenues, "Revenue"))
    chart = chart_of("Revenue", points, "bar", footnote=doubt_footnote(result)) if points else None
    return Content(showing(report, *tables), chart, details={"passages": result.passages})


def _name(row: dict[str, str]) -> str:
    parent = "overlaps others" if row["parent"] == SECOND_CUT else row["parent"] and f"part of {row['parent']}"
    within = ", ".join(filter(None, (parent, row.get("segment"), row.get("region"))))
    return f"{row['member']} ({within})" if within else row["member"]
