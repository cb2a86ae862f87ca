"""Normalising a company's three statements, against edgartools on the same file.

Each side starts from the bytes of one company-facts file and ends with five years of all three statements. Imports
are outside the timing, and nothing is kept between rounds. The two alternate, and the best CPU time of three rounds
counts. The target is met when ours is faster for every company.
"""

import gzip
import json
import logging
import time
from collections.abc import Callable

from edgar.entity.parser import EntityFactsParser

from agent.evidence.result import Source
from agent.market.sec.books import Books
from agent.market.sec.companies import Company
from agent.market.sec.facts import Facts
from agent.market.sec.statements import statement
from sandbox.vocabulary.measures import STATEMENTS
from tests.support.shared import shared_folder

COMPANIES = {"NVDA": 1045810, "AAPL": 320193, "GOOGL": 1652044, "COST": 909832, "TSM": 1046179}
YEARS = 5
ROUNDS = 3


def ours(body: bytes) -> None:
    books, company = Books(Facts(json.loads(body), "9999-12-31")), Company("", 0, "")
    for kind in STATEMENTS:
        assert len(statement(books, company, kind, "annual", YEARS, Source(provider="sec")).rows) == YEARS


def edgartools(body: bytes) -> None:
    facts = EntityFactsParser.parse_company_facts(json.loads(body))
    for build in (facts.income_statement, facts.balance_sheet, facts.cash_flow_statement):
        assert build(periods=YEARS, annual=True).periods


def seconds(work: Callable[[bytes], None], body: bytes) -> float:
    start = time.process_time()
    work(body)
    return time.process_time() - start


def main() -> None:
    logging.disable(logging.WARNING)
    for symbol, cik in COMPANIES.items():
        body = gzip.decompress((shared_folder() / f"market/sec/companyfacts/CIK{cik:010d}.json.gz").read_bytes())
        rounds = [(seconds(ours, body), seconds(edgartools, body)) for _ in range(ROUNDS)]
        mine, theirs = (min(times) for times in zip(*rounds, strict=True))
        verdict = "met" if mine < theirs else "MISSED"
        times = f"{mine * 1000:.0f} ms against {theirs * 1000:.0f} ms"
        print(f"{symbol} statements, time over edgartools': {mine / theirs:.2f} ({times}), target under 1: {verdict}")


if __name__ == "__main__":
    main()
