"""Which of the sources' notes a report shows: those on the figures that it uses."""

from __future__ import annotations

from collections import defaultdict

from reports.document import CitedValue, Dataset, Report
from sandbox.vocabulary.doubts import passed_on
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import Kind, Note, as_note, of_kind
from sandbox.vocabulary.periods import period_key


def caveats_on(cited: CitedValue, dataset: Dataset) -> list[Note]:
    """What qualifies this one figure. A calculation has taken over the caveats of the figures that it consumed."""
    return [
        note
        for note in of_kind(dataset.notes, "caveat", "bias", "suspect")
        if note.covers(cited.field, cited.key or period_key(cited.period))
        and not (cited.doubt and note.kind == "suspect")
    ]


def doubt_on(cited: CitedValue) -> str:
    """Why the figure is doubtful, in a reader's words."""
    return " ".join(for_readers([cited.doubt]))


def used_notes(report: Report) -> dict[str, list[Note]]:
    """By data set, in a reader's words. A chart uses all of its data set, and a table explains its own blanks."""
    figures: dict[str, set[tuple[str, str]]] = defaultdict(set)
    doubted: dict[str, dict[str, CitedValue]] = defaultdict(dict)
    for cited in (cited for claim in report.claims for cited in claim.cited):
        if cited.doubt:
            doubted[cited.evidence_id].setdefault(cited.doubt, cited)
        figures[cited.evidence_id].add((cited.field, cited.key or period_key(cited.period)))
    charted = {figure.name.partition("-")[0] for figure in report.figures}
    direct: dict[str, list[Note]] = {}
    for dataset in report.datasets:
        if dataset.id in charted or dataset.id in figures:
            used = figures[dataset.id]
            notes = [
                note
                for note in _all_but(dataset, "missing", "sample", "doubtful")
                if dataset.id in charted or any(note.covers(*figure) for figure in used)
            ]
            doubts = [_doubt_note(cited, dataset) for doubt, cited in doubted[dataset.id].items() if doubt not in notes]
            direct[dataset.id] = for_readers(doubts + notes, {field for field, _ in used})
    said = [note for notes in direct.values() for note in notes]
    return {dataset.id: _on_an_input(dataset, said) for dataset in report.datasets} | direct


def _doubt_note(cited: CitedValue, dataset: Dataset) -> Note:
    """A calculation's doubt already names the figure that failed."""
    reason = cited.doubt if dataset.inputs else passed_on(cited.field, cited.period, cited.doubt)
    return Note(f"Doubtful. {reason.rstrip('.')}.", "suspect")


def _on_an_input(dataset: Dataset, said: list[Note]) -> list[Note]:
    """What holds for all of it, unless a calculation has repeated it."""
    notes = for_readers(note for note in _all_but(dataset, "missing", "sample", "caveat") if note.is_general)
    return [note for note in notes if not any(other.endswith(note) for other in said)]


def _all_but(dataset: Dataset, *kinds: Kind) -> list[Note]:
    return [note for note in map(as_note, dataset.notes) if note.kind not in kinds]
