"""What a company changed in its filing since the year before."""

from typing import Annotated

from pydantic import Field

from agent.evidence.digest import clip, digest
from agent.evidence.redline import redline
from agent.evidence.result import Evidence, Result, Row
from agent.market.symbols import Symbol
from agent.tools.catalogue.filings import Form, Item
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool

LONGEST_REDLINE = 590
LONGEST_STRIKE = 120
MARKS = {"kept": "{}", "added": "{{+{}+}}", "removed": "[-{}-]"}


def _as_redlines(evidence: Evidence, limit: int) -> str:
    """A model is shown each change, not the opening words of two long paragraphs."""
    lines = ["Redlines, largest first: {+added+} [-removed-]", *map(_line, evidence.result.rows)]
    shown = evidence.result.model_copy(update={"rows": [], "passages": [], "output": "\n".join(lines)})
    return digest(evidence.model_copy(update={"result": shown}), limit)


def _line(row: Row) -> str:
    if row["change"] != "changed":
        return clip(f"{row['key']} {row['change']}: {row['text']}", LONGEST_REDLINE)
    marked = (
        MARKS[kind].format(clip(text, LONGEST_STRIKE) if kind == "removed" else text)
        for kind, text in redline(row, context=4)
    )
    return clip(f"{row['key']} changed: {' '.join(marked)}", LONGEST_REDLINE)


@tool(
    "filings",
    available=served("filing_changes"),
    digest_limit=6_000,
    digester=_as_redlines,
    keywords="what changed new added removed reworded risk factors redline blackline diff language year before 10-K",
)
def compare_filings(
    context: ToolContext,
    symbol: Symbol,
    item: Item = "1A",
    form: Form | None = None,
    fiscal_year: Annotated[int, Field(ge=1990, le=2200)] | None = None,
    quarter: Annotated[int, Field(ge=1, le=4)] | None = None,
    limit: Annotated[int, Field(ge=1, le=1000)] = 200,
) -> Result:
    """The passages of a filing's item that were added, removed or reworded since the filing a year before, most
    substantial first. By default the risk factors of the latest annual report. Placed as a table, it is a redline."""
    return context.market.ask(
        "filing_changes", symbol=symbol, item=item, form=form, fiscal_year=fiscal_year, quarter=quarter, limit=limit
    )
