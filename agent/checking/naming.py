"""Catching text that names one line item or ratio and cites another. In doubt, there is no fault."""

from __future__ import annotations

import re

from agent.checking.arithmetic import Outcome
from agent.checking.comparison import Written
from agent.evidence.fields import Field
from sandbox.vocabulary.periods import Period

_AMOUNTS = {
    "revenue": "(?:total |net )?(?:revenues?|sales)",
    "cost_of_revenue": "cost of (?:revenues?|sales|goods sold)",
    "gross_profit": "gross profit",
    "research_and_development": "(?:r&d|research and development)(?: expenses?| spending)?",
    "operating_income": "operating (?:income|profit)",
    "net_income": "net (?:income|profit)",
    "ebitda": "ebitda",
    "eps_basic": "basic eps",
    "eps_diluted": "diluted eps",
    "operating_cash_flow": "operating cash flow|cash (?:flow )?from operations",
    "free_cash_flow": "free cash flow|fcf",
    "capital_expenditure": "capex|capital expenditures?",
    "share_repurchases": "(?:share |stock )?(?:buybacks|repurchases)",
    "dividends_paid": "dividends(?: paid)?",
    "inventory": "inventor(?:y|ies)",
    "receivables": "(?:accounts )?receivables?",
    "current_assets": "current assets",
    "current_liabilities": "current liabilities",
    "total_assets": "total assets",
    "total_liabilities": "total liabilities",
    "total_debt": "total debt",
    "long_term_debt": "long-term debt",
    "net_debt": "net debt",
    "total_equity": "(?:total|shareholders['’]) equity",
    "market_cap": "market cap(?:itali[sz]ation)?",
    "enterprise_value": "enterprise value",
    "equity_value": "equity value",
    "depreciation_and_amortization": "d&a|depreciation and amorti[sz]ation",
    "price": "share price",
}
_RATIOS = {
    "gross_margin": "gross margin",
    "operating_margin": "operating margin",
    "ebitda_margin": "ebitda margin",
    "net_margin": "net margin",
    "free_cash_flow_margin": "(?:free cash flow|fcf) margin",
    "return_on_equity": "return on equity|roe",
    "return_on_assets": "return on assets|roa",
    "return_on_invested_capital": "return on invested capital|roic",
    "current_ratio": "current ratio",
    "quick_ratio": "quick ratio",
    "debt_to_equity": "debt(?:/|[ -]to[ -])equity(?: ratio)?",
    "pe_ratio": "p/e(?: ratio)?",
    "price_to_sales": "p/s(?: ratio)?",
    "price_to_book": "p/b(?: ratio)?",
    "ev_to_ebitda": "ev/ebitda",
    "sharpe": "sharpe(?: ratio)?",
    "sortino": "sortino(?: ratio)?",
    "calmar": "calmar(?: ratio)?",
    "var": "var|value[ -]at[ -]risk",
    "expected_shortfall": "expected shortfall|cvar",
    "max_drawdown": "max(?:imum)? drawdown",
}
_QUOTIENTS = {
    "gross_margin": ("gross_profit", "revenue"),
    "operating_margin": ("operating_income", "revenue"),
    "ebitda_margin": ("ebitda", "revenue"),
    "net_margin": ("net_income", "revenue"),
    "free_cash_flow_margin": ("free_cash_flow", "revenue"),
}
_UPSIDE_DOWN = {
    "debt_to_equity": ("total_equity", "total_debt"),
    "current_ratio": ("current_liabilities", "current_assets"),
    "pe_ratio": ("eps_diluted", "price"),
}
_NAMES = _RATIOS | _AMOUNTS


def _any_of(names: dict[str, str]) -> str:
    return "|".join(f"(?P<{field}>{words})" for field, words in names.items())


_VERB = re.compile(
    r"(?::| (?:was|were|is|are|of|reached|hit|totall?ed|(?:came in|stood|stands|sits) at"
    r"|(?:rose|grew|fell|climbed|declined|slipped|expanded|increased|decreased) to))"
    r"(?: (?:about|roughly|nearly|only|just))? \Z"
)
_NAME_BEFORE = re.compile(rf"(?<![\w/-])(?:{_any_of(_NAMES)})\Z", re.IGNORECASE)
_AMOUNT_AFTER = re.compile(rf" (?:in|of) (?:{_any_of(_AMOUNTS)})(?=[.,;]|\Z| (?:in|for) (?:FY|fiscal|\d))", re.I)
_RATIO_AFTER = re.compile(rf" (?:{_any_of(_RATIOS)})(?=[.,;]|\Z| (?:in|for|and|on)\b)", re.IGNORECASE)
_LABEL = re.compile(rf"(?:{_any_of(_NAMES)})(?: \([^()]*\))?", re.IGNORECASE)
# A name is the number's own only where it opens its clause: in "cash flow less capex was…" it is not.
_OPENING = re.compile(
    r"(?:\A|[.;:] |\w['’]s |\b(?:while|but|whereas|with|has|had|posted|reported) )"
    r"(?:(?:[Tt]he|[Ii]ts|an?|FY\d+|Q\d|\d{4}|\d\d%|[Qq]uarterly|[Aa]nnual|[Tt]railing|(?:[Oo]ne|\d+)-day) )*\Z"
)


def naming_fault(written: Written, outcome: Outcome) -> str:
    if outcome.shape not in ("", "r0/r1") or any(field.name not in _NAMES for field in outcome.fields):
        return ""
    if not (name := _as_named(written)) or not name.lastgroup:
        return ""
    cited = tuple(field.name for field in outcome.fields)
    if not outcome.computed:
        fits = cited == (name.lastgroup,)
    elif name.lastgroup in _QUOTIENTS:
        is_the_margin = cited == _QUOTIENTS[name.lastgroup]
        if is_the_margin and (mixed := _mixed(*outcome.fields)):
            return f"The formula divides {mixed}, and a margin is of one period and one company."
        fits = is_the_margin or cited[0] == cited[1]
    else:
        fits = cited != _UPSIDE_DOWN.get(name.lastgroup)
    labels = " over ".join(field.cited.label for field in outcome.fields)
    return "" if fits else f"The text says {name[name.lastgroup]}, and the citation is for {labels}."


def _mixed(top: Field, bottom: Field) -> str:
    if top.symbol and bottom.symbol and top.symbol != bottom.symbol:
        return f"{top.symbol} by {bottom.symbol}"
    upper, lower = Period.parse(top.period), Period.parse(bottom.period)
    if upper and lower and upper != lower and not (upper.trailing or lower.trailing):
        return f"{upper.label} by {lower.label}"
    return ""


def _as_named(written: Written) -> re.Match[str] | None:
    text, numeral = written.text, written.numeral
    if cell := written.own_cell:
        row, column = _LABEL.fullmatch(cell.row), _LABEL.fullmatch(cell.column)
        return None if row and column else row or column
    verb = _VERB.search(text, max(0, numeral.start - 24), numeral.start)
    name = verb and _NAME_BEFORE.search(text, max(0, verb.start() - 36), verb.start())
    if name:
        return name if _OPENING.search(text, max(0, name.start() - 40), name.start()) else None
    return (_AMOUNT_AFTER if numeral.currencies else _RATIO_AFTER).match(text, numeral.end)
