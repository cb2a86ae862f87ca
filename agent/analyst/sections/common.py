"""What many sections need."""

from __future__ import annotations

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from agent.analysis.net_debt import BRIDGE, DEDUCTED, SUBTOTALS
from agent.analyst.citing import cite, day, remark
from agent.analyst.fetcher import Fetcher
from agent.analyst.planning import Outcome
from agent.analyst.subjects import Subject
from agent.analyst.understanding.periods import DAYS_IN, MONTHS_IN, When
from agent.evidence.result import Evidence
from sandbox.vocabulary.measures import MEASURES

LONGEST_CLOSURE = timedelta(days=5)


class NoData(str):
    """The sentence that says what is lacking and why. A review gathers these into one line."""

    what: str
    reason: str

    def __new__(cls, what: str, reason: str) -> NoData:
        gap = super().__new__(cls, f"No data for {what}. {reason}")
        gap.what, gap.reason = what, reason
        return gap


def no_data(what: str, outcome: Outcome) -> str:
    return NoData(what, _reason(outcome))


def not_done(what: str, outcome: Outcome) -> str:
    return f"{what} could not be calculated. {_reason(outcome)}"


def _reason(outcome: Outcome) -> str:
    """Without its advice to a model."""
    advice = r"; search_symbols [^.]*| Try period=\w+\.| get_filing_table reads [^.]*\."
    return remark(re.sub(advice, "", outcome.error or "The provider returned nothing."))


def no_fiscal_dates(subject: Subject) -> str:
    return f"Prices of {subject} by fiscal period are not available from the built-in analyst. Name calendar dates."


def only_latest(when: When) -> str:
    return "The built-in analyst has only the latest of these, not those of the period named." if when.named else ""


def left_out(evidence: Evidence) -> str:
    excluded = evidence.result.values.get("excluded")
    return f"**Left out:** {remark(excluded)}. The notes say why." if excluded else ""


def net_debt_bridge(evidence: Evidence) -> str:
    """A table from debt to adjusted net debt. Nothing where that is the same as net debt."""
    values = evidence.result.values
    if values.get("adjusted_net_debt") in (None, values.get("net_debt")):
        return ""
    lines = ["| From debt to adjusted net debt | Amount |", "|---|--:|"]
    for line in BRIDGE:
        if (amount := cite(evidence, line)) and line in SUBTOTALS:
            lines.append(f"| **{MEASURES[line].label}** | **{amount.in_millions}** |")
        elif amount and values[line]:
            lines.append(f"| {'Less' if line in DEDUCTED else 'Plus'} {MEASURES[line].phrase} | {amount.in_millions} |")
    return "\n".join(lines)


def span(evidence: Evidence) -> str:
    values = evidence.result.values
    return f"from {day(values.get('start'))} to {day(values.get('end'))}"


def reach_back(when: When, end: date) -> date | None:
    """The day from which “the last three months” or “this year” counts."""
    if when.year_to_date:
        return date(end.year - 1, 12, 31)
    if when.recent is None:
        return None
    count, unit = when.recent
    months = count * MONTHS_IN.get(unit.removeprefix("last "), 0)
    if months and months == int(months):
        since_the_calendar_began = (end.year - 1) * 12 + end.month - 1
        return end - relativedelta(months=min(int(months), since_the_calendar_began))
    return date.fromordinal(
        max(
            1,
            end.toordinal() - round(count * DAYS_IN.get(unit.split()[-1], 1) * (1.45 if unit == "trading day" else 1)),
        )
    )


def window(fetcher: Fetcher, when: When, subject: Subject) -> dict[str, date | None]:
    """The `start` and `end` of a calculation. A recent stretch counts back from the last price that is held."""
    if when.whole_history:
        return {"start": date(1900, 1, 1)}
    if when.periods:
        first, last = when.periods[0], when.periods[-1]
        if len(when.periods) == 1 and not when.since and (when.until or when.at_end or first.day):
            return {"end": last.last}
        return {"start": first.first, "end": None if when.since and len(when.periods) == 1 else last.last}
    if not when.named:
        return {}
    prices = None if subject.is_portfolio else fetcher.one("get_price_history", symbol=subject.symbol).evidence
    return {"start": reach_back(when, date.fromisoformat(prices.result.rows[-1]["key"]) if prices else fetcher.today)}
