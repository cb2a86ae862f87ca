"""Gathering what a forecast starts from."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from agent.analysis import cost_of_capital
from agent.analysis.accounts import Accounts, load_accounts
from agent.analysis.data import DataSource
from agent.analysis.dcf_inputs import Inputs, fill_in_shares
from agent.analysis.forecast_history import BALANCES, TAKEN, YEARS_SHOWN, Provenance, add_segments, history_of
from agent.analysis.ratios import growth
from agent.analysis.share_basis import ONE_OF_SEVERAL_CLASSES
from agent.evidence.result import Origin, Row, ToolError
from sandbox.forecast.basis import Basis, Figures, Observed
from sandbox.vocabulary.doubts import doubts_in
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import Note, as_note, distinct, of_kind
from sandbox.vocabulary.periods import period_phrase

FINANCIAL = {"bank": "a bank", "insurer": "an insurer"}
# The key metrics ask for as many, so the two share their evidence.
QUARTERS = 4
# Interest of this share of revenue is too much for a company with no debt.
TELLING_INTEREST = 0.002
GREATEST_DILUTION = 1.25


@dataclass
class Gathered:
    basis: Basis
    origins: dict[str, dict[str, Origin]]
    notes: list[str]
    as_of: str | None


def gather(context: DataSource, symbol: str, segments: str | None, adr_ratio: float | None, rates: bool) -> Gathered:
    """`rates` asks for the market's part of the cost of capital too."""
    annual = load_accounts(context, symbol, "annual", YEARS_SHOWN, years_before=0)
    if annual.company_kind in FINANCIAL:
        raise ToolError(
            f"{symbol} is {FINANCIAL[annual.company_kind]}. Borrowing and investing are its business, so working "
            "capital, free cash flow and enterprise value mean nothing for it. value_residual_income values its "
            "equity from book value and returns instead."
        )
    if not annual.currency:
        raise ToolError(f"The currency of {symbol}'s statements is not known.")
    provenance, notes = Provenance(), []
    history = history_of(symbol, annual, provenance)
    notes += annual.caveats({figures.key: row for figures, row in zip(history[::-1], annual.rows, strict=False)}, TAKEN)
    members = {}
    if segments:
        breakdown = context.call("get_segments", symbol=symbol, by=segments).result
        members = add_segments(history, breakdown, provenance)
        notes += [note.but(fields=(), rows=()) for note in of_kind(breakdown.notes, "redrawn")]
    recent, row = _latest_balances(context, symbol, annual)
    latest = provenance.take(recent, row, BALANCES)
    notes += _gaps(history[-1], latest)
    notes += [
        as_note(note).but(fields=BALANCES, rows=())
        for note in recent.caveats({"": row}, BALANCES)
        if recent is not annual
    ]
    observed, priced_on = listed_share(context, symbol, annual, adr_ratio, notes)
    filed = date.fromisoformat((recent.income.source.as_of or row["period_end"])[:10])
    today = max(priced_on or context.as_of or filed, latest.end)
    trailing = growth(recent, row)["revenue_growth"]
    if trailing is not None and recent is not annual and not segments and not recent.doubt(row, "revenue_growth"):
        origin = f"The first year grows as {period_phrase(row['key'])} did."
        observed["trailing_growth"] = Observed(value=trailing, origin=origin)
    if rates:
        observed |= cost_of_capital.observe(context, symbol, annual.currency, today)
    from reports.summary import provider_name  # It brings the Markdown reader, which listing the tools does not need.

    notes = distinct(notes)
    basis = Basis(
        symbol=symbol,
        name=annual.income.values.get("name") or "",
        currency=annual.currency,
        company_kind=annual.company_kind,
        provider=provider_name(annual.income.source.provider),
        today=today,
        history=history,
        latest=latest,
        segments=members,
        observed=observed,
        filings=provenance.filings,
        remarks=list(map(str, for_readers(notes))),
    )
    return Gathered(basis, provenance.origins, notes, recent.income.source.as_of)


def _latest_balances(context: DataSource, symbol: str, annual: Accounts) -> tuple[Accounts, Row]:
    """A quarter's balance sheet stands in for the year's only if it is later, and shows the lines that matter."""
    year = annual.rows[0]
    with suppress(ToolError):
        recent = load_accounts(context, symbol, "ttm", QUARTERS)
        row, needed = recent.rows[0], [name for name in ("cash", "total_debt") if year.get(name)]
        is_later = row["period_end"] > year["period_end"] and recent.currency == annual.currency
        if is_later and all(row.get(name) is not None for name in needed):
            return recent, row
    return annual, year


