"""The recipes: each kind of answer, the section that writes it, and the sentence that asks for it.

A page, a schedule or a button asks for one with an `Order`, whose `question` a model can answer as well.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from agent.analyst.citing import listed
from agent.analyst.sections import (
    backtests,
    catalogue,
    company,
    figures,
    files,
    filings,
    forecasts,
    model,
    options,
    overview,
    performance,
    prices,
    rebalancing,
    risk,
    scenarios,
    segments,
    technicals,
    valuation,
)
from sandbox.vocabulary.measures import MEASURES

COMPANY, PRICED = ("ticker",), ("ticker", "prices")
PORTFOLIO, FILES = (*PRICED, "positions", "table"), ("prices", "positions", "table", "text", "unreadable")


@dataclass(frozen=True)
class Recipe:
    """`wording` asks for it, with {} for the symbols. `subjects` are the kinds of subject that it can be made of.

    A `direct` recipe answers in its first sentence, with no heading. One written `together` takes all subjects at once.
    `parts` are further recipes that it brings along.
    """

    title: str
    wording: str
    write: Callable[..., str]
    subjects: tuple[str, ...] = COMPANY
    direct: bool = False
    together: bool = False
    parts: tuple[str, ...] = ()


REVIEW = ("charts", "profile", "fundamentals", "segments", "valuation", "technicals", "peers", "news")
# In the order in which they stand in a report.
RECIPES = {
    "figures": Recipe("Figures", "Show the {measures} of {}", figures.look_up, direct=True, together=True),
    "members": Recipe("Segments", "", segments.member_figures, direct=True),
    "printed": Recipe("Printed line", "", filings.printed_line, direct=True),
    "economy": Recipe("Economy", "Show the yield curve", catalogue.economy, direct=True, together=True),
    "data": Recipe("Data", "", catalogue.look_up, direct=True, together=True),
    "price": Recipe("Price", "Show the price of {}", prices.price, PRICED, direct=True),
    "best_return": Recipe("Return", "", prices.best_return, PRICED, direct=True, together=True),
    "return": Recipe("Return", "Show the return of {}", prices.period_return, PRICED, direct=True),
    "performance": Recipe(
        "Performance",
        "",
        performance.performance,
        (*PORTFOLIO, "unreadable"),
        direct=True,
        together=True,
    ),
    "rebalancing": Recipe("Rebalancing", "", rebalancing.rebalancing, ("positions", "table"), direct=True),
    "indicators": Recipe("Indicators", "", technicals.indicators, PRICED, direct=True),
    "model": Recipe("Forecast model", "Build a model of {}", model.from_question, direct=True),
    "review": Recipe("Review", "Review {}", overview.summary, PRICED, direct=True, parts=REVIEW),
    "earnings": Recipe(
        "Earnings note",
        "Write an earnings note on {}",
        overview.results,
        direct=True,
        parts=("charts", "fundamentals", "segments"),
    ),
    "files": Recipe("Attached file", "Describe {}", files.contents, FILES, direct=True),
    "comparison": Recipe("Comparison", "Compare {}", valuation.comparison, (*PRICED, "table"), together=True),
    "charts": Recipe("In charts", "", overview.charts, PRICED),
    "profile": Recipe("Business", "Show the profile of {}", company.profile),
    "fundamentals": Recipe("Fundamentals", "Show the financial statements of {}", company.fundamentals),
    "segments": Recipe("Segments", "Break down the revenue of {}", segments.breakdowns),
    "valuation": Recipe("Valuation", "Show the valuation of {}", company.valuation),
    "dcf": Recipe("Discounted cash flow", "DCF of {}", valuation.dcf),
    "technicals": Recipe("Technicals", "Show the technicals of {}", technicals.technicals, PRICED),
    "risk": Recipe("Risk", "Risk report on {}", risk.risk, PORTFOLIO, together=True),
    "backtest": Recipe(
        "Backtest", "Backtest a 50/200 day crossover on {}", backtests.backtest, PORTFOLIO, together=True
    ),
    "factors": Recipe("Factor exposure", "Show the factor exposure of {}", scenarios.factors, PORTFOLIO, together=True),
    "stress": Recipe("Stress test", "Stress test {}", scenarios.stress, PORTFOLIO, together=True),
    "garch": Recipe("Volatility forecast", "Fit a GARCH model to {}", forecasts.garch, PRICED),
    "simulation": Recipe("Monte Carlo", "Monte Carlo of {}", forecasts.simulation, PRICED),
    "option": Recipe("Option", "Price a 3-month at-the-money call on {}", options.option, PRICED, together=True),
    "optimisation": Recipe("Optimal portfolio", "Optimise {}", risk.optimisation, PORTFOLIO, together=True),
    "risk_factors": Recipe("Risk factors", "Show the risk factors of {}", filings.risk_factors),
    "peers": Recipe("Peers", "Show the peers of {}", company.peers),
    "news": Recipe("News", "Show the news on {}", company.news),
}


@dataclass(frozen=True)
class Order:
    """A recipe with its parameters. `measures` are names in the vocabulary, and `period` is such as "in Q2 FY2025"."""

    recipe: str
    symbols: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    period: str = ""

    @property
    def question(self) -> str:
        labels = listed([MEASURES[name].label for name in self.measures])
        return f"{RECIPES[self.recipe].wording.format(listed(self.symbols), measures=labels)} {self.period}".strip()
