"""Whether one provider's answer falls short of the question, and whether another's is better."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import Any

from agent.evidence.result import Result
from sandbox.vocabulary.measures import STATEMENTS
from sandbox.vocabulary.notes import of_kind

# The next period's length, and the time allowed to file its report.
DAYS_UNTIL_OVERDUE = {"annual": 365 + 135, "quarter": 91 + 100, "ttm": 91 + 100}
# Providers differ this much on when a period ended, and markets close for about this long.
DAYS_OF_SLACK = {"period_end": 20, "key": 10}
SERIES = ("price_history", "dividends", "splits")


def shortfall(capability: str, question: Mapping[str, Any], answer: Result, today: date) -> str:
    """Why the next provider should be asked too. Empty if the answer is whole."""
    if capability not in (*STATEMENTS, *SERIES) or not answer.rows:
        return ""
    name = answer.source.provider
    if flaws := of_kind(answer.notes, "capped", "suspect", "stale"):
        return f"From {name}: {flaws[0]}"
    first, last = _span(answer)
    if capability in STATEMENTS:
        if (today - last).days > DAYS_UNTIL_OVERDUE[question["period"]]:
            return f"The latest period from {name} ended on {last}."
        if len(answer.rows) < question["limit"]:
            return f"Of the {question['limit']} periods asked for, {name} has {len(answer.rows)}."
    elif capability == "price_history":
        late = question.get("start") and (first - question["start"]).days > DAYS_OF_SLACK["key"]
        if late or (min(question.get("end") or today, today) - last).days > DAYS_OF_SLACK["key"]:
            return f"The prices from {name} run only from {first} to {last}."
    return ""


def is_better(answer: Result, earlier: Result) -> bool:
    """Soundness counts first, then how recent it is, then how much it holds. A tie goes to the earlier provider."""
    if not answer.rows:
        return False
    (first, last), (earlier_first, earlier_last) = _span(answer), _span(earlier)
    slack = DAYS_OF_SLACK[_day_field(answer)]
    newer, longer = (last - earlier_last).days, (earlier_first - first).days
    flaws, earlier_flaws = _flaws(answer), _flaws(earlier)
    if flaws > earlier_flaws or newer < -slack:
        return False
    if flaws < earlier_flaws:
        return longer >= -slack
    return newer > slack or longer > slack or (_day_field(answer) != "key" and len(answer.rows) > len(earlier.rows))


def _flaws(answer: Result) -> tuple[bool, bool]:
    """Suspect data, and prices that leave out dividends."""
    return bool(of_kind(answer.notes, "suspect")), answer.rows[-1].get("adj_close", 0) is None


def _day_field(answer: Result) -> str:
    return "period_end" if "period_end" in answer.rows[0] else "key"


def _span(answer: Result) -> list[date]:
    return sorted(date.fromisoformat(row[_day_field(answer)][:10]) for row in (answer.rows[0], answer.rows[-1]))
