"""The shapes of economic series and of the yield curve, and the units of the usual series."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from agent.evidence.result import Result, Row, Source
from agent.market.errors import NotFound
from agent.market.prices import between
from agent.saved_settings import WHERE
from sandbox.vocabulary.scales import power_of

MONTHS, YEARS = (1, 1.5, 2, 3, 4, 6), (1, 2, 3, 5, 7, 10, 20, 30)
MATURITIES = {f"month_{n}".replace(".", "_"): n / 12 for n in MONTHS} | {f"year_{n}": float(n) for n in YEARS}


@dataclass(frozen=True)
class Description:
    """`units` is in FRED's words."""

    title: str
    units: str


# FRED's keyless downloads carry neither a title nor units.
USUAL_SERIES = {
    "GDP": Description("US gross domestic product, nominal, annual rate", "Billions of Dollars"),
    "GDPC1": Description("US real gross domestic product (GDP), annual rate", "Billions of Chained Dollars"),
    "A191RL1Q225SBEA": Description("US real GDP growth on the quarter, annualised", "Percent"),
    "CPIAUCSL": Description("US consumer price index (CPI), inflation", "Index"),
    "CPILFESL": Description("US core consumer price index (CPI), inflation less food and energy", "Index"),
    "PCEPI": Description("US PCE price index, inflation", "Index"),
    "PCEPILFE": Description("US core PCE price index, inflation less food and energy", "Index"),
    "PPIACO": Description("US producer price index (PPI), all commodities", "Index"),
    "UNRATE": Description("US unemployment rate", "Percent"),
    "CIVPART": Description("US labor force participation rate", "Percent"),
    "PAYEMS": Description("US nonfarm payrolls, jobs, employment", "Thousands of Persons"),
    "ICSA": Description("US initial jobless claims, weekly", "Number"),
    "INDPRO": Description("US industrial production", "Index"),
    "RSAFS": Description("US retail and food service sales, monthly", "Millions of Dollars"),
    "HOUST": Description("US housing starts, annual rate", "Thousands of Units"),
    "CSUSHPINSA": Description("Case-Shiller US national home price index", "Index"),
    "UMCSENT": Description("University of Michigan consumer sentiment", "Index"),
    "M2SL": Description("US M2 money supply", "Billions of Dollars"),
    "USREC": Description("US recession indicator (NBER): 1 in a recession", "+1 or 0"),
    "FEDFUNDS": Description("Effective federal (Fed) funds interest rate, monthly", "Percent"),
    "DFF": Description("Effective federal (Fed) funds interest rate, daily", "Percent"),
    "SOFR": Description("Secured overnight financing rate", "Percent"),
    "DTB3": Description("3-month Treasury bill rate, discount basis", "Percent"),
    "DGS1MO": Description("1-month Treasury yield", "Percent"),
    "DGS3MO": Description("3-month Treasury yield", "Percent"),
    "DGS6MO": Description("6-month Treasury yield", "Percent"),
    **{f"DGS{years}": Description(f"{years}-year Treasury yield", "Percent") for years in YEARS},
    "DFII10": Description("10-year real (TIPS) yield", "Percent"),
    "T10Y2Y": Description("10-year less 2-year Treasury spread", "Percent"),
    "T10Y3M": Description("10-year less 3-month Treasury spread", "Percent"),
    "T10YIE": Description("10-year breakeven inflation rate", "Percent"),
    "MORTGAGE30US": Description("US 30-year fixed mortgage rate", "Percent"),
    "AAA": Description("Moody's Aaa corporate bond yield", "Percent"),
    "BAA": Description("Moody's Baa corporate bond yield", "Percent"),
    "BAMLH0A0HYM2": Description("US high-yield credit spread, option-adjusted", "Percent"),
    "VIXCLS": Description("Cboe volatility index (VIX)", "Index"),
    "DTWEXBGS": Description("Broad US dollar index", "Index"),
    "DCOILWTICO": Description("WTI crude oil price", "Dollars per Barrel"),
    "DCOILBRENTEU": Description("Brent crude oil price", "Dollars per Barrel"),
}


def unit_and_scale(units: str) -> tuple[str | None, Decimal]:
    """Our unit for FRED's, and the factor between them. Units that are not known for certain are left as published."""
    units = units.lower()
    if units.startswith("percent"):
        return "fraction", Decimal("0.01")
    if units.startswith("index"):
        return "points", Decimal(1)
    scaled = re.fullmatch(r"(thousands|millions|billions) of (.+)", units)
    scale, counted = (10 ** power_of(scaled[1]), scaled[2]) if scaled else (1, units)
    if re.fullmatch(r"(chained )?(\d{4} )?(u\.?s\.? )?dollars( per \w+)?", counted):
        return "USD", Decimal(scale)
    if counted in ("persons", "units", "number"):
        return "count", Decimal(scale)
    return None, Decimal(1)


def series_result(
    series_id: str,
    observations: dict[str, str],
    about: Description | None,
    dates: tuple[date | None, date | None],
    source: Source,
) -> Result:
    """`observations` maps a date to its value as published. A gap, which is empty or a dot, has no row."""
    unit, scale = unit_and_scale(about.units) if about else (None, Decimal(1))
    known = {day: float(Decimal(text) * scale) for day, text in sorted(observations.items()) if text not in ("", ".")}
    rows: list[Row] = between([{"key": day, "value": value} for day, value in known.items()], *dates)
    if not rows:
        raise NotFound(f"{series_id} has no observations for those dates.")
    units = {"value": unit} if unit else {}
    if unit in ("points", "USD", "count") and all(day.endswith("-01") for day in known):
        units["change_on_year"] = "fraction"
        for row in rows:
            before = known.get(f"{int(row['key'][:4]) - 1}{row['key'][4:]}", 0)
            row["change_on_year"] = row["value"] / before - 1 if before > 0 else None
    if about is None:
        note = "Values are as FRED publishes them, in units unknown here: perhaps percent, thousands or billions."
        note += f" With FRED_API_KEY set, the units are read. {WHERE}"
    else:
        note = f"FRED's units are {about.units}; " + ("values are as published." if scale == 1 else "converted here.")
    latest = dict(rows[-1])
    source.as_of = latest.pop("key")
    return Result(
        title=about.title if about else series_id,
        values={"series_id": series_id, "date": source.as_of, **latest},
        rows=rows,
        units=units,
        source=source,
        notes=[note, "A date is the start of the period that it describes."],
    )
