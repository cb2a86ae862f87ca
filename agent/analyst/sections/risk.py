"""The risk of a symbol or a portfolio, and a portfolio's best weights."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from agent.analyst.citing import blocks, cite, day, facts, figure, listed, plain, sentences, sure, table
from agent.analyst.fetcher import Fetcher, Waiting, call
from agent.analyst.sections.common import LONGEST_CLOSURE, left_out, no_fiscal_dates, not_done, span, window
from agent.analyst.sections.holdings import as_if_held, is_valued_with_cash
from agent.analyst.subjects import Subject
from agent.analyst.understanding.periods import When
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence
from sandbox.vocabulary.measures import MEASURES

MARKET = "^GSPC"
LOSSES = ("var", "expected_shortfall")
METRICS = ("cagr", "volatility", "sharpe", "sortino", "calmar", "max_drawdown", "beta", "alpha", "correlation")
RELATIVE = {"beta", "alpha", "correlation"}
OBJECTIVES = {
    "max_sharpe": "the highest Sharpe ratio",
    "min_variance": "the lowest variance",
    "target_return": "the target return",
}


def risk(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    """“In 2020 and 2023” asks for each year, and “from 2020 to 2023” for the whole stretch."""
    when = request.when
    if when.lacks_calendar_dates:
        return no_fiscal_dates(subjects[0])
    if len(when.periods) < 2 or when.ranged or when.periods[0].day:
        return _over_one_stretch(fetcher, request, subjects)
    answers = []
    for period in when.periods:
        with suppress(Waiting):
            answers.append(_over_one_stretch(fetcher, replace(request, when=When([period])), subjects))
    if len(answers) < len(when.periods):
        raise Waiting
    return blocks(*answers)


def has_benchmark(request: Request, subjects: list[Subject]) -> bool:
    """Whether the last subject is the one that the others are measured against."""
    return bool(RELATIVE & set(request.risk_measures)) and len(subjects) > 1 and not request.ranking


def _over_one_stretch(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    """Several subjects are one portfolio, when the question calls them one or weighs them, and none is one itself."""
    asked, given = request.risk_measures, request.settings["risk"]
    if asked == ["correlation"] and (len(subjects) > 2 or subjects[0].is_portfolio):
        return _correlations(fetcher, request, subjects)
    benchmark, weights = None, given.get("weights")
    if RELATIVE & set(asked):
        against_last = has_benchmark(request, subjects)
        benchmark, subjects = (subjects[-1].symbol, subjects[:-1]) if against_last else (MARKET, subjects)
    mixed = (weights or request.says("portfolio")) and not any(subject.is_portfolio for subject in subjects)
    groups = [subjects] if mixed else [[subject] for subject in subjects]
    whole = not asked or request.says("risk (?:report|profile|metrics)")
    requests = []
    for group in groups:
        common: dict[str, Any] = _holdings(group, weights) | window(fetcher, request.when, group[0])
        common["risk_free_rate"] = given.get("risk_free_rate")
        common |= {"basis": "nav"} if is_valued_with_cash(group[0]) else {}
        loss = {"confidence": given.get("confidence"), "method": given.get("method"), "horizon": given.get("days")}
        loss["portfolio_value"] = given.get("portfolio_value")
        if whole or set(LOSSES) & set(asked):
            requests.append((group, call("value_at_risk", **common, **loss)))
        if whole or set(METRICS) & set(asked):
            requests.append((group, call("risk_metrics", **common, benchmark=benchmark)))
    parts, pictures, mix = [], [], "that mix" if weights else "equal parts"
    outcomes = fetcher.fetch(*(each for _, each in requests))
    if request.ranking and len(groups) > 1:
        parts += [_ranking(request, field, subjects, [each.evidence for each in outcomes]) for field in asked]
    for (group, _), outcome in zip(requests, outcomes, strict=True):
        name = group[0].in_full if len(group) == 1 else f"{mix} of {listed([str(each) for each in group])}"
        evidence, is_loss = outcome.evidence, outcome.call.name == "value_at_risk"
        if evidence is None:
            parts.append(not_done(f"The {'value at risk' if is_loss else 'risk metrics'} of {name}", outcome))
        elif is_loss:
            parts += [
                _losses(evidence, name, asked, request.says("dollars?|usd")),
                table("Loss by method", evidence, LOSSES),
            ]
            pictures.append(figure("Returns and the loss thresholds", evidence))
        else:
            fields = list(METRICS) if whole else [each for each in asked if each in METRICS]
            parts.append(sentences(_metrics(evidence, name, fields), as_if_held(group[0])))
            if evidence.result.rows:
                parts.append(
                    table(
                        "Risk by holding", evidence, ("weight", "cagr", "volatility", "sharpe", "max_drawdown", "beta")
                    )
                )
            pictures += [figure("Growth", evidence, 1), figure("Drawdown", evidence, 2)] if whole else []
    return blocks(*dict.fromkeys(parts), *pictures)


def optimisation(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    if len(subjects) == 1 and not subjects[0].is_portfolio:
        return "An optimisation needs several symbols, or an attached file of positions or of several prices."
    given: dict[str, Any] = (
        {"objective": "max_sharpe"} | request.settings["optimisation"] | window(fetcher, request.when, subjects[0])
    )
    outcome = fetcher.one("optimize_portfolio", symbols=[subject.symbol for subject in subjects], **given)
    best = outcome.evidence
    if best is None:
        return not_done("The optimal portfolio", outcome)
    rows = sorted(best.result.rows, key=lambda row: -row["weight"])
    largest = [
        f"a weight of {cite(best, 'weight', row)} in {plain(row['key'])}" for row in rows if row["weight"] >= 0.0005
    ]
    if len(largest) > 6:
        largest[6:] = ["smaller parts of others"]
    expected = facts(
        best,
        expected_return="an expected return of {} a year",
        volatility="a volatility of {}",
        sharpe="a Sharpe ratio of {}",
    )
    current = facts(
        best,
        current_expected_return="the current expected return is {}",
        current_volatility="the current volatility {}",
        current_sharpe="the current Sharpe ratio {}",
    )
    return blocks(
        sentences(
            f"The portfolio with {OBJECTIVES[given['objective']]} is as follows. It has {listed(largest)}.",
            f"On returns {span(best)} it has {expected},",
            f"at a risk-free rate of {sure(best, 'risk_free_rate').as_given}.",
            current and f"Today {current}.",
            facts(best, turnover="The turnover, which is the part that would be traded, is {}."),
            left_out(best),
        ),
        table("Weights", best, ("weight", "current_weight", "change", "trade_value", "expected_return", "volatility")),
        figure("The efficient frontier", best, 1),
        figure("Optimal weights", best, 2),
    )


def _ranking(request: Request, field: str, subjects: list[Subject], held: list[Evidence | None]) -> str:
    """A loss is ranked by its size. Said only when every subject has the measure, over the same dates."""
    measured = [(evidence, number) for evidence in held if evidence and (number := cite(evidence, field))]
    if len(measured) != len(subjects):
        return ""
    numbers = [number for _, number in measured]
    for edge in ("start", "end"):
        days = [date.fromisoformat(evidence.result.values[edge]) for evidence, _ in measured]
        if max(days) - min(days) > LONGEST_CLOSURE:
            return "**These cover different dates, so they are not ranked.** Name a period that all of them cover."
    lowest, sign = request.ranking == "lowest", -1 if field == "max_drawdown" and numbers[0].value < 0 else 1
    number, subject = (min if lowest else max)(
        zip(numbers, subjects, strict=True), key=lambda pair: sign * pair[0].value
    )
    return f"{subject} had the {'lowest' if lowest else 'highest'} {MEASURES[field].phrase}, at {number.written(2)}."


def _correlations(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    symbols = [subject.symbol for subject in subjects]
    outcome = fetcher.one("correlation", symbols=symbols, **window(fetcher, request.when, subjects[0]))
    pairs = outcome.evidence
    if pairs is None:
        return not_done("The correlations", outcome)
    values = pairs.result.values
    return blocks(
        sentences(
            f"The average correlation was {sure(pairs, 'average_correlation')}, {span(pairs)}.",
            f"The highest correlation was {sure(pairs, 'highest_correlation')} ({plain(values['highest_pair'])}),",
            f"and the lowest correlation {sure(pairs, 'lowest_correlation')} ({plain(values['lowest_pair'])}).",
            left_out(pairs),
        ),
        table("Correlations", pairs),
        figure("Correlations", pairs),
    )


def _holdings(group: list[Subject], weights: list[float] | None) -> dict[str, Any]:
    if len(group) > 1:
        return {"symbols": [subject.symbol for subject in group], "weights": weights or [1 / len(group)] * len(group)}
    return {"symbols": [group[0].symbol]} if group[0].is_portfolio else {"symbol": group[0].symbol}


def _losses(loss: Evidence, name: str, asked: list[str], in_money: bool) -> str:
    values = loss.result.values
    order = sorted(LOSSES, key=lambda field: field not in asked)
    first, second = (
        f"{sure(loss, field).written(2)}{f' ({amount})' if (amount := cite(loss, f'{field}_amount')) else ''}"
        for field in order
    )
    step = {"daily": "day", "weekly": "week", "monthly": "month"}.get(values.get("frequency", "daily"), "period")
    return sentences(
        f"The {values['horizon']}-{step} {MEASURES[order[0]].phrase} of {name} is {first},",
        f"and the {MEASURES[order[1]].phrase} is {second},",
        f"at {sure(loss, 'confidence').as_given} confidence by the {values['method']} method.",
        facts(loss, portfolio_value="The portfolio value is {}.") if "portfolio_value" in loss.arguments else "",
        in_money and not cite(loss, "var_amount") and "For an amount, give the size of the position: `on $1 million`.",
        "Losses stay within the value at risk with that confidence; the shortfall is their mean when they do not.",
        f"Both rest on returns {span(loss)}.",
        _exposure(loss),
        left_out(loss),
    )


def _exposure(risk: Evidence) -> str:
    if risk.result.values.get("basis") != "nav":
        return ""
    worth = cite(risk, "net_asset_value")
    exposure = facts(risk, gross_exposure="gross exposure is {}", net_exposure="net exposure is {}")
    return (
        f"They are shares of the net asset value. {f'The net asset value is {worth}. ' if worth else ''}The {exposure}."
    )


def _metrics(metrics: Evidence, name: str, fields: list[str]) -> str:
    values = metrics.result.values
    numbers = [(field, cite(metrics, field)) for field in fields]
    found = [f"the {MEASURES[field].phrase} was {number.written(2)}" for field, number in numbers if number]
    if not found:
        return (
            "" if metrics.result.rows else f"That measure is not available for {name}: it is undefined on these prices."
        )
    benchmark = metrics.arguments.get("benchmark")
    fall = ""
    if "max_drawdown" in fields and values.get("drawdown_trough"):
        ending = (
            f"was made up by {day(values['drawdown_recovery'])}"
            if values.get("drawdown_recovery")
            else "was not made up within those dates"
        )
        fall = (
            f"The worst fall ran from {day(values['drawdown_peak'])} to {day(values['drawdown_trough'])}, and {ending}."
        )
    rate = cite(metrics, "risk_free_rate") if {"sharpe", "sortino", "alpha"} & set(fields) else None
    return sentences(
        f"For {name}{f' against {plain(benchmark)}' if benchmark else ''}, {listed(found)}, {span(metrics)}.",
        fall,
        rate and f"The risk-free rate is taken as {rate.as_given}.",
    )
