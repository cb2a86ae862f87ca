"""The US Treasury's daily par yield curve."""

from __future__ import annotations

import csv
import re
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from datetime import date, datetime
from decimal import Decimal
from functools import partial

from agent.evidence.result import Result, Row
from agent.market import transport
from agent.market.errors import NotFound, Unavailable
from agent.market.fetch import DAY, HOUR, Reply, fetch
from agent.market.macro import MATURITIES
from agent.market.prices import between
from agent.market.provider import Provider

RATES = "https://home.treasury.gov/resource-center/data-chart-center/interest-rates/daily-treasury-rates.csv"
FIRST_YEAR = 1990
# The Treasury's site is known to take most of twenty seconds over one file.
SEND = partial(transport.send, patience=2)


class Treasury(Provider):
    name = "treasury"
    rate = "4/second"

    def yield_history(self, start: date, end: date) -> Result:
        end = min(end, self.as_of or date.today())
        years = range(max(start.year, FIRST_YEAR), end.year + 1)
        with ThreadPoolExecutor(4) as pool:
            fetches = {year: pool.submit(copy_context().run, self._year, year) for year in years}
        replies = {year: fetched.result() for year, fetched in fetches.items()}
        held = [reply for reply in replies.values() if reply.status == 200]
        if replies and not held:
            raise Unavailable("The Treasury answered with status 404 and no yields.")
        rows = sorted(between([row for reply in held for row in _rows(reply)], start, end), key=lambda row: row["key"])
        if not rows:
            raise NotFound(f"The Treasury has no yields from {start} to {end}. Its curve begins in {FIRST_YEAR}.")
        source = held[-1].source(self.name, rows[-1]["key"])
        source.stale = any(reply.stale for reply in held)
        missing = [str(year) for year, reply in replies.items() if reply.status != 200]
        return Result(
            title="US Treasury par yields",
            rows=rows,
            units={field: "fraction" for field in rows[-1] if field != "key"},
            source=source,
            notes=[f"The Treasury sent nothing for {', '.join(missing)}."] if missing else [],
        )

    def _year(self, year: int) -> Reply:
        params = {"type": "daily_treasury_yield_curve", "field_tdr_date_value": year, "_format": "csv"}
        settled = (date.today() - date(year, 12, 31)).days > 40  # longer than a copy from within the year is kept
        lifetime = 30 * DAY if settled else HOUR
        url = f"{RATES}/{year}/all"
        return fetch(self.config, self.name, url, params, lifetime=lifetime, rate=self.rate, check=_check, send=SEND)


def _check(reply: Reply) -> None:
    is_table = not reply.body.strip() or re.match(rb'(\xef\xbb\xbf)?"?date"?,', reply.body, re.IGNORECASE)
    if reply.status != 404 and not (reply.status == 200 and is_table):
        raise Unavailable(f"The Treasury answered with status {reply.status} and no yields.")


def _rows(reply: Reply) -> list[Row]:
    """Maturities come and go, so columns are read by name."""
    header, *lines = list(filter(None, csv.reader(reply.body.decode("utf-8-sig").splitlines()))) or [[]]
    fields = [_maturity(name) for name in header]
    return [
        {"key": _day(line[0])}
        | dict.fromkeys(MATURITIES)
        | {
            f: float(Decimal(cell) / 100)
            for f, cell in zip(fields, line, strict=False)
            if f and cell not in ("", "N/A")
        }
        for line in lines
    ]


def _maturity(heading: str) -> str | None:
    match = re.match(r"([\d.]+) ?(mo|y)", heading.strip().lower())
    return f"{'month' if match[2] == 'mo' else 'year'}_{match[1].replace('.', '_')}" if match else None


def _day(text: str) -> str:
    return str(datetime.strptime(text, "%m/%d/%Y" if "/" in text else "%Y-%m-%d").date())


PROVIDER = Treasury
