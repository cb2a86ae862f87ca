"""What `symbols` may stand for: tickers, price files, a broker's positions, or a file with a column per asset."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal

from agent.analysis.data import DataSource
from agent.analysis.exposure import Exposure, other_listings, stated_exposure, valued_exposure
from agent.analysis.histories import History, fetch_histories, fetch_history, history_in, names_a_file, recent_histories
from agent.analysis.price_age import stale_prices
from agent.evidence.result import Result, ToolError
from agent.market.price_checks import file_checks
from sandbox.vocabulary.currencies import whole_currency
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note, of_kind

MOST_ASSETS = 200
FEWEST_PRICES = 31
# The fields of a summary that are money.
AMOUNTS = "portfolio_value net_asset_value unpriced_value"

# What weights are shares of: the holdings that have prices, or the net asset value.
Basis = Literal["invested", "nav"]


@dataclass
class Holdings:
    """`value` is what the holdings that have prices are worth. `excluded` gives the reason for each of the others.

    A positions file also has an `exposure`. On the basis `nav`, `value` is its net asset value.
    """

    histories: list[History]
    weights: dict[str, float] | None = None
    value: float | None = None
    currency: str | None = None
    covered_weight: float | None = None
    excluded: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    exposure: Exposure | None = None
    basis: Basis = "invested"

    @property
    def names(self) -> list[str]:
        return [history.name for history in self.histories]

    @property
    def currencies(self) -> set[str]:
        return {whole_currency(history.currency)[0] for history in self.histories if history.currency}

    def summary(self) -> dict[str, Any]:
        currency = self.currency or (next(iter(self.currencies)) if len(self.currencies) == 1 else None)
        if len(self.histories) == 1 and not self.weights and not self.excluded:
            return {"symbol": self.names[0], "currency": currency}
        values = {"holdings": len(self.histories), "excluded": ", ".join(self.excluded) or None}
        covered = {} if self.covered_weight is None else {"covered_weight": self.covered_weight}
        whole = self.exposure.summary() | {"basis": self.basis} if self.exposure else {}
        return values | covered | {"portfolio_value": self.value, "currency": currency} | whole

    def warnings(self) -> list[str]:
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.excluded.items():
            by_reason.setdefault(reason, []).append(name)
        left_out = [f"Left out: {', '.join(names)}. {reason}" for reason, names in by_reason.items()]
        return (self.exposure.warnings() if self.exposure else []) + left_out + self.notes

    def weigh(self, given: list[float] | dict[str, float] | None) -> None:
        """Use the given weights, or else the file's, or else equal ones."""
        if given is None:
            if self.weights is None and len(self.histories) > 1:
                self.weights = dict.fromkeys(self.names, 1 / len(self.histories))
                self.notes.append("No weights were given, so the holdings are weighted equally.")
            return
        if isinstance(given, dict):
            named = {name.strip().upper(): weight for name, weight in given.items()}
            given = (
                [named[name.upper()] for name in self.names] if set(named) == set(map(str.upper, self.names)) else []
            )
        if len(given) != len(self.histories):
            raise ToolError(f"Give one weight for each of {some_of(self.names, 20)}.")
        total = sum(given)
        if abs(total - 1) > 0.0101 and abs(total - 100) > 1.01:
            raise ToolError(f"The weights add up to {total:g}. Give fractions that add up to 1.")
        if abs(total - 1) > 1e-9:
            self.notes.append(f"The weights added up to {total:g}, and are scaled to 1.")
        if self.basis == "nav":
            raise ToolError('The basis "nav" takes its weights from the file. Leave out weights or basis.')
        self.exposure = None
        self.weights = {name: weight / total for name, weight in zip(self.names, given, strict=True)}


