"""A shared report's cited values as evidence, so that they can be cited again under the same references."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from agent.bundles.manifest import SHARED_REPORT
from agent.evidence.result import Artifact, Calculation, Evidence, Origin, Passage, Result, Row, Scope, Source
from agent.runs.stored_reports import figure_source
from reports.document import CitedValue, Dataset, Report
from reports.exports.workbook.stated import DCF_TERMS
from sandbox.vocabulary.doubts import with_doubts
from sandbox.vocabulary.periods import Period, period_key

PARTIAL = "From a shared report: only the values that it cited are held, not the whole data set."
DCF_TOOLS = ("value_dcf", "dcf_sensitivity")
ABSENT_FIGURE = Artifact(name="absent", media_type="", caption="Not in the share, so it cannot be placed")


def extracts(report: Report) -> dict[str, Evidence]:
    cited: dict[str, list[CitedValue]] = defaultdict(list)
    for value in (value for claim in report.claims for value in claim.cited if value.value is not None):
        cited[value.evidence_id].append(value)
    figures: dict[str, list[Artifact]] = defaultdict(list)
    for figure in report.figures:
        evidence_id, number = figure_source(figure.name)
        # A figure keeps its number, though those before it were not shared.
        figures[evidence_id] += [ABSENT_FIGURE] * (number - len(figures[evidence_id]))
        figures[evidence_id][number - 1] = Artifact(**vars(figure))
    return {dataset.id: _extract(dataset, cited[dataset.id], figures[dataset.id]) for dataset in report.datasets}


def _extract(dataset: Dataset, cited: list[CitedValue], figures: list[Artifact]) -> Evidence:
    quoted = {(value.label, value.passage): value for value in cited if value.passage}
    result = Result(
        title=dataset.title,
        units=dataset.units,
        source=Source(**dataset.model_dump(include=set(Source.model_fields))),
        notes=list(dict.fromkeys([PARTIAL, *dataset.notes])),
        passages=[Passage(text=text, title=title, origin=_origin(value)) for (title, text), value in quoted.items()],
        figures=figures,
    )
    fields = [value for value in cited if value.field]
    _fill(result, fields)
    assumed = [".".join(filter(None, [value.field, period_key(value.period)])) for value in fields if value.assumed]
    if assumed or dataset.method or dataset.code is not None:
        result.calculation = Calculation(
            method=dataset.method, code=dataset.code, seed=dataset.seed, assumed=list(dict.fromkeys(assumed))
        )
    extract = Evidence(
        id=dataset.id, tool=SHARED_REPORT, arguments=dataset.arguments, result=result, inputs=dataset.inputs
    )
    if dataset.tool in DCF_TOOLS and (terms := _dcf_terms(dataset, result)):
        extract.copy_of, extract.arguments = dataset.tool, terms
    return extract


def _dcf_terms(dataset: Dataset, cited: Result) -> dict[str, Any]:
    """The arguments that compute a DCF with no data. Empty unless the share holds them all."""
    needed = [*DCF_TERMS, "price"] if {"price", "upside"} & cited.values.keys() else DCF_TERMS
    terms = {name: cited.values[name] for name in needed if name in cited.values} | dataset.arguments
    if "adjusted_net_debt" in cited.values:
        terms["net_debt"] = cited.values["adjusted_net_debt"]
    elif "adjusted_net_debt" in dataset.method:
        return {}
    if currency := cited.units.get("value_per_share", "").partition("/")[0]:
        terms["currency"] = currency
    return terms if terms.keys() >= set(needed) else {}


def _fill(result: Result, cited: list[CitedValue]) -> None:
    rows: dict[str, Row] = {}
    units: dict[str, set[str | None]] = defaultdict(set)
    for value in cited:
        units[value.field].add(value.unit)
    for value in cited:
        key = value.key or period_key(value.period)
        row = rows.setdefault(key, {"key": key}) if key else result.values
        row[value.field] = value.value
        row |= with_doubts(row, {value.field: value.doubt})
        if value.recalled:
            result.columns[value.field] = Scope(label=value.label, recalled=value.recalled, end=value.recalled)
        if value.key:
            period = period_key(value.period)
            scope = Scope(label=value.label, unit=value.unit, period=period if Period.parse(period) else None)
            result.cells.setdefault(key, {})[value.field] = scope
        elif value.unit and len(units[value.field]) > 1:
            row["currency"], slash, per = value.unit.partition("/")
            result.units[value.field] = "{currency}" + slash + per
        elif value.unit:
            result.units[value.field] = value.unit
        if origin := _origin(value):
            result.origins.setdefault(key, {})[value.field] = origin
    result.rows = [rows[key] for key in sorted(rows)]


def _origin(value: CitedValue) -> Origin | None:
    return (
        Origin(form=value.form, filed=value.filed, url=value.url, note=value.note) if value.form or value.note else None
    )
