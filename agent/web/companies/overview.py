"""The heading of a company's page, and the panels of its overview."""

from __future__ import annotations

import re
from datetime import date, timedelta

from agent.evidence.result import Evidence, ToolError
from agent.market.errors import NotFound, Unavailable, Unsupported
from agent.tools.context import ToolContext
from agent.web.companies.choices import Choices
from agent.web.companies.content import Content, doubt_footnote, placed, placement, quote_details, reason, sources_only
from reports.summary import web_address
from sandbox.chart import Panel, Points, Series, chart_of
from sandbox.vocabulary.measures import label
from sandbox.vocabulary.periods import period_label

YEARS_CHARTED = 10
QUOTED = ("price", "change_percent", "year_low", "year_high", "volume")
KEY_FIGURES = (
    *("market_cap", "enterprise_value", "pe_ratio", "ev_to_ebitda", "price_to_sales", "free_cash_flow_yield"),
    *("revenue", "revenue_growth", "net_income", "eps_diluted", "free_cash_flow", "net_debt"),
    *("gross_margin", "operating_margin", "net_margin", "return_on_equity", "debt_to_equity", "dividend_yield"),
)
PROFILE = ("exchange", "sector", "industry", "country")
_PRICE_ONLY = re.compile(r"\^.+|.+=[XF]|.+-(USD|EUR|GBP)")
_FUND = re.compile(r"\b(ETF|ETN|Fund|Trust, Series)\b", re.IGNORECASE)


def kind_of(symbol: str, name: str = "") -> str:
    """`price` is an index, a coin, a currency pair or a future. Quotes do not say what is a fund, but names do."""
    return "price" if _PRICE_ONLY.fullmatch(symbol) else "fund" if _FUND.search(name) else "company"


def heading(context: ToolContext, symbol: str, choices: Choices) -> Content:
    """Raises NotFound only where every provider that could know the symbol has said no."""
    try:
        quote = context.call("get_quote", symbol=symbol)
    except (NotFound, Unavailable, Unsupported) as unquoted:
        try:
            profile = context.call("get_company_profile", symbol=symbol)
        except (NotFound, Unsupported) as unlisted:
            raise (unlisted if isinstance(unquoted, Unsupported) else unquoted) from None
        details = {"name": profile.result.values.get("name"), "unquoted": reason(unquoted)}
        return Content(sources_only(context, profile), details=details)
    values = quote.result.values
    report = placed(context, placement(quote, (name for name in QUOTED if values.get(name))))
    return Content(report, details={"name": values.get("name")} | quote_details(quote.result))


def prices(context: ToolContext, symbol: str, choices: Choices) -> Content:
    others = choices.others(symbol)
    histories = {each: context.call("get_price_history", symbol=each) for each in (symbol, *others)}
    points = [_closes(name, history) for name, history in histories.items()]
    footnote = doubt_footnote(*(history.result for history in histories.values()))
    title = "Price, without dividends" if others else "Daily close"
    chart = chart_of(title, points, rebase=bool(others), footnote=footnote, opening_range="1Y")
    days = histories[symbol].rows_by_key
    if not others and any(volumes := [days[day].get("volume") for day in chart.keys]):
        series = Series(name="Volume", mark="bar", colour=8, values=volumes)
        chart.panels.append(Panel(label="Volume", unit="count", series=[series], height=0.3))
    return Content(sources_only(context, *histories.values()), chart)


def key_figures(context: ToolContext, symbol: str, choices: Choices) -> Content:
    metrics = context.call("get_key_metrics", symbol=symbol)
    values = metrics.result.values
    report = placed(context, placement(metrics, (name for name in KEY_FIGURES if name in values)))
    basis = f"Figures are for {period_label(values['period'])}, to {values['period_end']}."
    if values["market_cap"] and values["valuation_period"]:
        basis += (
            f" Multiples set the price of {values['price_date']} against {period_label(values['valuation_period'])}."
        )
    return Content(report, details={"remark": basis})


def about(context: ToolContext, symbol: str, choices: Choices) -> Content:
    profile = context.call("get_company_profile", symbol=symbol)
    values = profile.result.values
    if not (known := [name for name in (*PROFILE, "employees") if values.get(name)]):
        raise ToolError(f"The profile of {symbol} is empty.")
    report = placed(context, placement(profile, known))
    details = {"passages": profile.result.passages, "website": web_address(values.get("website"))}
    return Content(report, details=details)


def _closes(symbol: str, history: Evidence) -> Points:
    rows = history.result.rows
    if not rows:
        raise ToolError(f"There are no prices of {symbol}.")
    first = str(date.fromisoformat(rows[-1]["key"][:10]) - timedelta(366 * YEARS_CHARTED))
    closes = {row["key"]: row["close"] for row in rows if row["key"] >= first}
    return Points(symbol, history.result.unit("close"), closes, label("close"))
