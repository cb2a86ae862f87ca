"""The words that every format uses for sources, for the tally and for doubtful numbers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from reports.document import CitedValue, Claim, Dataset, Status

STATUS_WORDS: dict[Status, str] = {
    "verified": "verified",
    "mismatch": "mismatched",
    "assumed": "assumed",
    "unsourced": "unsourced",
}
# Text colour and background of each mark, as in print.css.
MARK_COLOURS = {"mismatch": ("A61B1B", "FDE3E1"), "unsourced": ("8A5200", "FFF1CC"), "assumed": ("1F5FBF", "E8F0FC")}
PROVIDERS = {
    "sec": "SEC EDGAR",
    "fmp": "Financial Modeling Prep",
    "yahoo": "Yahoo Finance",
    "fred": "FRED",
    "treasury": "US Treasury",
    "sample": "Sample data",
    "file": "Attached file",
}


@dataclass(frozen=True)
class Link:
    text: str
    url: str | None


def tally(claims: Iterable[Claim]) -> list[tuple[Status, str]]:
    counts = Counter(claim.status for claim in claims)
    return [(status, f"{counts[status]:,} {word}") for status, word in STATUS_WORDS.items() if counts[status]]


def correction(claim: Claim) -> str:
    """What follows a mismatched number, so that the warning survives a printer with no colour."""
    return f"[{claim.correction}]"


def written_mark(claim: Claim) -> str:
    """The mark in words, for formats that cannot colour part of a sentence."""
    if claim.status == "verified":
        return ""
    return f" {correction(claim)}" if claim.status == "mismatch" else f" [{claim.status}]"


def explanation(claim: Claim) -> str:
    status = STATUS_WORDS[claim.status].capitalize()
    cited = "; ".join(" ".join(filter(None, (value.evidence_id, value.field, value.period))) for value in claim.cited)
    held = f"The source holds {claim.source_text}" if claim.status == "mismatch" and claim.source_text else ""
    return ". ".join(part.rstrip(".") for part in (status, claim.reason or held, cited) if part) + "."


def provider(dataset: Dataset) -> str:
    name = PROVIDERS.get(dataset.provider, dataset.provider[:1].upper() + dataset.provider[1:])
    if dataset.sample and dataset.provider != "sample":
        name += ", from sample data"
    return name + (", stale copy" if dataset.stale else "")


def title(dataset: Dataset) -> str:
    return dataset.title or dataset.tool.removeprefix("get_").replace("_", " ").capitalize()


def short_description(dataset: Dataset) -> str:
    return f"{title(dataset)} ({provider(dataset)})"


def description(dataset: Dataset) -> str:
    parts = [provider(dataset)]
    if dataset.as_of:
        parts.append(f"as of {dataset.as_of[:10]}")
    if dataset.retrieved_at:
        parts.append(f"retrieved {dataset.retrieved_at[:10]}")
    return f"{title(dataset).rstrip('.')}. {', '.join(parts)}."


def web_address(url: str | None) -> str | None:
    return url if url and re.match(r"https?://[^\s/]+\S*\Z", url) else None


def filing(value: CitedValue) -> str:
    return " filed ".join(filter(None, (value.form, value.filed)))


def links(dataset: Dataset, claims: Iterable[Claim]) -> list[Link]:
    """The filings that the cited numbers were printed in, else the data set's own address."""
    cited = [value for claim in claims for value in claim.cited if value.evidence_id == dataset.id and value.form]
    filings = {filing(value): value for value in sorted(cited, key=lambda value: value.filed or "", reverse=True)}
    if filings:
        return [Link(text, web_address(value.url)) for text, value in filings.items()]
    url = web_address(dataset.url)
    return [Link(url.split("/")[2], url)] if url else []


def evidence_of_figure(name: str) -> list[str]:
    return re.findall(r"^E\d+", name)
