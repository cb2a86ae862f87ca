"""A Monte Carlo of the price, and a GARCH forecast of its volatility."""

from __future__ import annotations

from agent.analyst.citing import blocks, cite, facts, figure, sentences, sure
from agent.analyst.fetcher import Fetcher
from agent.analyst.sections.common import not_done, span, window
from agent.analyst.subjects import Subject
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence


def simulation(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    given = request.settings.get("simulation", {"drift_basis": "market"})
    # In a review, a named period is that of the statements.
    dates = {} if "review" in request.topics else window(fetcher, request.when, subject)
    outcome = fetcher.one("simulate_paths", symbol=subject.symbol, **given, **dates)
    paths = outcome.evidence
    if paths is None:
        return not_done(f"The Monte Carlo of {subject}", outcome)
    target = cite(paths, "target")
    return blocks(
        sentences(
            f"The price of {subject} is simulated for {sure(paths, 'days')} trading days.",
            f"The starting price is {sure(paths, 'spot')}.",
            f"At the end the median is {sure(paths, 'median')}, and the mean is {sure(paths, 'mean')}.",
            f"The 5th percentile is {sure(paths, 'p05')} and the 95th percentile {sure(paths, 'p95')},",
            "so nine paths in ten end between them.",
            f"The probability of a loss is {sure(paths, 'probability_of_loss')}.",
            target and f"The target is {target}.",
            facts(paths, probability_above_target="The probability of ending above the target is {}."),
        ),
        figure(f"{subject}: fan of simulated prices", paths, 1),
        figure(f"{subject}: histogram of final prices", paths, 2),
        sentences(
            f"The {sure(paths, 'paths')} paths follow geometric Brownian motion.",
            f"The drift is {sure(paths, 'drift')} a year, and the volatility {sure(paths, 'volatility')}.",
            _source_of_drift(paths),
            "volatility" not in given and f"The volatility is that seen {span(paths)}.",
            "This is a range, not a forecast.",
        ),
    )


def _source_of_drift(paths: Evidence) -> str:
    values = paths.result.values
    if values["drift_basis"] == "given":
        return "The drift is from the question."
    if values["drift_basis"] == "history":
        return f"As asked, the drift is history's own, {span(paths)}. Past returns are a weak guide to future ones."
    rate = sure(paths, "risk_free_rate")
    assumed = paths.result.calculation and "risk_free_rate" in paths.result.calculation.assumed
    base = (
        f"an assumed risk-free rate of {rate}"
        if assumed
        else f"a risk-free rate of {rate}, which is from 10-year Treasuries,"
    )
    return sentences(
        f"That drift has two parts. They are {base} plus an assumed risk premium of {sure(paths, 'risk_premium')}."
        if values["drift"]
        else "It has no drift, since it is not an investment that earns a return.",
        f"The historical drift is {sure(paths, 'historical_drift')} a year. It is not assumed to last:",
        "ask for “historical drift” to use it.",
    )


def garch(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    outcome = fetcher.one(
        "fit_garch", symbol=subject.symbol, **request.settings["garch"], **window(fetcher, request.when, subject)
    )
    fit = outcome.evidence
    if fit is None:
        return not_done(f"The GARCH model of {subject}", outcome)
    levels = facts(
        fit,
        current_volatility=f"the current volatility of {subject} is {{}}",
        forecast_volatility=f"the {fit.arguments['horizon']}-day forecast volatility is {{}}",
        long_run_volatility="the long-run volatility is {}",
    )
    errors = "Student's t" if fit.arguments["distribution"] == "t" else "normal"
    return blocks(
        f"By GARCH, {levels}. Each is annualised.",
        sentences(
            f"Alpha, which is the reaction to a shock, is {sure(fit, 'alpha').written(4)},",
            f"and beta, which is the memory of past variance, is {sure(fit, 'beta').written(4)}.",
            facts(fit, half_life="The half-life, which is the periods in which half of a shock fades, is {}."),
            f"It is fitted with {errors} errors to returns {span(fit)}.",
        ),
        figure(f"{subject}: fitted and forecast volatility", fit),
    )
