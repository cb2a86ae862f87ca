"""What the user wrote earlier, and how their watchlist stands."""

from __future__ import annotations

import re

from agent.analyst.citing import blocks, cite, day, listed, plain, quoted, remark, sentences, table
from agent.analyst.fetcher import Fetcher, call
from agent.checking.numerals import find_numerals
from agent.checking.unsourced import is_financial
from agent.evidence.result import Evidence
from sandbox.vocabulary.notes import of_kind

REPORTS_QUOTED = 3
PARAGRAPHS_QUOTED = 2
COLUMNS = ("date", "price", "change_percent", "from_year_high", "pe_ratio", "latest_filing", "filed")
HOW_TO_WATCH = "Add companies on the Watchlist page, or ask me to, as in `Watch NVDA`."
_NOT_PROSE = re.compile(r"#|\||    |Read as|Sample data|Check the|No language model|- Show ")


def what_was_said(fetcher: Fetcher, words: str, symbol: str | None) -> str:
    """About a company or, with no `symbol`, wherever the words occur."""
    about = plain(symbol) if symbol else quoted(words) if words else "anything"
    search = fetcher.one("search_memory", symbol=symbol, query=None if symbol else words[:200])
    if not search.evidence:
        return f"Your earlier work could not be searched. {remark(search.error)}"
    kinds = ("report", "thesis", "portfolio")
    reports, theses, held = ([row for row in search.evidence.result.rows if row["kind"] == kind] for kind in kinds)
    if not search.evidence.result.rows:
        return f"You have no report or thesis on {about} from {day(fetcher.today)} or before."
    opened = fetcher.fetch(
        *(call("get_watchlist", symbol=row["key"]) for row in theses[:REPORTS_QUOTED]),
        *(call("read_report", id=row["key"]) for row in reports[:REPORTS_QUOTED]),
    )
    count = search.evidence.result.values["reports_found"]
    found = [f"{count} report{'s' * (count > 1)}"] if reports else []
    found += [f"a thesis on {listed([plain(row['key']) for row in theses])}"] if theses else []
    others = [f"- {day(row['date'])}: {quoted(row['title'])}" for row in reports[REPORTS_QUOTED:]]
    return blocks(
        sentences(
            found and f"{f'On {about} you' if symbol or words else 'You'} have {listed(found)}.",
            reports and "Each report is quoted as it stood on its date, and its numbers were not fetched again.",
            held and f"Saved portfolios that match: {listed([quoted(row['key']) for row in held])}.",
        ),
        *(
            _report(e, "" if symbol else words) if e.tool == "read_report" else _thesis(e)
            for each in opened
            if (e := each.evidence)
        ),
        others and "## Earlier reports\n\n" + "\n".join(others),
    )


def _thesis(watched: Evidence) -> str:
    rows = watched.rows_by_key
    return blocks(
        *(
            f"## Your thesis on {plain(each.title)}, {day(rows[each.title]['thesis_written'])}\n\n> {_own(each.text)}"
            for each in watched.result.passages
        )
    )


def _own(thesis: str) -> str:
    """Its numbers are the user's assumptions."""
    text, parts, at = " ".join(thesis.split()), [], 0
    for numeral in find_numerals(text):
        if is_financial(text, numeral, None):
            # The padding keeps the spaces at the ends of the words.
            parts += [
                plain(f"x{text[at : numeral.start]}x")[1:-1],
                f"[{plain(text[numeral.start : numeral.end])}](ev:assumed)",
            ]
            at = numeral.end
    return "".join(parts) + plain(f"x{text[at:]}")[1:]


def _report(earlier: Evidence, words: str) -> str:
    """Word for word, its opening, or the paragraphs that have most of the words."""
    values, stood = earlier.result.values, earlier.result.source.as_of
    paragraphs = [each for each in earlier.result.passages[0].text.split("\n\n") if not _NOT_PROSE.match(each)]
    stems = re.findall(r"\b(\w{3,5})\w*", words.lower())
    paragraphs = [each for each in paragraphs if "](ev:" in each or len(each.split()) > 5] or paragraphs
    paragraphs.sort(key=lambda each: -sum(stem in each.lower() for stem in stems))
    opening = "\n>\n".join(f"> {' '.join(each.split())}" for each in paragraphs[:PARAGRAPHS_QUOTED])
    pinned = f", as of {day(stood)}" if stood != values["written"] else ""
    return blocks(
        f"## Your report of {day(values['written'])}{pinned}",
        f"**{remark(values['title'])}**",
        opening.replace("](ev:ID.", f"](ev:{earlier.id}."),
    )


def watchlist(fetcher: Fetcher) -> str:
    outcome = fetcher.one("review_watchlist")
    if not (review := outcome.evidence):
        return f"Your watchlist could not be read. {remark(outcome.error)}"
    if not review.result.values["companies"]:
        return f"Your watchlist has no company on {day(fetcher.today)}. {HOW_TO_WATCH}"
    rows = review.result.rows
    moved = sorted((row for row in rows if row["change_percent"] is not None), key=lambda row: -row["change_percent"])
    ends = moved if len(moved) < 3 else [moved[0], moved[-1]]
    moves = [
        f"The price of {plain(row['key'])} was {cite(review, 'price', row)} on {day(row['date'])}, {change.up_or_down}."
        for row in ends
        if (change := cite(review, "change_percent", row))
    ]
    apart = len({row["date"] for row in rows}) > 1
    unpriced = [f"- {remark(note)}" for note in of_kind(review.result.notes, "missing")]
    return blocks(
        sentences(
            len(moved) > 2 and "These are the best and the worst of the latest moves.",
            *moves,
            apart and "The prices are not all of the same day.",
        ),
        rows and table("Your watchlist", review, COLUMNS).removesuffix(")") + f"&last={len(rows)})",
        *(remark(note) for note in of_kind(review.result.notes, "remark")),
        unpriced and "## No price\n\n" + "\n".join(unpriced),
    )
