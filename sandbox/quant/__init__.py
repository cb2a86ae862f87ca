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
"""

from sandbox.quant.american import american_option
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
    "QuantError",
    "align",
    "american_option",
    "black_scholes",
    "efficient_frontier",
    "estimate_moments",
    "fit_garch",
    "implied_volatility",
    "optimize_portfolio",
    "option_strategy",
    "portfolio_prices",
    "risk_metrics",
    "simulate_paths",
    "value_at_risk",
    "value_dcf",
    "volatility_surface",
]
