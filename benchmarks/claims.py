"""How well and how fast the numbers in a report are checked.

Evidence is real: SEC statements and 10-Ks served from `../shared/market` on loopback, and its daily prices. With a
fixed seed, 3,000 correct claims are written in varied formats, in prose and in tables, and each is corrupted in a
digit, the scale, the sign, the currency and the period. A claim counts as caught unless it is shown as verified.

Uncited prose is 180 sentences drawn at random from two 10-Ks, model-labelled in `claims_labels.txt`. Their financial
numbers are also cited to the filing's five best passages for the sentence, and corrupted in the same way.

Speed is the processor time of turning a report of 500 cited numbers into its page, with the checker and with the
checker's answers recorded beforehand, best of 15.
"""

import gzip
import hashlib
import os
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

from lxml import html

from benchmarks.claims_cases import cases, passage_cases, price_facts, statement_facts
from benchmarks.reporting import report
from tests.support.mirror import Mirror
from tests.support.shared import SHARED

COMPANIES = ("NVDA", "AAPL", "MSFT", "GOOGL", "COST", "MMM", "SNOW", "TSM")
FILINGS = {"nvda-10-k-2025-02-26": ("NVDA", 2025), "aapl-10-k-2024-11-01": ("AAPL", 2024)}
DIGITS = re.compile(r"\d+(?:[.,]\d+)*")


def gather(context, chance):
    facts = []
    for symbol in COMPANIES:
        for tool in ("get_income_statement", "get_balance_sheet", "get_cash_flow"):
            facts += statement_facts(context.run(tool, {"symbol": symbol, "limit": 8}))
    for name in context.attachments:
        prices = context.run("get_price_history", {"symbol": name})
        prices.result.units["close"] = "USD"  # A file does not say its currency.
        facts += price_facts(prices, chance)
    chance.shuffle(facts)
    return facts


def labelled_sentences():
    lines = Path(__file__).with_name("claims_labels.txt").read_text().splitlines()
    labels = {digest: set(map(int, rest)) for digest, *rest in (line.split() for line in lines if line[0] != "#")}
    for name, filing in FILINGS.items():
        page = html.fromstring(gzip.decompress((SHARED / f"market/sec/filings/{name}.html.gz").read_bytes()))
        for paragraph in page.xpath("//div[span and not(ancestor::table) and not(.//div) and not(.//table)]"):
            for sentence in re.split(r"(?<=[a-z)%\d]\.) (?=[A-Z])", " ".join(paragraph.text_content().split())):
                if (financial := labels.pop(hashlib.sha256(sentence.encode()).hexdigest()[:10], None)) is not None:
                    yield filing, sentence, financial
    assert not labels, "Some labelled sentences were not found."


def score(what, written, lookup):
    from agent.checking.reading import read

    total, doubted = Counter(), Counter()
    for kind, text in (case for claim in written for case in claim.items()):
        [claim] = [claim for claim in read(text, lookup, partial=False).claims if claim.reference]
        total[kind] += 1
        doubted[kind] += claim.status != "verified"
    correct, flagged = total.pop("correct"), doubted.pop("correct")
    print(f"{what}: {correct:,} correct claims, {total.total():,} corruptions")
    print("  caught: " + "; ".join(f"{kind} {doubted[kind]:,} of {count:,}" for kind, count in total.items()))
    report("  corruptions caught, %", 100 * doubted.total() / total.total(), at_least=99)
    report("  correct claims flagged, %", 100 * flagged / correct, at_most=1)


def uncited(sentences):
    from agent.checking.checker import EvidenceChecker
    from agent.evidence.fields import Fields
    from reports.markdown import Block

    counts = Counter()
    for _, sentence, financial in sentences:
        marks = EvidenceChecker(Fields({}.get)).check(Block(sentence, []))
        for position, digits in enumerate(DIGITS.finditer(sentence)):
            counts[position in financial, any(mark.start <= digits.start() < mark.end for mark in marks)] += 1
    missed, flagged = counts[True, False], counts[False, True]
    print(
        f"Uncited 10-K prose, model-labelled: missed {missed} of {missed + counts[True, True]} financial numbers;"
        f" flagged {flagged} of {flagged + counts[False, False]} others"
    )


def cited_to_filings(sentences, context, chance):
    for (symbol, year), sentence, financial in sentences:
        if financial:
            query = " ".join(re.findall(r"[A-Za-z]+", sentence))[:200]
            evidence = context.run("read_filing", {"symbol": symbol, "fiscal_year": year, "query": query})
            if any(sentence[-40:] in " ".join(passage.text.split()) for passage in evidence.result.passages):
                spans = [match.span() for match in DIGITS.finditer(sentence)]
                yield from (passage_cases(sentence, *spans[n], evidence.id, chance) for n in sorted(financial))


class Recording:
    """A checker that gives another's answers again, at no cost."""

    def __init__(self, checker):
        self.checker, self.answers, self.replaying = checker, [], None

    def check(self, block):
        if self.replaying:
            return next(self.replaying)
        self.answers.append(self.checker.check(block))
        return self.answers[-1]


def sample_report(written):
    prose = [claim["correct"] for claim in written if not claim["correct"].startswith("|")][:500]
    link = "The change reflects demand from large customers and a richer mix of products, as management said."
    paragraphs = (" ".join([*prose[start : start + 4], link]) for start in range(0, 500, 4))
    return "# A report\n\n" + "\n\n".join(paragraphs)


def speed(markdown, lookup):
    from django.template.loader import render_to_string

    from agent.checking.checker import EvidenceChecker
    from agent.checking.reading import read
    from agent.evidence.fields import Fields
    from reports.markdown import read_markdown

    datasets = read(markdown, lookup).datasets
    recording = Recording(EvidenceChecker(Fields(lookup)))
    read_markdown(markdown, checker=recording)

    def seconds(checker):
        recording.replaying = iter(recording.answers)
        start = time.process_time()
        document = read_markdown(markdown, checker=checker)
        document.datasets = datasets
        render_to_string("reports/report.html", {"report": document, "prefix": "r1"})
        return time.process_time() - start

    pairs = [(seconds(recording), seconds(EvidenceChecker(Fields(lookup)))) for _ in range(15)]
    rendering, both = (min(times) for times in zip(*pairs, strict=True))
    print(f"500 claims: rendering {rendering * 1e3:.1f} ms, checking {(both - rendering) * 1e3:.1f} ms")
    report("  time that checking adds, %", 100 * (both / rendering - 1), at_most=20)


def main():
    from agent.tools.toolbox import new_context
    from vquant.startup import setup_django

    with tempfile.TemporaryDirectory() as home, Mirror(SHARED) as mirror:
        os.environ.update(VQUANT_HOME=home, VQUANT_DATA_MIRROR=mirror.url, VQUANT_PROVIDERS="sec")
        setup_django()
        chance = random.Random(6)
        files = {f"{name}.csv": (SHARED / f"market/prices/daily/{name}.csv").read_bytes() for name in COMPANIES[:5]}
        context = new_context(attachments=files)
        written = list(filter(None, (cases(fact, chance) for fact in gather(context, chance))))[:3000]
        score("Cited to stored values", written, context.store.get)
        sentences = list(labelled_sentences())
        score("Cited to passages", list(cited_to_filings(sentences, context, chance)), context.store.get)
        uncited(sentences)
        speed(sample_report(written), context.store.get)


if __name__ == "__main__":
    main()