def _gaps(base: Figures, latest: Figures) -> list[str]:
    """Notes on what the last year does not show. Debt that is plainly there but not found is marked as a doubt."""
    notes: list[str] = []
    if "total_debt" not in latest.amounts:
        if base.amounts.get("interest_expense", 0) > TELLING_INTEREST * base.amounts["revenue"]:
            latest.doubts["total_debt"] = "interest is paid but no debt figure was found, so none is deducted"
            notes.append(Note("The company pays interest, but no debt figure was found. Give net_debt.", "caveat"))
        else:
            notes.append(Note("No debt is reported, and no interest to speak of, so none is deducted.", "caveat"))
    if "operating_income" not in base.amounts:
        text = "No operating income is reported, so it is income before tax and interest, with any other gains."
        notes.append(Note(text, "caveat"))
    if "real_estate" in base.amounts:
        notes.append(Note("A REIT grows by buying property, which capital expenditure may leave out.", "caveat"))
    if latest.end > base.end:
        notes.append(f"The statements hold whole years to {base.end}, and net debt is that of {latest.end}.")
    return notes


def listed_share(
    context: DataSource, symbol: str, annual: Accounts, adr_ratio: float | None, notes: list[str]
) -> tuple[dict[str, Observed], date | None]:
    """The diluted count of the listed share and its price, as far as they are found, and the price's date."""
    inputs = Inputs({}, annual.currency, adr_ratio)
    try:
        metrics = context.call("get_key_metrics", symbol=symbol, adr_ratio=adr_ratio).result
        fill_in_shares(context, symbol, metrics.values, inputs)
    except ToolError as failure:
        counted = {} if adr_ratio else _shares_on_the_cover(symbol, annual)
        notes += [] if counted else [str(failure)]
        return counted, None
    notes += of_kind(metrics.notes, "sample", "stale") + of_kind(inputs.notes, "advice")
    shares, doubt = inputs.known["shares"], inputs.doubts.get("shares", "")
    if "price" not in inputs.known:
        notes += [note.but(fields=["price"]) for note in of_kind(metrics.notes, "missing") if note.is_about("price")]
        origin = " ".join(of_kind(inputs.notes, "remark"))
        return {"shares": Observed(value=shares, origin=origin, doubt=doubt)}, None
    caveats = [note for note in of_kind(metrics.notes, "caveat") if note.fields and note.is_about("market_cap")]
    notes += [note.but(fields=["shares", "price", "value_per_share", "upside"], rows=()) for note in caveats]
    day = date.fromisoformat(metrics.values["price_date"])
    if metrics.values["price_date"] < metrics.values["period_end"]:
        notes.append(Note(f"The price, from {day}, is older than the statements.", "caveat", ["price", "upside"]))
    dilution = _dilution(annual.rows[0]) if _counts_shares_in_issue(annual, context, symbol, shares) else 1
    diluted = f", plus {dilution - 1:.2%} for dilution, as in {annual.rows[0]['key']}" if dilution > 1 else ""
    origin = f"The market value over the price{diluted}."
    doubt = doubt or doubts_in(metrics.values).get("market_cap", "")
    return {
        "shares": Observed(value=round(shares * dilution), origin=origin, doubt=doubt),
        "price": Observed(value=inputs.known["price"], origin=f"The price on {day}, in {annual.currency}."),
    }, day


def _shares_on_the_cover(symbol: str, annual: Accounts) -> dict[str, Observed]:
    """For a filer that tags no diluted average. The count may not be of an ADR, or of one class among several."""
    values = annual.balance.values if annual.balance else {}
    is_other_share = annual.income.values.get("foreign_filer") or ONE_OF_SEVERAL_CLASSES.fullmatch(symbol)
    if is_other_share or not (count := values.get("shares_outstanding")):
        return {}
    origin = f"Those in issue on {values['shares_outstanding_date']}, undiluted, as no diluted count is reported."
    return {"shares": Observed(value=count, origin=origin, doubt=doubts_in(values).get("shares_outstanding", ""))}


def _counts_shares_in_issue(annual: Accounts, context: DataSource, symbol: str, shares: float) -> bool:
    """With no count on the filing's cover, the market value rests on a diluted average already."""
    rows = list(annual.rows)
    with suppress(ToolError):
        rows += load_accounts(context, symbol, "ttm", QUARTERS).rows
    return all(row.get("shares_diluted") != shares for row in rows)


def _dilution(year: Row) -> float:
    basic, diluted = year.get("shares_basic"), year.get("shares_diluted")
    return diluted / basic if basic and diluted and basic < diluted < GREATEST_DILUTION * basic else 1
