"""The words that ask for a backtest, a factor regression or a stress test, and what they say of each.

A word left unread could be part of the rule or the scenario, so nothing else is looked for in such a question.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from agent.analyst.understanding.scanner import NUMBER, Scanner, number
from agent.analyst.understanding.settings import AMOUNT, Settings, amount
from agent.analyst.understanding.trading_rules import AVERAGE, CROSS, SWEEP, take_rule
from sandbox.vocabulary.currencies import SIGN_CHARACTERS

EVERY = (
    r"(?:(?:(?:once )?an?|per|each|every) |/)?"
    r"(?P<every>da(?:ily|y)|week(?:ly)?|month(?:ly)?|quarter(?:ly)?|year(?:ly)?|annual(?:ly)?)"
)
PERIODS = {"d": "daily", "w": "weekly", "m": "monthly", "q": "quarterly", "y": "yearly", "a": "yearly"}
# A name that an earlier step has struck out, a ticker, or one word.
NAME = r"(?:the )?(?P<name>\0+|\^?[a-z][\w.=-]*(?<!\.))"
COSTS = r"(?:(?:trading|transaction) )?(?:costs?|fees|commissions?|slippage)"
HOLDINGS = (
    r"portfolio|holdings|positions|mix|allocation|basket|stocks|etfs?|funds?|assets|names|equal(?:ly)?[ -]weight\w*"
    r"|equally|equal parts|weights?|weighted|run|fared?|perform(?:ed|ance)?|held up|hold up|happens?|happened|results?"
)
EPISODES = {
    "ltcm_1998": r"ltcm|1998|russian?(?: default)?",
    "dot_com": r"dot[ -.]?com|tech (?:bubble|bust)|2000(?: ?- ?(?:20)?02)?",
    "financial_crisis": (
        r"(?:2007 ?- ?(?:20)?09 |2008 )?(?:(?:global |great )?financial crisis|gfc|great recession)|2008"
        r"(?: ?- ?(?:20)?09)?"
    ),
    "euro_crisis": r"(?:2011 )?euro(?:pean|zone)?(?: debt)? crisis|2011",
    "china_2015": r"2015(?: ?- ?(?:20)?16)?",
    "late_2018": r"(?:late |q4 )?2018",
    "covid": r"(?:(?:march )?2020 )?(?:covid(?:-19)?|pandemic|coronavirus)|(?:march )?2020",
    "inflation_2022": r"2022(?: inflation| rate hikes?)?",
    "tariffs_2025": r"(?:(?:april )?2025 )?tariffs?|(?:april )?2025",
}
DOWN = (
    r"falls?|fell|drops?|dropped|crash(?:es|ed)?|declines?|declined|loses?|lost|sinks?|tanks?|down|cuts?|sell-?off"
    r"|correction|decrease"
)
UP = r"rises?|rose|jumps?|jumped|gains?|gained|rall(?:y|ies)|climbs?|up|hikes?|increases?|spikes?"
SIZE = rf"(?P<n>[+]?(?:{NUMBER})) ?(?P<unit>%|percent|bps?|basis points?|(?:percentage )?points?)"
DRIVERS = {
    "market": r"(?:the )?(?:stock |equity )?markets?|stocks|equities",
    "rates": r"(?:interest |treasury |bond )?(?:rates?|yields?)",
    "CL=F": r"(?:crude )?oil(?: prices?)?",
}
_DRIVER = "|".join(f"(?:{words})" for words in DRIVERS.values())
# Filler elsewhere, but left over in a backtest these are part of a rule that was not understood.
PART_OF_A_RULE = r"annually|yearly|quarterly|daily|when|out|under|up|most|[<>]=?"
WATCHED = re.compile(r"\b(?:when(?:ever)?|if|while|unless) (?:the )?$", re.IGNORECASE)

# “What would $10,000 put into AMZN in 2015 be worth?” With no date it asks about the future.
PAST_PURCHASE = (
    rf"(?=.{{0,120}}(?:\b(?:19|20)\d\d\b| ago\b))(?!.{{0,120}}(?:crisis|gfc|crash|covid|pandemic|repeat))"
    rf"(?:if i(?:'d| had)? (?:bought|invested|put) [{SIGN_CHARACTERS}]\d"
    rf"|would [{SIGN_CHARACTERS}]\d.{{0,80}} (?:be|been) worth)"
)
BACKTEST = (
    rf"back[ -]?test\w*|dollar[ -]cost[ -]averag\w+|dca\b|(?:{SWEEP}).{{0,40}}(?:{AVERAGE}|{CROSS})(?!\w)"
    r"|(?:crossover|cross|momentum|rotation|rsi|macd|average|[se]ma|breakout|bands?|trend[ -]following) "
    r"(?:trading )?strategy"
    rf"|(?:would|had|test|simulate).{{0,80}}(?:crossover|golden cross|rebalanc(?:ed|ing)|(?:buy|bought).{{0,30}} when)"
    rf"|(?:invest\w*|put\w*|sav\w+) [{SIGN_CHARACTERS}][\d,]+k? "
    r"(?:(?:a|per|each|every) (?:week|month|quarter|year)|monthly)"
    rf"|{PAST_PURCHASE}"
)
FACTORS = (
    r"(?<!risk )factor (?:exposure|loading|regression|model|analysis|tilt|attribution|beta|decomposition)s?|fama|ff[35]"
    r"|(?:three|five|six|[356])[ -]factors?|capm (?:alpha|regression)|(?:which|what) factors "
    r"(?:drive|explain)\w* .{0,40}returns"
    r"|(?:expos(?:ure|ed)|tilt(?:ed)?|load(?:ing|s)?) (?:\S+ ){0,3}(?:to|towards?|on) (?:the )?"
    r"(?:value|size|momentum|small[ -]caps?)"
    r"|(?:value|size|momentum) (?:tilt|factor|loading)s?|growth tilt|(?<=risk and )(?:its )?factors"
)
STRESS = (
    r"(?<!'s )stress[ -]?test\w*\b(?! results)|stress (?:my|the|this)"
    rf"|(?:if|when) (?:{_DRIVER}|(?:the )?\0+) (?:goes |go |went )?(?:{DOWN}|{UP})(?: by)? {SIZE}"
    rf"|(?:portfolio|holdings).{{0,60}}(?:if \S+ (?:{DOWN}) |\d ?% (?:market )?(?:crash|drop|fall))"
    rf"|if \S+ (?:{DOWN})(?: by)? \d.{{0,60}}(?:portfolio|holdings)"
    r"|would .{0,80}(?:(?:in|during|through|repeat of) (?:the |a "
    r"|another )?(?:\d{4} )?(?:global )?(?:financial crisis|gfc"
    r"|covid|pandemic|dot[ -]?com|crash)"
    r"|(?:fared?|h[eo]ld up|los[et]) (?:in|during) (?:2008|2020|2022))"
)


def backtest(scanner: Scanner) -> Settings:
    purchase = re.search(PAST_PURCHASE, scanner.rest, re.IGNORECASE)
    found = _money(scanner)
    if purchase:
        found |= {"purchase": True, "cost_bps": 0.0}
        scanner.take("put|ago")
    if scanner.take(rf"(?:no|zero|without|ignoring|before)(?: any)? {COSTS}|cost[ -]free|frictionless"):
        found["cost_bps"] = 0.0
    elif cost := scanner.first(
        rf"{COSTS}(?: of| at|:)? {SIZE}(?: (?:per|a) trade)?",
        rf"{SIZE}(?: (?:of|in))? (?:{COSTS}(?: (?:per|a) trade)?|(?:per|a) trade)",
        rf"(?P<n>{NUMBER}) ?(?P<unit>bps?|basis points?)",
    ):
        found["cost_bps"] = round(10_000 * _fraction(cost), 6)
    if scanner.take(r"no interest(?: on cash)?|cash (?:at zero|earn(?:s|ing) nothing)"):
        found["cash_rate"] = 0.0
    elif rate := scanner.first(
        rf"cash (?:at|earn(?:s|ing)|yield(?:s|ing)|rate(?: of)?) {SIZE}", rf"{SIZE}(?: interest)? on cash"
    ):
        found["cash_rate"] = _fraction(rate)
    if scanner.take(r"(?:trad\w+ )?(?:at|on) the same (?:day's )?(?:close|day)|no (?:delay|lag)"):
        found["delay"] = 0
    elif scanner.take(r"(?:trad\w+ )?(?:at|on) the next (?:day's )?(?:close|day)"):
        found["delay"] = 1
    if band := scanner.first(
        rf"{SIZE} (?:rebalancing |drift )?(?:bands?|drift|threshold)", rf"(?:when \w+ )?drifts?(?: by)? {SIZE}"
    ):
        found["band"] = _fraction(band)
    against = (
        r"(?:(?:and )?compared?(?: it)? (?:to|with|against)|against|versus|vs\.?|beat(?:en)?"
        r"|benchmark(?:ed)?(?: of| is| to| against|:)?)"
    )
    holding = r"(?:a |just )?(?:buy(?:ing)?[ -](?:and|&)[ -]hold(?:ing)?|holding)"
    if scanner.take(rf"{against} {holding}(?! (?-i:[A-Z]{{2}})| (?:the )?\0)"):
        found["against_holding"] = True
    elif market := scanner.first(rf"{against}(?: {holding})? (?!\d){NAME}"):
        found["benchmark"] = _named(scanner, market)
    if scanner.take(r"(?:never|no|without|not) rebalanc\w+|buy(?:ing)?[ -](?:and|&)[ -]hold(?:ing)?"):
        found["rebalance"] = "never"
    elif every := scanner.first(rf"(?:rebalanc|check)\w+(?: it)? {EVERY}", rf"{EVERY} rebalanc\w+"):
        found["rebalance"] = PERIODS[every["every"][0].lower()]
    if scanner.take(r"inverse[ -]vol(?:atility)?(?:[ -]weight\w*)?"):
        found["weighting"] = "inverse_volatility"
    if rule := take_rule(scanner):
        found["rule"] = rule
    if (
        "rebalance" not in found
        and "rank_by" in rule
        and (every := scanner.first(rf"(?<!last )(?<!past )(?<!this ){EVERY}"))
    ):
        found["rebalance"] = PERIODS[every["every"][0].lower()]
    found |= _weights(scanner)
    scanner.take(
        rf"back[ -]?test\w*|test(?:ing)?|try|simulate|(?:trading )?strateg(?:y|ies)|rules?|system|{HOLDINGS}"
        r"|rebalanc\w+"
        r"|dollar[ -]cost[ -]averag\w+|dca|invest\w*|buy(?:s|ing)?|bought|long|own(?:ing)?|enter(?:s|ing)?|simple"
        r"|worked"
        r"|(?:with )?dividends(?: reinvested)?|(?:total |yearly )?return(?:s|ed)?|cagr|sharpe(?: ratio)?|"
        r"(?:max(?:imum)? )?drawdowns?"
        r"|trades|worth|starting|historical|well|i'd"
    )
    return found


def factors(scanner: Scanner) -> Settings:
    found = _weights(scanner)
    models = {
        "ff5_momentum": r"momentum|(?:six|6)[ -]factors?",
        "ff5": r"ff5|(?:five|5)[ -]factors?",
        "ff3": r"ff3|(?:three|3)[ -]factors?",
        "capm": "capm",
    }
    if named := [model for model, words in models.items() if scanner.take(words)]:
        found["model"] = named[0]
    if frequency := scanner.first("monthly|daily"):
        found["frequency"] = frequency[0].lower()
    scanner.take(
        r"fama(?:[ /-](?:and |& )?french)?(?:'s)?|factors?|expos(?:ures?|ed)|load(?:ings?|s)?|regress\w*|tilt"
        r"(?:s|ed)?|model"
        r"|attribution|betas?|alpha|decomposition|drives?|explains?|returns?|size|growth|small[ -]caps?|towards?"
        rf"|rolling|{HOLDINGS}"
    )
    return found


def stress(scanner: Scanner) -> Settings:
    """Each of `shocks` is what moves, as a driver's name or in the question's words, and by how much."""
    shocks = []
    what, direction = rf"(?:(?P<driver>{_DRIVER})|{NAME})", rf"(?:(?P<down>{DOWN})|{UP})"
    for pattern in (
        rf"{what} (?:goes |go |went |is |are )?{direction}(?: by| of)? {SIZE}",
        rf"{SIZE} {direction} (?:in|of) {what}",
        rf"{SIZE} {what} {direction}",
        rf"{what}(?P<down>(?!))? (?=[+-]){SIZE}",
        rf"{SIZE} (?P<down>crash|sell-?off|correction)(?P<driver>)",
    ):
        while match := scanner.first(pattern):
            driver = match["driver"]
            known = next((name for name, words in DRIVERS.items() if re.fullmatch(words, driver or "", re.I)), "market")
            move = -abs(_fraction(match)) if match["down"] else _fraction(match)
            shocks.append((_named(scanner, match) if driver is None else known, move))
    found = _weights(scanner) | ({"shocks": shocks} if shocks else {})
    # A year within dates of the user's own is not the name of an episode.
    has_dates = scanner.mentions(r"(?:from|between) .{0,20}\d{4}\S{0,6} (?:to|and|until) .{0,20}\d{4}|since \d{4}")
    if not has_dates and (episodes := [name for name, words in EPISODES.items() if scanner.take(words)]):
        found["episodes"] = episodes
    if worth := scanner.first(AMOUNT):
        found["portfolio_value"] = amount(worth)
    scanner.take(
        r"stress(?:[ -]?test\w*)?|scenarios?|shocks?|crash(?:es)?|cris[ie]s|bust|bubble|bear markets?|sell-?offs?"
        r"|through"
        rf"|against|under|past|historical|episodes?|repeat|another|los[et]|style|like|worth|affect\w*|impact|{HOLDINGS}"
    )
    return found


STUDIES: dict[str, tuple[str, Callable[[Scanner], Settings]]] = {
    "backtest": (BACKTEST, backtest),
    "factors": (FACTORS, factors),
    "stress": (STRESS, stress),
}


def _money(scanner: Scanner) -> Settings:
    found: Settings = {}
    verb = r"(?:(?P<out>withdraw\w*|tak(?:e|ing) out)|add\w*|contribut\w+|sav\w+|put(?:ting)?)"
    if paid := scanner.first(
        rf"(?:{verb}(?: of)? )?{AMOUNT} ?{EVERY}(?: (?P<late>withdrawals?)| contributions?)?",
        rf"{EVERY} {verb}(?: of)? {AMOUNT}",
    ):
        found["contribution"] = amount(paid) * (-1 if paid["out"] or paid.groupdict().get("late") else 1)
        found["contribution_every"] = PERIODS[paid["every"][0].lower()]
    if first := scanner.first(
        rf"(?:(?:start\w*|initial\w*)(?: capital| investment| balance)?(?: with| of| from)? )?{AMOUNT}(?: initial\w*)?"
    ):
        found["initial"] = amount(first)
    return found


def _weights(scanner: Scanner) -> Settings:
    """In the order of the symbols, as 60/40 or as a percentage beside each."""
    if mix := re.search(r"(?<![\w/.-])\d{1,2}(?:/\d{1,2})+(?![\w/])", scanner.rest):
        shares, spans = [int(share) for share in mix[0].split("/")], [mix.span()]
    else:
        found = list(re.finditer(r"(?<![\w.-])(\d{1,3}(?:\.\d+)?) ?%", scanner.rest))
        shares, spans = [float(each[1]) for each in found], [each.span() for each in found]  # type: ignore[misc]
    if abs(sum(shares) - 100) > 0.11:
        return {}
    for span in spans:
        scanner.strike(*span)
    scanner.rest = re.sub("(?<=[A-Z])/(?=[A-Z])", " ", scanner.rest)  # As in 70/30 VTI/BND.
    return {"weights": [share / sum(shares) for share in shares]}


def _named(scanner: Scanner, match: re.Match[str]) -> str:
    """A name as it is written. It is looked up later, and is not one of the question's subjects."""
    scanner.set_aside.add(match.start("name"))
    return scanner.question[slice(*match.span("name"))]


def _fraction(size: re.Match[str]) -> float:
    return round(number(size["n"]) / (10_000 if size["unit"].lower().startswith("b") else 100), 10)
