"""An earlier forecast under other assumptions."""

import json
from typing import Annotated, Any

from pydantic import Field

from agent.evidence.result import Result, Scope, ToolError
from agent.tools.catalogue.forecast import forecast_company, modelled
from agent.tools.context import ToolContext
from agent.tools.registry import declared_tools, tool
from sandbox.forecast import FORECASTING_TOOLS, LONGEST_CASE_NAME
from sandbox.forecast.errors import ForecastError
from sandbox.forecast.model import STORED, Model
from sandbox.vocabulary.doubts import doubts_in, with_doubts
from sandbox.vocabulary.notes import Note

EARLIER = "earlier_value_per_share"
_original = declared_tools[forecast_company.__name__]


@tool(
    "quant",
    kind="calculation",
    available=_original.available,
    digest_limit=_original.digest_limit,
    digest_fields=lambda result: [EARLIER, *_original.digest_fields(result)],
    keywords="what if change one assumption of a forecast model saved case",
    keyed_by="period",
)
def revise_forecast(
    context: ToolContext,
    forecast: Annotated[str, Field(description="The id of a forecast, a revision or a case that the user saved")],
    changes: Annotated[
        dict[str, Any] | None,
        Field(description='Assumptions as forecast_company takes them, such as {"revenue_growth": {"FY2027": 0.1}}'),
    ] = None,
    name: Annotated[
        str | None, Field(max_length=LONGEST_CASE_NAME, description="Saves it as a case on the page")
    ] = None,
) -> Result:
    """Change some assumptions of an earlier forecast, and keep the rest and its data. A map by year changes those
    years alone, and null restores a default. Gives all that forecast_company does."""
    earlier = context.evidence(forecast)
    before = earlier.result.values
    if earlier.tool not in FORECASTING_TOOLS:
        raise ToolError(f"{earlier.id} is not a result of forecast_company or revise_forecast.")
    try:
        given = Model.restored(before).revised(changes or {}).given
    except ForecastError as error:
        raise ToolError(str(error)) from None
    result = modelled(context, context.evidence(before["basis"]), given)
    result.title += f": {name}" if name else ", revised"
    doubts = {EARLIER: doubts_in(before).get("value_per_share", "")}
    result.values = with_doubts(result.values | {EARLIER: before["value_per_share"]}, doubts)
    result.units[EARLIER] = result.units["value_per_share"]
    result.columns[EARLIER] = Scope(label="Earlier value per share")
    assumptions = json.dumps(result.values[STORED]["given"], separators=(",", ":"))
    result.notes.insert(0, Note(f"Revised from {earlier.id}. All is at its default but {assumptions}.", "advice"))
    return result
