"""The memo of a forecast model: its value first, and then all that the value rests on."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from agent.analysis.forecast_basis import FINANCIAL
from agent.analyst.citing import blocks, cite, day, facts, listed, plain, sentences, sure, table
from agent.analyst.fetcher import Fetcher
from agent.analyst.sections import fiscal
from agent.analyst.sections.common import not_done
from agent.analyst.subjects import Subject
from agent.analyst.understanding.modelling import ONE_YEARS_RATE
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence
from sandbox.forecast.assumptions import ASSUMPTIONS, USUAL_YEARS
from sandbox.forecast.checks import warnings
from sandbox.forecast.model import Model

DRIVERS = ("revenue_growth", "gross_margin", "operating_margin", "tax_rate", "capex_ratio", "depreciation_ratio")
TERMS = ("discount_rate", "risk_free_rate", "beta", "equity_premium", "terminal_growth", "exit_multiple")
STATEMENTS = {
    "Income statement": "revenue gross_profit operating_income income_before_tax income_tax net_income eps_diluted",
    "Balance sheet": "cash receivables inventory property_plant_equipment total_assets total_debt total_liabilities "
    "total_equity",
    "Cash flow": "operating_cash_flow capital_expenditure free_cash_flow dividends_paid share_repurchases",
}
# The assumptions that a residual-income value can take, each with its name there.
FOR_FINANCIALS = {"discount_rate": "cost_of_equity", "terminal_growth": "terminal_growth", "years": "years"}
WHOLE_FORECASTS_ONLY = (
    "The built-in analyst models from the latest figures, with one value of each assumption for all years. "
    "To change a single year, build the model and open **Change the assumptions** under its report."
)


def from_question(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    asked, when = request.settings["model"], request.when
    symbol, case = asked.get("case", ("", None))
    earlier = case if symbol == subject.symbol else asked.get("revises") and fetcher.forecasts.get(subject.symbol)
    whole_years = when.periods and all(each.year and not each.quarter and not each.month for each in when.periods)
    if when.named and not (asked.get("lines") and whole_years and not request.says(f"{ONE_YEARS_RATE}\\w*")):
        return WHOLE_FORECASTS_ONLY
    if asked.get("lines") and not earlier:
        return _projection(fetcher, request, subject)
    return memo(fetcher, subject, asked["assumptions"], earlier or None, asked["priced_in"])


def _projection(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    """The lines that were asked for, in the years named or else the last one, and then the model that gives them."""
    asked = request.settings["model"]
    assumptions, years = dict(asked["assumptions"]), sorted({each.year or 0 for each in request.when.periods})
    if "revenue_growth" in assumptions and not request.says("revenues?|sales|top[ -]line|model"):
        return "I cannot tell what is to grow. A model takes the growth of revenue, as in `with 10% revenue growth`."
    income = fetcher.one("get_income_statement", symbol=subject.symbol)
    if income.evidence is None:
        return not_done(f"The model of {subject.in_full}", income)
    filed = max(fiscal.period_of(row).year for row in income.evidence.result.rows)
    ahead = [year for year in years if year > filed]
    starts = re.search(r"(?i)\b(?:from|since|starting(?: in)?) (?:fy ?|fiscal )?(?:20)?(\d\d)\b", request.question)
    if years and (years[0] < filed or not ahead or (starts and 2000 + int(starts[1]) > filed + 1)):
        return sentences(f"That cannot be forecast, as the last filed year is FY{filed}.", WHOLE_FORECASTS_ONLY)
    if ahead and ahead[-1] - filed > assumptions.get("years", USUAL_YEARS):
        assumptions["years"] = ahead[-1] - filed
    if (forecast := fetcher.one("forecast_company", symbol=subject.symbol, **assumptions).evidence) is None:
        return memo(fetcher, subject, assumptions)
    future = [row for row in forecast.result.rows if row["forecast"]]
    rows = [row for row in future if fiscal.period_of(row).year in ahead] or future[-1:]
    found = [
        f"On these assumptions, the {line.label} of {subject.in_full} is {number.in_millions} in {row['key']}."
        if (number := cite(forecast, line.name or ("" if line.over else line.field), row))
        else f"The {line.label} is not available from the model."
        for line in asked["lines"]
        for row in rows
    ]
    caveat = "That is the model’s forecast, and no consensus estimate."
    return blocks(sentences(*dict.fromkeys(found), caveat), memo(fetcher, subject, assumptions))


def memo(
    fetcher: Fetcher,
    subject: Subject,
    assumptions: Mapping[str, Any],
    earlier: str | None = None,
    priced_in: bool = False,
) -> str:
    """`earlier` is the id of a forecast of which only these assumptions change. `priced_in` leads with what the price
    implies."""
    if earlier:
        outcome = fetcher.one("revise_forecast", forecast=earlier, changes=dict(assumptions))
    else:
        outcome = fetcher.one("forecast_company", symbol=subject.symbol, **assumptions)
    if (forecast := outcome.evidence) is None:
        income = None if earlier else fetcher.one("get_income_statement", symbol=subject.symbol).evidence
        if income and (kind := FINANCIAL.get(income.result.values.get("company_kind", ""))):
            return _residual_income(fetcher, subject, kind, assumptions)
        return not_done(f"The model of {subject.in_full}", outcome)
    values, model = forecast.result.values, Model.restored(forecast.result.values)
    if values["symbol"] != subject.symbol:
        return f"{earlier} is a model of {plain(values['symbol'])}, and not of {subject}."
    years = forecast.result.rows[-len(model.forecast_keys) - 1 :]
    summary = [_value(forecast, subject, model, assumptions if earlier else {}), _priced_in(forecast, subject)]
    return blocks(
        *(summary[::-1] if priced_in else summary),
        _outlook(forecast),
        (doubts := warnings(model)) and "## Warnings\n\n" + "\n".join(f"- {_stated(each)}" for each in doubts),
        "## Drivers",
        table("The last filed year, and the forecast", forecast, DRIVERS, years),
        "\n".join(_origin(forecast, model, name) for name in DRIVERS + TERMS if _is_used(model, name)),
        "## Statements",
        *(table(title, forecast, fields.split(), years) for title, fields in STATEMENTS.items()),
        "## Valuation",
        table(
            "Discounted cash flows", forecast, ("unlevered_cash_flow", "discount_factor", "present_value"), years[1:]
        ),
        f"![From enterprise value to equity value](table:{values['bridge']})",
        _bridge(forecast),
        "## Scenarios",
        _shifts(forecast),
        f"![Bear, base and bull cases](table:{values['scenarios']})",
        values["value_per_share"] is not None and _sensitivity(values),
        "## The workbook",
        *(
            f"`{file.name}` comes with this report. It is the same model, in formulas."
            for file in forecast.result.files
        ),
    )


def _value(forecast: Evidence, subject: Subject, model: Model, changes: Mapping[str, Any]) -> str:
    case = f"This is the {model['scenario']} case, valued on {day(model['valuation_date'])}."
    if (value := cite(forecast, "value_per_share")) is None:
        equity = f"**The equity value of {subject.in_full} is {sure(forecast, 'equity_value')}.**"
        return sentences(equity, case, "No share count was found, so there is no value per share.")
    changed = [model.settings[name].assumption.label.lower() for name in changes if name in model.settings]
    was = cite(forecast, "earlier_value_per_share") if changes else None
    return sentences(
        f"**The value per share of {subject.in_full} is {value}.**",
        case,
        was and f"It changes the {listed(changed) or 'horizon'}. The earlier value per share was {was}.",
        _against_price(forecast),
        facts(forecast, bear_value_per_share="The bear case gives a value per share of {}."),
        facts(forecast, bull_value_per_share="The bull case gives a value per share of {}."),
        "What was not given extends the company’s own past, and is no view on its future.",
    )


def _against_price(valued: Evidence) -> str:
    price, upside = cite(valued, "price"), cite(valued, "upside")
    words = (valued.result.scope("upside", "").label or "upside").lower()
    return f"The share price is {price}. The {words} is {upside}." if price and upside else ""


def _priced_in(forecast: Evidence, subject: Subject) -> str:
    if cite(forecast, "upside") is None:
        return f"With no price for a share of {subject}, what the market expects of it cannot be worked out."
    values = forecast.result.values
    return sentences(
        facts(forecast, implied_revenue_growth="The revenue growth that the price implies is {}.")
        or "No plausible revenue growth alone would justify the price.",
        facts(forecast, implied_operating_margin="The operating margin that the price implies is {}."),
        "That is the one rate, held for every year of the forecast with all else unchanged, that makes the value equal",
        "the price.",
        values["scenario"] != "base" and f"The {values['scenario']} case’s shift comes on top of it.",
    )


def _outlook(forecast: Evidence) -> str:
    rows = forecast.result.rows
    filed, final = [row for row in rows if not row["forecast"]][-1], rows[-1]
    return sentences(
        f"Revenue was {sure(forecast, 'revenue', filed)} in {filed['key']}.",
        "The forecast runs on from there.",
        f"Revenue is {sure(forecast, 'revenue', final)} in {final['key']},",
        f"with an operating margin of {sure(forecast, 'operating_margin', final)}",
        f"and free cash flow of {sure(forecast, 'free_cash_flow', final)}.",
    )


def _is_used(model: Model, name: str) -> bool:
    unused = "terminal_growth" if model["exit_multiple"] else "exit_multiple"
    return name in model.settings and name != unused


def _origin(forecast: Evidence, model: Model, name: str) -> str:
    setting, filed = model.settings[name], model.basis.history[-1].key
    label, origin = plain(setting.assumption.label), setting.origin
    if not setting.assumption.by_year:
        value = sure(forecast, name)
        return f"- **{label}** of {value.as_given if setting.given else value}. {_stated(origin)}"
    latest = cite(forecast, name, forecast.rows_by_key[filed])
    if latest and origin.startswith(opening := f"The latest {latest.value:.1%}"):
        return f"- **{label}** was {latest} in {filed}. It {_stated(origin.removeprefix(opening))}"
    return f"- **{label}**. {_stated(origin)}"


def _stated(sentence: str) -> str:
    """One of the model's own sentences, whose numbers are part of an assumption."""
    return re.sub(r"-?\d[\d,]*(?:\.\d+%?|%)", r"[\g<0>](ev:assumed)", plain(sentence))


