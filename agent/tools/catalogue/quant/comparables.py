"""A table of comparable companies, and one company against its own past."""

from datetime import date, timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from agent.analysis.comparables import AMOUNTS, RATIOS, compare
from agent.analysis.listed_company import NotPriced, load_company
from agent.analysis.multiple_history import FEWEST_QUARTERS, quarterly_rows, ranges
from agent.analysis.peer_table import PeerMultiples
from agent.evidence.result import Calculation, Result, Row, Scope, ToolError
from agent.market.symbols import Symbol
from agent.tools.catalogue.quant.arguments import as_list
from agent.tools.catalogue.quant.running import Computed, compute, in_unit, quant_tool
from agent.tools.context import ToolContext
from agent.tools.registry import served
from sandbox.vocabulary.doubts import DOUBTFUL, doubts_in, with_doubts
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.measures import label, units_of
from sandbox.vocabulary.multiples import DEBT, ENTERPRISE_VALUE, LABELS, MARKET_VALUE, PRICE, SHARES, Multiple, on_basis
from sandbox.vocabulary.notes import Note, distinct, of_kind

CHARTED = ("pe_ratio", "ev_to_ebitda", "revenue_growth", "operating_margin", "net_margin", "gross_margin")
METHOD = (
    "Each row is that company's key metrics for its latest twelve months. A median is over the companies that have the "
    "figure; a loss has no multiple."
)
QUOTIENTS = (
    "EV is market value plus adjusted net debt. EV/Sales and EV/EBITDA divide it by revenue and EBITDA, P/E is price "
    "over EPS, and FCF yield is free cash flow over market value."
)
PEERS_METHOD = (
    f"Trailing, calendar and forward multiples share one price date. {QUOTIENTS} Calendar and forward years weigh the "
    "periods around them by time. The peers' median leaves out the first company and any doubtful figure, and an "
    "implied price is the one at which the first company would trade at that median."
)
HISTORY_METHOD = (
    f"Each quarter's close against the twelve months last reported by then. {QUOTIENTS} Shares are today's, moved as "
    f"the diluted count has moved. A median, low or high needs {FEWEST_QUARTERS} quarters that are not doubtful."
)
WHICH_FIELDS = Note(
    "For valuation use the ltm_ (trailing), cy_ (calendar year) and ntm_ (forward) fields, and call the EV adjusted. "
    "pe_ratio, ev_to_ebitda and the median_ values are at each company's own latest price, and count all companies.",
    "advice",
)


@quant_tool(
    "comps comparable companies peer comparison relative valuation multiples competitors margins side by side "
    "EV/Sales EV/EBITDA forward P/E FCF yield calendarised implied value",
    available=served("income_statement"),
    digest_limit=12_000,
    keyed_by="symbol",
)
def compare_companies(
    context: ToolContext, symbols: Annotated[list[Symbol], BeforeValidator(as_list), Field(min_length=1, max_length=20)]
) -> Result:
    """Size, growth, margins and multiples of several companies, with medians and a chart. Trailing, calendar-year and
    forward multiples on one price date, each company's five-year medians, and the price that the others' medians
    imply for the first symbol. One symbol is compared with its peers."""
    result = comparison(context, symbols)
    if panels := _panels(result):
        result.figures = compute(context, "comparables", rows=result.rows, panels=panels[:4]).figures
    return result


def comparison(context: ToolContext, symbols: list[str]) -> Result:
    """The table without its picture, which takes a sandbox job."""
    compared = compare(context, symbols)
    rows, medians = compared.rows, compared.medians
    units = {"revenue_growth": "fraction"} | units_of(RATIOS, None)
    values: dict[str, Any] = {f"median_{field}": value for field, value in medians.items()}
    values = with_doubts(values, {f"median_{field}": why for field, why in compared.doubts_on_medians.items()})
    values |= {"companies": len(rows), "excluded": ", ".join(compared.excluded) or None}
    units |= {f"median_{field}": unit for field, unit in units.items()} | in_unit("{currency}", AMOUNTS)
    computed = Computed(values, rows, compared.notes, [], {})
    title = f"{some_of([row['key'] for row in rows])} compared"
    result = computed.result(title, Calculation(method=METHOD), units=units, as_of=compared.as_of)
    result.cells = compared.cells
    if compared.against_peers.multiples:
        _add_peer_multiples(result, compared.against_peers)
    return result


@quant_tool(
    "historical valuation multiples five-year range average P/E EV/EBITDA EV/Sales FCF yield own history rerating",
    available=served("income_statement"),
    keyed_by="date",
)
def get_multiple_history(context: ToolContext, symbol: Symbol, end: date | None = None) -> Result:
    """Trailing EV/Sales, EV/EBITDA, P/E and FCF yield each quarter of the five years before `end` or the latest price,
    with the figures behind them and each one's median, low and high."""
    metrics = context.call("get_key_metrics", symbol=symbol).result
    try:
        company = load_company(context, symbol, metrics)
        rows = quarterly_rows(company, str(max(end, date(1900, 1, 1))) if end else metrics.values["price_date"])
    except NotPriced as cause:
        raise ToolError(f"{symbol} has no history of multiples. {cause}") from None
    values = {"symbol": symbol, "currency": metrics.values["currency"], **ranges(rows)}
    multiples = on_basis("ltm")
    columns = _columns(multiples, None, values["currency"])
    for multiple in multiples:
        for statistic in ("median", "low", "high"):
            columns[f"{multiple.field}_5y_{statistic}"] = _five_years(multiple, statistic)
    notes = of_kind(metrics.notes, "sample", "stale", "fallback")
    short = Note("A five-year figure needs four years in which the multiple is known.", "missing", [*ranges(rows)])
    result = Computed(values, rows, [*notes, *[short] * (None in values.values())], [], {}).result(
        f"{symbol} multiples over five years",
        Calculation(method=HISTORY_METHOD),
        units=_units(columns),
        as_of=rows[-1]["key"],
    )
    result.columns = {field: scope.model_copy(update={"unit": None}) for field, scope in columns.items()}
    result.cells = {row["key"]: _periods(row, row["key"], None) for row in rows}
    return result


