"""The packages that a job finds ready, under their usual names."""

from __future__ import annotations

from functools import cache
from importlib.util import find_spec

# Each name stands for "module" or "module:attribute".
PACKAGES: dict[str, dict[str, str]] = {
    "NumPy": {"np": "numpy", "numpy": "numpy"},
    "pandas": {"pd": "pandas", "pandas": "pandas"},
    "SciPy": {"scipy": "scipy", "stats": "scipy.stats", "optimize": "scipy.optimize"},
    "Matplotlib": {"plt": "matplotlib.pyplot", "matplotlib": "matplotlib"},
    "seaborn": {"sns": "seaborn", "seaborn": "seaborn"},
    "Plotly": {"go": "plotly.graph_objects", "px": "plotly.express", "plotly": "plotly"},
    "statsmodels": {"sm": "statsmodels.api", "smf": "statsmodels.formula.api", "statsmodels": "statsmodels"},
    "arch": {"arch": "arch", "arch_model": "arch:arch_model"},
    "pmdarima": {"pm": "pmdarima", "pmdarima": "pmdarima", "auto_arima": "pmdarima:auto_arima"},
    "Prophet": {"Prophet": "prophet:Prophet", "prophet": "prophet"},
    "hmmlearn": {"hmm": "hmmlearn.hmm", "hmmlearn": "hmmlearn"},
    "scikit-learn": {"sklearn": "sklearn"},
    "XGBoost": {"xgb": "xgboost", "xgboost": "xgboost"},
    "LightGBM": {"lgb": "lightgbm", "lightgbm": "lightgbm"},
    "CVXPY": {"cp": "cvxpy", "cvxpy": "cvxpy"},
    "PyPortfolioOpt": {"pypfopt": "pypfopt", "EfficientFrontier": "pypfopt:EfficientFrontier"},
    "Riskfolio-Lib": {"rp": "riskfolio", "riskfolio": "riskfolio"},
    "yfinance": {"yf": "yfinance", "yfinance": "yfinance"},
    "ta": {"ta": "ta"},
    "mplfinance": {"mpf": "mplfinance", "mplfinance": "mplfinance"},
    "vectorbt": {"vbt": "vectorbt", "vectorbt": "vectorbt"},
    "DuckDB": {"duckdb": "duckdb"},
    "Polars": {"pl": "polars", "polars": "polars"},
    "SymPy": {"sympy": "sympy", "sp": "sympy"},
    "NetworkX": {"nx": "networkx", "networkx": "networkx"},
    "Numba": {"numba": "numba", "njit": "numba:njit"},
    "openpyxl": {"openpyxl": "openpyxl"},
    "XlsxWriter": {"xlsxwriter": "xlsxwriter"},
    "python-docx": {"docx": "docx", "Document": "docx:Document"},
}
HELPERS = {
    "quant": "sandbox.quant",
    "save_excel": "sandbox.excel:save_excel",
    "save_word": "sandbox.word:save_word",
    "json": "json",
    "math": "math",
}


def top_module(package: str) -> str:
    return next(iter(PACKAGES[package].values())).partition(":")[0].partition(".")[0]


@cache
def installed() -> dict[str, dict[str, str]]:
    """Found without importing any of them."""
    return {package: names for package, names in PACKAGES.items() if find_spec(top_module(package))}
