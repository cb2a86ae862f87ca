"""The numbers and choices that a question gives for a calculation."""

from __future__ import annotations

import re
from typing import Any

from agent.analyst.understanding.scanner import COUNT, NUMBER, Scanner, number
from sandbox.vocabulary.currencies import SIGN_CHARACTERS

Settings = dict[str, Any]

LINK = r"(?: rate| price| level)?(?: is| of| at| to| equal to| set at|:)? ?=? ?"
RATE = rf"(?P<n>{NUMBER})(?P<percent> ?%| per ?cent)?"
PERCENT = rf"(?P<n>{NUMBER})(?P<percent> ?%| per ?cent)"
MONEY = rf"[{SIGN_CHARACTERS}]?(?P<n>{NUMBER})(?! ?%|[ -](?:day|week|month|year))"
AMOUNT = (
    rf"(?:[{SIGN_CHARACTERS}](?P<n>{NUMBER})|(?P<bare>{NUMBER})(?=k|(?: million| thousand)? dollars))"
    r"(?P<scale>k|mm?|bn| ?billion| ?million| ?thousand)?(?: dollars)?"
)
SCALES = {"": 1, "k": 1e3, "thousand": 1e3, "m": 1e6, "mm": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
SPAN = rf"(?P<n>{COUNT}|half an?|an?)[ -](?P<trading>trading )?(?P<unit>day|week|month|year|yr)s?"
AHEAD = rf"(?<!last )(?<!past )(?:next )?{SPAN}(?! of (?:history|data|prices))(?: ahead| out| horizon| from now)?"
RISK_FREE = r"risk[ -]free(?: interest)?(?: rate)?|rf"
TRADING_DAYS = {"day": 1, "week": 5, "month": 21, "year": 252, "yr": 252}
YEARS = {"day": 1 / 365, "week": 7 / 365, "month": 1 / 12, "year": 1, "yr": 1}


def option(scanner: Scanner) -> Settings:
    kinds = [match[1].lower() for match in re.finditer(r"\b(call|put)s?\b", scanner.rest, re.IGNORECASE)]
    found: Settings = {
        "kinds": list(dict.fromkeys(kinds)),
        "implied": bool(scanner.mentions(rf"(?:implied vol(?:atility)?|iv)(?!{LINK}[\d.]+ ?%)|implie[sd]|imply")),
        "style": "american" if scanner.take("american(?:[ -]style)?") else "european",
        "at_the_money": bool(scanner.take(r"at[ -]the[ -]money|atm")),
    }
    found["dividend_yield"] = (
        0.0 if scanner.take(r"(?:no|zero|without) dividends?(?: yield)?|non-dividend[ -]paying") else None
    )
    found |= _rates(
        scanner,
        dividend_yield=r"(?:continuous )?div(?:idends?)?(?: yield)?|yield|q",
        volatility=r"(?:implied |annual )?vol(?:atility)?|sigma|σ|iv",
        rate=rf"{RISK_FREE}|interest(?: rates?)?|rates?|r",
    )
    if "rate" not in found and scanner.take(r"zero (?:interest )?rates?"):
        found["rate"] = 0.0
    if both := scanner.first(rf"(?:spot and strike|strike and spot)(?: are)?(?: both)?{LINK}{MONEY}"):
        found["spot"] = found["strike"] = number(both["n"])
    if span := scanner.first(SPAN):
        found["years"] = _count(span) * (1 / 252 if span["trading"] else YEARS[span["unit"].lower()])
    elif years := scanner.first(rf"(?:t|years|maturity|expiry){LINK}(?P<n>{COUNT})(?![-/])"):
        found["years"] = number(years["n"])
    amounts = {
        "strike": (rf"(?:strike|struck|exercise|k){LINK}{MONEY}", rf"{MONEY}[ -]strike", rf"{MONEY}(?= (?:call|put))"),
        "spot": (
            rf"(?:spot|underlying|stock|shares?|s)(?: is)?(?: trad(?:es|ing))?{LINK}{MONEY}",
            rf"{MONEY} (?:spot|stock|share|underlying)",
        ),
        "price": (rf"(?:premium|priced?|costs?|costing|worth|quoted|trad(?:es|ing)|sell(?:s|ing) for){LINK}{MONEY}",),
    }
    for name, patterns in amounts.items():
        if match := scanner.first(*patterns):
            found[name] = number(match["n"])
    greeks = scanner.take("delta|gamma|vega|theta|rho")
    found["greeks"] = [match[0].lower() for match in greeks]
    scanner.take(
        r"calls?|puts?|options?|european(?:[ -]style)?|black[ -]scholes(?:[ -]merton)?|greeks|implied|implies|imply|iv"
        r"|vol(?:atility)?|pric(?:e|ed|ing)|expir\w+|matur\w+|premium|worth|fair|time|left|continuously|compounded"
        r"|bsm?"
    )
    return found


def valuation(scanner: Scanner) -> Settings:
    found = _rates(
        scanner,
        terminal_growth=r"(?:terminal|perpetu\w+|long[ -](?:term|run))(?: growth)?(?: rate)?",
        discount_rate=r"wacc|discount(?:ed| rate)?|cost of capital|required return",
        growth=r"(?:(?:free cash flow|fcf|cash flow|annual) )?grow(?:th|ing|s)?(?: rate)?(?: by)?",
    )
    if match := scanner.first(rf"(?P<n>{COUNT})[ -]years?"):
        found["years"] = round(number(match["n"]))
    scanner.take(r"sensitivity|assumptions?|valuation|forecast|worth")
    return found


def simulation(scanner: Scanner) -> Settings:
    found = _horizon(scanner, "days") | _rates(scanner, volatility=r"vol(?:atility)?", drift=r"drift|expected return")
    if scanner.take(r"(?:no|zero|without(?: any)?) drift|driftless"):
        found["drift"] = 0.0
    if "drift" not in found:
        found["drift_basis"] = _drift_basis(scanner)
    if match := scanner.first(
        rf"(?P<n>{NUMBER})(?P<scale>k| million)? (?:simulated |price )?(?:paths|simulations|sims|runs|trials|scenarios)"
    ):
        found["paths"] = round(number(match["n"]) * {"": 1, "k": 1e3, " million": 1e6}[(match["scale"] or "").lower()])
    if match := scanner.first(rf"(?:(?:end|finish|clos)(?:e|s|es|ing)? )?above {MONEY}"):
        found["target"] = number(match["n"])
        scanner.take("chances?|probability|odds|will")
    if match := scanner.first(rf"seed{LINK}(?P<n>\d{{1,9}})"):
        found["seed"] = int(match["n"])
    scanner.take(
        r"fan|histogram|paths|geometric brownian motion|gbm|percentiles?|(?:chance|probability) of (?:a )?loss"
    )
    return found


def _drift_basis(scanner: Scanner) -> str:
    past = r"(?:historic(?:al)?|history's|past|realised|realized|own)"
    drift = r"(?:(?:mean|average|annual) )?(?:drift|trend|returns?)"
    wanted = (
        rf"{past} (?:vol(?:atility)? and )?{drift}|drift (?:(?:taken|estimated) )?from (?:its )?(?:history|the past)"
    )
    if scanner.take(rf"(?:not|without|no|instead of|rather than|ignor\w+)(?: \w+){{0,2}} (?:{wanted})"):
        return "market"
    if scanner.take(rf"(?:{wanted})(?: and vol(?:atility)?)?(?: continues?| lasts?)?"):
        return "history"
    scanner.take(r"(?:market|defensible|conservative|realistic) drift")
    return "market"


def garch(scanner: Scanner) -> Settings:
    found = _horizon(scanner, "horizon")
    if scanner.take(r"student'?s?(?:[ -]t)?|t[ -](?:distribut\w+|errors|innovations)|fat[ -]tail\w*"):
        found["distribution"] = "t"
    scanner.take(r"vol(?:atility)?|forecast|normal|errors|innovations|distribution|fit|returns|long[ -]run|parameters?")
    scanner.take(r"alpha|beta|omega|persistence")
    return found


def risk(scanner: Scanner) -> Settings:
    found = _rates(scanner, risk_free_rate=RISK_FREE, confidence=r"confidence(?: level)?")
    shares = list(re.finditer(r"(?<![\d.])(\d{1,2}(?:\.\d+)?)% (?:in |of )?(?=[A-Z])(?!C?V[Aa]R\b)", scanner.rest))
    if abs(sum(float(share[1]) for share in shares) - 100) < 0.5:
        found["weights"] = [float(share[1]) / 100 for share in shares]
        for share in shares:
            scanner.strike(*share.span())
    if not scanner.mentions(r"c?var|value[ -]at[ -]risk|shortfall|risk report"):
        return found
    # The amount comes back in the holdings' currency, so another sign is left as not understood.
    if size := scanner.first(rf"(?=\$|\d){AMOUNT}(?: (?:worth|position|investment|stake|invested))?"):
        found["portfolio_value"] = amount(size)
    if "confidence" not in found and (match := scanner.first(r"(?P<n>[89]\d(?:\.\d+)?) ?(?:%|percent)")):
        found["confidence"] = number(match["n"]) / 100
    if match := scanner.first(rf"(?<!last )(?<!past )(?P<n>{COUNT})[ -]day(?: horizon)?"):
        found["days"] = round(number(match["n"]))
    methods = {
        "historical": "historic(?:al)?(?: simulation)?",
        "parametric": "parametric|normal|gaussian",
        "simulated": "simulat(?:ed|ion)|monte[ -]?carlo",
    }
    return found | {"method": next((method for method, words in methods.items() if scanner.take(words)), None)}


def optimisation(scanner: Scanner) -> Settings:
    found = _rates(
        scanner,
        risk_free_rate=RISK_FREE,
        target_return=r"target(?:ing)?(?: an?)?(?: annual)?(?: return)?|return",
        max_weight=r"(?:max(?:imum)?|at most|no more than|cap(?:ped)?|up to"
        r"|(?:none|nothing|no \w+) (?:above|over))(?: weight| position)?",
        min_weight=r"(?:min(?:imum)?|at least)(?: weight| position)?",
    )
    if "target_return" in found:
        found["objective"] = "target_return"
    elif scanner.take(r"(?:min(?:imum|imi[sz]e|imal)?|lowest|least)[ -](?:the )?(?:variance|vol(?:atility)?|risk)"):
        found["objective"] = "min_variance"
    if scanner.take(r"shrinkage|ledoit[ -]wolf"):
        found["shrinkage"] = True
    scanner.take(r"(?:max(?:imum|imi[sz]e)?|best|highest)[ -](?:the )?sharpe(?: ratio)?|long[ -]only|weights?|position")
    return found


def technicals(scanner: Scanner) -> Settings:
    found: Settings = {}
    for name, words in (
        ("rsi", "rsi"),
        ("sma", r"sma|(?:simple )?moving averages?"),
        ("ema", "ema|exponential moving average"),
    ):
        length = r"(\d{1,3})[ -](?:day|period)"
        matches = scanner.take(rf"(?:{length} (?:and|&) )?{length} (?:{words})|(?:{words}) ?\(?(\d{{1,3}})\)?")
        if matches:
            found[name] = [int(period) for match in matches for period in match.groups() if period]
    return found


def amount(match: re.Match[str]) -> float:
    """Of a match of `AMOUNT`."""
    return number(match["n"] or match["bare"]) * SCALES[(match["scale"] or "").strip().lower()]


def _rates(scanner: Scanner, **names: str) -> Settings:
    """Each rate, written after its name or before it. A question keeps to one of the two, so its first rate decides."""
    label = "|".join(names.values())
    after, before = rf"(?:{{}}){LINK}(?:an? )?{RATE}(?![ -](?:day|week|month|year))", rf"{PERCENT} (?:annual )?(?:{{}})"
    starts = [re.search(rf"(?<!\w){form.replace('{}', label)}(?!\w)", scanner.rest, re.I) for form in (after, before)]
    positions = [match.start() if match else len(scanner.rest) for match in starts]
    found = {}
    for form in (after, before) if positions[0] <= positions[1] else (before, after):
        for name, words in names.items():
            if name not in found and (match := scanner.first(form.replace("{}", words))):
                size = number(match["n"])
                found[name] = round(size / 100, 12) if match["percent"] or abs(size) > 1 else size
    return found


def _horizon(scanner: Scanner, name: str) -> Settings:
    if match := scanner.first(AHEAD, r"next (?P<n>)(?P<unit>day|week|month|year)"):
        return {name: round(_count(match) * TRADING_DAYS[match["unit"].lower()])}
    return {}


def _count(span: re.Match[str]) -> float:
    return 0.5 if span["n"].lower().startswith("half") else number(span["n"] or "1")
