"""The checks that an accountant would make on one period. Each names the fields that fail, and why.

Company facts hold only standard concepts, so a statement seldom foots exactly. A limit here is wide enough for the
lines that a filer commonly tags with its own, and a check passes when a figure that it needs is missing.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import isclose
from typing import NamedTuple

from agent.market.sec.balance_lines import all_equity
from agent.market.sec.company_kinds import GENERAL
from agent.market.sec.concepts import PAYMENTS, PER_SHARE, SHARE_COUNTS
from agent.market.sec.debt import debt
from agent.market.sec.facts import PRINTED
from agent.market.sec.figures import Figure, agree, amount, largest, less, minus, plus, total
from agent.market.sec.income_lines import fits_eps, net_income, revenue_implied
from agent.market.sec.period_lines import PeriodLines
from sandbox.vocabulary.measures import MEASURES
from sandbox.vocabulary.periods import Period

Figures = dict[str, Figure | None]
DEBT = ("total_debt", "long_term_debt", "short_term_debt")
CASH_FLOWS = ("operating_cash_flow", "investing_cash_flow", "financing_cash_flow")
PARTS = {
    "total_assets": (
        "current_assets",
        "cash",
        "property_plant_equipment",
        "goodwill",
        "long_term_investments",
        "loans",
    ),
    "current_assets": ("cash", "short_term_investments", "receivables", "inventory"),
    "total_liabilities": ("current_liabilities", "total_debt", "deposits", "lease_liabilities"),
    "current_liabilities": ("accounts_payable", "short_term_debt", "deferred_revenue"),
}
NEVER_NEGATIVE = ("cost_of_revenue", "depreciation_and_amortization", "cash", "total_assets", *DEBT, *SHARE_COUNTS)
WHOLE_REVENUE = ("revenue", "goods_revenue", "services_revenue", "noninterest_income", PRINTED + "revenue")
DOUBTFUL_INTEREST_RATE, IMPOSSIBLE_INTEREST_RATE = 0.25, 1.0


class Failure(NamedTuple):
    """`check` is in a reader's words. A figure that cannot be true is withheld, and one that may be is marked."""

    fields: tuple[str, ...]
    check: str
    withholds: bool = False


