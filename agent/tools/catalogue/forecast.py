"""A company's linked forecast, and its value."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field

from agent.analysis.forecast_basis import gather
from agent.analysis.forecast_results import TableName, forecast_result, table_result
from agent.evidence.result import Artifact, Calculation, Evidence, Result, Source, ToolError
from agent.market.symbols import Symbol
from agent.tools.arguments import AdrRatio
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool
from sandbox.forecast.assumptions import ASSUMPTIONS, BY_SEGMENT, MOST_YEARS, USUAL_YEARS
from sandbox.forecast.basis import Basis
from sandbox.forecast.errors import ForecastError
from sandbox.forecast.model import Model
from sandbox.vocabulary.notes import Note

Yearly = float | list[float | None] | dict[str, float | None]
Breakdown = Literal["segment", "product", "geography"]
DIGESTED = (
    "value_per_share price upside scenario discount_rate risk_free_rate beta equity_premium terminal_growth "
    "exit_multiple implied_exit_multiple implied_terminal_growth terminal_share enterprise_value adjusted_net_debt "
    "equity_value shares valuation_date bear_value_per_share bull_value_per_share implied_revenue_growth "
    "implied_operating_margin forecast revenue revenue_growth operating_margin net_income eps_diluted free_cash_flow"
)
ALSO_CITABLE = (
    "Rows also hold every line of the three statements, each driver under its argument's name, and "
    "unlevered_cash_flow. Values also hold bear_upside, bull_upside, cost_of_equity and terminal_value."
)


def _digested(result: Result) -> list[str]:
    return [*DIGESTED.split(), *(name for name, scope in result.columns.items() if scope.measure == "revenue_growth")]


@tool(
    "quant",
    kind="calculation",
    available=served("income_statement"),
    timeout=180,
    digest_limit=6_000,
    digest_fields=_digested,
    keywords="three statement financial model forecast projection five-year view DCF WACC price target bear base bull "
    "scenario reverse DCF implied growth Excel workbook",
    keyed_by="period",
)
def forecast_company(
    context: ToolContext,
    symbol: Symbol,
    years: Annotated[int, Field(ge=1, le=MOST_YEARS)] = USUAL_YEARS,
    discount_rate: Annotated[float | None, Field(description="Default: the cost of capital")] = None,
    terminal_growth: float | None = None,
    exit_multiple: Annotated[float | None, Field(description="Of final EBITDA, in place of terminal growth")] = None,
    revenue_growth: Yearly | None = None,
    segments: Annotated[Breakdown | None, Field(description="Forecast revenue by this breakdown")] = None,
    segment_growth: Annotated[dict[str, Yearly] | None, Field(description="By member's key, as data_center")] = None,
    gross_margin: Yearly | None = None,
    operating_expense_ratio: Yearly | None = None,
    operating_margin: Yearly | None = None,
    tax_rate: Yearly | None = None,
    receivable_days: Yearly | None = None,
    inventory_days: Yearly | None = None,
    payable_days: Yearly | None = None,
    capex_ratio: Yearly | None = None,
    depreciation_ratio: Yearly | None = None,
    stock_pay_ratio: Yearly | None = None,
    net_borrowing: Yearly | None = None,
    interest_rate: Yearly | None = None,
    cash_yield: Yearly | None = None,
    payout_ratio: Annotated[Yearly | None, Field(description="Of net income")] = None,
    buyback_ratio: Annotated[Yearly | None, Field(description="Of net income")] = None,
    share_count_growth: Yearly | None = None,
    scenario: Literal["bear", "base", "bull"] | None = None,
    bear_growth_shift: float | None = None,
    bear_margin_shift: float | None = None,
    bull_growth_shift: float | None = None,
    bull_margin_shift: float | None = None,
    risk_free_rate: float | None = None,
    beta: float | None = None,
    equity_premium: float | None = None,
    credit_spread: float | None = None,
    debt_weight: float | None = None,
    valuation_date: date | None = None,
    price: Annotated[float | None, Field(description="In the statements' currency")] = None,
    shares: float | None = None,
    net_debt: float | None = None,
    adr_ratio: AdrRatio | None = None,
) -> Result:
    """Project a company's three linked statements and value it by DCF, with bear, base and bull cases, sensitivities,
    the growth that the price implies, and a working Excel model. Every assumption defaults from the filed history. A
    driver is one fraction, a list by year, or a map such as {"FY2027": 0.1}. Ratios are of revenue."""
    given = {name: value for name, value in locals().items() if name in ("years", BY_SEGMENT, *ASSUMPTIONS)}
    segments = segments or ("segment" if segment_growth else None)
    rates = discount_rate is None
    basis = context.call("forecast_basis", symbol=symbol, segments=segments, adr_ratio=adr_ratio, rates=rates)
    return modelled(context, basis, given)


def modelled(context: ToolContext, basis: Evidence, given: Mapping[str, Any]) -> Result:
    """The result for these assumptions on a `forecast_basis`. Each of its tables is stored as evidence of its own."""
    model = _model(basis, given)
    result = forecast_result(model)
    terminal = "exit_multiple" if model["exit_multiple"] else "terminal_growth"
    tables = {"scenarios": "scenarios", "bridge": "bridge", "sensitivity": terminal, "operations": "operations"}
    assumptions = result.values["model"]["given"]
    for name, table in tables.items():
        result.values[name] = context.call("forecast_table", basis=basis.id, table=table, assumptions=assumptions).id
    result.values["basis"] = basis.id
    listed = ", ".join(f"{result.values[name]} {name}" for name in tables)
    result.notes += [Note(f"Tables to place: {listed} (growth by margin). {ALSO_CITABLE}", "advice")]
    result.notes += [Note(_origins(model), "advice"), *basis.result.notes]
    result.origins = basis.result.origins | {"": basis.result.origins.get(model.basis.latest.key, {})}
    result.source.as_of = basis.result.source.as_of
    result.files = [_workbook(model)]
    return result


def _workbook(model: Model) -> Artifact:
    from reports.exports import FORMATS  # It brings the exports' libraries, which listing the tools does not need.
    from reports.exports.workbook.forecast import model_workbook

    name = f"{model.basis.symbol}-model.xlsx"
    return Artifact(name=name, media_type=FORMATS["xlsx"].media_type, data=model_workbook(model))


def _origins(model: Model) -> str:
    settings = (model.settings.get(name) for name in ("revenue_growth", "gross_margin", "risk_free_rate", "beta"))
    said = [f"{each.assumption.label}: {each.origin}" for each in settings if each and not each.given]
    return " ".join([*said, "The workbook gives the origin of every default."])


@tool(
    "quant",
    kind="calculation",
    available=served("income_statement"),
    timeout=180,
    keywords="inputs history behind a forecast model",
)
def forecast_basis(
    context: ToolContext,
    symbol: Symbol,
    segments: Breakdown | None = None,
    adr_ratio: AdrRatio | None = None,
    rates: Annotated[bool, Field(description="Find the risk-free rate and beta too")] = True,
) -> Result:
    """The filed history and market facts from which a forecast starts. forecast_company already calls this."""
    found = gather(context, symbol, segments, adr_ratio, rates)
    if any(source.sample or source.stale for source in context.inputs.values()):
        found.basis.notices = [
            "Some of the data is sample or stale data, and not current. See the dates under Sources."
        ]
    return Result(
        title=f"{symbol} history and market facts for a forecast",
        values={"symbol": symbol, "currency": found.basis.currency, "basis": found.basis.model_dump(mode="json")},
        origins=found.origins,
        notes=found.notes,
        source=Source(provider="vquant", as_of=found.as_of),
        calculation=Calculation(method="Up to five whole years as filed, the latest balance sheet, shares and price."),
    )


@tool("quant", kind="calculation", available=served("income_statement"), keywords="forecast model table grid")
def forecast_table(
    context: ToolContext,
    basis: Annotated[str, Field(description="The id of a forecast_basis")],
    table: TableName,
    assumptions: Annotated[dict[str, Any] | None, Field(description="As forecast_company takes them")] = None,
) -> Result:
    """A forecast's scenarios, its bridge or one of its sensitivity tables. forecast_company already includes them."""
    evidence = context.evidence(basis)
    result = table_result(_model(evidence, assumptions or {}), table)
    result.source.as_of = evidence.result.source.as_of
    return result


def _model(basis: Evidence, given: Mapping[str, Any]) -> Model:
    if basis.tool != "forecast_basis":
        raise ToolError(f"{basis.id} is not a result of forecast_basis.")
    try:
        return Model(Basis.model_validate(basis.result.values["basis"]), given)
    except ForecastError as error:
        raise ToolError(str(error)) from None
