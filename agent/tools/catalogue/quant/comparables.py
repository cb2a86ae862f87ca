"""A table of comparable companies."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from agent.analysis.comparables import AMOUNTS, RATIOS, compare
from agent.evidence.result import Calculation, Result
from agent.market.symbols import Symbol
from agent.tools.catalogue.quant.arguments import as_list
from agent.tools.catalogue.quant.running import Computed, compute, in_unit, quant_tool
from agent.tools.context import ToolContext
from agent.tools.registry import served
from sandbox.vocabulary.doubts import with_doubts
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.measures import label, units_of

CHARTED = ("pe_ratio", "ev_to_ebitda", "revenue_growth", "operating_margin", "net_margin", "gross_margin")
METHOD = (
    "Each row is that company's key metrics for its latest twelve months. A median is over the companies that have the "
    "figure; a loss has no multiple."
)


@quant_tool(
    "comps comparable companies peer comparison relative valuation multiples competitors margins side by side",
    available=served("income_statement"),
    keyed_by="symbol",
)
def compare_companies(
    context: ToolContext, symbols: Annotated[list[Symbol], BeforeValidator(as_list), Field(min_length=1, max_length=20)]
) -> Result:
    """Size, growth, margins and multiples of several companies, with medians and a chart. One symbol is compared
    with its peers."""
    compared = compare(context, symbols)
    rows, medians = compared.rows, compared.medians
    units = {"revenue_growth": "fraction"} | units_of(RATIOS, None)
    panels = [
        {"field": field, "title": label(field), "unit": units[field], "median": medians[field]}
        for field in CHARTED
        if medians[field] is not None
    ]
    figures = compute(context, "comparables", rows=rows, panels=panels[:4]).figures if panels else []
    values: dict[str, Any] = {f"median_{field}": value for field, value in medians.items()}
    values = with_doubts(values, {f"median_{field}": why for field, why in compared.doubts_on_medians.items()})
    values |= {"companies": len(rows), "excluded": ", ".join(compared.excluded) or None}
    units |= {f"median_{field}": unit for field, unit in units.items()} | in_unit("{currency}", AMOUNTS)
    comparison = Computed(values, rows, compared.notes, figures, {})
    title = f"{some_of([row['key'] for row in rows])} compared"
    result = comparison.result(title, Calculation(method=METHOD), units=units, as_of=compared.as_of)
    result.cells = compared.cells
    return result
