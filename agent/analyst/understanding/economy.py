"""Words that ask for a Treasury yield or an economic series, and the tool call that gives each."""

from __future__ import annotations

from agent.analyst.understanding.scanner import COUNT, Scanner, number
from agent.analyst.understanding.settings import Settings

SERIES = {
    r"inflation|cpi|consumer price index": "CPIAUCSL",
    r"unemployment|jobless": "UNRATE",
    r"fed(?:eral)? funds": "FEDFUNDS",
    r"real gdp": "GDPC1",
    r"gdp": "GDP",
    r"(?:non-?farm )?payrolls": "PAYEMS",
}
TENOR = rf"({COUNT}|thirty|twenty)[ -](year|month)s?"
TREASURIES = (
    rf"treasur(?:y|ies)(?! stock| shares)|t-?(?:bill|note|bond)s?|ust|yield curve|2s10s|{TENOR} (?:bond )?yield"
)
ASKS = rf"(?=(?:{TREASURIES}|{'|'.join(SERIES)})\b)|(?<=the )(?={TENOR}(?: at)?\??$)"


def settings(scanner: Scanner) -> Settings:
    """`series` are FRED's ids, and `tenors` the fields of the yield curve."""
    series = [name for words, name in SERIES.items() if scanner.take(words)]
    curve = scanner.mentions(TREASURIES) or not series
    counts = {"twenty": "20", "thirty": "30"}
    spans = scanner.take(rf"(?<!last )(?<!past ){TENOR}") if curve else []
    tenors = [f"{span[2].lower()}_{number(counts.get(span[1].lower(), span[1])):g}" for span in spans]
    tenors += ["spread_10y_2y"] if scanner.take("2s10s|spread|inverted") else []
    scanner.take(rf"{TREASURIES}|yield(?:s|ing)?|rates?|bonds?|notes?|bills?|u\.?s\.?|interest")
    return {"series": series, "curve": curve, "tenors": tenors}
