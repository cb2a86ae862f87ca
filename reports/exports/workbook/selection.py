"""Which of a report's data goes into its workbook. The bundle holds all of it, and a workbook must stay quick."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field

from reports.document import Dataset, Report
from reports.exports import provenance

MAX_CELLS = 200_000
MAX_SHEETS = 50
# The engine that stores the formulas' values reads 256 columns, and a few are kept for margins and growth.
MAX_COLUMNS = 250
ROW_KEY = re.compile(r"\[([^\]]+)\]")
IN_THE_BUNDLE = "The report's bundle holds all of the data."


@dataclass
class _Sheet:
    """One data set with the ids of its exact copies. `cited_keys` name the rows that the report's numbers cite."""

    dataset: Dataset
    ids: list[str] = field(default_factory=list)
    cited_keys: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.fields = list(dict.fromkeys(name for row in self.dataset.rows for name in row))
        self.width = min(len(self.fields), MAX_COLUMNS)
        self.cells = len(self.dataset.rows) * self.width + len(self.dataset.values)


def select_data(report: Report) -> tuple[list[Dataset], list[str]]:
    """The report's data sets with only the rows and values that get a cell, and sentences on what was left out.

    Those that the report cites or draws come first, and share the cells evenly if they need too many. Those that only
    fed a calculation follow tool by tool, all or none: four of a portfolio's 200 price histories would serve nobody.
    """
    kept: dict[str, Dataset] = {}
    remarks = []
    for sheet, cells in _allowances(*_direct_and_inputs(report)):
        part, remark = _within(sheet, cells)
        kept |= dict.fromkeys(sheet.ids, part)
        remarks += remark
    if left_out := sum(each.id not in kept for each in report.datasets if _has_data(each)):
        remarks.append(
            f"A workbook holds up to {MAX_CELLS:,} cells of data on {MAX_SHEETS} sheets, so {left_out:,} of the "
            f"{len(report.datasets):,} data sets under Sources {'has' if left_out == 1 else 'have'} no sheet."
        )
    datasets = [_filled_from(each, kept.get(each.id)) for each in report.datasets]
    return datasets, [f"{remark} {IN_THE_BUNDLE}" for remark in remarks]


def _direct_and_inputs(report: Report) -> tuple[list[_Sheet], list[list[_Sheet]]]:
    cited: dict[str, set[str]] = defaultdict(set)
    for claim in report.claims:
        for value in claim.cited:
            cited[value.evidence_id].update(ROW_KEY.findall(claim.reference))
    drawn = {id for figure in report.figures for id in provenance.evidence_of_figure(figure.name)}
    only_inputs = {id for dataset in report.datasets for id in dataset.inputs} - cited.keys() - drawn

    firsts = provenance.distinct(report.datasets)
    sheets: dict[str, _Sheet] = {}
    for dataset in report.datasets:
        if _has_data(dataset):
            first = firsts[dataset.id]
            id = first.id if (first.rows, first.values) == (dataset.rows, dataset.values) else dataset.id
            sheets[id] = sheet = sheets.get(id) or _Sheet(dataset)
            sheet.ids.append(dataset.id)
            sheet.cited_keys |= cited[dataset.id]

    direct, inputs = [], defaultdict(list)
    for sheet in sheets.values():
        if only_inputs.issuperset(sheet.ids):
            inputs[sheet.dataset.tool].append(sheet)
        else:
            direct.append(sheet)
    return direct, [group for group in inputs.values() if not any(sheet.dataset.rows_omitted for sheet in group)]


def _has_data(dataset: Dataset) -> bool:
    return bool(dataset.rows or dataset.values or dataset.rows_omitted)


def _allowances(direct: list[_Sheet], inputs: list[list[_Sheet]]) -> list[tuple[_Sheet, int]]:
    """Each sheet that the workbook gets, and how many cells it may fill."""
    smallest = sorted(direct, key=lambda sheet: sheet.cells)[:MAX_SHEETS]
    allowed: list[tuple[_Sheet, int]] = []
    room = MAX_CELLS
    for position, sheet in enumerate(smallest):
        cells = min(sheet.cells, room // (len(smallest) - position))
        allowed.append((sheet, cells))
        room -= cells
    for group in sorted(inputs, key=_cells):
        if _cells(group) <= room and len(allowed) + len(group) <= MAX_SHEETS:
            allowed += [(sheet, sheet.cells) for sheet in group]
            room -= _cells(group)
    return allowed


def _cells(sheets: list[_Sheet]) -> int:
    return sum(sheet.cells for sheet in sheets)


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
