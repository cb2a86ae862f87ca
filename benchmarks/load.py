"""A hundred users ask at the same moment, each with the run's socket open, against a lone run.

The model is the scripted Messages API. It thinks and asks for four data tools, then thinks and writes a cited report,
at 60 tokens a second in pieces of four. The report has about 1,700 words, or about 400 for a short answer, where the
same fixed work falls in less time. A run is timed from its POST to the socket's closing, and is lost unless the last
frame holds the finished report with its numbers verified. Everything shares this machine: the model, the users, VQuant,
PostgreSQL (with fsync) and Redis. Memory is the proportional set size of VQuant's own processes, sandbox included.
`python -m benchmarks.load sqlite` or `postgresql` runs one half.
"""

import asyncio
import contextlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.reporting import report
from tests.support.messages import MessagesServer, Say, say, thinking, use
from tests.support.services import Postgres, Redis, Worker, query
from tests.support.site import Site
from tests.support.visitor import Visitor

RUNS = 100
PACE = {"pace": 4 / 60, "piece": 16}
PARAGRAPHS_A_SECTION = {"full report": 12, "short answer": 3}
SYMBOLS = ("NVDA", "MSFT", "AMZN")
PARAGRAPH = (
    "The shares last traded at [${price:,.2f}](ev:E1.price). Momentum has cooled since the autumn, though the longer "
    "trend still points up, and neither indicator gives a reason to act on its own. What matters more is whether "
    "demand holds through the next product cycle, which the price already assumes.\n\n"
)
LOG_IN = """
import json
from vquant.startup import setup_django
setup_django()
from django.contrib.auth.models import User
from django.test import Client
from agent.market.routing import Market
keys = []
for number in range({runs}):
    client = Client()
    client.force_login(User.objects.create_user(f"analyst-{{number}}"))
    keys.append(client.cookies["sessionid"].value)
print(json.dumps([keys, {{symbol: Market().ask("quote", symbol=symbol).values["price"] for symbol in {symbols}}}]))
"""


def model(request: dict, prices: dict[str, float], paragraphs: int, pace: dict) -> Say:
    symbol = request["messages"][0]["content"][-1]["text"].split()[-1]
    if len(request["messages"]) == 1:
        tools = [use(name, symbol=symbol) for name in ("get_quote", "get_price_history", "get_rsi", "get_macd")]
        return say(thinking("A view on the shares needs the price, its history and its momentum. " * 4), *tools, **pace)
    sections = (f"## {title}\n\n{PARAGRAPH * paragraphs}" for title in ("Price", "Momentum", "Risks"))
    text = f"# {symbol}\n\n{''.join(sections)}![RSI](table:E3?last=5)\n\nThat is all.".format(price=prices[symbol])
    return say(thinking("The evidence is in, so the report can be written. " * 4), text, **pace)


@contextlib.contextmanager
def laptop(home: Path) -> Iterator[tuple[Site, list, dict[str, str]]]:
    with Site(home) as site:
        yield site, [site], {}


@contextlib.contextmanager
def team(home: Path) -> Iterator[tuple[Site, list, dict[str, str]]]:
    with Postgres(durable=True) as postgres, Redis() as redis, contextlib.ExitStack() as stack:
        shared = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url, "VQUANT_HOME": str(home)}
        worker = stack.enter_context(Worker(**shared))
        site = stack.enter_context(Site(home, "--no-worker", **shared))
        yield site, [site, worker.wait()], shared


async def timed(visitor: Visitor, symbol: str) -> float | None:
    started = time.monotonic()
    _, run_id = await asyncio.to_thread(visitor.ask, f"Review {symbol}")
    last = (await visitor.watch(run_id)).frames[-1]
    checked = set(re.findall(r'class="claim claim-(\w+)" data-claim', last))
    whole = 'data-status="done"' in last and "That is all." in last and checked == {"verified"}
    return time.monotonic() - started if whole else None


