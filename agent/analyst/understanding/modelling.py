"""The words that ask for a forecast model, and the assumptions that come with them."""

from __future__ import annotations

import re

from agent.analyst.understanding.measures import ASKABLE, take_measures
from agent.analyst.understanding.periods import FISCAL_YEAR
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
# With no rate of the user's own, “revenue forecast” may mean what analysts expect, which a model does not give.
PROJECTS = r"(?=.{0,120}\bgrow)(?=.{0,120}\d ?%)(?:forecast|project|extrapolate|if|assum(?:e|ing)|suppose)\b"
# These take a rate of growth too.
OTHER_CALCULATION = r"dcf|discounted|(?:intrinsic|fair) value|simulat\w+|monte[ -]?carlo"
PERCENTAGE = rf"(?:{NUMBER}) ?%"
# A rate with a name after it is another assumption: “growth of 10% and 9% WACC”.
RATES_BY_YEAR = (
    rf"(?P<rates>(?:{PERCENTAGE}(?:,? and |,? then |, |/)){{1,9}}{PERCENTAGE})(?! (?!(?:and|with|for|over)\b)[a-z])"
)
ONE_YEARS_RATE = r"(?:%|growth|margin) (?:in|for|during|after) (?:fy|fiscal|20\d\d)"
# It only looks ahead, which leaves the words for `settings` to read.
ASKS = rf"(?=(?:{MODEL}|{PROJECTS}))(?!.{{0,80}}\b(?:garch|volatility|monte)\b)"
REVENUE_GROWTH = (
    r"(?<!eps )(?<!earnings )(?<!income )(?<!profit )(?<!flow )(?<!fcf )(?<!dividend )(?<!ebitda )(?<!margin )"
    r"(?:(?:annual|yearly) )?(?:(?:revenues?|sales|top[ -]line) )?grow(?:th|ing|s)?(?: rate)?"
    r"(?: (?:its )?(?:revenues?|sales))?(?: by)?"
    r"(?! (?:in|of) (?!an? |revenue|sales)[a-z])"
)


def is_another_calculation(scanner: Scanner) -> bool:
    """“DCF of NVDA assuming 15% growth” has the words of a projection, and asks for none."""
    return scanner.mentions(OTHER_CALCULATION) and not re.search(MODEL, scanner.rest, re.IGNORECASE)


def settings(scanner: Scanner) -> Settings:
    """`assumptions` are as `forecast_company` takes them. `case` is the symbol and the evidence to start from.

    `lines` are the forecast's lines that the question asks for.
    """
    found: Settings = {"priced_in": scanner.mentions(PRICED_IN)}
    projects = scanner.mentions(rf"{PROJECTS}|{FISCAL_YEAR}") and not scanner.mentions("was|were|did")
    of_revenue = scanner.mentions("revenues?|sales|top[ -]line")
    by_year = scanner.first(f"{REVENUE_GROWTH}{LINK}{RATES_BY_YEAR}")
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
    if by_year:
        given["revenue_growth"] = [round(number(each) / 100, 12) for each in re.findall(NUMBER, by_year["rates"])]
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
    if projects and not found["priced_in"]:
        found["lines"] = take_measures(scanner) or [ASKABLE["revenue"]] * (of_revenue and not scanner.mentions(MODEL))
        scanner.take(r"project|extrapolate|suppose|(?:an?|per|each|every) year|per annum|will|where|ends? up|reach")
    if found["priced_in"]:
        scanner.take(r"(?:revenue |operating )?(?:growth|margin)|impl(?:y|ies|ied)|market")
    scanner.take(
        r"reverse|dcf|priced[ -]in(?:to)?|pricing in|price target|target price|(?:three|3)[ -]statements?|financial"
        r"|residual[ -]income|operating(?= model)|excel|model|workbook|forecasts?|view|projections?|cases?|scenarios?"
        r"|sensitivity|assumptions?|valuation|worth|happens"
    )
    return found | {"assumptions": given}
