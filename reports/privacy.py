"""The copy of a report that strangers may read."""

from __future__ import annotations

from reports.document import CitedValue, Claim, Dataset, Report
from reports.summary import reframed_markdown
from sandbox.vocabulary.providers import MEMORY


def public_copy(report: Report) -> Report:
    private = resting_on_uploads(report.datasets)
    copy = report.with_claims([_without_passages(claim, private) for claim in report.claims])
    remembered = _resting_on(report.datasets, {each.id for each in report.datasets if _is_saved_work(each)})
    listed = _listed(report, remembered)
    copy.datasets = [_described(each, private, remembered, listed) for each in report.datasets if each.id in listed]
    if private:
        copy.markdown = reframed_markdown(copy)
    return copy


def resting_on_uploads(datasets: list[Dataset]) -> set[str]:
    """The ids of the uploads, and of everything calculated from them."""
    return _resting_on(datasets, {dataset.id for dataset in datasets if dataset.upload})


def _resting_on(datasets: list[Dataset], private: set[str]) -> set[str]:
    while more := {dataset.id for dataset in datasets if private.intersection(dataset.inputs)} - private:
        private |= more
    return private


def _is_saved_work(dataset: Dataset) -> bool:
    return dataset.provider == MEMORY or "saved_portfolio" in dataset.values


def _listed(report: Report, remembered: set[str]) -> set[str]:
    """All but the mere inputs of the user's saved work, whose titles would name every company watched or held."""
    inputs = {dataset.id: dataset.inputs for dataset in report.datasets}
    listed = inputs.keys() - {name for names in inputs.values() for name in names}
    listed |= {cited.evidence_id for claim in report.claims for cited in claim.cited}
    listed |= {figure.name.partition("-")[0] for figure in report.figures}
    waiting = list(listed)
    while waiting:
        reader = waiting.pop()
        more = {name for name in inputs.get(reader, ()) if reader not in remembered or name in remembered} - listed
        listed |= more
        waiting += more
    return listed


def _described(dataset: Dataset, private: set[str], remembered: set[str], listed: set[str]) -> Dataset:
    """A title, an argument, a note or a line of code can each name a user's file or quote from it."""
    settings = {name: value for name, value in dataset.arguments.items() if isinstance(value, str | int | float)}
    emptied: dict[str, object] = {"values": {}, "rows": [], "units": {}, "arguments": settings}
    if dataset.id in private:
        title = "Calculation on an uploaded file" if dataset.inputs else "Uploaded file"
        if dataset.id in remembered:
            title = "Calculation on the author's saved work" if dataset.inputs else "The author's earlier work"
            emptied["inputs"] = [name for name in dataset.inputs if name in listed]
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
