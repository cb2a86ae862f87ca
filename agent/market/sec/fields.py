"""Each field of the three statements for one period: chosen, checked, and worked out where it has a formula."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from agent.market.sec import balance_lines, cash_flow_lines, income_lines
from agent.market.sec.checks import DEBT, Failure, Figures, failures
from agent.market.sec.debt import debt
from agent.market.sec.facts import PRINTED
from agent.market.sec.figures import Figure
from agent.market.sec.period_lines import PeriodLines
from sandbox.vocabulary.formulas import compute, inputs_of
from sandbox.vocabulary.measures import MEASURES, STATEMENTS, measures_in

# A field with no rule is the line of its name in `concepts.py`.
RULES: dict[str, Callable[[PeriodLines], Figure | None]] = {
    "revenue": income_lines.revenue,
    "cost_of_revenue": income_lines.cost_of_revenue,
    "gross_profit": income_lines.gross_profit,
    "selling_general_and_administrative": income_lines.overheads,
    "operating_income": income_lines.operating_income,
    "net_income": income_lines.net_income,
    "eps_basic": partial(income_lines.earnings_per_share, basis="basic"),
    "eps_diluted": partial(income_lines.earnings_per_share, basis="diluted"),
    "claims_incurred": income_lines.claims_incurred,
    "funds_from_operations": income_lines.funds_from_operations,
    "cash": balance_lines.cash,
    "short_term_investments": balance_lines.short_term_investments,
    "inventory": balance_lines.inventory,
    "loans": balance_lines.loans,
    "total_assets": balance_lines.total_assets,
    "deposits": balance_lines.deposits,
    "short_term_debt": lambda get: debt(get).short,
    "long_term_debt": lambda get: debt(get).long,
    "total_debt": lambda get: debt(get).total,
    "lease_liabilities": balance_lines.lease_liabilities,
    "total_liabilities": balance_lines.total_liabilities,
    "minority_interest": balance_lines.minority_interest,
    "total_equity": balance_lines.total_equity,
    "depreciation_and_amortization": cash_flow_lines.depreciation_and_amortization,
    "change_in_working_capital": cash_flow_lines.change_in_working_capital,
    "operating_cash_flow": cash_flow_lines.operating_cash_flow,
    "capital_expenditure": cash_flow_lines.capital_expenditure,
}


def checked_figures(get: PeriodLines) -> tuple[Figures, dict[str, str]]:
    """Every field of the period, and for each that is withheld, the check that it failed."""
    kind = get.books.company_kind
    measures = measures_in(*STATEMENTS, company_kind=kind)
    figures: Figures = dict.fromkeys(measure.name for measure in measures)
    meaningful = [measure for measure in measures if kind not in measure.not_for]
    for name in (measure.name for measure in meaningful if not measure.formula):
        figures[name] = RULES[name](get) if name in RULES else get(name)
    failed = list(failures(figures, get))
    if mended := _from_print(figures, failed, get):
        contradicted = [old for name in mended if (old := figures[name]) and old.value != mended[name].value]
        figures |= mended
        for old in contradicted:
            _doubt_what_rests_on(old, figures, "it rests on a tagged figure that the printed statement contradicts")
        failed = list(failures(figures, get))
    withheld: dict[str, str] = {}
    for failure in failed:
        for name in failure.fields:
            if figure := figures.get(name):
                _doubt_what_rests_on(figure, figures, f"it rests on {MEASURES[name].phrase}, where {failure.check}")
                figures[name] = None if failure.withholds else figure.doubted(failure.check)
                withheld |= {name: failure.check} if failure.withholds else {}
    for measure in (measure for measure in meaningful if measure.formula):
        figures[measure.name] = compute(measure.name, figures)
        if cause := next((withheld[name] for name in inputs_of(measure.name) if name in withheld), None):
            withheld[measure.name] = cause
    return figures, withheld


def _from_print(figures: Figures, failed: list[Failure], get: PeriodLines) -> dict[str, Figure]:
    """The printed line, where one was read, for each field that is missing or has failed a check."""
    wanting = {name for name, figure in figures.items() if not figure or figure.doubt}
    wanting.update(name for failure in failed for name in failure.fields)
    if "total_debt" in wanting:
        wanting.update(DEBT)
    printed = {name: figure for name in wanting if name in figures and (figure := get(PRINTED + name))}
    return {name: figure.but("read from the printed statement, by its label") for name, figure in printed.items()}


def _doubt_what_rests_on(part: Figure, figures: Figures, check: str) -> None:
    facts = {fact for _, fact in part.terms}
    for name, figure in figures.items():
        if figure and (len(figure.terms) > len(facts) or figure.method) and facts <= {fact for _, fact in figure.terms}:
            figures[name] = figure.doubted(check)
