"""The words that ask for each topic, and the other patterns by which a question is read."""

import re

from agent.analyst.understanding import economy, modelling, settings
from agent.analyst.understanding.words import SUPERLATIVES
from sandbox.vocabulary.currencies import SIGN_CHARACTERS
from sandbox.vocabulary.measures import MEASURES

# Calculations are found first, as each decides what the numbers in the question mean.
CALCULATIONS = {
    "option": (r"(?=(?:calls?|puts?|black[ -]scholes|option|implied vol\w*)\b)", settings.option),
    "model": (modelling.ASKS, modelling.settings),
    "dcf": (r"dcf|discounted[ -]cash[ -]flows?|(?:intrinsic|fair) value", settings.valuation),
    "optimisation": (
        r"optimi[sz]\w+|optimal|efficient frontier|mean[ -]variance|rebalance|(?=max\w*[ -]sharpe|min\w*[ -]variance)",
        settings.optimisation,
    ),
    "garch": (r"garch(?: ?\(1, ?1\))?|(?=volatility forecast|forecast (?:\S+ ){0,2}volatility)", settings.garch),
    "simulation": (r"monte[ -]?carlo(?! var)(?: simulations?)?|simulat(?:e|ion)(?! var)", settings.simulation),
    "economy": (economy.ASKS, economy.settings),
}
INDICATORS = {
    "rsi": r"rsi|relative strength(?: index)?|overbought|oversold",
    "macd": r"macd(?: line)?(?: ?\(12, ?26, ?9\))?|signal line",
    "ema": r"ema|exponential moving average",
    "sma": r"sma|(?:simple )?moving averages?",
    "bollinger_bands": r"bollinger(?: bands?)?",
    "atr": r"atr|average true range",
    "adx": r"adx",
}
TOPICS = {
    "review": r"review|overview|deep[ -]dive|research|tell me about|comprehensive|full analysis"
    r"|(?:report|analysis) (?:on|of)|^analy[sz]e"
    r"|run-?down|snapshot|tear ?sheet|thoughts|lowdown|write-?up",
    "comparison": r"compar(?:e|ed|ing|ison)|versus|vs\.?|against|relative to|comps|side by side",
    "fundamentals": r"fundamentals?|financials|(?:financial|income) statements?|financial (?:health|performance)"
    r"|balance sheet|cash[ -]?flows?(?: statement)?",
    "valuation": r"valuation|key metrics|multiples|ratios",
    "technicals": r"technicals?(?: indicators?)?|indicators|momentum",
    "profile": r"profile|business|sector|industry|(?<=what )does(?= \S+(?: \S+)? do\b)",
    "peers": r"peers?|competitors?|rivals|who(?= are .{0,40}(?:peers|competitors|rivals))",
    "news": r"news|headlines",
    "risk": r"risk(?:y|iness)?(?: metrics| measures| profile)?(?! factors)",
    "return": r"(?:total |price )?returns?|returned|perform(?:ed|ance)|gain(?:ed)?",
    "price": r"(?:adjusted )?clos(?:e|ed|ing)(?: price)?|prices?(?: history)?|quote"
    r"|(?<!insider )(?<!senate )(?<!house )(?<!congress )(?<!congressional )"  # Their trades are no price.
    r"trad(?:e|es|ed|ing)(?= at| on|\?|$)|(?<=stock )(?:at|chart)(?=\W*$)",
    "files": r"summari[sz]e|summary|describe|read|contents?|contains?",
}
RISK_FACTORS = r"(?:(?:key|main|top|biggest) )?risk factors?(?! (?:exposure|model|loading))|item 1a"
REDLINE = (
    r"(?:anything )?new|chang\w+|add(?:ed)?|removed|diff(?:er\w*)?|redline|compar\w+|vs\.?|versus"
    r"|(?:since )?(?:the )?(?:last|prior|previous) year(?:'?s)?(?= |\W*$)(?<!in last year)(?<!in last year's)"
)
PERFORMANCE = (
    r"(?:time|money|dollar)[ -]weighted(?: (?:rate of )?returns?)?|twr|x?irr|mwr|internal rate of return"
    r"|(?:un)?reali[sz]ed (?:(?:and|or) unreali[sz]ed )?(?:gains?|profits?|loss(?:es)?)(?: (?:and|or) loss(?:es)?)?"
)
# Of a company, these would be lines of its statements.
OWN_RESULTS = (
    r"(?:dividend )?income|dividends?|fees|commissions|profits?|p&l|gains|(?:make|made|earn|earned|lose|lost)"
    r"(?: money)?|paid|pay|received?|(?:beat(?:en|ing)?|(?:out|under)perform\w*)(?: the market)?"
    r"|contribut\w+(?: (?:the )?most)?"
)
OWN_PORTFOLIO = r"my (?:\S+ ){0,2}(?:portfolio|account|investments|transactions|trades)|(?:did|have|am) i"
CHANGE = (
    r"growth rates?|grow(?:th|n|s)?|grew|increased?|decreased?|changed?|rise|rose|fall|fell|drop(?:ped)?|declined?|fast"
    r"|growing|shr[iau]nk|jump(?:ed)?|improv\w+|moved?|add(?:ed)?(?= between| since)"
    r"|(?:go|gone|went|is|was) (?:up|down)|up or down|(?:up|down)(?= (?:in|since|this|ytd|over))"
    r"|(?<=how )far"
    r"|yoy|y/y|year[ -]o(?:ver|n)[ -]year|(?:(?:from|over|on|versus|vs|compared (?:to|with)) )?"
    r"(?:a year (?:earlier|ago|before)|(?<=vs )last year|(?<=from )last year|"
    r"(?<=compared to )last year|the (?:prior|previous) year|the year before)"
)
SPLIT_ADJUSTED = (
    r"(?:adjusted|adjusting|allowing) for (?:the |its |later |all )?(?:\d{4} )?(?:\d+-for-\d+ )?(?:stock )?splits?"
    r"|split[ -]adjusted|post[ -]split|on today's share (?:count )?basis"
)
TICKER = r"\^[A-Z]{2,6}|[A-Z]{2,6}=[XF]|[A-Z]{1,5}(?:-[A-Z]{1,3})?(?:\.[A-Z]{1,2})?|\d{4,6}\.[A-Z]{1,2}"
TARGETS = (
    rf"(?P<percent>\d{{1,3}}(?:\.\d{{1,4}})?) ?% (?:in |to |of )?(?P<symbol>(?-i:{TICKER})|cash)",
    rf"(?P<symbol>(?-i:{TICKER})|cash):? (?:at |to )?(?P<percent>\d{{1,3}}(?:\.\d{{1,4}})?) ?%",
)
ASKS_FOR_TRADES = r"re-?balanc(?:e|ing)|(?:what |which )?trades(?: (?:would |will )?(?:get|bring|take|reach))?"
# “Which has the highest” ranks companies. “Its highest close” and “which year had the highest” search through time.
WHICH_COMPANY = re.compile(
    rf"\b(?:which|who)\b(?:(?!year|quarter|month|day)[^?]){{1,80}}?\b({'|'.join(SUPERLATIVES)})\b(?! recent)",
    re.IGNORECASE,
)
EARNINGS = (
    r"earnings (?:note|report|review|results|recap|summary|update)|(?:latest|recent|last) earnings(?! per)"
    r"|results|recap"
)
# In a question that asks for a summary, these are the results and not net income.
BARE_EARNINGS = r"(?<!to )(?<!retained )(?<![-/])earnings(?! per| growth| yield| before| calls?)"
HOW_IT_DID = (
    r"\bhow (?:did|has|have|is|was|were|are)\b.{0,60}\b(?:do|done|doing|perform(?:ing)?|go|quarter|q[1-4]|year)\b"
)
# After one of these, an unknown word names something: “revenue in Japan”, “how much did Acme earn”.
NAMING = re.compile(
    r"(?:\b(?:in|from|for|of|off|on|by|to|at|and|or|with|vs\.?|versus|against|than|about|did|does|is|has|was|its|their)"
    r"|'s|,) (?:the |its |their )?$",
    re.IGNORECASE,
)
WORD = re.compile(rf"[{SIGN_CHARACTERS}^]?[^\W_](?:[\w&=%]|[-./,'](?=\w)(?!s\b))*")
NEW_QUESTION = re.compile(
    r"(?:[?;!.,]| and| also) (?=(?:who|why|what|when|which|where|how|should|is|will|does|do|can)\b)", re.IGNORECASE
)

_SPELLED = [
    *TOPICS.values(),
    CHANGE,
    EARNINGS,
    *INDICATORS.values(),
    *SUPERLATIVES,
    *(m.label for m in MEASURES.values()),
]
KNOWN_WORDS = frozenset(re.findall(r"(?<![\w\])])[a-z]{4,}(?!\[|\(\?:\w+\|)", " ".join(_SPELLED).lower()))
