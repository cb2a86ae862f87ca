"""The figures that can be looked up, and the words for each. A longer phrase comes before any that it contains."""

from __future__ import annotations

import re
from dataclasses import dataclass

from agent.analyst.understanding.scanner import Scanner

INCOME, BALANCE, CASH_FLOW = "get_income_statement", "get_balance_sheet", "get_cash_flow"
METRICS, QUOTE, PROFILE = "get_key_metrics", "get_quote", "get_company_profile"
STATEMENTS = (INCOME, BALANCE, CASH_FLOW)


@dataclass(frozen=True)
class Measure:
    """A field of a tool's result or, with `over`, that field divided by another measure."""

    label: str
    tool: str
    field: str
    words: str = ""
    over: Measure | None = None
    unit: str = "fraction"
    averaged: bool = False


REVENUE = Measure("revenue", INCOME, "revenue", r"(?:net )?(?:revenues?|sales)|turnover|top[ -]line")
EQUITY = Measure("total equity", BALANCE, "total_equity", r"(?:(?:share|stock)holders?'?s?'? )?equity|book value")
ASSETS = Measure("total assets", BALANCE, "total_assets", r"assets")
DUE = Measure("current liabilities", BALANCE, "current_liabilities", r"current liabilities")
PRETAX = Measure(
    "income before tax",
    INCOME,
    "income_before_tax",
    r"(?:income|profit|earnings) before (?:income )?tax(?:es)?|pre-?tax (?:income|profit|earnings)",
)
NET_INCOME = Measure(
    "net income",
    INCOME,
    "net_income",
    r"net (?:incomes?|profits?|earnings|loss)|profits?|earnings|earn(?:ed)?|bottom[ -]line",
)

