"""Reading a 10-K: its tagged facts against ixbrlparse, its tables against its tags, and both at ten times the size.

Each side starts from the document's bytes and ends with the value, period and dimensions of every numeric fact.
Imports are outside the timing and nothing is kept between rounds. The two alternate, and the best CPU time counts.
The large filing repeats the body of a real one ten times. Memory is the peak of a fresh process, less its peak
after the imports.
"""

import io
import multiprocessing
import re
import resource
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from ixbrlparse import IXBRL

from agent.market.sec.documents import ParsedDocument
from agent.market.sec.inline import read_tags
from agent.market.sec.tables.tagged import tables_of, tags_of
from benchmarks.printed_tables import report_scores
from benchmarks.reporting import report
from tests.support.sec import filed_document
from tests.support.shared import shared_folder

FILINGS = {"NVIDIA": "nvda-10-k-2025-02-26.html", "Apple": "aapl-10-k-2024-11-01.html"}
ROUNDS = 5
TIMES = 10

Reader = Callable[[bytes], int]


def facts(body: bytes) -> int:
    return len(read_tags({"": ParsedDocument(body).root}).numbers)


def facts_and_tables(body: bytes) -> int:
    document = ParsedDocument(body)
    return len(document.read(tags_of).numbers) + len(document.read(tables_of))


def ixbrlparse(body: bytes) -> int:
    return len(IXBRL(io.BytesIO(body), raise_on_error=False).numeric)


def enlarged(body: bytes) -> bytes:
    start, end = re.search(rb"<body[^>]*>", body).end(), body.rindex(b"</body>")
    return body[:start] + body[start:end] * TIMES + body[end:]


def seconds(read: Reader, body: bytes) -> float:
    start = time.process_time()
    read(body)
    return time.process_time() - start


def time_ratio(one: tuple[Reader, bytes], other: tuple[Reader, bytes]) -> float:
    rounds = [(seconds(*one), seconds(*other)) for _ in range(ROUNDS)]
    return min(first for first, _ in rounds) / min(second for _, second in rounds)


def megabytes(read: Reader, body: bytes) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_peak_growth, read, body).result()


def _peak_growth(read: Reader, body: bytes) -> float:
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    read(body)
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def main() -> None:
    warnings.filterwarnings("ignore", module="ixbrlparse")
    for company, name in FILINGS.items():
        body = filed_document(shared_folder(), name)
        large = enlarged(body)
        assert facts(large) == TIMES * facts(body) == TIMES * ixbrlparse(body)
        speed = time_ratio((ixbrlparse, body), (facts, body))
        report(f"{company} facts, times faster than ixbrlparse", speed, at_least=10)
        growth = time_ratio((facts, large), (facts, body))
        report(f"{company} facts, time at ten times the size over time", growth, at_most=12)
        usual = megabytes(facts, body)
        report(f"{company} facts, MB", usual, at_most=150)
        report(
            f"{company} facts, memory at ten times the size over memory", megabytes(facts, large) / usual, at_most=12
        )
        both = f"{company} facts and all tables"
        growth = time_ratio((facts_and_tables, large), (facts_and_tables, body))
        report(f"{both}, time at ten times the size over time", growth, at_most=12)
        usual = megabytes(facts_and_tables, body)
        report(f"{both}, MB", usual, at_most=150)
        growth = megabytes(facts_and_tables, large) / usual
        report(f"{both}, memory at ten times the size over memory", growth, at_most=12)
    report_scores()


if __name__ == "__main__":
    main()
