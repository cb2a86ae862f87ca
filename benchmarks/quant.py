"""The routines against QuantLib, plain NumPy and PyPortfolioOpt.

Times are this process's CPU time, the best of a few runs, with each routine and its baseline taking turns.

- Options: a million random European contracts, with price and five Greeks. The baseline reuses one QuantLib process and
  engine, sets its quotes, and builds a VanillaOption for each contract. It is timed on the first 10,000 and scaled up.
  Ours is the mean of ten runs whose results are kept, so that both sizes pay alike for fresh memory.
- Implied volatility: 100,000 of those prices, against QuantLib's blackFormulaImpliedStdDev, its quickest solver, on the
  first 20,000.
- Paths: 100,000 paths over 252 days. The baseline draws the whole matrix, accumulates it, and takes percentiles of the
  final prices only. The routine also gives the fan. By default it reaches day 252 in 36 exact steps; a second line
  makes it step every day, as the baseline does. Memory is tracemalloc's peak.
- Maximum Sharpe: 20 assets, from a mean and covariance to weights.
- Growth: the time at ten times the size, divided by ten times the time. 1 is linear.

Answers are checked against the baseline's before anything is timed.
"""

import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import QuantLib as ql
from pypfopt import EfficientFrontier

from benchmarks.reporting import report
from sandbox import quant

OPTIONS, QUOTES, PATHS, DAYS, ASSETS = 1_000_000, 100_000, 100_000, 252, 20
LINEAR = 1.3
Contracts = dict[str, np.ndarray]


def best_times(*jobs: Callable[[], object], rounds: int = 3) -> list[float]:
    times = np.empty((rounds, len(jobs)))
    for turn, index in np.ndindex(times.shape):
        started = time.process_time()
        jobs[index]()
        times[turn, index] = time.process_time() - started
    return times.min(axis=0).tolist()


def contracts(count: int) -> Contracts:
    random = np.random.default_rng(0)
    return {
        "kind": np.where(random.random(count) < 0.5, "call", "put"),
        "spot": random.uniform(80, 120, count),
        "strike": random.uniform(80, 120, count),
        "years": random.integers(30, 730, count) / 365,
        "rate": random.uniform(0, 0.06, count),
        "dividend_yield": random.uniform(0, 0.03, count),
        "volatility": random.uniform(0.15, 0.6, count),
    }


def first(terms: Contracts, count: int) -> Contracts:
    return {name: values[:count] for name, values in terms.items()}


def listed(terms: Contracts) -> list[tuple]:
    return list(zip(*(values.tolist() for values in terms.values()), strict=True))


def quantlib_options(rows: list[tuple]) -> list[tuple[float, ...]]:
    today, basis = ql.Settings.instance().evaluationDate, ql.Actual365Fixed()
    quotes = [ql.SimpleQuote(0.1) for _ in range(4)]
    spot, dividends, rate, volatility = map(ql.QuoteHandle, quotes)
    curves = [ql.YieldTermStructureHandle(ql.FlatForward(today, level, basis)) for level in (dividends, rate)]
    surface = ql.BlackVolTermStructureHandle(ql.BlackConstantVol(today, ql.NullCalendar(), volatility, basis))
    engine = ql.AnalyticEuropeanEngine(ql.BlackScholesMertonProcess(spot, *curves, surface))
    found = []
    for kind, price, strike, years, interest, dividend_yield, sigma in rows:
        quotes[0].setValue(price)
        quotes[1].setValue(dividend_yield)
        quotes[2].setValue(interest)
        quotes[3].setValue(sigma)
        payoff = ql.PlainVanillaPayoff(ql.Option.Call if kind == "call" else ql.Option.Put, strike)
        option = ql.VanillaOption(payoff, ql.EuropeanExercise(today + round(years * 365)))
        option.setPricingEngine(engine)
        found.append((option.NPV(), option.delta(), option.gamma(), option.vega(), option.theta(), option.rho()))
    return found


