"""The report around its sections: the title, what was not understood, the state of the data, and who wrote it."""

from __future__ import annotations

import re

from agent.analyst.brief import Brief
from agent.analyst.citing import blocks, day, listed, plain, quoted, remark, sentences
from agent.analyst.fetcher import Fetcher
from agent.analyst.outline import Section
from sandbox.vocabulary.measures import label

EXAMPLES = {
    "Review a company": "Review NVDA: its fundamentals, its technicals and a Monte Carlo of the price",
    "Look up a figure, its growth or a margin": "What was NVDA's revenue growth in Q4 FY2025?",
    "Give a price or a return": "What was the return of NVDA in 2024?",
    "Compare symbols": "Compare NVDA, MSFT and AMZN",
    "Measure risk, also of an attached file": "Risk report on NVDA with 99% VaR",
    "Forecast volatility": "Fit a GARCH model to NVDA",
    "Price an option, or find its implied volatility": "Price a 6-month 105 call, spot 100, volatility 25%, rate 4%",
    "Value a company": "DCF of NVDA with 15% growth, a 10% discount rate and 3% terminal growth",
    "Optimise symbols or attached positions": "Optimise NVDA, MSFT and AMZN for the maximum Sharpe ratio",
}
ADD_A_KEY = (
    "For any other question, add a model: put `ANTHROPIC_API_KEY=` and your key in a file named `.env` in the folder "
    "where you start VQuant, then start it again."
)
AUTHOR = "*No language model wrote this report. VQuant's built-in analyst assembled it from the data by fixed rules.*"
WARNING = re.compile(r"looks (?:like an )?unadjusted|may be an unadjusted|^Stale")
# Notes are written with a model in mind too. These sentences speak of arguments and fields, which a reader never sees.
FOR_THE_MODEL = re.compile(
    r"\b(?:[Nn]ull|[Gg]ive|Name|Pin|omega|E\d+|max_drawdown|search_symbols)\b"
    r"|^To use one series|^Searched the|^The risk-free rate is"
)
ABOUT_FIELDS = re.compile(r"(?:[A-Z][^:]*: )?([a-z_]+(?:, [a-z_]+)*)(?: \([^)]*\))?: ")
SAMPLE_NOTE = re.compile(r"Sample data, not live: (\S+) prices end on (\d{4}-\d\d-\d\d)")


def compose(fetcher: Fetcher, brief: Brief, written: list[tuple[Section, str]]) -> str:
    unknown = listed([quoted(phrase.text[:80]) for phrase in sorted(brief.unknown, key=lambda p: p.position)[:8]])
    if not written:
        return blocks("# The built-in analyst cannot answer this", _refusal(brief, unknown), _abilities(), AUTHOR)
    gap = unknown and sentences(
        f"**Part of the question is not answered.** I did not understand {unknown}.", *brief.doubts
    )
    direct = [text for section, text in written if section.direct]
    headed = [(section.title, text) for section, text in written if not section.direct]
    if not direct and len(headed) == 1:
        direct, headed = [headed[0][1]], []
    notes = _notes(fetcher, blocks(*(text for _, text in written)))
    footnotes = [f"- {remark(note)}" for note in notes if not WARNING.search(note)]
    opening, _, rest = blocks(*direct).partition("\n\n")
    return blocks(
        f"# {_title(brief, [section for section, _ in written])}",
        gap,
        opening,
        _sample_notice(fetcher),
        *(f"> **Check the data.** {remark(note)}" for note in notes if WARNING.search(note)),
        rest,
        *(f"## {title}\n\n{text}" for title, text in headed),
        footnotes and "## Notes on the data\n\n" + "\n".join(footnotes),
        gap and f"## What I can do\n\n{_abilities()}",
        AUTHOR,
    )


def _title(brief: Brief, sections: list[Section]) -> str:
    subjects = brief.subjects
    about = (
        subjects[0].in_full
        if len(subjects) == 1
        else listed([str(each) for each in subjects[:4]] + ["others"] * (len(subjects) > 4))
    )
    titles = list(dict.fromkeys(section.title.partition(":")[0] for section in sections))
    topic = (
        "review"
        if "Review" in titles or len(titles) > 3
        else listed(titles).lower().replace("monte carlo", "Monte Carlo")
    )
    topic = topic.replace("figures", listed([plain(measure.label) for measure in brief.request.measures[:3]]))
    return f"{about}: {topic}" if about else topic.capitalize()


def _refusal(brief: Brief, unknown: str) -> str:
    if unknown:
        return sentences(
            f"I did not understand {unknown}, and would rather not answer a different question.", *brief.doubts
        )
    if brief.request.topics:
        return "I could not tell which company or file you mean. Name a ticker, such as NVDA, or attach a file."
    return "I did not understand what is being asked."


def _abilities() -> str:
    examples = "\n".join(f"- {ability}: `{example}`" for ability, example in EXAMPLES.items())
    return blocks("With no language model, I follow fixed rules and can do these things:", examples, ADD_A_KEY)


def _sample_notice(fetcher: Fetcher) -> str:
    ends: dict[str, str] = {}
    sampled = [o.evidence.result for o in fetcher.outcomes if o.evidence and o.evidence.result.source.sample]
    for result in sampled:
        for note in result.notes:
            ends.update(SAMPLE_NOTE.findall(note))
    if not ends and not any(result.source.as_of for result in sampled):
        return ""
    dates = [f"{plain(symbol)} prices end on {day(end)}" for symbol, end in ends.items()]
    latest = max(result.source.as_of or "" for result in sampled)
    return f"> **Sample data, not live.** {listed(dates) or f'The prices used end on {day(latest)}'}."


def _notes(fetcher: Fetcher, text: str) -> list[str]:
    """The tools' own remarks on the evidence that the report uses."""
    used = set(re.findall(r"\bE\d+\b", text))
    held = [
        o.evidence for o in fetcher.outcomes if o.evidence and (o.evidence.id in used or o.evidence.tool == "read_file")
    ]
    notes = dict.fromkeys(note for evidence in held for note in evidence.result.notes)
    readable = (_for_a_reader(note, text) for note in notes if not SAMPLE_NOTE.search(note))
    distinct = list(dict.fromkeys(filter(None, readable)))
    return [note for note in distinct if not any(other.endswith(f" {note}") for other in distinct)]


def _for_a_reader(note: str, text: str) -> str:
    """A note on some fields names only those that the report shows, by their labels."""
    if about := ABOUT_FIELDS.match(note):
        shown = [label(field) for field in about[1].split(", ") if re.search(rf"[.,=]{field}\b", text)]
        note = f"{note[: about.start(1)]}{listed(shown)}{note[about.end(1) :]}" if shown else ""
    return sentences(*(part for part in re.split(r"(?<=\.) ", note) if not FOR_THE_MODEL.search(part)))
