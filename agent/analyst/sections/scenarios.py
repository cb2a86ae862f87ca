"""What drives a portfolio: its factor exposure, and its stress test."""

from __future__ import annotations

from typing import Any

from agent.analyst.citing import blocks, cite, facts, figure, listed, plain, quoted, sentences, sure, table
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.sections.common import left_out, not_done, span, window
from agent.analyst.sections.holdings import as_if_held, groups, symbol_named
from agent.analyst.subjects import Subject
from agent.analyst.understanding.request import Request
from agent.analyst.understanding.studies import DRIVERS
from agent.evidence.result import Evidence
from agent.market.factors import MODEL_NAMES

SIGNIFICANT = 2
MOST_HOLDINGS = 15
TILTS = {
    "size": ("small companies", "large companies"),
    "value": ("value shares", "growth shares"),
    "profitability": ("profitable companies", "less profitable companies"),
    "investment": ("companies that invest little", "companies that invest heavily"),
    "momentum": ("recent winners", "recent losers"),
}


def factors(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    given: dict[str, Any] = request.settings["factors"] | window(fetcher, request.when, subjects[0])
    held = groups(request, subjects, given.pop("weights", None))
    outcomes = fetcher.fetch(*(call("factor_exposure", **arguments, **given) for _, arguments in held))
    caveats = {subject.in_full: as_if_held(subject) for subject in subjects}
    return blocks(
        *(
            _exposure(outcome.evidence, name, caveats.get(name, ""))
            if outcome.evidence
            else not_done(f"The exposure of {name}", outcome)
            for (name, _), outcome in zip(held, outcomes, strict=True)
        )
    )


def stress(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    given, shocks = dict(request.settings["stress"]), {}
    for words, move in given.pop("shocks", []):
        if not (name := words if words in DRIVERS else symbol_named(fetcher, words)):
            return f"No company or fund was found for {quoted(words)}, so its shock cannot be worked out."
        shocks["market" if name == "^GSPC" else name] = move
    if request.when.named:
        given |= window(fetcher, request.when, subjects[0])
    held = groups(request, subjects, given.pop("weights", None))
    outcomes = fetcher.fetch(*(call("stress_test", **each, **given, shocks=shocks or None) for _, each in held))
    return blocks(
        *(
            _scenarios(outcome.evidence, name) if outcome.evidence else not_done(f"The stress test of {name}", outcome)
            for (name, _), outcome in zip(held, outcomes, strict=True)
        )
    )


def _exposure(fit: Evidence, name: str, caveat: str) -> str:
    values, rows = fit.result.values, fit.result.rows
    tilts = [
        TILTS[row["key"]][row["loading"] < 0]
        for row in rows
        if row["key"] in TILTS and abs(row["t_statistic"] or 0) >= SIGNIFICANT
    ]
    is_clear = abs(values["alpha_t_statistic"] or 0) >= SIGNIFICANT
    return blocks(
        sentences(
            f"The loading on Market was {sure(fit, 'loading', rows[0])}.",
            tilts and f"Beyond the market, {name} moved with {listed(tilts)}.",
            f"The regression is of the {values['frequency']} excess returns of {name}",
            f"on {MODEL_NAMES[values['model']]}.",
        ),
        sentences(
            f"The alpha was {sure(fit, 'alpha')} a year and the R squared {sure(fit, 'r_squared')}, {span(fit)}.",
            f"That alpha is {'not ' * (not is_clear)}statistically different from zero.",
            caveat,
            left_out(fit),
        ),
        table("Loadings, with Newey–West errors", fit, ("loading", "standard_error", "t_statistic", "latest_loading")),
        figure("", fit, 1),
        sentences(
            f"{facts(fit, excess_return='The excess return was {}')}.",
            "It is a yearly mean, and the sum of alpha and these contributions.",
        ),
        table("What each explains", fit, ("factor_return", "contribution", "share_of_return", "share_of_variance")),
        figure("", fit, 2),
        figure("", fit, 3),
    )


def _scenarios(test: Evidence, name: str) -> str:
    totals = [row for row in test.result.rows if "scenario" not in row]
    known = [row for row in totals if row["scenario_return"] is not None]
    worst = min(known, key=lambda row: row["scenario_return"])
    parts = [row for row in test.result.rows if row["key"].startswith(f"{worst['key']}:")]
    estimated = dict.fromkeys(row["label"] for row in test.result.rows if row.get("basis") == "estimated")
    scenario, amount = quoted(worst["label"]), cite(test, "stressed_return_amount")
    columns = ("start", "end", "scenario_return", "gain_or_loss", "benchmark_return", "estimated_weight")
    by_holding = ("weight", "scenario_return", "contribution", "gain_or_loss", "basis")
    return blocks(
        sentences(
            f"For {name}, the {'worst ' * (len(known) > 1)}scenario is {scenario}.",
            f"The stressed return is {sure(test, 'stressed_return')}{f' ({amount})' if amount else ''}.",
            f"**Estimated in at least one scenario:** {listed([plain(each) for each in estimated][:30])}."
            if estimated
            else "No holding had to be estimated.",
            left_out(test),
        ),
        table("Scenarios", test, columns, totals),
        figure("", test),
        len(parts) > 1 and table("That scenario by holding, worst first", test, by_holding, parts[:MOST_HOLDINGS]),
    )
