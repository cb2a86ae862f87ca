"""Charts drawn from stored evidence, so that no number is typed in."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from agent.evidence.result import Calculation, Result, Row, ToolError
from agent.tools.arguments import SymbolOrFile
from agent.tools.catalogue.quant.arguments import as_list
from agent.tools.catalogue.quant.running import Computed, compute, quant_tool
from agent.tools.context import ToolContext
from sandbox.chart import DATED
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.measures import label

BAR_FIELDS = ("open", "high", "low", "close")
USUAL_CANDLES, MOST_CANDLES = 126, 1_500
MOST_SERIES = 30

Names = Annotated[list[str], BeforeValidator(as_list), Field(max_length=MOST_SERIES)]
Indicator = Annotated[str, StringConstraints(pattern=r"^((sma|ema)([2-9]|[1-9]\d\d?)|bollinger|rsi|macd|volume)$")]


@quant_tool("plot graph chart visualise line bar candlestick OHLC scatter histogram heat map", core=True)
def draw_chart(
    context: ToolContext,
    kind: Literal["line", "bar", "candlestick", "scatter", "histogram", "heatmap"],
    evidence: Annotated[Names | None, Field(description="Ids, such as E3")] = None,
    symbol: SymbolOrFile | None = None,
    fields: Names | None = None,
    x: Annotated[str | None, Field(description="Scatter: the field across")] = None,
    title: Annotated[str | None, Field(max_length=120)] = None,
    rebase: Annotated[bool, Field(description="Start every series at 100")] = False,
    last: Annotated[int | None, Field(ge=1, description="Only the newest N rows")] = None,
    start: date | None = None,
    end: date | None = None,
    indicators: Annotated[list[Indicator] | None, Field(max_length=8, description="Candlestick only")] = None,
) -> Result:
    """Chart fields of stored evidence, or a symbol's prices. For prices with no fields named, histogram and scatter
    show returns, and heatmap monthly returns."""
    results = [context.evidence(evidence_id).result for evidence_id in dict.fromkeys(evidence or ())]
    if symbol:
        results.append(context.call("get_price_history", symbol=symbol, end=end).result)
    if not results:
        raise ToolError("Give evidence to chart, or a symbol.")
    if indicators and kind != "candlestick":
        raise ToolError("Indicators go on a candlestick chart. For a line, chart the evidence of get_sma or get_rsi.")
    tables = [_rows(result, start, end, last) for result in results]
    subjects = [str(result.values.get("symbol") or result.title or n) for n, result in enumerate(results, 1)]
    if kind == "candlestick":
        if len(results) > 1:
            raise ToolError("A candlestick chart shows one price history. Use a line chart with rebase for several.")
        rows = tables[0] if last or start else tables[0][-USUAL_CANDLES:]
        title = title or f"{subjects[0]} price"
        found = _candlestick(context, results[0], rows, title, indicators)
    else:
        prices = not fields and not x and all("close" in rows[0] and "open" in rows[0] for rows in tables)
        series = _series(
            results, tables, subjects, list(filter(None, [x, *(fields or ())])), kind, adjusted=rebase or kind != "line"
        )
        monthly = prices and kind == "heatmap" and len(series) == 1
        if prices and kind in ("scatter", "histogram"):
            returns = {"unit": "fraction", "label": "Return per period", "as_returns": True}
            series = [each | returns | {"name": f"{name} return"} for each, name in zip(series, subjects, strict=True)]
        if kind == "scatter" and len(series) != 2:
            raise ToolError(
                "A scatter chart needs two series: x and one field, or one field of two pieces of evidence."
            )
        what = "Monthly returns" if monthly else some_of(list(dict.fromkeys(each["label"] for each in series)), 3)
        title = title or f"{some_of(list(dict.fromkeys(subjects)), 4)}: {what}"
        dated = all(DATED.fullmatch(key) for each in series for key in each["points"])
        chart = {"title": title, "series": series, "dated": dated}
        if kind in ("line", "bar"):
            found = compute(context, "series_chart", kind=kind, title=title, series=series, rebase=rebase)
        elif kind == "heatmap":
            found = compute(context, kind, monthly=monthly and dated, **chart)
        else:
            found = compute(context, kind, **chart)
    warnings = context.caveats_on(" ".join([x or "", *(fields or ())]))
    calculation = Calculation(method=f"A {kind} chart of the stored rows.")
    return found.result(title, calculation, warnings, as_of=results[0].source.as_of)


def _rows(result: Result, start: date | None, end: date | None, last: int | None) -> list[Row]:
    """Oldest first, where the rows are dates or fiscal periods."""
    rows = [row | {"key": str(row.get("key", n))} for n, row in enumerate(result.rows, 1)]
    if not rows:
        raise ToolError(f"{result.title or 'That evidence'} has no rows to chart. Use evidence that holds a table.")
    days = [str(row["key"] if DATED.fullmatch(row["key"]) else row.get("period_end")) for row in rows]
    if all(map(DATED.fullmatch, days)):
        ordered = sorted(zip(days, rows, strict=True), key=lambda pair: pair[0])
        rows = [row for day, row in ordered if str(start or "") <= day[:10] <= str(end or date.max)]
        if not rows:
            raise ToolError(f"{result.title} runs from {min(days)} to {max(days)}: no row is within those dates.")
    elif start or end:
        raise ToolError(f"The rows of {result.title} have no dates. Leave out start and end.")
    return rows[-last:] if last else rows


def _series(
    results: list[Result], tables: list[list[Row]], subjects: list[str], fields: list[str], kind: str, adjusted: bool
) -> list[dict[str, Any]]:
    series: list[dict[str, Any]] = []
    offered: dict[str, None] = {}
    for result, rows, subject in zip(results, tables, subjects, strict=True):
        numeric = list(dict.fromkeys(name for row in rows for name, value in row.items() if _is_number(value)))
        offered |= dict.fromkeys(numeric)
        for field in [each for each in fields if each in numeric] if fields else _usual(rows, numeric, kind, adjusted):
            known = [row for row in rows if _is_number(row.get(field))]
            units = {result.unit(field, row) for row in known}
            if len(units) > 1:
                raise ToolError(f"{field} is in several currencies, which cannot share an axis. Chart a ratio instead.")
            points = {row["key"]: row[field] for row in known}
            if len(points) < len(known):
                raise ToolError(f"Rows of {subject} share a key, so they cannot be told apart. Chart it in Python.")
            unit = units.pop()
            if unit and field in (*BAR_FIELDS, "adj_close"):
                unit = unit.removesuffix("/share")
            series.append({"field": field, "subject": subject, "label": label(field), "unit": unit, "points": points})
    drawn = {each["field"] for each in series}
    if not series or set(fields) - drawn:
        lacking = some_of([each for each in fields if each not in drawn]) or "any field"
        raise ToolError(f"There are no numbers under {lacking}. Fields with numbers: {some_of(list(offered), 30)}.")
    if len(series) > MOST_SERIES:
        raise ToolError(f"That is {len(series)} series, and the limit is {MOST_SERIES}. Name fewer fields.")
    several, one_field = len(set(subjects)) > 1, not fields or len(drawn) == 1
    for each in series:
        each["name"] = each["subject"] + ("" if one_field else f" {each['label']}") if several else each["label"]
    return series


def _usual(rows: list[Row], numeric: list[str], kind: str, adjusted: bool) -> list[str]:
    if "close" in numeric and "open" in rows[0]:
        return ["adj_close" if adjusted and all(row.get("adj_close") for row in rows) else "close"]
    return numeric[: {"heatmap": MOST_SERIES, "scatter": 2}.get(kind, 1)]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _candlestick(
    context: ToolContext, result: Result, rows: list[Row], title: str, indicators: list[str] | None
) -> Computed:
    if not all(_is_number(row.get(field)) for row in rows for field in BAR_FIELDS):
        raise ToolError("A candlestick needs an open, high, low and close in every row. Use a line chart.")
    if len(rows) > MOST_CANDLES:
        raise ToolError(
            f"{len(rows):,} candles would be unreadable. Use a line chart, or at most {MOST_CANDLES:,} rows."
        )
    earlier = [row for row in result.rows if str(row["key"]) < rows[0]["key"] and _is_number(row.get("close"))]
    bars = [{field: row.get(field) for field in ("key", *BAR_FIELDS, "volume")} for row in earlier + rows]
    bars.sort(key=lambda bar: str(bar["key"]))
    wanted = dict.fromkeys(["sma20", "sma50", "volume"] if indicators is None else indicators)
    shown = [name for name in wanted if name != "volume" or any(row.get("volume") for row in rows)]
    unit = result.unit("close")
    return compute(context, "candlestick", title=title, bars=bars, shown=len(rows), unit=unit, indicators=shown)