def _bridge(forecast: Evidence) -> str:
    return sentences(
        facts(forecast, shares="Diluted shares are {}."),
        facts(forecast, terminal_share="The terminal value’s share of enterprise value is {}."),
    )


def _sensitivity(values: Mapping[str, Any]) -> str:
    return blocks(
        "## Sensitivity",
        f"![Value per share by discount rate and terminal value](table:{values['sensitivity']})",
        f"![Value per share by change in growth and in margin](table:{values['operations']})",
    )


def _shifts(forecast: Evidence) -> str:
    return sentences(
        *(
            f"In the {case} case the change in yearly growth is {sure(forecast, f'{case}_growth_shift').as_given}, "
            f"and the change in operating margin is {sure(forecast, f'{case}_margin_shift').as_given}."
            for case in ("bear", "bull")
        )
    )


def _residual_income(fetcher: Fetcher, subject: Subject, kind: str, assumptions: Mapping[str, Any]) -> str:
    reason = (
        f"{subject.in_full} is {kind}, so free cash flow and enterprise value mean nothing for it. It is valued by "
        "residual income instead: its book value, and what it earns beyond its cost of equity."
    )
    given = {FOR_FINANCIALS[name]: value for name, value in assumptions.items() if name in FOR_FINANCIALS}
    outcome = fetcher.one("value_residual_income", symbol=subject.symbol, **given)
    if (valued := outcome.evidence) is None:
        return sentences(reason, not_done("That value", outcome))
    unused = [ASSUMPTIONS[name].label.lower() for name in assumptions if name not in FOR_FINANCIALS]
    return blocks(
        sentences(
            facts(valued, value_per_share="**The value per share is {}.**"),
            _against_price(valued),
            reason,
            unused and f"**That has no use for the {listed(unused)} that you gave.**",
        ),
        "## Assumptions",
        "The return on equity starts from its recent median, and fades halfway to the cost of equity.",
        table(
            "Returns, payout and growth",
            valued,
            ("cost_of_equity", "long_run_return", "payout_ratio", "terminal_growth"),
        ),
        table(
            "Book value and residual income",
            valued,
            ("return_on_equity", "book_value", "net_income", "residual_income", "present_value"),
        ),
        "## Valuation",
        f"- Book value: {sure(valued, 'book_value')}\n"
        f"- Present value of residual income: {sure(valued, 'present_value_of_residual_income')}\n"
        f"- Present value of terminal value: {sure(valued, 'present_value_of_terminal')}\n"
        f"- Equity value: {sure(valued, 'equity_value')}",
    )
