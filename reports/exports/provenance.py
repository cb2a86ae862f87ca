"""The words that every format uses for sources, for the tally and for doubtful numbers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from reports import summary
from reports.blocks import Spans
from reports.document import Claim, Dataset, Report
from reports.notes import doubt_on, used_notes
from sandbox.vocabulary.doubts import joined

TALLY_LEAD = "Numbers checked against their sources: "
# Text colour and background of each mark, as in print.css.
MARK_COLOURS = {
    "mismatch": ("A61B1B", "FDE3E1"),
    "unsourced": ("8A5200", "FFF1CC"),
    "assumed": ("6B3FA0", "F1EBFA"),
    "doubtful": ("9A3B00", "FFE4CC"),
}


@dataclass(frozen=True)
class Link:
    text: str
    url: str | None


def verdict_word(claim: Claim) -> str:
    return "Mismatched" if claim.verdict == "mismatch" else summary.verdict_word(claim)


def tally_line(report: Report) -> str:
    counts = " · ".join(words for _, words in summary.tally(report))
    return counts and f"{TALLY_LEAD}{counts}"


def correction(claim: Claim) -> str:
    """What follows a mismatched number, so that the warning survives a printer with no colour."""
    return f"[{claim.correction}]"


def corrected(spans: Spans) -> Spans:
    """With the marks that are written out even where there is colour."""
    return [
        replace(span, text=span.text + written_mark(span.claim))
        if span.claim and span.claim.verdict in ("mismatch", "unconfirmed")
        else span
        for span in spans
    ]


def written_mark(claim: Claim) -> str:
    """The mark in words, for formats that cannot colour part of a sentence."""
    if claim.verdict in ("verified", "unconfirmed"):
        return summary.DIGITS_ONLY_SIGN if claim.verdict == "unconfirmed" else ""
    return f" {correction(claim)}" if claim.status == "mismatch" else f" [{claim.verdict}]"


def doubts(claims: Iterable[Claim]) -> str:
    return joined(doubt_on(value) for claim in claims for value in claim.cited)


def explanation(claim: Claim) -> str:
    status = verdict_word(claim)
    cited = claim.about or "; ".join(filter(None, map(summary.describe, claim.cited)))
    if claim.status == "mismatch":
        status += f" ({claim.correction})"
    return ". ".join(part.rstrip(".") for part in (status, claim.reason, doubts([claim]), cited) if part) + "."


def provider(dataset: Dataset) -> str:
    name = summary.provider_name(dataset.provider)
    if dataset.sample and dataset.provider != "sample":
        name += ", from sample data"
    return name + (", stale copy" if dataset.stale else "")


def title(dataset: Dataset) -> str:
    return dataset.title or dataset.tool


def short_description(dataset: Dataset) -> str:
    return f"{title(dataset)} ({provider(dataset)})"


def origin(dataset: Dataset) -> str:
    parts = [provider(dataset)]
    if dataset.as_of:
        parts.append(f"as of {dataset.as_of[:10]}")
    if dataset.retrieved_at and not dataset.inputs:
        parts.append(f"retrieved {dataset.retrieved_at[:10]}")
    return ", ".join(parts)


def description(dataset: Dataset, method: str = "", notes: Iterable[str] = ()) -> str:
    parts = (title(dataset), origin(dataset), method or dataset.method, *notes)
    return " ".join(f"{part.rstrip('.')}." for part in parts if part)


def distinct(datasets: Iterable[Dataset]) -> dict[str, Dataset]:
    """For each id, the first data set that a reader could not tell from it: two tools may fetch the same prices."""
    first: dict[tuple[str, str | None], Dataset] = {}
    return {dataset.id: first.setdefault((description(dataset), dataset.url), dataset) for dataset in datasets}


def source_notes(report: Report, datasets: dict[str, Dataset]) -> dict[str, dict[str, None]]:
    """The notes on the figures used, each once, under the ids of the `distinct` data sets."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for id, notes in used_notes(report).items():
        if id in datasets:
            found[datasets[id].id] |= dict.fromkeys(notes)
    return found


def links(dataset: Dataset, claims: Iterable[Claim], datasets: dict[str, Dataset]) -> list[Link]:
    """The filings that the cited numbers were printed in, else the data set's address. `datasets` are `distinct`."""
    cited = [
        each for claim in claims for each in claim.cited if each.form and datasets.get(each.evidence_id) is dataset
    ]
    filings = {value.filing: value for value in sorted(cited, key=lambda value: value.filed or "", reverse=True)}
    if filings:
        return [Link(text, summary.web_address(value.url)) for text, value in filings.items()]
    url = summary.web_address(dataset.url)
    return [Link(url.split("/")[2], url)] if url else []


def evidence_of_figure(name: str) -> list[str]:
    return re.findall(r"^E\d+", name)
