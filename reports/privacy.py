"""The copy of a report that strangers may read."""

from __future__ import annotations

from reports.document import CitedValue, Claim, Dataset, Report
from reports.summary import reframed_markdown


def public_copy(report: Report) -> Report:
    private = resting_on_uploads(report.datasets)
    copy = report.with_claims([_without_passages(claim, private) for claim in report.claims])
    copy.datasets = [_described(dataset, dataset.id in private) for dataset in report.datasets]
    if private:
        copy.markdown = reframed_markdown(copy)
    return copy


def resting_on_uploads(datasets: list[Dataset]) -> set[str]:
    """The ids of the uploads, and of everything calculated from them."""
    private = {dataset.id for dataset in datasets if dataset.upload}
    while more := {dataset.id for dataset in datasets if private.intersection(dataset.inputs)} - private:
        private |= more
    return private


def _described(dataset: Dataset, private: bool) -> Dataset:
    """A title, an argument, a note or a line of code can each name a user's file or quote from it."""
    settings = {name: value for name, value in dataset.arguments.items() if isinstance(value, str | int | float)}
    emptied: dict[str, object] = {"values": {}, "rows": [], "units": {}, "arguments": settings}
    if private:
        title = "Calculation on an uploaded file" if dataset.inputs else "Uploaded file"
        emptied |= {"title": title, "arguments": {}, "notes": [], "code": None, "method": "", "url": None}
        emptied["assumptions"] = []
    return dataset.model_copy(update=emptied)


def _without_passages(claim: Claim, private: set[str]) -> Claim:
    cited = [_bare(value) if value.evidence_id in private else value for value in claim.cited]
    is_private = any(value.evidence_id in private for value in claim.cited)
    return claim.model_copy(update={"cited": cited, "about": "" if is_private else claim.about})


def _bare(value: CitedValue) -> CitedValue:
    label = "Text" if value.passage else value.label
    doubt = value.doubt and "The reason is not shared, since it may quote an uploaded file."
    return value.model_copy(
        update=dict.fromkeys(("passage", "note", "place", "excerpt")) | {"label": label, "doubt": doubt}
    )
