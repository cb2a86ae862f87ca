"""The share of core figures that are served, doubtful and missing, in the latest year of every shared filer.

A hash of the filer's number set a third of them aside before the rules were written, and they are scored apart. The
filers whose faults prompted the rules are never among them. Only company facts are used: no filing is read.

A figure that is missing counts against us even if the facts lack it, with one exception: a filer that tags neither
debt nor interest is taken to have no debt. Thirty served figures, drawn with a fixed seed, are compared with
`filers_by_reading.csv`, which was worked out from the raw facts without this code and is model-labelled.
"""

import csv
import gzip
import hashlib
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agent.market.sec.books import Books
from agent.market.sec.facts import Facts
from agent.market.sec.fields import checked_figures
from agent.market.sec.period_lines import PeriodLines
from tests.support.shared import shared_folder

CORE = ("revenue", "net_income", "total_assets", "cash", "total_debt", "operating_cash_flow")
STATES = ("served", "doubtful", "missing")
KNOWN_FAULTS = {37996, 93410, 831259, 1141391, 1108524, 896878, 320187, 34088, 4904, 1004980, 915912, 19617, 1156039}
SIGNS_OF_DEBT = re.compile(r"Interest(AndDebt)?(Expense|Paid)|(LongTerm|ShortTerm|Secured|Unsecured)(Debt|Borrowings)")
TARGET, DRAWN, SEED = 0.95, 30, 2009


class Outcome(NamedTuple):
    file: str
    kind: str
    set_aside: bool
    end: str
    field: str
    state: str
    value: float | None


def outcomes() -> Iterator[Outcome]:
    folder = shared_folder() / "market/sec"
    with (folder / "more-facts/index.csv").open(encoding="utf-8") as index:
        kinds = {row["file"]: row["kind"] for row in csv.DictReader(index)}
    for path in sorted(folder.glob("*facts/*.json.gz")):
        document, cik = json.loads(gzip.decompress(path.read_bytes())), int(path.name[-18:-8])
        set_aside = path.name in kinds and cik not in KNOWN_FAULTS and hashlib.sha256(b"%d" % cik).digest()[0] % 3 == 0
        books = Books(Facts(document, "9999-12-31"))
        if not (years := [year for year in books.years if 4 in year.ends]):
            count = sum(map(len, document["facts"].values()))
            print(f"Not scored, as it has no fiscal year: {path.name}, with {count} concepts")
            continue
        figures, _ = checked_figures(PeriodLines(books, years[-1], 4, is_quarter=False))
        for field in CORE:
            figure = figures[field]
            if figure or field != "total_debt" or _has_debt(document, years[-1].end):
                state = "missing" if not figure else "doubtful" if figure.doubt else "served"
                kind = kinds.get(path.name) or "other"
                yield Outcome(path.name, kind, set_aside, years[-1].end, field, state, figure and figure.value)


def _has_debt(document: dict, end: str) -> bool:
    concepts = (each for taxonomy in document["facts"].values() for each in taxonomy.items())
    return any(
        fact["end"] == end and fact["val"]
        for name, concept in concepts
        if SIGNS_OF_DEBT.match(name)
        for facts in concept["units"].values()
        for fact in facts
    )


def shares(name: str, found: list[Outcome]) -> str:
    tally = Counter(outcome.state for outcome in found)
    return f"  {name:20}{len(found):5} figures" + "".join(f"{tally[s] / len(found):8.1%} {s}" for s in STATES)


def drawn(found: list[Outcome]) -> list[Outcome]:
    return random.Random(SEED).sample([outcome for outcome in found if outcome.state == "served"], DRAWN)


def main() -> None:
    found = list(outcomes())
    for set_aside, title in ((False, "Filers that the rules were written on"), (True, "Filers set aside")):
        part = [outcome for outcome in found if outcome.set_aside == set_aside]
        print(f"{title}: {len({outcome.file for outcome in part})}")
        for kind in sorted({outcome.kind for outcome in part}):
            print(shares(kind, [outcome for outcome in part if outcome.kind == kind]))
        for field in CORE:
            print(shares(field, [outcome for outcome in part if outcome.field == field]))
        met = sum(outcome.state == "served" for outcome in part) >= TARGET * len(part)
        print(f"{shares('all', part)}, target {TARGET:.0%} served: {'met' if met else 'MISSED'}")
    served = {(outcome.file, outcome.field): outcome.value for outcome in found if outcome.state == "served"}
    with Path(__file__).with_name("filers_by_reading.csv").open(encoding="utf-8") as file:
        read = list(csv.DictReader(file))
    wrong = [
        row for row in read if abs((served.get((row["file"], row["field"])) or 0) / 1e6 - float(row["millions"])) > 0.1
    ]
    print(f"Drawn at random and worked out by reading: {len(read) - len(wrong)} of {len(read)} match")
    for row in wrong:
        print(
            f"  {row['file']} {row['field']}: {served.get((row['file'], row['field']))}, not {row['millions']} million"
        )


if __name__ == "__main__":
    main()
