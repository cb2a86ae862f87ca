"""How long the product takes to start, and what it holds while nobody uses it.

The baseline, a bare import, is a new interpreter that imports NumPy, pandas and pyplot. It takes turns with the work,
and the medians of five are compared. The review is `vquant ask` with no key, on the sample prices, and again with the
tests' mirror on loopback and an empty cache, where it has statements too. The server is timed from its launch until
`/healthz` answers. Each has a data folder that was migrated before.

Memory is the proportional set size of the server and all its descendants. It is read after the start, after a review
and its PDF, and once `VQUANT_IDLE_SECONDS` have passed.
"""

from __future__ import annotations

import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from benchmarks.reporting import report
from tests.support.messages import MessagesServer
from tests.support.mirror import Mirror
from tests.support.site import Site
from tests.support.visitor import Visitor

REPEATS = 5
IDLE_SECONDS = 8
REVIEW = "Review NVDA: its fundamentals, its technicals and a Monte Carlo of the price"


def seconds(*arguments: str, **environment: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - started


def against_a_bare_import(what: str, work: Callable[[], float], at_most: float) -> None:
    rounds = [(seconds("-c", "import numpy, pandas, matplotlib.pyplot"), work()) for _ in range(1 + REPEATS)]
    bare, ours = map(statistics.median, zip(*rounds[1:], strict=True))
    report(f"{what} over a bare import ({ours:.2f} s, {bare:.2f} s)", ours / bare, at_most=at_most)


def review(home: str, **environment: str) -> float:
    shutil.rmtree(Path(home, "cache"), ignore_errors=True)
    return seconds("-m", "vquant", "ask", REVIEW, "--out", f"{home}/report", VQUANT_HOME=home, **environment)


def serve(home: str) -> float:
    started = time.perf_counter()
    with Site(home):
        return time.perf_counter() - started


def megabytes(site: Site) -> float:
    server = psutil.Process(site.process.pid)
    return sum(process.memory_full_info().pss for process in (server, *server.children(recursive=True))) / 1e6


def memory(**environment: str) -> None:
    environment["VQUANT_IDLE_SECONDS"] = str(IDLE_SECONDS)
    with tempfile.TemporaryDirectory() as home, Site(home, **environment) as site:
        time.sleep(IDLE_SECONDS)
        report("Megabytes after the start", megabytes(site), at_most=300)
        visitor = Visitor(site).create_admin()
        _, run_id = visitor.ask(REVIEW)
        asyncio.run(visitor.watch(run_id))
        assert visitor.post(f"/runs/{run_id}/export/pdf/").content.startswith(b"%PDF")
        print(f"Megabytes just after a review and its PDF: {megabytes(site):.0f}")
        time.sleep(2 * IDLE_SECONDS)
        report("Megabytes when idle again", megabytes(site), at_most=300)
    with (
        MessagesServer() as model,
        tempfile.TemporaryDirectory() as home,
        Site(home, ANTHROPIC_BASE_URL=model.url, **environment) as site,
    ):
        time.sleep(IDLE_SECONDS)
        report("Megabytes after the start, with a model set up", megabytes(site), at_most=300)


def main() -> None:
    os.environ["VQUANT_PROVIDERS"] = "sample"
    with tempfile.TemporaryDirectory() as home, Mirror() as mirror:
        mirror.serve_small_market()
        mirrored = {"VQUANT_PROVIDERS": "sec,yahoo", "VQUANT_DATA_MIRROR": mirror.url}
        against_a_bare_import("The review on sample prices", lambda: review(home), 4)
        against_a_bare_import("The review with statements", lambda: review(home, **mirrored), 4)
        against_a_bare_import("From `vquant serve` to a healthy server", lambda: serve(home), 2)
        memory(**mirrored)


if __name__ == "__main__":
    main()
