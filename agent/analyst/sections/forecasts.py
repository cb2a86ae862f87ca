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
            f"After {sure(paths, 'days')} trading days, the median simulated price of {subject} is",
            f"{sure(paths, 'median')}, from a start of {sure(paths, 'spot')}.",
            f"Nine paths in ten end between {sure(paths, 'p05')} and {sure(paths, 'p95')}.",
            f"The mean is {sure(paths, 'mean')}, and {sure(paths, 'probability_of_loss')} end below the start.",
            target and f"The chance of ending above {target} is {sure(paths, 'probability_above_target')}.",
        ),
        figure(f"{subject}: fan of simulated prices", paths, 1),
        figure(f"{subject}: histogram of final prices", paths, 2),
        sentences(
            f"The {sure(paths, 'paths')} paths follow geometric Brownian motion with a yearly drift of",
            f"{sure(paths, 'drift')} and a volatility of {sure(paths, 'volatility')}.",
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
        f"an assumed risk-free rate of {rate}" if assumed else f"a risk-free rate of {rate}, from 10-year Treasuries,"
    )
    return sentences(
        f"That drift is {base} plus an assumed risk premium of {sure(paths, 'risk_premium')}."
        if values["drift"]
        else "It has no drift, since it is not an investment that earns a return.",
        f"History's own drift, {sure(paths, 'historical_drift')} a year, is not assumed to last:",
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
        current_volatility="{} now",
        forecast_volatility=f"{{}} over the next {fit.arguments['horizon']}-day horizon",
        long_run_volatility="{} in the long run",
    )
    errors = "Student's t" if fit.arguments["distribution"] == "t" else "normal"
    return blocks(
        f"GARCH puts the annualised volatility of {subject} at {levels}.",
        sentences(
            f"It is fitted with {errors} errors to returns {span(fit)}.",
            f"Alpha, the reaction to a shock, is {sure(fit, 'alpha').written(4)},",
            f"and beta, the memory of past variance, is {sure(fit, 'beta').written(4)}.",
            facts(fit, half_life="Half of a shock fades in {} periods."),
        ),
        figure(f"{subject}: fitted and forecast volatility", fit),
    )
