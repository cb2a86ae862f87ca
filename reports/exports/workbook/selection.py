"""Which of a report's data goes into its workbook. The bundle holds all of it, and a workbook must stay quick."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

from reports.document import Dataset, Report
from reports.exports import provenance
from reports.exports.workbook.stated import read_by, stated_models
from sandbox.vocabulary.periods import is_dated

MAX_CELLS = 200_000
MAX_DATA_SETS = 50
# A data set with no more rows than this is kept whole, and may share a sheet.
SHORT = 60
# The engine that stores the formulas' values reads 256 columns, and a few are kept for margins and growth.
MAX_COLUMNS = 250
ROW_KEY = re.compile(r"\[([^\]]+)\]")
IN_THE_BUNDLE = "The report's bundle holds all of the data."


@dataclass
class _Sheet:
    """One data set with the ids of its exact copies. `cited_keys` name the rows that the report's numbers cite."""

    dataset: Dataset
    ids: list[str]
    cited_keys: set[str]

    def __post_init__(self) -> None:
        self.fields = list(dict.fromkeys(name for row in self.dataset.rows for name in row))
        self.width = min(len(self.fields), MAX_COLUMNS)
        self.cells = len(self.dataset.rows) * self.width + len(self.dataset.values)


def select_data(report: Report) -> tuple[list[Dataset], list[str]]:
    """The report's data sets with only the rows and values that get a cell, and sentences on what did not fit.

    Data that only fed a calculation is left out, unless a working model shows it, and a long series keeps only its
    cited rows. If what remains needs too many cells, the sets share them evenly.
    """
    wanted = _sheets(report)
    kept = {each.id: each for model in stated_models(report) for each in read_by(model, report.datasets)}
    remarks, allowed = [], _allowances(wanted)
    for sheet, cells in allowed:
        part, remark = _within(sheet, cells)
        kept |= dict.fromkeys(sheet.ids, part)
        remarks += remark
    if left_out := len(wanted) - len(allowed):
        remarks.append(
            f"A workbook holds up to {MAX_DATA_SETS} data sets, so {left_out:,} of those that the report uses "
            f"{'is' if left_out == 1 else 'are'} left out."
        )
    datasets = [_filled_from(each, kept.get(each.id)) for each in report.datasets]
    return datasets, [f"{remark} {IN_THE_BUNDLE}" for remark in remarks]


def used_data(report: Report) -> list[list[Dataset]]:
    """Each data set that the report uses for more than the input of a calculation, followed by its exact copies."""
    cited = {value.evidence_id for claim in report.claims for value in claim.cited}
    only_inputs = {id for dataset in report.datasets for id in dataset.inputs} - cited - _drawn(report)
    firsts = provenance.distinct(report.datasets)
    groups: dict[str, list[Dataset]] = defaultdict(list)
    for dataset in report.datasets:
        if (dataset.rows or dataset.values) and dataset.id not in only_inputs:
            first = firsts[dataset.id]
            same = (first.rows, first.values) == (dataset.rows, dataset.values)
            groups[first.id if same else dataset.id].append(dataset)
    return list(groups.values())


def _drawn(report: Report) -> set[str]:
    return {id for figure in report.figures for id in provenance.evidence_of_figure(figure.name)}


def _sheets(report: Report) -> list[_Sheet]:
    cited: dict[str, set[str]] = defaultdict(set)
    for claim in report.claims:
        for value in claim.cited:
            cited[value.evidence_id].update(ROW_KEY.findall(claim.reference), [value.key or value.period])

    sheets, drawn = [], _drawn(report)
    for group in used_data(report):
        ids = [each.id for each in group]
        keys = set().union(*(cited[id] for id in ids))
        sheets.append(_Sheet(_cited_part(group[0], keys) if drawn.isdisjoint(ids) else group[0], ids, keys))
    return sheets


def _cited_part(whole: Dataset, keys: set[str]) -> Dataset:
    """One yield from sixty years of them needs one row."""
    if len(whole.rows) <= SHORT or not is_dated(str(whole.rows[0].get("key"))):
        return whole
    rows = [row for row in whole.rows if str(row.get("key")) in keys]
    remark = f"Of its {len(whole.rows):,} rows, the workbook has those that the report cites. {IN_THE_BUNDLE}"
    return whole.model_copy(update={"rows": rows, "notes": [remark, *whole.notes]})


def _allowances(wanted: list[_Sheet]) -> list[tuple[_Sheet, int]]:
    """Each data set that the workbook gets, and how many cells it may fill."""
    smallest = sorted(wanted, key=lambda sheet: sheet.cells)[:MAX_DATA_SETS]
    allowed: list[tuple[_Sheet, int]] = []
    room = MAX_CELLS
    for position, sheet in enumerate(smallest):
        cells = min(sheet.cells, room // (len(smallest) - position))
        allowed.append((sheet, cells))
        room -= cells
    return allowed


def _within(sheet: _Sheet, cells: int) -> tuple[Dataset, list[str]]:
    """A data set cut to this many cells, and what to say of the cut. Cited rows stay, then the last ones."""
    whole = sheet.dataset
    if cells == sheet.cells and sheet.width == len(sheet.fields):
        return whole, []
    values = dict(list(whole.values.items())[:cells])
    count = (cells - len(values)) // max(sheet.width, 1)
    ranked = sorted(range(len(whole.rows)), key=lambda n: (str(whole.rows[n].get("key")) not in sheet.cited_keys, -n))
    fields = sheet.fields[: sheet.width]
    rows = [{name: whole.rows[n].get(name) for name in fields} for n in sorted(ranked[:count])]
    cuts = [
        f"{len(rows):,} of its {len(whole.rows):,} rows (those cited, then the last)" * (len(rows) < len(whole.rows)),
        f"the first {len(fields):,} of its {len(sheet.fields):,} fields" * (fields != sheet.fields),
        f"the first {len(values):,} of its {len(whole.values):,} values" * (len(values) < len(whole.values)),
    ]
    remark = f"The sheet of {whole.id} holds {' and '.join(filter(None, cuts))}."
    return whole.model_copy(update={"rows": rows, "values": values, "notes": [remark, *whole.notes]}), [remark]


def _filled_from(dataset: Dataset, part: Dataset | None) -> Dataset:
    if part is None:
        return dataset.without_data()
    return dataset.model_copy(update={"rows": part.rows, "values": part.values, "notes": part.notes})
