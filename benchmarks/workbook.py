"""The Excel export of a risk report on 200 positions, against a PDF of the same report.

The session is built in a process of its own (see `portfolio.py`). The report is then read from the database, as it is
for its page and for any export, and that is timed apart. The two formats alternate with the cache off and both workers
warm, and medians are compared. Memory is the most that the Excel worker holds, sampled every 10 ms during the first
export, plus all that the caller has grown by since before the reading. The benchmark fails if that, or the time for an
export, passes its cap.
"""

from __future__ import annotations

import io
import os
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing import get_context

import openpyxl
import psutil

from benchmarks.portfolio import risk_report
from benchmarks.reporting import report
from reports.document import Report
from reports.exports import export
from reports.exports.service import office_worker
from vquant.startup import migrate, setup_django

POSITIONS = 200
ROUNDS = 3
CAP_MEGABYTES, CAP_SECONDS = 1_500, 60


def build() -> None:
    setup_django()
    migrate()
    risk_report(POSITIONS)


def megabytes(pid: int | None = None) -> float:
    return psutil.Process(pid).memory_info().rss / 1e6


def capped_workbook(document: Report, before: float) -> tuple[bytes, float]:
    """The file, and the most megabytes that making it took. `before` is the caller's size to count from."""
    peak = 0.0
    with ThreadPoolExecutor(1) as pool:
        making = pool.submit(export, document, "xlsx")
        while wait([making], timeout=0.01).not_done:
            worker = office_worker.process
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, megabytes() - before + (megabytes(worker.pid) if worker else 0))
            if peak > CAP_MEGABYTES:
                if worker:
                    worker.kill()
                raise SystemExit(f"The export was stopped at {peak:,.0f} MB.")
    return making.result().data, peak


def seconds(document: Report, format: str) -> float:
    started = time.perf_counter()
    export(document, format)
    return time.perf_counter() - started


def measure() -> None:
    setup_django()
    from agent import runs
    from agent.models import Run

    before, started = megabytes(), time.perf_counter()
    document = runs.report_of(Run.objects.get())
    reading = f"{time.perf_counter() - started:.1f} s and {megabytes() - before:,.0f} MB"
    print(f"Reading the report and its {len(document.datasets)} data sets, which any format needs: {reading}")

    data, peak = capped_workbook(document, before)
    sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True).sheetnames
    print(f"The workbook has {len(sheets)} sheets in {len(data) / 1e3:,.0f} kB")
    export(document, "pdf")
    rounds = [(seconds(document, "xlsx"), seconds(document, "pdf")) for _ in range(ROUNDS)]
    excel, pdf = map(statistics.median, zip(*rounds, strict=True))
    report(f"Time for Excel over a PDF ({excel:.2f} s against {pdf:.2f} s)", excel / pdf, at_most=20)
    report("Megabytes for the reading and the Excel export", peak, at_most=500)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
            del os.environ[name]
        os.environ.update(VQUANT_HOME=home, VQUANT_PROVIDERS="sample")
        os.environ.update(VQUANT_EXPORT_CACHE_MB="0", VQUANT_EXPORT_TIMEOUT=str(CAP_SECONDS))
        with ProcessPoolExecutor(1, get_context("spawn")) as builder:
            builder.submit(build).result()
        measure()


if __name__ == "__main__":
    main()
