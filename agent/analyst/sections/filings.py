"""What only the filing itself has: a line of one of its tables, and its risk factors."""

from __future__ import annotations

import re
from itertools import takewhile

from agent.analyst.citing import Number, blocks, cite, plain, quoted, remark, sentences, table
from agent.analyst.fetcher import Fetcher
from agent.analyst.sections.common import no_data
from agent.analyst.subjects import Subject
from agent.analyst.understanding.periods import When
from agent.analyst.understanding.request import Phrase, Request
from agent.evidence.result import Evidence, Row, Scope
from sandbox.vocabulary.periods import Period, period_phrase

# Elsewhere these are filler, but they tell one printed line from another.
QUALIFIERS = r"\b(?:current|common|shares?|stock|value|percent(?:age)?|number)\b|%"
MOST_WORDS, LONGEST_HEADING, MOST_HEADINGS = 8, 100, 12


def words_of_a_line(request: Request, unknown: list[Phrase]) -> str:
    """The words by which the question may name a printed line: those of its measures, and those not understood."""
    places = request.beside.union(*(range(each.position, each.position + len(each.text)) for each in unknown))
    named = "".join(letter if at in places else " " for at, letter in enumerate(request.question)).lower()
    words = dict.fromkeys([*named.split(), *re.findall(QUALIFIERS, request.question.lower())])
    return " ".join(words) if len(words) <= MOST_WORDS and not re.search(r"\d", named) else ""


def find_line(
    fetcher: Fetcher, request: Request, subject: Subject, words: str
) -> tuple[Evidence, Row, str, Number] | None:
    """The one line whose label and sub-heading have all these words and none that the question lacks.

    It comes with its table, the period that is asked for and its figure then.
    """
    if (period := _period(request.when)) is None:
        return None
    form = "8-K" if "non-gaap" in words else "10-Q" if period.quarter else None
    filing = {"form": form, "fiscal_year": period.year or None, "quarter": period.quarter}
    printed = fetcher.one("get_filing_table", symbol=subject.symbol, query=words, **filing).evidence
    rows = printed.result.rows if printed else []
    needed, allowed = _stems(words), _stems(request.question)
    named = [row for row in rows if needed <= _stems(f"{row.get('label')} {row.get('under') or ''}") <= allowed]
    if printed is None or len(named) != 1:
        return None
    years = [field for field in named[0] if re.fullmatch(r"FY\d{4}", field)]
    key = period.key if period.year else max(years, default="")
    number = cite(printed, key, named[0])
    # A segment's table has the same lines as the whole company's.
    member = printed.result.cells.get(named[0]["key"], {}).get(key, Scope()).member
    return (printed, named[0], key, number) if number and _stems(member or "") <= allowed else None


def printed_line(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    if (found := find_line(fetcher, request, subject, request.settings["printed"]["words"])) is None:
        return f"That line is not available for {subject.in_full}."
    printed, row, key, number = found
    return blocks(
        sentences(
            f"In the table {quoted(printed.result.title)},",
            f"the line “{plain(row['label'])}” is {number.in_millions} for {period_phrase(key)}.",
            "It was found by its words alone, so check below that this is the table that you mean.",
        ),
        table(plain(printed.result.title), printed),
    )


def risk_factors(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    years = [period.year for period in request.when.periods if period.year]
    if request.when.quarterly or (len(years) > 1 and max(years) - min(years) != 1):
        return "Risk factors are not available for that period. Ask for one fiscal year, or for what changed in it."
    filing = {"symbol": subject.symbol, "item": "1A", "fiscal_year": max(years, default=None)}
    compares = request.settings["risk_factors"]["changes"] or len(years) > 1
    outcome = fetcher.one("compare_filings" if compares else "read_filing", **filing)
    if (item := outcome.evidence) is None:
        return no_data(f"the risk factors of {subject.in_full}", outcome)
    title = quoted(item.result.title)
    if compares and not item.result.rows:
        return f"No paragraph differs in {title}."
    if compares:
        return blocks(f"These are the most substantial changes in {title}.", table("What changed", item))
    paragraphs = [line for passage in item.result.passages for line in passage.text.splitlines() if line.strip()]
    return blocks(
        f"These are excerpts from {title}, in the company’s own words and order. They are not all its risks.",
        *(_under_headings(paragraphs) or [f"- {remark(paragraph)}" for paragraph in paragraphs[1:4]]),
        item.result.source.url and f"[Read the whole filing]({item.result.source.url})",
    )


def _under_headings(paragraphs: list[str]) -> list[str]:
    """Each heading with the list that follows it, as in a summary of risks, or else with its first paragraph."""
    groups: dict[str, list[str]] = {}
    for at, heading in enumerate(paragraphs[1:-1], start=1):
        if _is_heading(heading) and not _is_heading(paragraphs[at + 1]):
            points = takewhile(lambda each: each.startswith("•"), paragraphs[at + 1 :])
            groups.setdefault(heading, [each.lstrip("• ") for each in points] or [paragraphs[at + 1]])
    return [
        f"**{plain(heading)}**\n\n" + "\n".join(f"- {remark(each)}" for each in points)
        for heading, points in list(groups.items())[:MOST_HEADINGS]
    ]


def _is_heading(paragraph: str) -> bool:
    return len(paragraph) <= LONGEST_HEADING and bool(re.fullmatch(r"(?=[A-Z]).*\brisks?\b[^.:;]*", paragraph, re.I))


def _period(when: When) -> Period | None:
    """The one fiscal year or quarter that is named. Year 0 stands for the latest year."""
    if when != When(periods=when.periods, at_end=when.at_end, quarterly=when.quarterly) or len(when.periods) > 1:
        return None
    if not when.periods:
        return None if when.quarterly else Period(0)
    named = when.periods[0]
    is_fiscal = named.year and not named.month and when.quarterly == bool(named.quarter)
    return Period(named.year, named.quarter) if named.year and is_fiscal else None


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[a-z]+|%", text.lower())) - {"total", "and", "of", "the"}
    return {re.sub(r"(?:ies|y|s)$", "", word) for word in words}
