"""The words that ask for a forecast model, and the assumptions that come with them."""

from __future__ import annotations

import re

from agent.analyst.understanding.scanner import COUNT, NUMBER, Scanner, number
from agent.analyst.understanding.settings import LINK, RISK_FREE, Settings, _rates

PRICED_IN = r"reverse[ -]dcf|priced into|(?:growth|margin) (?:\S+ ){0,5}(?:impl(?:y|ies|ied)|pric(?:ed|ing) in)"
# “From the AAPL case E12:” is how the page begins a follow-up from a saved case.
FROM_CASE = r"from the (?P<symbol>\S+) case (?P<id>E\d{1,9})"
MODEL = (
    r"(?:financial|forecast|operating|excel|(?:three|3)[ -]statement|residual[ -]income) model"
    r"|(?:build|create|make)(?: me)? an?(?: \w+[ -]year)? model|^model|price target|target price"
    rf"|(?:{COUNT})[ -]year (?:forecast|view|projection)s?|{PRICED_IN}|from the \S+ case E\d"
)
# It only looks ahead, which leaves the words for `settings` to read.
ASKS = rf"(?=(?:{MODEL}))(?!.{{0,80}}\b(?:garch|volatility|monte)\b)"
REVENUE_GROWTH = (
    r"(?<!eps )(?<!earnings )(?<!income )(?<!profit )(?<!flow )(?<!fcf )(?<!dividend )(?<!ebitda )(?<!margin )"
    r"(?:(?:annual|yearly) )?(?:(?:revenues?|sales|top[ -]line) )?grow(?:th|ing|s)?(?: rate)?(?: by)?"
    r"(?! (?:in|of) (?!an? |revenue|sales)[a-z])"
)


def settings(scanner: Scanner) -> Settings:
    """`assumptions` are as `forecast_company` takes them. `case` is the symbol and the evidence to start from."""
    found: Settings = {"priced_in": scanner.mentions(PRICED_IN)}
    if case := re.match(FROM_CASE, scanner.rest, re.IGNORECASE):
        scanner.strike(*case.span("id"))
        found["case"] = (case["symbol"], case["id"].upper())
    given = _rates(
        scanner,
        terminal_growth=r"(?:terminal|perpetu\w+|long[ -](?:term|run))(?: growth)?(?: rate)?",
        discount_rate=r"wacc|discount(?:ed| rate)?|cost of capital|required return",
        risk_free_rate=RISK_FREE,
        gross_margin=r"gross margins?",
        operating_margin=r"(?:operating|ebit) margins?",
        tax_rate=r"tax(?: rate)?",
        revenue_growth=REVENUE_GROWTH,
    )
    for name, patterns in {
        "exit_multiple": (rf"exit multiple{LINK}(?P<n>{NUMBER})x?", rf"(?P<n>{NUMBER})x exit(?: multiple)?"),
        "beta": (rf"beta{LINK}(?P<n>{NUMBER})",),
    }.items():
        if match := scanner.first(*patterns):
            given[name] = number(match["n"])
    if match := scanner.first(rf"(?<!last )(?<!past )(?:next )?(?P<n>{COUNT})[ -]years?"):
        given["years"] = round(number(match["n"]))
    if len(scenarios := scanner.take(r"bear|base|bull")) == 1:
        given["scenario"] = scenarios[0][0].lower()
    if found["priced_in"]:
        scanner.take(r"(?:revenue |operating )?(?:growth|margin)|impl(?:y|ies|ied)|market")
    scanner.take(
        r"reverse|dcf|priced[ -]in(?:to)?|pricing in|price target|target price|(?:three|3)[ -]statements?|financial"
        r"|residual[ -]income|operating(?= model)|excel|model|workbook|forecasts?|view|projections?|cases?|scenarios?"
        r"|sensitivity|assumptions?|valuation|worth|happens"
    )
    return found | {"assumptions": given}
