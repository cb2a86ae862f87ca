"""A model's numbers as results that can be cited: the statements with the value, and its tables."""

from __future__ import annotations

from datetime import date
from typing import Any, Literal

from agent.evidence.result import Calculation, Result, Row, Scope, Source
from sandbox.forecast import cases
from sandbox.forecast.checks import warnings
from sandbox.forecast.doubts import doubts
from sandbox.forecast.lines import SINGLE, Line
from sandbox.forecast.model import METHOD, STORED, Model
from sandbox.forecast.reverse import SEARCHED, implied
from sandbox.vocabulary.doubts import with_doubts
from sandbox.vocabulary.measures import MEASURES, label

TableName = Literal["scenarios", "bridge", "terminal_growth", "exit_multiple", "operations"]
# Workings that a reader has no use for, or that repeat another line.
UNCITED = ("base_growth", "base_margin", "opening_net_income", "can_value", "lasting_cash_flow")
# The line whose assumption a result's field shows.
SHOWING = {"base_growth": "revenue_growth", "base_margin": "operating_margin"}
BRIDGE = (
    "present_value_of_cash_flows",
    "present_value_of_terminal",
    "enterprise_value",
    *(name for name, line in SINGLE.items() if line.section == "net_debt" and line.unit == "money"),
    "equity_value",
)


def forecast_result(model: Model) -> Result:
    """It holds the whole model, so `Model.restored(result.values)` needs no other evidence."""
    basis, grid, doubted = model.basis, model.grid, doubts(model)
    yearly = {name: line for name, line in grid.yearly.items() if name not in UNCITED}
    single = {name: line for name, line in grid.single.items() if name not in UNCITED}
    rows = [
        with_doubts(
            {name: _plain(row[name]) for name in ("key", "forecast", *yearly)},
            {name: doubted.get((name, year), "") for name in yearly},
        )
        for year, row in enumerate(model.rows)
    ]
    values = {"symbol": basis.symbol, "currency": basis.currency, "years": len(grid.future)}
    values |= {name: _plain(model[name]) for name in ("value_per_share", *single)}
    marks = {name: doubted.get((name, None), "") for name in single}
    described = {name: (line.label, line.unit) for name, line in (single | yearly).items()} | {
        "years": ("Years", "count")
    }
    for name, value, words, kind in _alternatives(model):
        values[name], described[name], marks[name] = value, (words, kind), marks["value_per_share"]
    return Result(
        title=f"{basis.symbol} forecast and discounted cash flow",
        values=with_doubts(values, marks) | {STORED: model.stored},
        rows=rows,
        keyed_by="period",
        units={name: unit for name, (_, kind) in described.items() if (unit := _unit(model, kind))},
        columns={name: _scope(name, words, yearly.get(name)) for name, (words, _) in described.items()},
        source=Source(provider="vquant"),
        notes=[*warnings(model), *model.remarks],
        calculation=Calculation(method=METHOD, assumed=_assumed(model)),
    )


def _alternatives(model: Model) -> list[tuple[str, float | None, str, str]]:
    """The scenarios' values and the reverse DCF, each with its field, label and unit."""
    found = [
        (f"{scenario}_{name}", outcome[name], f"{scenario.capitalize()} case: {label(name).lower()}", SINGLE[name].unit)
        for scenario, outcome in cases.scenarios(model).items()
        for name in ("value_per_share", "upside")
    ]
    return found + [
        (f"implied_{name}", implied(model, name), f"{label(name)} that the price implies", "fraction")
        for name in SEARCHED
    ]


def _scope(name: str, words: str, line: Line | None) -> Scope:
    if line and line.member:
        measure = "revenue" if line.section == "segments" else "revenue_growth"
        return Scope(label=words, member=line.member, measure=measure)
    same_as = {"shareholders_equity": "total_equity", "tax_rate": "effective_tax_rate", "shares": "shares_diluted"}
    return Scope(label=words, measure=same_as.get(name))


