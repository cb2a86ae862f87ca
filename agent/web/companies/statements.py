"""The three statements as amounts, as growth or in common size, and a chart of any of their lines."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace
from datetime import date

from agent.checking.placing import MAX_COLUMNS
from agent.evidence.result import ToolError
from agent.tools.context import ToolContext
from agent.web.companies.choices import LABELS, Choices
from agent.web.companies.content import (
    FAILED_A_CHECK,
    Content,
    claims_by_reference,
    notes_under,
    placed,
    placement,
    showing,
    table_of,
    tables_of,
)
from reports.document import Claim, Report
from sandbox.chart import Points, chart_of
from sandbox.vocabulary.formatting import signed
from sandbox.vocabulary.formulas import over
from sandbox.vocabulary.measures import MEASURES, label, measures_in
from sandbox.vocabulary.periods import Period

FIRST_CHARTED = {"income_statement": "revenue", "balance_sheet": "total_assets", "cash_flow": "operating_cash_flow"}
GROWTH = "Growth is on the same period a year before, and is left empty where that figure is missing or not positive."
MATCHED = "The periods are {}'s. Beside each is the other company's period that ends nearest to it."


@dataclass
class Statement:
    """`lines` are by field and then by period, and hold only the figures that are known."""

    report: Report
    lines: dict[str, dict[Period, Claim]]
    latest: Period
    latest_end: date

    def nearest(self, period: Period, of: Statement) -> Period:
        """This company's name for the time of another's period. One's FY2025 can be most of another's FY2024."""
        years_apart = (of.latest_end - self.latest_end).days / 365.25
        if not period.quarter:
            return Period(self.latest.year + round(years_apart) + period.year - of.latest.year)
        elapsed = self.latest.quarters_elapsed + round(4 * years_apart)
        year, quarter = divmod(elapsed + period.quarters_elapsed - of.latest.quarters_elapsed - 1, 4)
        return replace(period, year=year, quarter=quarter + 1)


def table(context: ToolContext, symbol: str, choices: Choices) -> Content:
    statement = _statement(context, symbol, choices)
    return Content(statement.report, details={"rows": list(statement.lines)})


def chart(context: ToolContext, symbol: str, choices: Choices) -> Content:
    statements = {each: _statement(context, each, choices) for each in (symbol, *choices.others(symbol))}
    own = statements[symbol].lines
    name = next(name for name in (choices.row, FIRST_CHARTED[choices.statement], *own) if name in own)
    title = label(name) + {"amounts": "", "growth": ", growth", "common_size": f", {_share_of(choices)}"}[choices.show]
    points, doubtful = [], False
    for each, statement in statements.items():
        if not (line := statement.lines.get(name)):
            raise ToolError(f"{each} has no figures for {MEASURES[name].phrase}.")
        unit = line[max(line)].unit
        matched = {statements[symbol].nearest(period, statement): claim for period, claim in line.items()}
        values = {period.key: claim.value for period, claim in matched.items() if claim.unit == unit}
        points.append(Points(each, unit, values, label(name)))
        doubtful |= any(claim.doubtful for claim in line.values())
    footnote = " ".join(filter(None, [MATCHED.format(symbol) * (len(points) > 1), FAILED_A_CHECK * doubtful]))
    reports = [statement.report for statement in statements.values()]
    sources = {
        "datasets": [dataset for report in reports for dataset in report.datasets],
        "notices": list(dict.fromkeys(notice for report in reports for notice in report.notices)),
    }
    return Content(showing(reports[0]).model_copy(update=sources), chart_of(title, points, "bar", footnote=footnote))


def _statement(context: ToolContext, symbol: str, choices: Choices) -> Statement:
    asked = {"symbol": symbol, "period": choices.period, "limit": MAX_COLUMNS}
    evidence = context.call(f"get_{choices.statement}", **asked)
    rows, kind = evidence.result.rows, evidence.result.values.get("company_kind")
    periods = sorted(filter(None, (Period.parse(row["key"]) for row in rows)))
    known = {name for row in rows for name, value in row.items() if value is not None}
    measures = {measure.name for measure in measures_in(choices.statement, company_kind=kind)} & known
    if not periods or not measures:
        raise ToolError(f"There are no such statements for {symbol}.")
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if name in measures]
    placements = [placement(evidence, names)]
    base, base_name = evidence, "total_assets" if choices.statement == "balance_sheet" else "revenue"
    if choices.show == "common_size" and choices.statement == "cash_flow":
        base = context.call("get_income_statement", **asked)
        placements.append(placement(base, [base_name]))
    report = placed(context, *placements)
    claims = claims_by_reference(report)

    def line(evidence_id: str, name: str) -> dict[Period, Claim]:
        return {period: claim for period in periods if (claim := claims.get(f"{evidence_id}.{name}[{period.key}]"))}

    lines = {name: line(evidence.id, name) for name in names}
    latest_end = date.fromisoformat(evidence.rows_by_key[periods[-1].key]["period_end"])
    amounts = Statement(showing(report, tables_of(report)[0]), lines, periods[-1], latest_end)
    return amounts if choices.show == "amounts" else _in_percent(amounts, line(base.id, base_name), choices)


def _in_percent(amounts: Statement, bases: dict[Period, Claim], choices: Choices) -> Statement:
    """Each figure cites the two that it divides, so it has their doubts and notes, and opens in their filings."""
    growth, ids = choices.show == "growth", itertools.count(1)
    what = "growth on a year before" if growth else _share_of(choices)
    lines: dict[str, dict[Period, Claim]] = {}
    for name, line in amounts.lines.items():
        for period, top in line.items():
            bottom = line.get(period.year_before()) if growth else bases.get(period)
            if not bottom or bottom.unit != top.unit or (quotient := over(top.value, bottom.value)) is None:
                continue
            value = quotient - growth
            text = signed(value, f"{abs(value):,.1%}")
            lines.setdefault(name, {})[period] = top.model_copy(
                update={
                    "id": next(ids),
                    "text": text,
                    "source_text": text,
                    "value": value,
                    "unit": "fraction",
                    "reference": f"{top.reference} / {bottom.reference}" + " - 1" * growth,
                    "cited": [*top.cited, *bottom.cited],
                    "computed": True,
                    "about": f"{top.about}, {what}",
                }
            )
    if not lines:
        raise ToolError(f"{LABELS['show'][choices.show]} needs figures that these statements lack.")
    periods = sorted({period for line in lines.values() for period in line})
    shown = table_of(
        [what.capitalize(), *(period.label for period in periods)],
        ([label(name), *map(line.get, periods)] for name, line in lines.items()),
        f"{GROWTH * growth} {notes_under(amounts.report)}".strip(),
    )
    return replace(amounts, report=showing(amounts.report, shown), lines=lines)


def _share_of(choices: Choices) -> str:
    return "share of total assets" if choices.statement == "balance_sheet" else "share of revenue"
