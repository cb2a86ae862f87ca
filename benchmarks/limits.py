"""What oversized requests and awkward files cost.

Each request goes to a new `vquant serve --no-worker` that has already taken small files of each kind. Its cost is the
rise of the server's peak resident memory, as Linux counts it. The server is killed past MEMORY_CAP_MB or
TIME_CAP_SECONDS. Workbooks are timed in processor seconds, against openpyxl's read-only mode on the same bytes.
"""

import contextlib
import io
import re
import signal
import tempfile
import threading
import time
from datetime import date, timedelta
from pathlib import Path

import httpx2
import openpyxl

from agent.market import files
from benchmarks.reporting import report
from tests.support.site import Site
from tests.support.visitor import Visitor
from tests.support.workbooks import PRICES, formatted_blank_rows, styled_far_right, workbook_of

MEMORY_CAP_MB = 1_500
TIME_CAP_SECONDS = 300
BASELINE_CAP_SECONDS = 20
MB = 2**20


def megabytes(pid, field):
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


@contextlib.contextmanager
def capped(process):
    done, end = threading.Event(), time.monotonic() + TIME_CAP_SECONDS

    def watch():
        while not done.wait(0.05):
            if time.monotonic() > end or megabytes(process.pid, "VmRSS") > MEMORY_CAP_MB:
                return process.kill()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def cost(send, status):
    """The megabytes by which one request raises a server's peak."""
    with tempfile.TemporaryDirectory() as home, Site(home, "--no-worker", VQUANT_PROVIDERS="sample") as site:
        admin, pid = Visitor(site).create_admin(), site.process.pid
        admin.http.timeout = TIME_CAP_SECONDS
        small = {"a.csv": b"Date,Close\n2024-01-02,10\n", "a.xlsx": workbook_of(PRICES)}
        admin.post("/ask/", [("files", file) for file in small.items()], question="Go")
        Path(f"/proc/{pid}/clear_refs").write_text("5")
        before = megabytes(pid, "VmRSS")
        with capped(site.process):
            reply = send(admin)
        assert reply.status_code == status, reply.text
        return megabytes(pid, "VmHWM") - before


def stranger(admin, declared):
    headers = {"Content-Length": str(150 * MB)} if declared else {}
    body = (bytes(MB) for _ in range(150))
    return httpx2.post(f"{admin.sites[0].url}/accounts/login/", content=body, headers=headers, trust_env=False)


def large_files():
    """Each near the limit of 25 MB, or of rows. The numbers have all their digits, as a program saves them."""

    def numbers(n):
        return [100 + (n * 7 + k) ** 0.5 for k in range(12)]

    days = (f"{date(1800, 1, 1) + timedelta(n)},{','.join(map(str, numbers(n)))}\n" for n in range(110_000))
    yield "prices.csv", f"Date,Close,{','.join('ABCDEFGHIJK')}\n{''.join(days)}".encode()
    yield "notes.txt", "Sales rose in the spring – and so did costs.\n".encode() * 550_000
    cells = ("".join(f"<c><v>{value}</v></c>" for value in numbers(n * 2)) for n in range(199_000))
    yield "prices.xlsx", workbook_of("".join(f"<row>{row}</row>" for row in cells))


def processor_seconds(work, cap):
    """The cap itself, for work that is stopped there."""

    def stop(*_):
        raise KeyboardInterrupt

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, cap)
    started = time.process_time()
    with contextlib.suppress(KeyboardInterrupt):
        work()
    signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - started


def read_with_openpyxl(data):
    sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True).active
    return [[value for value in row if value is not None] for row in sheet.iter_rows(values_only=True)]


def time_workbook(what, data):
    ours = processor_seconds(lambda: files.read("a.xlsx", data), TIME_CAP_SECONDS)
    theirs = processor_seconds(lambda: read_with_openpyxl(data), BASELINE_CAP_SECONDS)
    report(f"{what}: times faster than openpyxl ({ours:.3f} s, {theirs:.1f} s)", theirs / ours, at_least=3)


def main():
    files.read("a.xlsx", workbook_of(PRICES))
    time_workbook("2,000 styled blank cells in column XFD", styled_far_right(2_000))
    time_workbook("A million formatted blank rows", formatted_blank_rows(1_000_000))
    for declared in (True, False):
        grown = cost(lambda admin, declared=declared: stranger(admin, declared), 413)
        report(f"MB for a stranger's 150 MB, {'declared' if declared else 'in chunks'}", grown, at_most=5)
    for file in large_files():
        grown = cost(lambda admin, file=file: admin.post("/ask/", {"files": file}, question="Go"), 302)
        size = len(file[1])
        report(f"Memory for accepting {file[0]}, in times its {size / MB:.1f} MB", grown * MB / size, at_most=3)


if __name__ == "__main__":
    main()
