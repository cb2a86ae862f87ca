"""Run a routine off the web process, and shape what comes back as a result."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from agent.evidence.result import Artifact, Calculation, Result, Row, Source, ToolError
from agent.tools.context import ToolContext
from agent.tools.registry import Function, tool
from sandbox.host import RoutineError, call_routine
from sandbox.vocabulary.measures import units_of
from sandbox.vocabulary.notes import as_note, distinct
from sandbox.vocabulary.providers import credited

DEFAULT_SEED = 42
# The sandbox holds the time limit on the work itself. This one also allows for fetching and for its queue.
TIMEOUT = 600
UNCREDITED = ("vquant", "sample")

Currency = Annotated[str | None, Field(pattern="^[A-Z]{2}[A-Za-z]$", description="Labels the amounts, such as USD")]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Rate = Annotated[float, Field(description="Yearly fraction: 0.04 is 4%")]

# The routines' own settings and by-products. The vocabulary has the units of measures.
_FIELDS_BY_UNIT = {
    "fraction": "atm_volatility cagr change confidence covered_weight current_expected_return current_volatility "
    "current_weight discount_rate drift expected_return forecast_volatility growth implied_volatility "
    "long_run_volatility max_weight min_weight mu probability_above_target probability_of_loss rate risk_contribution "
    "risk_free_rate sample_volatility skew target_return terminal_growth terminal_share turnover upside volatility_90 "
    "volatility_110 weight cash_weight gross_exposure net_exposure unpriced_weight var_of_nav "
    "expected_shortfall_of_nav",
    "ratio": "average_correlation current_sharpe delta discount_factor gamma half_life highest_correlation "
    "log_likelihood lowest_correlation nu omega persistence slope variance",
    "count": "companies days_per_year holdings horizon observations paths periods_per_year points quotes "
    "quotes_dropped quotes_used seed step year",
    "days": "day days",
    "years": "years",
    "shares": "quantity",
}
UNITS = {field: unit for unit, fields in _FIELDS_BY_UNIT.items() for field in fields.split()}


def quant_tool(keywords: str, **options: Any) -> Callable[[Function], Function]:
    return tool("quant", kind="calculation", timeout=TIMEOUT, keywords=keywords, **options)


def check_fractions(limit: float, **rates: float | None) -> None:
    """Catch a percentage that was given where a fraction is meant."""
    for name, rate in rates.items():
        if rate is not None and abs(rate) >= limit:
            raise ToolError(f"A {name} of {rate:g} means {rate:,.0%}. Give a fraction: {rate / 100:g} for {rate:g}%.")


def in_unit(unit: str | None, fields: str | Iterable[str]) -> dict[str, str]:
    """Nothing where the unit is not known, as for a file that shows no currency."""
    return dict.fromkeys(fields.split() if isinstance(fields, str) else fields, unit) if unit else {}


@dataclass
class Computed:
    values: dict[str, Any]
    rows: list[Row]
    notes: list[str]
    figures: list[Artifact]
    extras: dict[str, Any]
    files: list[Artifact] = field(default_factory=list)

    def result(
        self,
        title: str,
        calculation: Calculation,
        notes: Iterable[str] = (),
        units: Mapping[str, str] | None = None,
        as_of: str | None = None,
    ) -> Result:
        fields = dict.fromkeys([*self.values, *(field for row in self.rows for field in row)])
        known = units_of(fields, None) | UNITS | dict(units or {})
        calculation.assumed = [field for field in calculation.assumed if field in fields]
        return Result(
            title=title,
            values=self.values,
            rows=self.rows,
            units={field: known[field] for field in fields if field in known},
            source=Source(provider="vquant", as_of=as_of or self.values.get("end")),
            # A suspected split makes every figure wrong, so it must not fall outside the digest.
            notes=sorted(distinct([*self.notes, *notes]), key=lambda note: as_note(note).kind != "suspect"),
            figures=self.figures,
            files=self.files,
            calculation=calculation,
        )


def compute(context: ToolContext, routine: str, /, **arguments: Any) -> Computed:
    """Call one of `sandbox.quant.routines`. Its figures name the sources of the evidence read so far."""
    from reports.summary import provider_name  # It brings the Markdown reader, which listing the tools does not need.

    # Market data is not loaded again, which for a large portfolio would take seconds.
    loaded = [name for name, source in context.inputs.items() if source.provider in ("vquant", "file")]
    sources = [*(source for name, source in context.inputs.items() if name not in loaded), *_sources(context, loaded)]
    warning = "Sample data, not current" if any(source.sample for source in sources) else ""
    warning = warning or ("Stale data" if any(source.stale for source in sources) else "")
    providers = dict.fromkeys(provider_name(each.provider) for each in sources if each.provider not in UNCREDITED)
    footnote = ". ".join(filter(None, [warning, f"Source: {', '.join(providers)}" if providers else ""]))
    request = {"routine": routine, "arguments": arguments, "footnote": footnote}
    try:
        reply = call_routine("sandbox.quant.routines:run", request, cancelled=context.cancelled, owner=context.owner)
    except RoutineError as error:
        raise ToolError(str(error)) from None
    outcome = reply.result
    figures = [
        Artifact(**vars(figure), interactive=bool(chart), chart=chart.encode())
        for figure, chart in zip(reply.figures, outcome.pop("charts"), strict=True)
    ]
    for figure in figures if warning else ():
        figure.caption += f" ({warning.lower()})"
    values, rows, notes = outcome.pop("values", {}), outcome.pop("rows", []), outcome.pop("notes", [])
    return Computed(values, rows, notes, figures, outcome, [Artifact(**vars(file)) for file in reply.files])


def _sources(context: ToolContext, evidence_ids: list[str]) -> Iterator[Source]:
    for evidence in filter(None, map(context.store.get, evidence_ids)):
        source = evidence.result.source
        yield source.model_copy(update={"provider": credited(source.provider, evidence.result.values)})
        if source.provider != "file":
            yield from _sources(context, evidence.inputs)