def _panels(result: Result) -> list[Row]:
    """A multiple is drawn as of the common price date, where there is one."""
    panels = []
    for name in CHARTED:
        field, median, title = name, f"median_{name}", label(name)
        if f"peer_median_ltm_{name}" in result.values:
            field, median = f"ltm_{name}", f"peer_median_ltm_{name}"
            title = f"{title}, with the median of {result.values['subject']}'s peers"
        if result.values[median] is not None:
            panels.append(
                {"field": field, "title": title, "unit": result.units[field], "median": result.values[median]}
            )
    return panels


def _add_peer_multiples(result: Result, table: PeerMultiples) -> None:
    subject, day = result.rows[0], str(table.day)
    columns = _columns(table.multiples, table.year, "{currency}")
    for multiple in on_basis("ltm"):
        columns[f"{multiple.field}_5y_median"] = _five_years(multiple, "median")
        columns[f"{multiple.field}_vs_5y"] = Scope(label=f"{multiple.name} against its five years", unit="fraction")
    fields = ["ltm_period", "ltm_end", *columns]
    for row in result.rows:
        added = table.rows[row["key"]]
        doubts = doubts_in(row) | doubts_in(added)
        row.pop(DOUBTFUL, None)
        row |= with_doubts(row | {field: added.get(field) for field in fields}, doubts)
        result.cells[row["key"]] |= _periods(added, day, table.year) if added else {}
    for multiple in table.multiples:
        name = multiple.label(table.year)
        columns[f"peers_{multiple.field}"] = Scope(label=f"Peers with {name}", unit="count")
        columns[f"peer_median_{multiple.field}"] = Scope(
            label=f"Peers' median {name}", measure=f"median_{multiple.measure}", unit=multiple.unit, end=day
        )
        columns[f"implied_price_{multiple.field}"] = Scope(
            label=f"Price implied by {name}", entity=subject["key"], unit=f"{subject['currency']}/share"
        )
    own = {"subject": subject["key"], "price_date": day, "calendar_year": table.year}
    result.values = with_doubts(result.values | own | table.values, doubts_in(result.values))
    result.units |= _units(columns) | {"calendar_year": "count"}
    result.columns = {field: scope.model_copy(update={"unit": None}) for field, scope in columns.items()}
    result.notes = distinct([WHICH_FIELDS, *table.notes, *result.notes])
    result.calculation = Calculation(method=f"{METHOD} {PEERS_METHOD}")


def _columns(multiples: list[Multiple], year: int | None, currency: str) -> dict[str, Scope]:
    columns = {
        field: Scope(label=LABELS[field], measure=measure, unit=unit)
        for field, measure, unit in (
            (PRICE, PRICE, f"{currency}/share"),
            (SHARES, "shares", "shares"),
            (MARKET_VALUE, "market_cap", currency),
            (DEBT, DEBT, currency),
            (ENTERPRISE_VALUE, ENTERPRISE_VALUE, currency),
        )
    }
    for each in multiples:
        unit = units_of([each.line], currency)[each.line]
        columns[each.line_field] = Scope(label=each.line_label(year), measure=each.line, unit=unit)
        columns[each.field] = Scope(label=each.label(year), measure=each.measure, unit=each.unit)
    return columns


def _five_years(multiple: Multiple, statistic: str) -> Scope:
    measure = f"median_{multiple.measure}" if statistic == "median" else multiple.measure
    return Scope(label=f"{multiple.name}, five-year {statistic}", measure=measure, unit=multiple.unit)


def _units(columns: dict[str, Scope]) -> dict[str, str]:
    return {field: str(scope.unit) for field, scope in columns.items()}


def _periods(row: Row, day: str, year: int | None) -> dict[str, Scope]:
    """What rests on the price is of that day, and each figure beside it has its own twelve months."""
    spans = {"ltm": Scope(period=row["ltm_period"], end=row["ltm_end"])}
    if year:
        spans["cy"] = Scope(start=f"{year}-01-01", end=f"{year}-12-31")
        spans["ntm"] = Scope(start=day, end=str(date.fromisoformat(day) + timedelta(365)))
    cells = {field: Scope(end=day) for field in LABELS} | {DEBT: Scope(end=row["ltm_end"])}
    for basis, span in spans.items():
        for multiple in on_basis(basis):
            cells |= {multiple.line_field: span, multiple.field: span if basis == "cy" else Scope(end=day)}
    return cells
