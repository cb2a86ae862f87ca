"""An option's price and Greeks, or the volatility that its price implies."""

from __future__ import annotations

from typing import Any

from agent.analyst.citing import assumed, blocks, cite, day, figure, listed, sentences, sure
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.sections.common import no_data, not_done
from agent.analyst.subjects import Subject
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence

USUAL_RATE = 0.04
GREEKS = ("delta", "gamma", "vega", "theta", "rho")
EXAMPLE = "`Price a call with spot 100, strike 105, 6 months to expiry, volatility 25% and rate 4%`"


def option(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    given = dict(request.settings["option"])
    subject, notes = next(iter(subjects), None), []
    if "years" not in given and request.when.periods and request.when.periods[0].day:
        given["years"] = (request.when.periods[0].last - fetcher.today).days / 365
    if subject and "spot" not in given:
        history = fetcher.one("get_price_history", symbol=subject.symbol)
        if history.evidence is None:
            return no_data(f"the price of {subject.in_full}", history)
        last = history.evidence.result.rows[-1]
        given["spot"] = last["close"]
        notes.append(
            f"The spot is the close of {subject} on {day(last['key'])}, {cite(history.evidence, 'close', last)}."
        )
    if given["at_the_money"] and "spot" in given:
        given.setdefault("strike", given["spot"])
    implied = given["implied"] and "volatility" not in given
    needs = {
        "kinds": "whether it is a call or a put",
        "spot": "the spot price or a ticker",
        "strike": "the strike",
        "years": "the time to expiry",
    }
    needs |= {"price": "the option's price"} if implied else {} if subject else {"volatility": "the volatility"}
    if missing := [words for name, words in needs.items() if given.get(name) in (None, [])]:
        return f"The option cannot be valued, as the question does not give {listed(missing)}. For example: {EXAMPLE}."
    if not implied and "price" in given:
        return f"I cannot tell whether the price given is the share's or the option's. For example: {EXAMPLE}."
    if "rate" not in given:
        notes.append(
            f"No interest rate was given, so {assumed(given.setdefault('rate', USUAL_RATE), 'fraction')} is assumed."
        )
    if not implied and "volatility" not in given:
        notes.append("No volatility was given, so that of the past year's returns is used; the market's may differ.")

    names = ("spot", "strike", "years", "rate", "dividend_yield", "style", "price" if implied else "volatility")
    arguments: dict[str, Any] = {name: given.get(name) for name in names}
    if subject and not implied:
        arguments["symbol"] = subject.symbol
    tool = "implied_volatility" if implied else "price_option"
    parts = []
    for outcome in fetcher.fetch(*(call(tool, kind=kind, **arguments) for kind in given["kinds"])):
        what = f"{given['style'].title()} {outcome.call.arguments['kind']}{f' on {subject}' if subject else ''}"
        parts.append(
            _valued(outcome.evidence, what, given["greeks"], notes)
            if outcome.evidence
            else not_done(f"The {'implied volatility' if implied else 'price'} of the {what}", outcome)
        )
    return blocks(*parts)


def _valued(option: Evidence, what: str, asked: list[str], notes: list[str]) -> str:
    def greeks(names: tuple[str, ...] | list[str]) -> str:
        return listed([f"{name} is {number.written(4)}" for name in names if (number := cite(option, name))])

    inputs = {
        "spot": "a spot of {}",
        "strike": "a strike of {}",
        "years": "{} year to expiry" if option.arguments["years"] == 1 else "{} years to expiry",
        "volatility": "a volatility of {}",
        "rate": "a rate of {}",
        "dividend_yield": "a dividend yield of {}",
    }
    if implied := cite(option, "implied_volatility"):
        answer = f"The implied volatility of the {what} is {implied.written(2)}."
        inputs = {"price": "a price of {}"} | inputs
    else:
        answer = f"The {what} is worth {sure(option, 'price').written(4)} a share."
    terms = [words.format(number.as_given) for name, words in inputs.items() if (number := cite(option, name))]
    return blocks(
        sentences(asked and f"For the {what}, {greeks(asked)}.", answer),
        sentences(
            f"That is with {listed(terms)}.",
            *notes,
        ),
        f"Its {greeks(GREEKS)}. Vega and rho are per whole unit of volatility and of the rate, and theta is per year.",
        figure(f"The {what}", option),
    )
