"""The processor time to read a large file of transactions and to measure its portfolio, and how both grow.

Prices are random walks of five years that are already in memory, as a cache would hold them.
"""

import csv
import io
import random
import time
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any, TypeVar

from agent.analysis.portfolio.performance import measure
from agent.evidence.result import Evidence, Result, Source
from agent.market import files
from agent.market.files.transactions import Transaction, plain_csv
from benchmarks.reporting import report

T = TypeVar("T")
DAYS = [day for n in range(1_826) if (day := date(2020, 1, 1) + timedelta(n)).weekday() < 5]


class Walks:
    as_of = None

    def __init__(self, symbols: list[str], chance: random.Random) -> None:
        self.histories = {}
        for symbol in symbols:
            close = 100.0
            rows = [
                {"key": str(d), "close": (close := close * chance.gauss(1, 0.01)), "adj_close": close} for d in DAYS
            ]
            self.histories[symbol] = Result(values={"currency": "USD"}, rows=rows, source=Source(provider="walk"))

    def call(self, name: str, /, **arguments: Any) -> Evidence:
        none = Result(source=Source(provider="walk"))
        result = self.histories[arguments["symbol"]] if name == "get_price_history" else none
        return Evidence(id="E1", tool=name, arguments={}, result=result)

    def for_each(self, symbols: Sequence[str], fetch: Callable[[Any, str], T]) -> tuple[dict[str, T], dict[str, str]]:
        return {symbol: fetch(self, symbol) for symbol in symbols}, {}


def portfolio(holdings: int, count: int) -> tuple[Walks, bytes]:
    chance, symbols = random.Random(1), [f"H{number}" for number in range(holdings)]
    walks, lines, held = Walks(symbols, chance), [], dict.fromkeys(symbols, 0)
    for index in sorted(chance.randrange(len(DAYS)) for _ in range(count)):
        day, symbol, draw = DAYS[index], chance.choice(symbols), chance.random()
        price = round(walks.histories[symbol].rows[index]["close"], 2)
        if draw < 0.1:
            lines.append(Transaction(day, "deposit", amount=4_000))
        elif draw < 0.2 and held[symbol]:
            lines.append(Transaction(day, "dividend", symbol, amount=5))
        else:
            size = -5 if draw < 0.5 and held[symbol] else 10
            held[symbol] += size
            lines.append(Transaction(day, "buy" if size > 0 else "sell", symbol, abs(size), price, -size * price))
    return walks, plain_csv(lines)


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def timed(holdings: int, count: int) -> tuple[float, float, float]:
    walks, data = portfolio(holdings, count)
    transactions = files.read_transactions("t.csv", data).transactions
    assert len(transactions) == count and measure(walks, transactions).twr is not None
    baseline = seconds(lambda: list(csv.DictReader(io.StringIO(data.decode()))))
    reading = seconds(lambda: files.read_transactions("t.csv", data))
    measuring = seconds(lambda: measure(walks, transactions, benchmark="H0"))
    print(f"{holdings} holdings, {count:,} transactions: read in {reading:.2f} s, measured in {measuring:.2f} s")
    return baseline, reading, measuring


def main() -> None:
    _, small_reading, small_measuring = timed(50, 5_000)
    baseline, reading, measuring = timed(200, 20_000)
    report("Measuring, in times what csv.DictReader takes over the file", measuring / baseline, at_most=25)
    report("Reading, in times what a quarter of the size takes", reading / small_reading, at_most=5)
    report("Measuring, in times what a quarter of the size takes", measuring / small_measuring, at_most=5)


if __name__ == "__main__":
    main()