def load_holdings(
    context: DataSource,
    symbols: list[str],
    start: date | None,
    end: date | None,
    *,
    several: bool = True,
    skip_missing: bool = False,
    basis: Basis = "invested",
    recent: bool = False,
) -> Holdings:
    """With `several` off, a file of many columns is an error: they may be one asset's open, high, low and close.

    `recent` says that the histories will only be used through `in_window`, so that older prices can wait.
    """
    if is_saved := context.names_a_portfolio(" ".join(symbols)):
        symbols = [" ".join(symbols)]  # A name of several words that came as one string was split, as tickers are.
    statement = None
    if is_saved or (len(symbols) == 1 and names_a_file(symbols[0]) and "#" not in symbols[0]):
        content = context.call("read_file", name=symbols[0]).result
        if content.values.get("kind") == "positions":
            statement = content
        elif content.values.get("lists_transactions") or content.values.get("kind") == "transactions":
            from agent.analysis.portfolio.statements import statement_of  # It brings NumPy.

            statement = statement_of(context, symbols[0], end)
        elif content.values.get("kind") == "prices":
            return Holdings([history_in(content, content.values["symbol"])])
        elif several and len(content.values.get("series", ())) > 1:
            return Holdings(_columns(context, symbols[0], content, start, end))
    if statement:
        unlisted = statement.values.get("unlisted", [])
        symbols = list(dict.fromkeys(row["key"] for row in statement.rows if row["key"] not in unlisted))
    elif repeated := [symbol for n, symbol in enumerate(symbols) if symbol.upper() in map(str.upper, symbols[:n])]:
        raise ToolError(f"{repeated[0]} is listed twice. List each symbol once.")
    if len(symbols) > MOST_ASSETS:
        raise ToolError(f"That is {len(symbols):,} assets, and the limit is {MOST_ASSETS}. Keep the largest.")
    histories, failures = (recent_histories if recent else fetch_histories)(context, symbols, start, end)
    if statement:
        return _positions(context, statement, histories, failures, start, end, basis)
    if failures and not (skip_missing and histories):
        raise ToolError(" ".join(list(dict.fromkeys(failures.values()))[:3]))
    return Holdings(list(histories.values()), excluded=failures)


def to_one_currency(context: DataSource, holdings: Holdings, start: date | None, end: date | None) -> None:
    """Restate every history in the portfolio's currency, or else the first holding's, at each day's exchange rate."""
    known = [whole_currency(history.currency)[0] for history in holdings.histories if history.currency]
    home = holdings.currency or next(iter(known), None)
    for index, history in enumerate(holdings.histories):
        own = whole_currency(history.currency or "")[0]
        if not own or own == home:
            continue
        try:
            rates = fetch_history(context, f"{own}{home}=X", start, end)
        except ToolError as error:
            raise ToolError(
                f"{history.name} is priced in {own} and the portfolio in {home}, and there are no exchange rates to "
                f"convert it. Use holdings in one currency. {error}"
            ) from None
        holdings.histories[index] = _converted(history, rates, home)
    if known and len(known) < len(holdings.histories):
        holdings.notes.append(f"Files that show no currency are taken to be in {home}.")
    holdings.currency = home


def _converted(history: History, rates: History, home: str | None) -> History:
    def convert_whole() -> History:
        return _converted(history.reaching_back(str(date.min)), rates, home)

    own, subunits = whole_currency(history.currency or "")
    prices = {day: price * rates.prices[day] for day, price in history.prices.items() if day in rates.prices}
    if not prices and history.fetch_whole:
        return convert_whole()
    if not prices:
        raise ToolError(f"The {own} to {home} exchange rates share no dates with {history.name}. Leave it out.")
    return replace(
        history,
        prices=prices,
        last_close=history.last_close / subunits * rates.last_close,
        currency=home,
        unit=home,
        notes=[*history.notes, f"Converted from {own} to {home} at each day's closing rate."],
        fetch_whole=convert_whole if history.fetch_whole else None,
    )


def _columns(context: DataSource, name: str, table: Result, start: date | None, end: date | None) -> list[History]:
    headings = table.values["series"]
    if len(headings) > MOST_ASSETS:
        raise ToolError(f"{name} has {len(headings):,} assets, and the limit is {MOST_ASSETS}. Remove some.")
    numeric = [f for f in table.values["columns"] if any(isinstance(row[f], int | float) for row in table.rows)]
    daily = "first_date" in table.values and all(len(row["key"]) == 10 for row in table.rows)
    if not daily or len(numeric) != len(headings):
        return [replace(fetch_history(context, f"{name}#{each}", start, end), name=each) for each in headings]
    histories = []
    for heading, column in zip(headings, numeric, strict=True):
        prices = {row["key"]: row[column] for row in table.rows if row[column] is not None}
        notes = ["Each column is taken as an asset's price, not a yield. Dividends count only if it is adjusted."]
        unit = table.units.get(column)
        if unit == "fraction":
            raise ToolError(f"The column {heading} in {name} holds percentages. Give prices instead.")
        notes += file_checks(dict(sorted(prices.items())))
        histories.append(History(heading, prices, [*prices.values()][-1], unit, unit, True, notes))
    return histories


