"""Tested routines. Rates are yearly fractions; `prices` is a Series of adjusted prices by date; most return a dict.

black_scholes(kind, spot, strike, years, rate, volatility, dividend_yield=0), for numbers or arrays
american_option(the same), implied_volatility(kind, price, spot, strike, years, rate, dividend_yield=0)
option_strategy(legs, spot, years, rate, volatility), volatility_surface(chain, spot, rate)
simulate_paths(spot, drift, volatility, days=252, paths=10000, seed=42), fit_garch(prices, distribution="normal")
value_at_risk(prices, confidence=0.95, method="historical", horizon=1)
risk_metrics(prices, benchmark=None, risk_free_rate=0), align({name: prices}), portfolio_prices(frame, weights)
estimate_moments(frame) -> mean, covariance; optimize_portfolio(mean, covariance, objective, risk_free_rate)
efficient_frontier(mean, covariance)
value_dcf(base_cash_flow, growth, years, discount_rate, terminal_growth, net_debt, shares)
backtest(frame, rule, start=, rebalance=, delay=1, cost_bps=5, cash_rate=0, benchmark=): use it for every backtest. \
rule is a signal such as "close > sma(200)", or a function from the frame to a frame of weights. Do not shift them: it \
does, and refuses a rule that uses the future. The dict has the frames .daily, .yearly and .trades, and .notes
sweep(frame, "sma(fast) > sma(slow)", {"fast": [20, 50], "slow": [100, 200]}): for trying parameters; .grid has them all
"""

from sandbox.quant.american import american_option
from sandbox.quant.backtesting.lookahead import LookAheadError
from sandbox.quant.backtesting.run import backtest
from sandbox.quant.backtesting.sweep import sweep
from sandbox.quant.backtesting.trials import deflated_sharpe
from sandbox.quant.dcf import value_dcf
from sandbox.quant.errors import QuantError
from sandbox.quant.european import black_scholes, implied_volatility
from sandbox.quant.garch import fit_garch
from sandbox.quant.performance import risk_metrics
from sandbox.quant.portfolio import efficient_frontier, estimate_moments, optimize_portfolio
from sandbox.quant.series import align, portfolio_prices
from sandbox.quant.simulation import simulate_paths
from sandbox.quant.strategy import option_strategy
from sandbox.quant.surface import volatility_surface
from sandbox.quant.tail import value_at_risk

__all__ = [
    "LookAheadError",
    "QuantError",
    "align",
    "american_option",
    "backtest",
    "black_scholes",
    "deflated_sharpe",
    "efficient_frontier",
    "estimate_moments",
    "fit_garch",
    "implied_volatility",
    "optimize_portfolio",
    "option_strategy",
    "portfolio_prices",
    "risk_metrics",
    "simulate_paths",
    "sweep",
    "value_at_risk",
    "value_dcf",
    "volatility_surface",
]
