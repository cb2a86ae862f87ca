"""Words that name a symbol, and words that add nothing to a question."""

ALIASES = {
    r"s&p ?500(?: index)?|s&p|sp500|spx": "^GSPC",
    r"nasdaq[ -]100": "^NDX",
    r"nasdaq composite|the nasdaq": "^IXIC",
    r"dow jones(?: industrial average)?|the dow": "^DJI",
    r"vix": "^VIX",
    r"bitcoin|btc(?!-)": "BTC-USD",
    r"ethereum": "ETH-USD",
    r"(?<!\w )gold|(?<=of )gold": "GC=F",
    r"google|alphabet": "GOOGL",
    r"facebook": "META",
    r"tsmc": "TSM",
    r"3m(?: company)?": "MMM",
}

# Leaving any of these out of a question does not change what it asks.
FILLER = frozenset(
    """
    10-k 10-q a about according across again all also am amount an analyse analysis analyze and annual annualised
    annualized annually answer any approximately are as assume assuming at attached attachment based be been
    between big billion billions both brief bring brought build by calculate can chart charts check common company
    company's compute consolidated could create current currently did display do does doing dollar dollars draw during
    each exactly express expressed fetch figure figures file filed files filing filings find fiscal for from full
    gaap generate generated get give given go going had has have having held hello hey hi hold how i i'd if in include
    including instead into is it it's its just kindly know large last latest let let's level like list look looks made
    make many me method million millions more much my need now number numbers of ok okay on one or our over percent
    percentage perform period please plot plus post posted prepare printed produce provide pull quick really recent
    recently recorded remind report reported right rounded s same see share shares sheet should show size so some
    spend spending spent split-adjusted stand stands stock stock's stocks symbol table take tell terms than thank
    thanks that the their them then there these they thin this those ticker to today today's too total trend uploaded
    us usd use used using value values want was we were what what's whats which while with work would write year
    yearly years you your
    """.split()  # noqa: SIM905
)

# These add nothing to most questions, but change a look-up: “cash ratio”, “taxes paid”, “EPS estimate”, “daily return”.
NARROWING = frozenset(
    """
    daily data estimate expense expenses model most out paid pay rate ratio record run state under up when where
    """.split()  # noqa: SIM905
)

SUPERLATIVES = {
    **dict.fromkeys(("highest", "largest", "biggest", "greatest", "fastest", "widest", "strongest", "best"), "highest"),
    **dict.fromkeys(("lowest", "smallest", "slowest", "weakest", "worst"), "lowest"),
}

# Capitals that are more often a term than a ticker. `$AI` names the ticker.
TERMS = frozenset(
    """
    A I AI API ARPU ARR BPS CEO CFO COO CPI CSV DPS ESG ETF EU EUR EV FED FX GAAP GBP GDP GPU IPO IRR IFRS JPY KPI M&A
    MD&A NAV NPV OK PDF PEG ROI ROIC SEC UK US USA USD WACC XLSX
    """.split()  # noqa: SIM905
)