def at_once(visitors: list[Visitor], processes: list[psutil.Process]) -> tuple[list[float], list[float]]:
    """The times of the runs that were not lost, and each process's peak memory in MB."""

    async def everyone() -> tuple[list[float], list[float]]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(RUNS + 1))
        runs = asyncio.gather(*(timed(visitor, SYMBOLS[n % len(SYMBOLS)]) for n, visitor in enumerate(visitors)))
        peaks = [0.0] * len(processes)
        async with asyncio.timeout(600):
            while not runs.done():
                await asyncio.wait([runs], timeout=3)
                peaks = list(map(max, peaks, await asyncio.to_thread(lambda: list(map(megabytes, processes)))))
        return [seconds for seconds in runs.result() if seconds], peaks

    return asyncio.run(everyone())


def megabytes(process: psutil.Process) -> float:
    total = process.memory_full_info().pss
    for child in process.children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += child.memory_full_info().pss
    return total / 1e6


def measure(name: str, installation, paragraphs: int, server: MessagesServer) -> None:
    with tempfile.TemporaryDirectory() as home, installation(Path(home)) as (site, parts, shared):
        code = LOG_IN.format(runs=RUNS, symbols=SYMBOLS)
        environment = os.environ | shared | {"VQUANT_HOME": home}
        keys, prices = json.loads(subprocess.check_output([sys.executable, "-P", "-c", code], env=environment))
        cookies = ({"sessionid": key, "csrftoken": "a" * 32} for key in keys)
        visitors = [Visitor(site, cookies=each) for each in cookies]
        processes = [psutil.Process(part.process.pid) for part in parts]

        server.script = lambda request: model(request, prices, paragraphs, {})
        for _ in range(3):
            at_once(visitors[:6], processes)
        server.script = lambda request: model(request, prices, paragraphs, PACE)
        (lone,), idle = at_once(visitors[:1], processes)
        before = [sum(process.cpu_times()[:2]) for process in processes]
        times, peaks = at_once(visitors, processes)
        cpu = [(sum(p.cpu_times()[:2]) - spent) / RUNS for p, spent in zip(processes, before, strict=True)]

        slow = statistics.quantiles(times, n=20)[-1]
        print(f"{name}: lone run {lone:.1f} s, median {statistics.median(times):.1f} s, 95th percentile {slow:.1f} s")
        for part, spent, low, high in zip(parts, cpu, idle, peaks, strict=True):
            role = "worker" if isinstance(part, Worker) else "web" if shared else "server"
            print(f"  {role}: {spent:.3f} s of CPU a run; {low:.0f} MB with one run, {high:.0f} MB at the peak")
        if url := shared.get("DATABASE_URL"):
            sizes = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables WHERE relname LIKE 'agent%'"
            [(size,)], [(runs,)] = query(url, sizes), query(url, "SELECT count(*) FROM agent_run")
            [(connections,)] = query(url, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")
            print(f"  database: {connections} connections, {size / runs / 1000:.0f} kB a run")
        report(f"{name}, runs lost", RUNS - len(times), at_most=0)
        report(f"{name}, 95th percentile over a lone run", slow / lone, at_most=1.5)


def main() -> None:
    for name in ("DATABASE_URL", "REDIS_URL", "VQUANT_URL", "VQUANT_STORAGE"):
        os.environ.pop(name, None)
    with MessagesServer() as server:
        os.environ.update(VQUANT_PROVIDERS="sample", ANTHROPIC_BASE_URL=server.url, ANTHROPIC_API_KEY="benchmark")
        os.environ.update(VQUANT_REVIEW="off")
        for name, installation in (("SQLite", laptop), ("PostgreSQL", team)):
            if name.lower() in (sys.argv[1:] or [name.lower()]):
                for length, paragraphs in PARAGRAPHS_A_SECTION.items():
                    measure(f"{name}, {length}", installation, paragraphs, server)


if __name__ == "__main__":
    main()
