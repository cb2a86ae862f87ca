"""Whether the words around a number are tied to its source, on passages whose digits are all right.

A set is JSON: `calls`, a list of tools' `name` and `input` whose results become E1, E2, …; `cases`, each with
`markdown` and one of `labels` for each citation, which is `right` or the kind of mistake; and optionally `as_of`.
The calls run against the recordings in `../shared/market`, served on loopback, and may name a file of its daily prices.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from datetime import date
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.reporting import report
from benchmarks.second_reader import ask_the_endpoint, ask_through_files, read_again
from tests.support.mirror import Mirror
from tests.support.shared import SHARED


def gather(calls, as_of=None):
    """A lookup of the calls' results."""
    from agent.market.routing import Market
    from agent.tools.toolbox import new_context

    prices = (SHARED / "market/prices/daily").glob("*.csv")
    files = {path.name: path.read_bytes() for path in prices if path.name in json.dumps(calls)}
    context = new_context(Market(date.fromisoformat(as_of) if as_of else None), attachments=files)
    for call in calls:
        context.run(call["name"], call["input"])
    return context.store.get


def labelled_claims(cases, lookup, ask=None):
    """Each cited claim, with its label and its case's number. `ask` puts questions to a second reader."""
    from agent.checking.reading import read

    markdowns = [case["markdown"] for case in cases]
    reports = read_again(markdowns, lookup, ask) if ask else [read(markdown, lookup) for markdown in markdowns]
    for number, case in enumerate(cases):
        claims = [claim for claim in reports[number].claims if claim.reference and not claim.placed]
        if len(claims) != len(case["labels"]):
            sys.exit(f"Case {number} has {len(claims)} cited numbers and {len(case['labels'])} labels.")
        yield from ((claim, label, number) for claim, label in zip(claims, case["labels"], strict=True))


def check_digits(cases, lookup):
    """For the writer of a set, who must not learn what the checker makes of any words, a sign's among them."""
    with (
        patch("agent.checking.meaning.Meanings.check"),
        patch("agent.checking.comparison.sign_fault", return_value=""),
        patch("agent.checking.passages._sign_fault", return_value=""),
    ):
        claims = list(labelled_claims(cases, lookup))
    faulty = [(claim, number) for claim, _, number in claims if claim.status != "verified"]
    for claim, number in faulty:
        print(f"Case {number}: {claim.text} ({claim.reference}) is {claim.status}. {claim.reason} {claim.source_text}")
    print(f"{len(claims) - len(faulty)} of {len(claims)} citations resolve and have their source's digits.")


def verdict(claim):
    return "flagged" if claim.status in ("mismatch", "unsourced") else claim.meaning or "unconfirmed"


def score(cases, lookup, listing, ask):
    claims = list(labelled_claims(cases, lookup, ask))
    counts = Counter((label, verdict(claim)) for claim, label, _ in claims)
    totals = Counter(label for _, label, _ in claims)
    print("| Label | Numbers | Confirmed | Unconfirmed | Flagged |\n|---|---|---|---|---|")
    for label, total in totals.most_common():
        cells = (str(counts[label, each]) for each in ("confirmed", "unconfirmed", "flagged"))
        print(f"| {label} | {total} | {' | '.join(cells)} |")
    right = totals.pop("right", 0)
    passed = sum(counts[label, "confirmed"] for label in totals)
    report("Mistakes confirmed, %", 100 * passed / max(totals.total(), 1), at_most=5)
    if ask:
        caught = sum(counts[label, "flagged"] for label in totals)
        report("Mistakes flagged, %", 100 * caught / max(totals.total(), 1), at_least=95)
    confirmed = 100 * counts["right", "confirmed"] / max(right, 1)
    report("Right numbers confirmed, %", confirmed, at_least=95 if ask else 70)
    report("Right numbers flagged, %", 100 * counts["right", "flagged"] / max(right, 1), at_most=1)
    for claim, label, number in claims if listing else ():
        if verdict(claim) != ("confirmed" if label == "right" else "flagged"):
            print(f"Case {number}, {label}, {verdict(claim)}: {claim.text} ({claim.about}) {claim.reason}")


def main():
    from vquant.startup import setup_django

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_name("meaning_held_out.json"))
    parser.add_argument("--as-of", help="the day to which the calls are pinned")
    parser.add_argument("--digits", action="store_true", help="only say whether citations resolve and digits match")
    parser.add_argument("--list", action="store_true", help="list each number whose verdict is not its label's")
    parser.add_argument("--second-reader", action="store_true", help="ask the model that is set up about the rest")
    parser.add_argument("--through", type=Path, metavar="DIR", help="the same, by way of files in this folder")
    options = parser.parse_args()
    ask = ask_the_endpoint if options.second_reader else options.through and partial(ask_through_files, options.through)
    cases = json.loads(options.file.read_bytes())
    with tempfile.TemporaryDirectory() as home, Mirror(SHARED) as mirror:
        os.environ.update(VQUANT_HOME=home, VQUANT_DATA_MIRROR=mirror.url, VQUANT_PROVIDERS="sec,yahoo,sample")
        setup_django()
        lookup = gather(cases["calls"], options.as_of or cases.get("as_of"))
        if options.digits:
            check_digits(cases["cases"], lookup)
        else:
            score(cases["cases"], lookup, options.list, ask)


if __name__ == "__main__":
    main()