def failures(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    income = _revenue, _gross_profit, _earnings, _dilution, _share_basis
    borrowings = _debt_and_interest, _debt_and_last_year, _debt_is_whole
    for check in (_signs, _balance, _parts, *income, _cash_flows, _spending, _quarters, *borrowings):
        yield from check(figures, get)


def _signs(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    for name in (*PAYMENTS, *NEVER_NEGATIVE):
        if (figure := figures.get(name)) and figure.value < 0:
            cause = ", as the figures that it is worked out from are not on one basis" * (len(figure.terms) > 1)
            yield Failure((name,), f"the amount comes out negative{cause}", withholds=True)


def _balance(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    assets, foot = figures["total_assets"], get.beside_assets("liabilities_and_equity")
    if not assets:
        return
    sides = plus(figures["total_liabilities"], all_equity(get))
    if foot and not agree(assets, foot) and not agree(assets, sides):
        yield Failure(("total_assets",), "assets do not equal the total of liabilities and equity")
    elif sides and not agree(assets, sides, 0.02) and not agree(assets, less(sides, get("temporary_equity")), 0.02):
        fields = ("total_liabilities", "total_equity", *(() if foot else ("total_assets",)))
        yield Failure(fields, "liabilities and equity do not add up to assets")


def _parts(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    for whole, parts in PARTS.items():
        if not (limit := figures[whole]):
            continue
        too_large = [name for name in parts if amount(figures.get(name)) > 1.005 * limit.value]
        for name in too_large:
            yield Failure((name, whole), f"{MEASURES[name].phrase} cannot be more than {MEASURES[whole].phrase}")
        if whole == "current_assets" and not too_large and amount(total(*map(figures.get, parts))) > 1.02 * limit.value:
            yield Failure(parts, "cash, investments, receivables and inventory add up to more than current assets")


def _revenue(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    if not (revenue := figures["revenue"]):
        return
    implied = revenue_implied(get)
    if any(agree(revenue, each) for each in implied):
        return
    # Losses on investments can leave an insurer's revenue somewhat below its premiums.
    part = largest(figures["gross_profit"], *get.each("rental_income", "premiums_earned"))
    if part and revenue.value < 0.8 * part.value:
        yield Failure(("revenue",), "revenue is less than one of its own parts")
    elif implied and not any(agree(revenue, each, 0.25) for each in implied):
        yield Failure(("revenue",), "revenue less total costs is far from the profit that is reported")
    elif not implied and not any(get.each(*WHOLE_REVENUE)):
        yield Failure(("revenue",), "only some kinds of revenue are tagged, and nothing shows that they are all of it")


def _gross_profit(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    """A company that prints no gross profit may still use its concept, or that of its cost, for something else."""
    if not figures["gross_profit"]:
        return
    fields = "gross_profit", "cost_of_revenue"
    running = total(*map(figures.get, ("selling_general_and_administrative", "research_and_development")))
    if not get("gross_profit"):
        costs = minus(figures["revenue"], get("operating_income")) or get("all_costs")
        if amount(total(figures["cost_of_revenue"], running)) < 0.4 * amount(costs):
            yield Failure(fields, "most costs are neither cost of revenue nor overheads, so the cost may be a part")
    elif not any(get.each("cost_of_revenue", "cost_of_goods", "cost_of_services", "operating_income")):
        left = (minus(get("gross_profit"), each) for each in (running, get("operating_expenses")))
        if not any(agree(each, get("income_before_tax"), 0.25) for each in left):
            yield Failure(fields, "no cost of revenue leads to this gross profit, and no profit follows from it")


def _earnings(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    """Two-class shares and general partners take a part of net income that EPS leaves out, hence the slack."""
    income = figures["net_income"]
    # Trailing EPS is worked out from net income, so it is the last year, which is most of both, that is checked.
    if not get.is_quarter and get.quarter < 4:
        get = get.last_year_end or get
        income = net_income(get)
    to_common = get("net_income_to_common")
    pairs = (get.each(f"eps_{basis}", f"shares_{basis}") for basis in ("basic", "diluted"))
    if not income or not any(map(all, pairs)):
        return
    if any(fits_eps(get, each, 0.1) for each in (income, less(income, get("preferred_dividends")), to_common)):
        return
    after_tax = minus(get("income_before_tax"), get("income_tax"))
    with_the_rest = after_tax and total(after_tax, *get.each("discontinued_income", "equity_method_income"))
    groups = (
        after_tax,
        plus(after_tax, get("discontinued_income")),
        with_the_rest,
        *get.each("group_profit", "continuing_income"),
    )
    foots = any(agree(income, less(group, get("minority_profit")), 0.02) for group in groups)
    if foots and get("preferred_dividends") and fits_eps(get, less(income, get("preferred_dividends")), 0.25):
        return  # Redeeming preferred stock costs the common shareholders more than its dividends.
    fields = (*PER_SHARE, *SHARE_COUNTS, *(() if foots else ("net_income",)))
    yield Failure(fields, "EPS times the average number of shares is not net income")


def _dilution(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    basic, diluted = figures["eps_basic"], figures["eps_diluted"]
    if basic and diluted and abs(basic.value - diluted.value) > 0.02 + 0.5 * abs(basic.value):
        earnings, shares = figures["net_income"], figures["shares_diluted"]
        if not (earnings and shares and isclose(diluted.value * shares.value, earnings.value, rel_tol=0.1)):
            yield Failure(("eps_diluted",), "diluted EPS is far from basic EPS, and the share counts do not explain it")


def _share_basis(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    """Twelve months join two filings. With no period given in both, only the counts can show a split between them."""
    before = get.year.previous
    if get.is_quarter or get.quarter == 4 or not before:
        return
    for line in SHARE_COUNTS:
        span = before.ends.get(get.quarter, ""), get.quarter
        year, part = get.books.reported(line, (before.end, 4)), get.books.reported(line, span)
        repeated = len(get.books.facts.line(line).get(span, ())) > 1
        if year and part and not repeated and not agree(year, part, 0.3):
            yield Failure((*PER_SHARE, *SHARE_COUNTS), "the share counts of two filings differ as if by a stock split")


def _cash_flows(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    flows, change = [figures[name] for name in CASH_FLOWS], get("change_in_cash")
    if not (change and all(flows)):
        return
    gap = change.value - sum(map(amount, flows))
    exchange, discontinued = map(amount, get.each("exchange_rate_effect", "discontinued_cash_flow"))
    left = min(abs(gap - explained) for explained in (0, exchange, discontinued, exchange + discontinued))
    continuing_only = any("Continuing" in flow.terms[0][1].concept for flow in flows if flow)
    if left > 0.1 * max(abs(amount(flow)) for flow in flows) and not continuing_only:
        yield Failure(CASH_FLOWS, "the three cash flows do not add up to the change in cash")


def _spending(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    spent, invested = amount(figures["capital_expenditure"]), -amount(figures["investing_cash_flow"])
    unexplained = invested - sum(map(amount, get.each("acquisitions", "securities_bought")))
    small = (
        figures["capital_expenditure"] and 0 <= spent < 0.1 * unexplained and spent < 0.02 * amount(figures["revenue"])
    )
    heavy = (
        amount(figures["depreciation_and_amortization"]) > 10 * spent or not figures["depreciation_and_amortization"]
    )
    if small and heavy and get.books.company_kind == GENERAL and not get.is_quarter:
        yield Failure(
            ("capital_expenditure",), "the amount is a small part of what was invested, and the rest is not explained"
        )


def _quarters(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    """A restatement reaches a year's total for longer than it reaches the year's quarters."""
    books, year = get.books, get.year
    if not get.is_quarter or len(year.ends) < 4:
        return
    for line in ("revenue", "net_income", "operating_cash_flow"):
        whole, quarters = books.trailing(line, year, 4), [books.quarter(line, year, quarter) for quarter in year.ends]
        size = sum(abs(amount(quarter)) for quarter in quarters)
        if whole and all(quarters) and abs(sum(map(amount, quarters)) - whole.value) > 0.005 * size:
            check = f"the quarters of {Period(year.number).label} do not add up to the year, as only part was restated"
            yield Failure((line,), check)


def _debt_and_interest(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    """Debt may have been repaid during the year, so interest is set against last year's if that was more."""
    owed, assets = figures["total_debt"], amount(figures["total_assets"])
    if get.books.company_kind == "bank":
        interest = get("interest_on_borrowings")
    else:
        interest = minus(get("interest_expense"), get("interest_on_deposits")) or get("interest_expense")
        interest = min(filter(None, (interest, get("interest_paid"))), key=amount, default=None)
    yearly = amount(interest) * (4 if get.is_quarter else 1)
    # Fees and leases cost a little interest with no debt at all.
    if not owed or yearly < 0.003 * assets:
        return
    most = max(owed.value, amount(debt(get.last_year_end).total) if get.last_year_end else 0)
    if yearly > DOUBTFUL_INTEREST_RATE * most:
        check = "the debt that is tagged is too small for the interest on it, so it is probably only a part"
        yield Failure(DEBT, check, withholds=yearly > IMPOSSIBLE_INTEREST_RATE * most)


def _debt_and_last_year(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    """Debt that was really repaid takes total liabilities down with it."""
    owed, liabilities, before = figures["total_debt"], figures["total_liabilities"], get.last_year_end
    if not (owed and liabilities and before and (owed_before := debt(before).total)):
        return
    liabilities_before = before("total_liabilities") or minus(before("total_assets"), all_equity(before))
    fall = owed_before.value - owed.value
    large = owed.value < 0.33 * owed_before.value and fall > 0.25 * liabilities.value
    if large and liabilities_before and liabilities_before.value - liabilities.value < 0.25 * fall:
        yield Failure(DEBT, "most of last year's debt is gone, though total liabilities have not fallen with it")


def _debt_is_whole(figures: Figures, get: PeriodLines) -> Iterator[Failure]:
    """Borrowings under a company's own concepts are not among company facts, but they may leave a trace."""
    owed, long = figures["total_debt"], figures["long_term_debt"]
    if not owed:
        return
    if printed := get(PRINTED + "total_debt"):
        if printed.value > 1.05 * owed.value:
            yield Failure(DEBT, "the printed balance sheet shows more debt than is tagged with standard concepts")
    elif not long and not get("all_debt") and amount(get("long_term_debt_issued")) > owed.value:
        yield Failure(DEBT, "long-term debt was issued, but only short-term debt is tagged")
    elif long and amount(less(get("noncurrent_debt_and_leases"), get("finance_leases"))) > 1.01 * owed.value:
        yield Failure(DEBT, "a larger total of debt is tagged, and leases do not explain the difference")