def _assumed(model: Model) -> list[str]:
    """A default is as much an assumption as a given value is, unless it is a fact from the data."""
    single, yearly = ["years"], []
    for setting in model.settings.values():
        field = SHOWING.get(setting.assumption.line, setting.assumption.line)
        if setting.assumption.by_year:
            yearly += [f"{field}.{key}" for key in model.forecast_keys]
        elif not setting.computed and not setting.observed:
            single.append(field)
    return sorted(single, key=lambda name: SINGLE[name].section != "terms" if name in SINGLE else True) + yearly


def table_result(model: Model, table: TableName) -> Result:
    if table == "scenarios":
        title, rows, fields = "Scenarios", _scenario_rows(model), _scenario_fields(model)
    elif table == "bridge":
        title, fields = "From enterprise value to equity value", {"amount": ("Amount", "money")}
        rows = [{"key": name, "label": bridge_label(name), "amount": model[name]} for name in BRIDGE]
        rows = [row for row in rows if row["amount"] is not None]
    else:
        title, (rows, fields) = cases.SENSITIVITIES[table].title, _sensitivity(model, table)
    doubted = doubts(model)
    axes = [cases.SENSITIVITIES[table].down.line] if table in cases.SENSITIVITIES else []
    for position, row in enumerate(rows):
        reason = doubted.get((row["key"] if table == "bridge" else "value_per_share", None), "")
        rows[position] = with_doubts(row, {name: reason for name in fields if name not in axes})
    given_debt = ["amount.adjusted_net_debt"] if table == "bridge" and "net_debt" in model.given else []
    return Result(
        title=f"{model.basis.symbol}: {title[0].lower()}{title[1:]}",
        values={"symbol": model.basis.symbol, "currency": model.basis.currency},
        rows=rows,
        keyed_by="member",
        units={name: unit for name, (_, kind) in fields.items() if (unit := _unit(model, kind))},
        columns={name: Scope(label=words) for name, (words, _) in fields.items()},
        cells={name: {"amount": Scope(measure=name)} for name in BRIDGE if table == "bridge" and name in MEASURES},
        source=Source(provider="vquant"),
        calculation=Calculation(method=METHOD, assumed=axes + given_debt),
    )


def bridge_label(name: str) -> str:
    line = SINGLE[name]
    if line.section != "net_debt":
        return line.label
    return f"Less: {line.label.lower()}" if line.total else f"{line.label} ({'asset' if line.deducted else 'claim'})"


def _scenario_rows(model: Model) -> list[Row]:
    return [{"key": name, "label": name.capitalize(), **outcome} for name, outcome in cases.scenarios(model).items()]


def _scenario_fields(model: Model) -> dict[str, tuple[str, str]]:
    final, lines = model.forecast_keys[-1], model.grid.yearly
    fields = {name: (f"{lines[name].label}, {final}", lines[name].unit) for name in cases.FINAL_YEAR}
    return fields | {name: (SINGLE[name].label, SINGLE[name].unit) for name in cases.OUTCOMES}


def _sensitivity(model: Model, name: str) -> tuple[list[Row], dict[str, tuple[str, str]]]:
    table, found = cases.SENSITIVITIES[name], cases.sensitivity(model, name)
    fields = {table.down.line: (table.down.label, "fraction")}
    # A key that begins as its first field does is left out of a placed table.
    word = table.down.line.partition("_")[0]
    rows: list[Row] = [{"key": f"{word}_{n}", table.down.line: point} for n, point in enumerate(found.down, 1)]
    for column, point in enumerate(found.across):
        if point is not None:
            level = f"{point:.1f}×" if name == "exit_multiple" else f"{point:.1%}".replace("-", "−")
            fields[field := f"value_{column + 1}"] = (f"{table.across.label} {level}", "per_share")
            for row, values in zip(rows, found.values, strict=True):
                row[field] = values[column]
    return [row for row in rows if row[table.down.line] is not None], fields


def _unit(model: Model, kind: str) -> str | None:
    currency = model.basis.currency
    return {"money": currency, "per_share": f"{currency}/share", "date": None, "text": None}.get(kind, kind)


def _plain(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value
