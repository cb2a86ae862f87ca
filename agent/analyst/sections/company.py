"""The company itself: its business, its statements, its valuation, its peers and its news."""

from __future__ import annotations

import re

from agent.analyst.citing import Number, blocks, cite, day, facts, listed, plain, sentences, table
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.planning import Outcome
from agent.analyst.sections import fiscal
from agent.analyst.sections.common import net_debt_bridge, no_data, only_latest
from agent.analyst.subjects import Subject
from agent.analyst.understanding.measures import STATEMENTS
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence, Row
from sandbox.vocabulary.measures import MEASURES, USUAL_MARGINS, label
from sandbox.vocabulary.periods import period_phrase

PERIODS_SHOWN = 5
TABLES = (
    ("Income statement", ("revenue", "gross_profit", "operating_income", "net_income", "eps_diluted")),
    ("Balance sheet", ("cash", "short_term_investments", "total_assets", "total_debt", "total_equity")),
    (
        "Cash flow",
        ("operating_cash_flow", "capital_expenditure", "free_cash_flow", "share_repurchases", "dividends_paid"),
    ),
)


def profile(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    outcome = fetcher.one("get_company_profile", symbol=subject.symbol)
    if outcome.evidence is None:
        return no_data("the company's profile", outcome)
    result = outcome.evidence.result
    fields = ("sector", "industry", "exchange", "country")
    known = [f"{label(field)}: {plain(result.values[field])}." for field in fields if result.values.get(field)]
    opening = re.split(r"(?<=[a-z]{3}\.) (?=[A-Z])", result.passages[0].text)[:2] if result.passages else []
    described = [plain(each) for each in opening if not re.search(r"(?<!\w)\d", each) and len(each) < 700]
    return blocks(
        sentences(
            f"**{plain(result.values.get('name') or subject.symbol).rstrip('.')}.**",
            *known,
            facts(outcome.evidence, employees="Employees: {}."),
        ),
        described and f"> {sentences(*described)}",
    )


def statements(fetcher: Fetcher, request: Request, subject: Subject) -> list[Outcome]:
    when = request.when
    period = "quarter" if when.quarterly or (when.recent and when.recent[1] == "quarter") else "annual"
    limit = 80 if when.named else PERIODS_SHOWN + 3 * (period == "quarter")
    return fetcher.fetch(*(call(tool, symbol=subject.symbol, period=period, limit=limit) for tool in STATEMENTS))


def fundamentals(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    outcomes = statements(fetcher, request, subject)
    if not any(outcome.evidence for outcome in outcomes):
        return no_data("the financial statements", outcomes[0])
    named = [title for title, _ in TABLES if request.says(title) and not request.says("review|fundamentals")]
    parts = []
    for outcome, (title, fields), comment in zip(outcomes, TABLES, (earnings, _position, _cash), strict=True):
        if named and title not in named:
            continue
        if outcome.evidence is None:
            parts.append(no_data(f"the {title.lower()}", outcome))
            continue
        rows = outcome.evidence.result.rows
        try:
            chosen = fiscal.select(request, rows, instant=False)[::-1]
        except fiscal.NotHeld as gap:
            parts.append(f"The {title.lower()} is not available {gap}")
            continue
        shown = chosen if len(chosen) > 1 else rows[rows.index(chosen[0]) :][:PERIODS_SHOWN]
        in_summary = comment is earnings and request.topics.keys() & {"review", "earnings"}
        parts += [
            "" if in_summary else comment(outcome.evidence, chosen[0]),
            table(title, outcome.evidence, fields, shown[::-1]),
        ]
    return blocks(*parts)


def valuation(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    outcome = fetcher.one("get_key_metrics", symbol=subject.symbol)
    metrics = outcome.evidence
    if metrics is None:
        return no_data("the key metrics", outcome)
    values = metrics.result.values
    multiples = facts(
        metrics, pe_ratio="{} earnings", price_to_sales="{} sales", price_to_free_cash_flow="{} free cash flow"
    )
    size = facts(metrics, market_cap="a market value of {}", enterprise_value="an enterprise value of {}")
    basis = f", on {period_phrase(values['valuation_period'])}" if values.get("valuation_period") else ""
    returns = facts(
        metrics,
        return_on_equity="a return on equity of {}",
        return_on_invested_capital="a return on invested capital of {}",
    )
    adjusted = net_debt_bridge(metrics)
    text = sentences(
        only_latest(request.when),
        multiples and f"At the price of {day(values.get('price_date'))}, the shares trade at {multiples}{basis}.",
        size and f"The company has {size}.",
        adjusted and facts(metrics, adjusted_enterprise_value="Its adjusted enterprise value is {}."),
        not multiples and "No data for the multiples, which need a price close in date to the statements.",
        returns and f"{subject} had {returns}, in the twelve months to {day(values.get('period_end'))}.",
    )
    return blocks(text, adjusted)


def peers(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    outcome = fetcher.one("get_peers", symbol=subject.symbol)
    if outcome.evidence is None or not outcome.evidence.result.rows:
        return no_data("its peers", outcome)
    names = [Subject(row["key"], row.get("name")).in_full for row in outcome.evidence.result.rows[:10]]
    return f"The data provider lists these as peers of {subject}: {listed(names)}."


def news(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    outcome = fetcher.one("get_news", symbol=subject.symbol, limit=6)
    if outcome.evidence is None or not outcome.evidence.result.rows:
        return no_data("recent news", outcome)
    headlines = table(f"Recent headlines about {subject}", outcome.evidence, ("title", "publisher", "published"))
    return blocks(only_latest(request.when), headlines)


def earnings(income: Evidence, row: Row) -> str:
    before = income.rows_by_key.get(fiscal.period_of(row).year_before().key)

    def line(field: str) -> str:
        name = label(field)
        new, old = cite(income, field, row), cite(income, field, before) if before else None
        if not new or not old:
            return f"{name} was {new.in_millions}." if new else ""
        change = f"{new.growth_from(old).up_or_down} from" if min(old.value, new.value) > 0 else "against"
        return f"{name} was {new.in_millions}, {change} {old.in_millions} a year before."

    margins = [
        f"{MEASURES[name].phrase} was {margin}" for name in USUAL_MARGINS if (margin := _ratio(income, name, row))
    ]
    return sentences(
        f"**{period_phrase(row['key'])}**, ended {day(row['period_end'])}.",
        *map(line, ("revenue", "net_income", "eps_diluted")),
        margins and f"The {listed(margins)}.",
    )


def _position(balance: Evidence, row: Row) -> str:
    lines = ("cash", "short_term_investments", "total_debt", "total_equity")
    held = [f"{MEASURES[line].phrase} of {number}" for line in lines if (number := cite(balance, line, row))]
    ratio = _ratio(balance, "current_ratio", row)
    return sentences(
        held and f"On {day(row['period_end'])} the company had {listed(held)}.",
        ratio and f"Its current ratio was {ratio}.",
    )


def _ratio(statement: Evidence, name: str, row: Row) -> Number | None:
    top, bottom = (cite(statement, line, row) for line in MEASURES[name].quotient or ())
    return top.over(bottom, MEASURES[name].unit) if top and bottom and bottom.value > 0 else None


def _cash(flows: Evidence, row: Row) -> str:
    operating, spent, free = (
        cite(flows, f, row) for f in ("operating_cash_flow", "capital_expenditure", "free_cash_flow")
    )
    names = {"share_repurchases": "share repurchases", "dividends_paid": "dividends"}
    paid = [
        f"{number} on {name}" for field, name in names.items() if (number := cite(flows, field, row)) and number.value
    ]
    return sentences(
        operating and f"In {period_phrase(row['key'])}, operating cash flow was {operating}.",
        spent and free and f"After capital expenditure of {spent}, free cash flow was {free}.",
        paid and f"The company spent {listed(paid)}.",
    )
