"""What others think of a company: short sellers, analysts who revise their estimates, and governance raters."""

from __future__ import annotations

from typing import Any

from agent.evidence.result import Result, Row
from agent.market.errors import NotFound
from agent.market.yahoo.api import YahooApi, moment

SHORT_INTEREST = {
    "shares_short": ("sharesShort", "shares"),
    "shares_short_prior_month": ("sharesShortPriorMonth", "shares"),
    "short_of_float": ("shortPercentOfFloat", "fraction"),
    "short_of_outstanding": ("sharesPercentSharesOut", "fraction"),
    "days_to_cover": ("shortRatio", "days"),
}
HORIZONS = {"0q": "current_quarter", "+1q": "next_quarter", "0y": "current_year", "+1y": "next_year"}
ESTIMATES = {"eps": "current"} | {f"eps_{days}_days_ago": f"{days}daysAgo" for days in (7, 30, 60, 90)}
REVISIONS = {"raised_in_30_days": "upLast30days", "cut_in_30_days": "downLast30days"}
RISKS = {
    "overall_risk": "overallRisk",
    "audit_risk": "auditRisk",
    "board_risk": "boardRisk",
    "compensation_risk": "compensationRisk",
    "shareholder_rights_risk": "shareHolderRightsRisk",
}


class Sentiment(YahooApi):
    def short_interest(self, symbol: str) -> Result:
        self._only_today("short interest")
        missing = f"The short interest of {symbol} was not found at Yahoo."
        summary, source = self._summary(symbol, "defaultKeyStatistics", missing)
        given = summary.get("defaultKeyStatistics") or {}
        figures = {field: _number(given, name) for field, (name, _) in SHORT_INTEREST.items()}
        if figures["shares_short"] is None:
            raise NotFound(missing)
        source.as_of = _day(given, "dateShortInterest")
        return Result(
            title=f"{symbol} short interest",
            values={"symbol": symbol, "date": source.as_of, **figures},
            units={field: unit for field, (_, unit) in SHORT_INTEREST.items()},
            source=source,
        )

    def estimate_revisions(self, symbol: str) -> Result:
        self._only_today("estimates")
        missing = f"Estimates for {symbol} were not found at Yahoo."
        summary, source = self._summary(symbol, "earningsTrend", missing)
        trends = (summary.get("earningsTrend") or {}).get("trend") or []
        rows = [row for trend in trends if trend["period"] in HORIZONS and (row := _revisions(trend))["eps"]]
        if not rows:
            raise NotFound(missing)
        return Result(
            title=f"{symbol} revisions of consensus EPS",
            values={"symbol": symbol},
            rows=rows,
            units=dict.fromkeys(ESTIMATES, "{currency}/share") | dict.fromkeys(REVISIONS, "count"),
            source=source,
            notes=["Consensus EPS is usually adjusted, not GAAP. Period ends are moved to the month's end."],
        )

    def governance_risk(self, symbol: str) -> Result:
        self._only_today("governance scores")
        missing = f"Governance scores of {symbol} were not found at Yahoo."
        summary, source = self._summary(symbol, "assetProfile,price", missing)
        about = summary.get("assetProfile") or {}
        scores = {field: _number(about, name) for field, name in RISKS.items()}
        if not any(scores.values()):
            raise NotFound(missing)
        source.as_of = _day(about, "governanceEpochDate")
        return Result(
            title=f"{symbol} governance risk",
            values={"symbol": symbol, "date": source.as_of, **scores},
            source=source,
            notes=["ISS's deciles within the company's index or region: 1 is the lowest risk, and 10 the highest."],
        )


def _revisions(trend: dict[str, Any]) -> Row:
    estimates, counts = trend.get("epsTrend") or {}, trend.get("epsRevisions") or {}
    return (
        {"key": HORIZONS[trend["period"]], "period_end": trend.get("endDate")}
        | {"currency": estimates.get("epsTrendCurrency")}
        # Yahoo writes 0 where there was no estimate.
        | {field: _number(estimates, name) or None for field, name in ESTIMATES.items()}
        | {field: _number(counts, name) for field, name in REVISIONS.items()}
    )


def _number(given: dict[str, Any], name: str) -> Any:
    """Some modules wrap their numbers even when they are asked not to."""
    value = given.get(name)
    return value.get("raw") if isinstance(value, dict) else value


def _day(given: dict[str, Any], name: str) -> str | None:
    return str(moment(seconds).date()) if (seconds := _number(given, name)) else None