def _positions(
    context: DataSource,
    statement: Result,
    histories: dict[str, History],
    failures: dict[str, str],
    start: date | None,
    end: date | None,
    basis: Basis,
) -> Holdings:
    rows = {row["key"]: row for row in statement.rows}
    currency, unlisted = statement.values.get("currency"), statement.values.get("unlisted", [])
    excluded = dict.fromkeys([*unlisted, *failures], "There is no price history.")
    for symbol, history in histories.items():
        if len(history.prices) < FEWEST_PRICES:
            excluded[symbol] = "The price history is too short."
        elif len(set(history.prices.values())) == 1:
            excluded[symbol] = "The price never moves, like cash."
    kept = [replace(history, name=symbol) for symbol, history in histories.items() if symbol not in excluded]
    if not kept:
        reason = next(iter(failures.values()), "Name holdings by their tickers, or widen the dates.")
        raise ToolError(f"None of the holdings ({some_of(list(rows))}) has a usable price history. {reason}")
    traded_in = {history.currency for history in kept if history.currency}
    quoted_in = {row["key"]: row.get("price_currency") or row.get("currency") or currency for row in statement.rows}
    # A ticker that trades in another currency than the file's price may be of another company.
    foreign = {each.name for each in kept if whole_currency(each.currency or "")[0] not in ("", quoted_in[each.name])}
    holdings = Holdings(kept, currency=currency and whole_currency(currency)[0], excluded=excluded)
    to_one_currency(context, holdings, start, end)
    sizes = _size_positions(holdings, statement, traded_in, end or context.as_of)
    holdings.notes += of_kind(statement.notes, "suspect", "caveat", "bias")
    holdings.notes += other_listings(statement, [each for each in holdings.histories if each.name in foreign])
    exposure = holdings.exposure
    if basis == "nav" and exposure and exposure.weights:
        holdings.basis, holdings.weights, holdings.value = "nav", exposure.weights, exposure.net_asset_value
        still = " What could not be priced counts as if it never moved, which understates the risk." * bool(excluded)
        text = f"Weights and returns are on net asset value, and cash earns nothing.{still}"
        holdings.notes.append(Note(text, mentions=["cash_rate"]))
        return holdings
    if sum(sizes.values()) <= 0:
        way = 'Use the basis "nav"' if exposure and exposure.weights else "Give symbols and weights"
        raise ToolError(f"Short positions outweigh long ones, so the portfolio has no weights. {way}.")
    holdings.weights = {name: size / sum(sizes.values()) for name, size in sizes.items()}
    if basis == "nav":
        holdings.notes.append("The net asset value is unknown or not positive, so results are on the priced holdings.")
    if excluded:
        share = "" if holdings.covered_weight is None else f", {holdings.covered_weight:.1%} of what is invested,"
        holdings.notes.append(f"The results cover only the other holdings{share} with weights scaled to sum to 1.")
    if cash := statement.values.get("cash"):
        holdings.excluded["cash"] = (
            f"It is {cash:,.2f}{f' {currency}' if currency else ''}, and carries no market risk."
        )
    return holdings


def _size_positions(
    holdings: Holdings, statement: Result, traded_in: set[str], wanted: date | None
) -> dict[str, float]:
    """The size of each holding that has prices. It also sets the portfolio's value and exposure."""
    rows = {row["key"]: row for row in statement.rows}
    currency, invested = statement.values.get("currency"), statement.values.get("invested_value")
    counted = all(rows[name]["quantity"] is not None for name in holdings.names)
    # Bare values may each be in their holding's own currency, or in pence, and then they cannot be added.
    doubtful = bool(invested and not currency and traded_in - {holdings.currency})
    weighed = next((f for f in ("weight", "nav_weight") if all(row.get(f) is not None for row in rows.values())), None)
    if weighed and not (doubtful and counted):
        sizes = {name: rows[name][weighed] for name in holdings.names}
        if weighed == "weight":
            holdings.covered_weight = sum(sizes.values())
            holdings.value = invested and invested * holdings.covered_weight / whole_currency(currency or "")[1]
        elif worth := statement.values["net_asset_value"]:
            holdings.value = worth * sum(sizes.values())
        holdings.exposure = stated_exposure(statement, holdings.names)
        if doubtful:
            holdings.notes.append(
                f"The file shows no currency, so all its values are taken to be in {holdings.currency}, though its "
                f"holdings trade in {', '.join(sorted(traded_in))}. If they are not, add quantities."
            )
    elif counted:
        closes = {each.name: each.last_close / whole_currency(each.currency or "")[1] for each in holdings.histories}
        sizes = {name: rows[name]["quantity"] * close for name, close in closes.items()}
        holdings.value = sum(sizes.values())
        holdings.exposure = valued_exposure(statement, sizes)
        lack = "does not show the currency of its values" if doubtful else "has no usable values"
        holdings.notes.append(f"The file {lack}, so each quantity is valued at its last close.")
        live = (each for each in holdings.histories if not of_kind(each.notes, "sample"))
        holdings.notes += stale_prices([date.fromisoformat(each.last_date[:10]) for each in live], wanted)
    else:
        raise ToolError("The holdings cannot be weighed. Give each a quantity, a weight, or a value in one currency.")
    return sizes
