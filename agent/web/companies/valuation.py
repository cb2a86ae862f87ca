"""A company's multiples against its own five years, and against other companies'."""

from __future__ import annotations

from dataclasses import replace

from django.urls import reverse

from agent.tools.catalogue.quant.comparables import comparison
from agent.tools.context import ToolContext
from agent.web.companies.choices import LABELS, Choices
from agent.web.companies.content import (
    Content,
    claims_by_reference,
    doubt_footnote,
    notes_under,
    placed,
    placement,
    showing,
    table_of,
    tables_of,
)
from sandbox.chart import Points, chart_of
from sandbox.vocabulary.multiples import on_basis

STATISTICS = ("low", "median", "high")
BESIDE_MULTIPLES = ("revenue_growth", "operating_margin")


def history(context: ToolContext, symbol: str, choices: Choices) -> Content:
    evidence = context.call("get_multiple_history", symbol=symbol)
    result, multiples = evidence.result, on_basis("ltm")
    ranges = [f"{multiple.field}_5y_{statistic}" for multiple in multiples for statistic in STATISTICS]
    report = placed(context, placement(evidence, ranges), placement(evidence, (m.field for m in multiples), last=1))
    claims, day = claims_by_reference(report), result.rows[-1]["key"]
    rows = (
        [
            multiple.name,
            claims.get(f"{evidence.id}.{multiple.field}[{day}]"),
            *(claims.get(f"{evidence.id}.{multiple.field}_5y_{statistic}") for statistic in STATISTICS),
        ]
        for multiple in multiples
    )
    header = ["Trailing", f"On {day}", *(f"Five-year {statistic}" for statistic in STATISTICS)]
    field, name = f"ltm_{choices.multiple}", LABELS["multiple"][choices.multiple]
    points = [Points(name, result.unit(field), {row["key"]: row.get(field) for row in result.rows}, name)]
    if (median := result.values[f"{field}_5y_median"]) is not None:
        points.append(Points("Five-year median", result.unit(field), dict.fromkeys(points[0].values, median), name))
    chart = chart_of(f"Trailing {name}, each quarter", points, footnote=doubt_footnote(result))
    charted = any(value is not None for value in points[0].values.values())
    return Content(showing(report, table_of(header, rows, notes_under(report))), chart if charted else None)


def peers(context: ToolContext, symbol: str, choices: Choices) -> Content:
    # The tool draws its picture in the sandbox, and the page has no use for it.
    undrawn = replace(context.tools["compare_companies"], function=comparison)
    context = replace(context, tools={**context.tools, undrawn.name: undrawn})
    evidence = context.call(undrawn.name, symbols=[symbol, *choices.others(symbol)])
    result = evidence.result
    multiples = [multiple for multiple in on_basis("ltm") if multiple.field in result.rows[0]]
    fields = [multiple.field for multiple in multiples] or ["pe_ratio", "ev_to_ebitda", "price_to_sales"]
    placements = [placement(evidence, ["market_value" if multiples else "market_cap", *fields, *BESIDE_MULTIPLES])]
    against = [f"{kind}_{field}" for field in fields for kind in ("peer_median", "implied_price")]
    if not (against := [name for name in against if result.values.get(name) is not None]):
        report = placed(context, *placements)
    else:
        own = [f"{field}_{kind}" for field in fields for kind in ("5y_median", "vs_5y")]
        report = placed(context, *placements, placement(evidence, against), placement(evidence, own))
        claims, subject = claims_by_reference(report), result.values["subject"]
        header = [
            f"{subject} on {result.values['price_date']}",
            "Trailing",
            "Five-year median",
            "Against its five years",
        ]
        references = ("{0}[{1}]", "{0}_5y_median[{1}]", "{0}_vs_5y[{1}]", "peer_median_{0}", "implied_price_{0}")
        rows = (
            [
                multiple.name,
                *(claims.get(f"{evidence.id}.{each.format(multiple.field, subject)}") for each in references),
            ]
            for multiple in multiples
        )
        summary = table_of([*header, "Peers' median", "Price at that median"], rows)
        report = showing(report, tables_of(report)[0], summary)
    remark = "Growth and margins are for each company's latest twelve months."
    if multiples:
        remark += f" Market values and multiples are all as of {result.values['price_date']}."
    if left_out := result.values["excluded"]:
        remark += f" Left out, for want of statements: {left_out}."
    return Content(
        report,
        row_links=[reverse("company", args=[row["key"]]) for row in result.rows],
        details={"remark": remark},
    )
