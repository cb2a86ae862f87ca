"""What one round of checks costs the providers, when 1,000 users each watch 50 of the same 500 companies.

Each user has those 50 on their watchlist, and a price alert and a filing alert on each. Ten companies have filed, and
ten others have crossed their level. Two workers make each kind of check at once, from an empty cache and at the real
rate limits, so the round takes over four minutes, nearly all of it waiting. A loopback mirror notes when each request
arrives. Meanwhile somebody asks for a price history and a list of filings every two seconds. The baseline for their
wait is the same asking with no check in progress.
"""

import os
import random
import re
import statistics
import tempfile
import time
from bisect import bisect_left
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count

import limits

from benchmarks.reporting import report
from vquant.startup import migrate, setup_django

USERS, WATCHED, COMPANIES, WITH_NEWS = 1_000, 50, 500, 10
SYMBOLS = [f"C{number}" for number in range(1, COMPANIES + 1)]
FILED, CROSSED = set(SYMBOLS[:WITH_NEWS]), set(SYMBOLS[-WITH_NEWS:])
UNWATCHED = count(COMPANIES + 1)


def serve(mirror) -> list[tuple[float, str]]:
    """Returns the list that each request's time and address are added to."""
    from django.utils import timezone

    from tests.support import sec, watching, yahoo

    old = watching.filing(0, "10-K", at=timezone.now() - timedelta(days=60))
    sec.serve_companies(mirror, *(sec.Company(f"C{n}", n, f"Company {n}") for n in range(1, 4 * COMPANIES)))

    def filings(address):
        symbol = "C" + re.search(r"CIK0*(\d+)", address)[1]
        new = [watching.filing(int(symbol[1:]))] if symbol in FILED else []
        return 200, "application/json", watching.submissions(symbol, [*new, old]).encode()

    def chart(address):
        price = 111 if re.search(r"chart/(\w+)", address)[1] in CROSSED else 101
        bars = {watching.day(1): 100, watching.day(): price}
        return 200, "application/json", yahoo.chart(bars, regularMarketTime=int(time.time()))

    mirror.script("submissions/", filings)
    mirror.script("/chart/", chart)
    arrivals, answer = [], mirror.answer
    mirror.answer = lambda address: arrivals.append((time.time(), address)) or answer(address)
    return arrivals


def populate() -> int:
    """Returns how many alerts must fire."""
    from django.contrib.auth.models import User
    from django.utils import timezone

    from agent.models import Alert, WatchedCompany

    users = User.objects.bulk_create(User(username=f"user{number}") for number in range(USERS))
    choose, began = random.Random(1).sample, timezone.now() - timedelta(days=1)
    pairs = [(user, symbol) for user in users for symbol in choose(SYMBOLS, WATCHED)]
    WatchedCompany.objects.bulk_create(WatchedCompany(owner=user, symbol=symbol) for user, symbol in pairs)
    level = {"direction": "above", "threshold": 110, "unit": "USD", "armed": True, "basis_day": began.date()}
    for fields in ({"kind": "price", **level}, {"kind": "filing", "forms": ["10-K", "10-Q", "8-K"]}):
        Alert.objects.bulk_create(Alert(owner=user, symbol=each, created_at=began, **fields) for user, each in pairs)
    return sum(symbol in FILED | CROSSED for _, symbol in pairs)


def question_seconds() -> float:
    from agent.market.routing import Market

    symbol, began = f"C{next(UNWATCHED)}", time.perf_counter()
    Market().ask("price_history", symbol=symbol)
    Market().ask("filing_list", symbol=symbol, form=None, start=None, end=None, limit=5)
    seconds = time.perf_counter() - began
    time.sleep(2)
    return seconds


def most_within(times: list[float], seconds: float) -> int:
    return max(bisect_left(times, moment + seconds) - index for index, moment in enumerate(times))


def measure(mirror) -> None:
    from agent.market.routing import Market
    from agent.models import InboxEntry, MarketCheck
    from agent.monitoring.filing_checks import FilingChecks
    from agent.monitoring.price_alerts import PriceChecks

    expected, arrivals = populate(), serve(mirror)
    idle, busy = [question_seconds() for _ in range(8)][1:], []
    began, processor = time.time(), time.process_time()
    with ThreadPoolExecutor(4) as workers:
        rounds = [workers.submit(kind().run_due) for kind in (PriceChecks, FilingChecks) * 2]
        while not all(each.done() for each in rounds):
            busy.append(question_seconds())
        made = sum(each.result() for each in rounds)
    print(f"{made:,} checks in {time.time() - began:.0f} s, and {time.process_time() - processor:.0f} s of processor")
    report("Checks that failed or were not made", MarketCheck.objects.filter(checked_at=None).count(), at_most=0)
    report(f"Inbox entries more or fewer than {expected:,}", abs(InboxEntry.objects.count() - expected), at_most=0)
    for kind, pattern in (("price", r"chart/C(\d+)"), ("filings", r"submissions/CIK(\d+)")):
        numbers = (int(found[1]) for _, address in arrivals if (found := re.search(pattern, address)))
        requests = Counter(number for number in numbers if number <= COMPANIES)
        print(f"{requests.total()} requests for the {kind} of {len(requests)} companies")
        report(f"Most requests for one company's {kind}", max(requests.values()), at_most=1)
    print(f"Other requests: {[address for _, address in arrivals if not re.search('chart/|submissions/', address)]}")
    for provider in Market().providers:
        times = sorted(moment for moment, address in arrivals if provider.name in address.split("/")[0])
        for limit in limits.parse_many(provider.rate):
            most = most_within(times, limit.get_expiry())
            report(f"Most requests at {provider.name}, questions included ({limit})", most, at_most=limit.amount)
    wait = statistics.median(busy) / statistics.median(idle)
    print(f"A question took {statistics.median(idle):.3f} s when idle, and at most {max(busy):.2f} s in the round")
    report("A question's median time in the round, over idle", wait, at_most=3)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        from tests.support.mirror import Mirror

        with Mirror() as mirror:
            os.environ.update(VQUANT_HOME=home, VQUANT_DATA_MIRROR=mirror.url, VQUANT_PROVIDERS="sec,yahoo")
            os.environ.pop("DATABASE_URL", None)
            setup_django()
            migrate()
            measure(mirror)


if __name__ == "__main__":
    main()
