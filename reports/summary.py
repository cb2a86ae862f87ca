"""What is said about a report wherever it shows: the tally, the data's dates and the sources."""

from __future__ import annotations

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import quote

from reports.claims import Verdict
from reports.document import CitedValue, Claim, Dataset, Report
from reports.markdown.tables import markdown_text
from reports.notes import used_notes
from sandbox.vocabulary.formatting import some_of

# Follows a number whose digits equal its source, but whose words were not tied to it. report.css has it too.
DIGITS_ONLY_SIGN = "†"
_CONFIRMED = (
    "“Confirmed” means that a number equals the source it cites, and that the words around it describe that source."
)
_DIGITS_ONLY = f"“Digits only” ({DIGITS_ONLY_SIGN}) means that it equals its source, but the words may not describe it."
_VERIFIED = (
    "“Verified” means that a number equals the source it cites, at the precision shown. "
    "It does not mean that the argument is right."
)
_SOURCES_HEADING = "\n\n## Sources and checks\n\n"
_AS_OF = "As of {}: later market data was withheld."
_AS_OF_QUOTED = re.compile("^> " + re.escape(_AS_OF).replace(r"\{\}", r"([\d-]{10})") + r"\s*", re.MULTILINE)
_PROVIDERS = {
    "sec": "SEC EDGAR",
    "fmp": "Financial Modeling Prep",
    "yahoo": "Yahoo Finance",
    "fred": "FRED",
    "treasury": "US Treasury",
    "french": "Kenneth French's data library",
    "sample": "Sample data",
    "file": "Uploaded file",
    "portfolio": "Saved portfolio",
    "memory": "Earlier work",
    "vquant": "Calculated",
    "calculation": "Calculated",
    "python": "Python",
    "sandbox": "Python",
}
_LISTED_NUMBERS = 40


def provider_name(provider: str) -> str:
    return _PROVIDERS.get(provider, provider)


def web_address(url: str | None) -> str | None:
    """The address, if it is one that a page may link to."""
    return url if url and re.match(r"https?://", url, re.IGNORECASE) else None


def tally(report: Report) -> list[tuple[str, str]]:
    """For each verdict that occurs, the verdict and its count in words."""
    counts = Counter(claim.verdict for claim in report.claims)
    words: dict[Verdict, str] = {
        "verified": "confirmed" if _words_were_checked(report) else "verified",
        "unconfirmed": "digits only",
        "mismatch": "mismatch" if counts["mismatch"] == 1 else "mismatches",
        "doubtful": "doubtful",
        "unsourced": "unsourced",
        "assumed": "assumed",
    }
    return [(verdict, f"{counts[verdict]:,} {word}") for verdict, word in words.items() if counts[verdict]]


def verdict_word(claim: Claim) -> str:
    if claim.verdict == "verified" and claim.meaning:
        return "Confirmed"
    return "Digits only" if claim.verdict == "unconfirmed" else claim.verdict.capitalize()


def legend(report: Report) -> str:
    """What the tally's words mean."""
    if not _words_were_checked(report):
        return _VERIFIED
    if any(claim.verdict == "unconfirmed" for claim in report.claims):
        return f"{_CONFIRMED} {_DIGITS_ONLY} Neither means that the argument is right."
    return f"{_CONFIRMED} It does not mean that the argument is right."


def _words_were_checked(report: Report) -> bool:
    """They were not in a report from the first release."""
    matching = [claim for claim in report.claims if claim.status == "verified"]
    return bool(matching) and all(claim.meaning for claim in matching)


def data_dates(report: Report) -> str:
    """Such as `SEC EDGAR as of 2025-02-26; Yahoo Finance as of 2025-03-07`."""
    dates: dict[str, set[str]] = defaultdict(set)
    for dataset in report.datasets:
        if dataset.as_of and not dataset.inputs:
            dates[provider_name(dataset.provider)].add(dataset.as_of[:10])
    return "; ".join(
        f"{provider} as of {' to '.join(sorted({min(days), max(days)}))}" for provider, days in dates.items()
    )


def as_of_line(report: Report) -> str:
    return _AS_OF.format(report.as_of) if report.as_of else ""


def data_line(report: Report) -> str:
    dates = data_dates(report)
    return dates and f"Data: {dates}."


def take_as_of(markdown: str) -> tuple[str, datetime.date | None]:
    """The Markdown without the as-of line that `framed_markdown` gave it, and that line's day."""
    if line := _AS_OF_QUOTED.search(markdown):
        with suppress(ValueError):
            return markdown[: line.start()] + markdown[line.end() :], datetime.date.fromisoformat(line[1])
    return markdown, None


