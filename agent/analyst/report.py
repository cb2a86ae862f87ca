"""The report around its sections: the title, what was not understood, the state of the data, and who wrote it."""

from __future__ import annotations

from agent.analyst.brief import Brief
from agent.analyst.citing import blocks, cite, day, listed, plain, quoted, remark, sentences
from agent.analyst.fetcher import Fetcher
from agent.analyst.outline import Section
from agent.analyst.reading import offers, reading
from agent.analyst.sections.common import NoData
from agent.checking.reading import read
from agent.evidence.result import Result
from agent.market.factors import FACTORS_NAME
from agent.saved_settings import WHERE
from reports.notes import used_notes
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import Kind, Note, of_kind

ADD_A_KEY = f"For any other question, add a model with an Anthropic key (`ANTHROPIC_API_KEY`). {WHERE}"
AUTHOR = "*No language model wrote this report. VQuant's built-in analyst assembled it from the data by fixed rules.*"
WARNINGS: tuple[Kind, ...] = ("suspect", "stale")


def compose(fetcher: Fetcher, brief: Brief, written: list[tuple[Section, str]]) -> str:
    unknown = listed([quoted(phrase.text[:80]) for phrase in sorted(brief.unknown, key=lambda p: p.position)[:8]])
    if not written:
        refusal = sentences(_refusal(brief, unknown), _unused(fetcher, brief))
        nearest = offers(fetcher, brief, answered=False)
        return blocks("# The built-in analyst cannot answer this", refusal, nearest, ADD_A_KEY, AUTHOR)
    missing = [text for section, text in written if isinstance(text, NoData) and not section.asked]
    written = [(section, text) for section, text in written if section.asked or (text and text not in missing)]
    gap = unknown and sentences(
        f"**Part of the question is not answered.** I did not understand {unknown}.", *brief.found.doubts
    )
    answered = any("(ev:" in text or "](table:" in text for _, text in written)
    unsure = gap or brief.passed_over or not answered
    titles = [section.title.partition(":")[0] for section, _ in written if section.asked]
    direct = [text for section, text in written if section.direct]
    headed = [(section.title, text) for section, text in written if not section.direct]
    if not direct and len(headed) == 1:
        direct, headed = [headed[0][1]], []
    notes = _notes(fetcher, blocks(*(text for _, text in written)))
    footnotes = [f"- {remark(note)}" for note in notes if not of_kind([note], *WARNINGS, "bias")]
    opening, _, rest = blocks(*direct).partition("\n\n")
    differences = _differences_in_files(fetcher)
    return blocks(
        f"# {_title(brief, [section for section, _ in written if section.asked])}",
        gap,
        *(f"> **Check the file.** {remark(note)}" for note in differences),
        sentences(_unpriced(fetcher), opening),
        _sample_notice(fetcher),
        *(f"> **Check the data.** {remark(note)}" for note in of_kind(notes, *WARNINGS) if note not in differences),
        sentences(
            reading(brief, [each for each in titles if each != "Attached file" or len(titles) == 1]),
            _unused(fetcher, brief),
        ),
        rest,
        *(f"## {title}\n\n{text}" for title, text in headed),
        _missing(missing),
        footnotes and "## Notes on the data\n\n" + "\n".join(footnotes),
        unsure and offers(fetcher, brief, answered=answered),
        gap and ADD_A_KEY,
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
            f"I did not understand {unknown}, and would rather not answer a different question.", *brief.found.doubts
        )
    if brief.request.topics:
        return "I could not tell which company or file you mean. Name a ticker, such as NVDA, or attach a file."
    return "I did not understand what is being asked."


def _missing(gaps: list[NoData]) -> str:
    reasons = dict.fromkeys(gap.reason for gap in gaps)
    return sentences(f"**Not available:** {listed([gap.what for gap in gaps])}.", *reasons) if gaps else ""


def _unused(fetcher: Fetcher, brief: Brief) -> str:
    """What came with this question, and played no part in its answer."""
    used = {subject.symbol.partition("#")[0] for subject in brief.subjects}
    files = [name for name in fetcher.attachments if fetcher.came_with(name) == fetcher.turn and name not in used]
    return sentences(
        files and f"I did not use {listed(list(map(quoted, files)))}.",
        fetcher.images
        and f"Looking at an image takes a model, so I did not use {listed(list(map(quoted, fetcher.images)))}.",
    )


def _differences_in_files(fetcher: Fetcher) -> list[Note]:
    """Where a portfolio does not agree with its own file, a reader must know before any number."""
    read = (o.evidence.result for o in fetcher.outcomes if o.evidence and o.evidence.tool == "read_file")
    held = (result for result in read if result.values.get("kind") == "positions")
    return for_readers(note for result in held for note in of_kind(result.notes, "suspect"))


def _unpriced(fetcher: Fetcher) -> str:
    """How much of each portfolio its calculations leave out."""
    said: dict[str, str] = {}
    for evidence in (outcome.evidence for outcome in fetcher.outcomes if outcome.evidence):
        if names := evidence.result.values.get("unpriced"):
            share, amount = cite(evidence, "unpriced_weight"), cite(evidence, "unpriced_value")
            size = (
                f"The unpriced weight is {share}{f', and the unpriced value {amount}' if amount else ''}."
                if share
                else "Its size is unknown."
            )
            said.setdefault(names, f"The results leave out what could not be priced: {remark(names)}. {size}")
    return sentences(*said.values())


def _sample_notice(fetcher: Fetcher) -> str:
    sampled = [o.evidence.result for o in fetcher.outcomes if o.evidence and o.evidence.result.source.sample]
    ends = {note.mentions[0]: note.mentions[1] for result in sampled for note in of_kind(result.notes, "sample")}
    if not ends and not any(result.source.as_of for result in sampled):
        return ""
    dates = [f"{plain(name)}{' prices' * (name != FACTORS_NAME)} end on {day(end)}" for name, end in ends.items()]
    latest = max(result.source.as_of or "" for result in sampled)
    return f"> **Sample data, not live.** {listed(dates) or f'The prices used end on {day(latest)}'}."


def _notes(fetcher: Fetcher, text: str) -> list[Note]:
    """The tools' notes on the figures that the report uses, and on how an attached file was read."""
    held = {outcome.evidence.id: outcome.evidence for outcome in fetcher.outcomes if outcome.evidence}
    read_files = (evidence.result for evidence in held.values() if evidence.tool == "read_file")
    files = (each.notes for each in read_files if not _is_table_of_transactions(each))
    found = [*used_notes(read(text, held.get, partial=True)).values(), *map(for_readers, files)]
    notes = dict.fromkeys(note for each in found for note in each)
    return [note for note in notes if not any(other.endswith(f" {note}") for other in notes)]


def _is_table_of_transactions(result: Result) -> bool:
    """Calculations read the transactions for themselves, so notes on the table count only where a report shows it."""
    return result.values.get("kind") == "table" and bool(result.values.get("lists_transactions"))