MEASURES = (
    Measure("gross margin", INCOME, "gross_profit", r"gross (?:profit )?margins?", REVENUE),
    Measure("operating margin", INCOME, "operating_income", r"(?:operating|ebit) (?:profit )?margins?", REVENUE),
    Measure("EBITDA margin", INCOME, "ebitda", r"ebitda margins?", REVENUE),
    Measure("pre-tax margin", INCOME, "income_before_tax", r"pre-?tax margins?", REVENUE),
    Measure("free cash flow margin", CASH_FLOW, "free_cash_flow", r"(?:free[ -]cash[ -]flow|fcf) margins?", REVENUE),
    Measure("operating cash flow margin", CASH_FLOW, "operating_cash_flow", r"operating cash flow margins?", REVENUE),
    Measure("net margin", INCOME, "net_income", r"(?:net (?:profit |income )?|profit )margins?", REVENUE),
    Measure("effective tax rate", INCOME, "income_tax", r"(?:effective )?(?:income )?tax rate", PRETAX),
    Measure(
        "return on average equity", INCOME, "net_income", r"return on (?:average )?equity|roe", EQUITY, averaged=True
    ),
    Measure(
        "return on average assets", INCOME, "net_income", r"return on (?:average )?assets|roa", ASSETS, averaged=True
    ),
    Measure("current ratio", BALANCE, "current_assets", r"current ratio", DUE, "multiple"),
    Measure("debt to equity", BALANCE, "total_debt", r"debt(?:[ -]to[ -]|/)equity(?: ratio)?", EQUITY, "multiple"),
    Measure("P/E ratio", METRICS, "pe_ratio", r"(?:p/?e|price[ -](?:to[ -])?earnings)(?: ratio| multiple)?"),
    Measure("price to sales", METRICS, "price_to_sales", r"(?:p/s|price[ -]to[ -]sales)(?: ratio)?"),
    Measure("price to book", METRICS, "price_to_book", r"(?:p/b|price[ -]to[ -]book)(?: ratio)?"),
    Measure("EV to EBITDA", METRICS, "ev_to_ebitda", r"ev(?:[ -]to[ -]|/)ebitda(?: multiple)?"),
    Measure("net debt", METRICS, "net_debt", r"net debt"),
    Measure("enterprise value", METRICS, "enterprise_value", r"enterprise value"),
    Measure("dividend yield", METRICS, "dividend_yield", r"dividend yield"),
    Measure("market value", METRICS, "market_cap", r"market (?:cap(?:itali[sz]ation)?|value)|worth"),
    Measure("share count", METRICS, "shares", r"(?<!diluted )(?<!average )(?<!basic )shares outstanding"),
    Measure("52-week high", QUOTE, "year_high", r"52[ -]week high"),
    Measure("52-week low", QUOTE, "year_low", r"52[ -]week low"),
    Measure("number of employees", PROFILE, "employees", r"employees|headcount"),
    Measure("cost of revenue", INCOME, "cost_of_revenue", r"costs? of (?:revenues?|sales|goods(?: sold)?)|cogs"),
    Measure("gross profit", INCOME, "gross_profit", r"gross (?:profit|income)"),
    Measure("R&D expense", INCOME, "research_and_development", r"(?:r&d|research (?:and|&) development)(?: costs?)?"),
    Measure(
        "SG&A expense",
        INCOME,
        "selling_general_and_administrative",
        r"sg&a|(?:selling|sales),? general,? (?:and|&) administrative",
    ),
    Measure("free cash flow", CASH_FLOW, "free_cash_flow", r"free[ -]cash[ -]?flows?|fcf"),
    *(
        Measure(
            f"{kind} cash flow",
            CASH_FLOW,
            f"{kind}_cash_flow",
            rf"{kind} cash[ -]?flows?|(?:cfo \()?(?:net )?cash(?: flows?)? (?:generated |provided |used )?"
            rf"(?:from|by|in) (?:{kind}(?: activities)?{more})",
        )
        for kind, more in (("operating", "|operations"), ("investing", ""), ("financing", ""))
    ),
    Measure(
        "operating income", INCOME, "operating_income", r"operating (?:income|profit|loss)|income from operations|ebit"
    ),
    Measure("interest expense", INCOME, "interest_expense", r"interest expense"),
    PRETAX,
    Measure("income tax", INCOME, "income_tax", r"(?:provision for )?income tax(?:es)?|tax (?:expense|provision)"),
    Measure("EBITDA", INCOME, "ebitda", r"ebitda"),
    Measure("basic EPS", INCOME, "eps_basic", r"basic (?:eps|earnings per share)"),
    Measure(
        "diluted EPS",
        INCOME,
        "eps_diluted",
        r"(?:diluted )?(?:eps|(?:earn(?:ed|ings)?|net income|loss) per (?:diluted )?share)(?:,? \(?diluted)?",
    ),
    Measure("average basic share count", INCOME, "shares_basic", r"(?:weighted[ -]average )?basic share(?:s| count)"),
    Measure(
        "average diluted share count",
        INCOME,
        "shares_diluted",
        r"(?:weighted[ -]average )?(?:diluted shares?(?: count| outstanding)?|share count)",
    ),
    Measure("retained earnings", BALANCE, "retained_earnings", r"retained earnings"),
    Measure(
        "depreciation and amortisation",
        CASH_FLOW,
        "depreciation_and_amortization",
        r"depreciation (?:and|&) amorti[sz]ation|d&a",
    ),
    Measure("stock-based compensation", CASH_FLOW, "stock_based_compensation", r"(?:stock|share)[ -]based comp\w*|sbc"),
    Measure("capital expenditure", CASH_FLOW, "capital_expenditure", r"capital (?:expenditures?|spending)|capex"),
    Measure(
        "dividends paid", CASH_FLOW, "dividends_paid", r"dividends paid|(?:pa(?:y|id)(?: out)? in|total) dividends"
    ),
    Measure("share repurchases", CASH_FLOW, "share_repurchases", r"(?:share |stock )?(?:repurchases?|buy-?backs?)"),
    Measure(
        "short-term investments", BALANCE, "short_term_investments", r"short[ -]term investments|marketable securities"
    ),
    Measure("receivables", BALANCE, "receivables", r"(?:accounts )?receivables?"),
    Measure("inventory", BALANCE, "inventory", r"inventor(?:y|ies)"),
    Measure("current assets", BALANCE, "current_assets", r"current assets"),
    Measure(
        "property and equipment",
        BALANCE,
        "property_plant_equipment",
        r"pp&e|property,?(?: plant,?)? (?:and|&) equipment",
    ),
    Measure("goodwill", BALANCE, "goodwill", r"goodwill"),
    Measure("accounts payable", BALANCE, "accounts_payable", r"accounts payable|payables"),
    DUE,
    Measure("short-term debt", BALANCE, "short_term_debt", r"(?:short[ -]term|current) debt"),
    Measure("long-term debt", BALANCE, "long_term_debt", r"long[ -]term debt"),
    Measure("total debt", BALANCE, "total_debt", r"debt"),
    Measure("total liabilities", BALANCE, "total_liabilities", r"liabilities"),
    Measure("cash and equivalents", BALANCE, "cash", r"cash(?: (?:and|&) (?:cash )?equivalents)?(?![ -]?flow)"),
    ASSETS,
    EQUITY,
    NET_INCOME,
    REVENUE,
)
OPERATING_CASH_FLOW = next(measure for measure in MEASURES if measure.label == "operating cash flow")
MARGINS = (MEASURES[0], MEASURES[1], MEASURES[6])


def take_measures(scanner: Scanner) -> list[Measure]:
    """In the order in which they were asked for."""
    of_revenue = scanner.take(
        r"(?:as an? )?(?:percent(?:age)?|%|share|fraction|proportion) of (?:its )?(?:revenues?|sales)"
    )
    found = []
    if scanner.mentions(r"how much cash did (?:\S+ ){1,4}generate from (?:its )?operations"):
        scanner.take("operations")
        found += [(match.start(), OPERATING_CASH_FLOW) for match in scanner.take("cash")]
    found += [(match.start(), measure) for measure in MEASURES for match in scanner.take(_wording(measure))]
    found += [(match.start(), margin) for match in scanner.take("margins?") for margin in MARGINS]
    measures = list(dict.fromkeys(measure for _, measure in sorted(found, key=lambda pair: pair[0])))
    if of_revenue:
        return [Measure(f"{m.label} as a share of revenue", m.tool, m.field, over=m.over or REVENUE) for m in measures]
    return measures


def _wording(measure: Measure) -> str:
    is_cost = re.search("expense|tax$|compensation|amortisation", measure.label) and not measure.over
    return f"(?:{measure.words})(?: expenses?)?" if is_cost else measure.words