def retrieval_time(dataset: Dataset) -> str:
    return re.sub(r"T(\d\d:\d\d)[\d:.]*(?:\+00:00|Z)$", r" \1 UTC", dataset.retrieved_at)


def provenance(dataset: Dataset, most_inputs: int | None = None) -> str:
    """One line on where a dataset came from, and when."""
    computed = bool(dataset.inputs or dataset.code or dataset.method)
    parts = [
        f"Calculated from {some_of(dataset.inputs, most_inputs or len(dataset.inputs))}"
        if dataset.inputs
        else provider_name(dataset.provider),
        "rests on sample data" if dataset.sample and (dataset.inputs or dataset.provider != "sample") else "",
        "stale" if dataset.stale else "",
        f"as of {dataset.as_of[:10]}" if dataset.as_of else "",
        f"{'run' if computed else 'retrieved'} {retrieval_time(dataset)}" if dataset.retrieved_at else "",
    ]
    return ", ".join(filter(None, parts))


def describe(cited: CitedValue) -> str:
    return ", ".join(filter(None, [cited.label or cited.field, cited.period]))


def framed_markdown(report: Report) -> str:
    """The report's Markdown with its dates and warnings under the title, and its sources at the end."""
    title = re.match(r"\s*# .*\n+", report.markdown)
    split = title.end() if title else 0
    lines = filter(None, [as_of_line(report), data_line(report), *_warnings(report)])
    opening = "".join(f"> {markdown_text(line)}\n\n" for line in lines)
    return _with_sources((report.markdown[:split] + opening + report.markdown[split:]).rstrip(), report)


def reframed_markdown(report: Report) -> str:
    """Markdown that is already framed, with its closing sources written afresh."""
    return _with_sources(report.markdown.rpartition(_SOURCES_HEADING)[0] or report.markdown.rstrip(), report)


def _with_sources(body: str, report: Report) -> str:
    if not report.claims and not report.datasets:
        return body + "\n"
    return body + _SOURCES_HEADING + "\n\n".join(filter(None, _closing(report))) + "\n"


def _warnings(report: Report) -> list[str]:
    lines = list(report.notices)
    if flagged := [words for verdict, words in tally(report) if verdict in ("mismatch", "doubtful", "unsourced")]:
        lines.append(f"Check before relying on this report: {' and '.join(flagged)}, listed at the end.")
    return lines


def _closing(report: Report) -> list[str]:
    counted = ", ".join(words for _, words in tally(report))
    paragraphs = [f"Numbers: {counted}. {legend(report)}" if counted else ""]
    for verdict in ("mismatch", "doubtful", "unsourced", "assumed", "unconfirmed"):
        if claims := [claim for claim in report.claims if claim.verdict == verdict]:
            listed = map(_listed, claims)
            heading = "Mismatches" if verdict == "mismatch" else verdict_word(claims[0])
            paragraphs.append(f"**{heading}:** {markdown_text('; '.join(dict.fromkeys(listed)))}.")
    verified: dict[str, list[Claim]] = defaultdict(list)
    for claim in report.claims:
        if claim.verdict in ("verified", "unconfirmed") and claim.cited and not claim.placed:
            verified[claim.cited[0].evidence_id].append(claim)
    notes = used_notes(report)
    return [*paragraphs, "\n".join(_source_item(each, verified[each.id], notes[each.id]) for each in report.datasets)]


def _listed(claim: Claim) -> str:
    remark = {"mismatch": claim.correction, "unconfirmed": claim.about}.get(claim.verdict)
    return f"{claim.text} ({remark})" if remark else claim.text


def _source_item(dataset: Dataset, claims: list[Claim], notes: Sequence[str]) -> str:
    address = web_address(dataset.url)
    link = f" <{quote(address, safe='%/:?#&=+,@~')}>" if address else ""
    item = f"- **{dataset.id}** {markdown_text(dataset.title)}. {markdown_text(provenance(dataset))}.{link}"
    numbers = dict.fromkeys(
        f"{claim.text} ({claim.reference if claim.computed else describe(claim.cited[0])})" for claim in claims
    )
    listed = "; ".join(list(numbers)[:_LISTED_NUMBERS]) + ("; …" if len(numbers) > _LISTED_NUMBERS else "")
    return "\n  - ".join([item, *map(markdown_text, filter(None, [listed, *notes]))])
