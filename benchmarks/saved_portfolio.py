"""What a saved portfolio's page costs, at 50 holdings with 5,000 transactions and at four times that.

Made-up prices for three years come from the tests' mirror on loopback, and are fetched before anything is timed. The
page is fetched through Django's test client, in turn with the home page, and medians of processor time are compared.
It is timed whole, with its panels kept from an earlier visit. Working those panels out again, as happens after any
change and every five minutes, is timed apart. That leaves out the drawing of charts, in the sandbox's process.
"""

from __future__ import annotations

import os
import random
import statistics
import tempfile
import time
from datetime import date, timedelta

from django.test import Client

from benchmarks.reporting import report
from tests.support.mirror import Mirror
from tests.support.yahoo import serve_chart
from vquant.startup import migrate, setup_django

SIZES = ((50, 5_000), (200, 20_000))
ROUNDS = 15
DAYS = [str(day) for n in range(1095, 0, -1) if (day := date.today() - timedelta(n)).weekday() < 5]


def closes(number: int) -> dict[str, float]:
    return {day: round(50 + number / 4 + n / 50 + (n * number) % 7 / 10, 2) for n, day in enumerate(DAYS)}


def transactions(holdings: int, count: int) -> str:
    choose, prices = random.Random(1).choice, [closes(number) for number in range(holdings)]
    lines = [f"{DAYS[0]},Deposit,,,,{count * 1000}"]
    for n in range(count - 1):
        day, number = DAYS[n * len(DAYS) // count], n % holdings
        kind, quantity = choose([("Buy", 5), ("Buy", 3), ("Sell", 1)]) if n >= holdings else ("Buy", 100)
        lines.append(f"{day},{kind},S{number},{quantity},{prices[number][day]},")
    return "\n".join(["Date,Type,Symbol,Quantity,Price,Amount", *lines])


def seconds(client: Client, address: str) -> float:
    started = time.process_time()
    assert client.get(address).status_code == 200
    return time.process_time() - started


def work_out(client: Client, address: str) -> float:
    """Processor time until both panels of the overview have come."""
    started = time.process_time()
    client.get(address)
    for name in ("summary", "holdings"):
        while "aria-busy" in (panel := client.get(f"{address}panels/{name}/").text):
            pass
        assert "claim-verified" in panel and "Prices are missing" not in panel, panel[:2000]
    return time.process_time() - started


def measure(client: Client, holdings: int, count: int) -> tuple[float, float]:
    from django.contrib.auth.models import User

    from agent.monitoring.portfolios import changes
    from tests.support.portfolios import keep

    text, started = transactions(holdings, count), time.process_time()
    portfolio = keep(User.objects.get(), text, f"Of {holdings}")
    print(f"{holdings} holdings, {count:,} transactions: imported in {time.process_time() - started:.1f} s", flush=True)
    address = portfolio.get_absolute_url()
    work_out(client, address)
    changes.configure(portfolio, benchmark="")
    afresh = work_out(client, address)
    assert "aria-busy" not in client.get(address).text
    rounds = [[seconds(client, each) for each in ("/", address, f"{address}holdings/")] for _ in range(ROUNDS)]
    home, page, listing = (statistics.median(times) for times in zip(*rounds, strict=True))
    size = len(client.get(address).content) / 1e6
    report(f"  The whole page over the home page ({page:.4f} s, {home:.4f} s, {size:.1f} MB)", page / home, at_most=10)
    report("  Its list of transactions over the home page", listing / home, at_most=10)
    report(f"  Working its panels out again ({afresh:.1f} s) over the home page", afresh / home, at_most=10)
    return page, afresh


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Mirror() as mirror:
        for number in range(SIZES[-1][0]):
            serve_chart(mirror, f"S{number}", closes(number))
        os.environ.update(VQUANT_HOME=home, VQUANT_PROVIDERS="yahoo", VQUANT_DATA_MIRROR=mirror.url)
        setup_django()
        migrate()
        from django.contrib.auth.models import User

        client = Client(headers={"host": "localhost"})
        client.force_login(User.objects.create_superuser("owner"))
        small, large = (measure(client, *size) for size in SIZES)
    report("The page at four times the size", large[0] / small[0], at_most=5)
    report("Working its panels out at four times the size", large[1] / small[1], at_most=5)


if __name__ == "__main__":
    main()