def options() -> None:
    many = contracts(10 * OPTIONS)
    terms, sample = first(many, OPTIONS), first(many, 10_000)
    rows = listed(sample)
    np.testing.assert_allclose(np.transpose([*quant.black_scholes(**sample).values()]), quantlib_options(rows), 0, 1e-9)
    ten_runs, theirs, tenfold = best_times(
        lambda: [quant.black_scholes(**terms) for _ in range(10)],
        lambda: quantlib_options(rows),
        lambda: quant.black_scholes(**many),
    )
    ours = ten_runs / 10
    report("1,000,000 prices with Greeks, times faster than QuantLib", theirs * OPTIONS / len(rows) / ours, at_least=50)
    report("  growth to 10,000,000", tenfold / (10 * ours), at_most=LINEAR)


def implied_volatilities() -> None:
    many = contracts(10 * QUOTES)
    many["price"] = quant.black_scholes(**many)["price"]
    truth = many.pop("volatility")[:QUOTES]
    terms = first(many, QUOTES)
    discount = np.exp(-terms["rate"] * terms["years"])
    forward = terms["spot"] * np.exp(-terms["dividend_yield"] * terms["years"]) / discount
    kinds = np.where(terms["kind"] == "call", ql.Option.Call, ql.Option.Put)
    columns = {"kind": kinds, "strike": terms["strike"], "forward": forward, "price": terms["price"], "df": discount}
    rows = listed(first(columns, 20_000))

    def quantlib() -> None:
        for row in rows:
            with suppress(RuntimeError):
                ql.blackFormulaImpliedStdDev(*row)

    sensitive = quant.black_scholes(volatility=truth, **{k: v for k, v in terms.items() if k != "price"})["vega"] > 1e-4
    np.testing.assert_allclose(quant.implied_volatility(**terms)[sensitive], truth[sensitive], 0, 1e-8)
    ours, theirs, tenfold = best_times(
        lambda: quant.implied_volatility(**terms), quantlib, lambda: quant.implied_volatility(**many), rounds=5
    )
    report("100,000 implied volatilities, times faster than QuantLib", theirs * QUOTES / len(rows) / ours, at_least=4)
    report("  growth to 1,000,000", tenfold / (10 * ours), at_most=LINEAR)


def paths() -> None:
    def naive() -> np.ndarray:
        shocks = np.random.default_rng(0).standard_normal((PATHS, DAYS))
        prices = 100 * np.exp(np.cumsum((0.08 - 0.3**2 / 2) / DAYS + 0.3 / np.sqrt(DAYS) * shocks, axis=1))
        return np.percentile(prices[:, -1], [5, 50, 95])

    def simulate(count: int = PATHS, **options: int) -> list[float]:
        found = quant.simulate_paths(100, 0.08, 0.3, DAYS, count, **options)
        return [found["p05"], found["median"], found["p95"]]

    np.testing.assert_allclose(simulate(), naive(), rtol=0.01)
    ours, daily, theirs, tenfold = best_times(
        simulate, lambda: simulate(steps=DAYS), naive, lambda: simulate(10 * PATHS)
    )
    report("100,000 paths of 252 days, times faster than naive NumPy", theirs / ours, at_least=5)
    print(f"  made to step every day, which no tool does: {theirs / daily:.2f} (no target)")
    report("  growth to 1,000,000", tenfold / (10 * ours), at_most=LINEAR)
    tracemalloc.start()
    simulate(steps=DAYS)
    simulate(10 * PATHS)
    report("  peak memory of any of these, in MB", tracemalloc.get_traced_memory()[1] / 1e6, at_most=200)
    tracemalloc.stop()


def maximum_sharpe() -> None:
    random = np.random.default_rng(0)
    returns = random.normal(0.0005, 0.015, (2520, ASSETS)) + random.normal(0, 0.01, (2520, 1))
    mean, covariance = 252 * returns.mean(axis=0), 252 * np.cov(returns.T)

    def routine() -> list[float]:
        return list(quant.optimize_portfolio(mean, covariance)["weights"])

    def baseline() -> list[float]:
        return list(EfficientFrontier(mean, covariance).max_sharpe(risk_free_rate=0).values())

    np.testing.assert_allclose(routine(), baseline(), 0, 1e-4)
    ours, theirs = best_times(lambda: [routine() for _ in range(10)], lambda: [baseline() for _ in range(10)], rounds=5)
    report("Maximum Sharpe on 20 assets, times faster than PyPortfolioOpt", theirs / ours, at_least=5)


if __name__ == "__main__":
    options()
    implied_volatilities()
    paths()
    maximum_sharpe()
