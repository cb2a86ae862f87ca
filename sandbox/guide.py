"""What the model is told about its Python."""

from __future__ import annotations

import ast

from sandbox import interpreter, packages
from sandbox.config import SandboxConfig
from sandbox.vocabulary.python_syntax import parse_module

GUIDE = """\
Each run_python job starts afresh, has no network and may run for {timeout:g} s. Ready without import: {names}.
- Define main() and return a dict of named numbers: they become the citable `values` (nested names are joined with _). \
Return a DataFrame, alone or in that dict, to get `rows` keyed by its index. Printed numbers cannot be cited. State \
units as "units": {{"fair_value": "USD/share", "cagr": "fraction"}}.
- Fetch data, never type it in. market.NAME(...) is any data tool, with the same arguments, and returns a DataFrame \
indexed by date or key: market.get_price_history("NVDA", start="2024-01-01")["adj_close"]. Prices come oldest first \
and statements newest first. `.attrs` holds values, units, notes, passages and the evidence id. A result without \
rows, such as a quote, is one row of its values. evidence("E3") loads an earlier result whole, in the same form. \
Load an attached file with market.read_file(name). yfinance cannot fetch.
- Test a strategy with the backtest tool or, for a rule that it cannot express, quant.backtest and quant.sweep. Never \
multiply positions by returns yourself: only these check for look-ahead and count the variants tried.
- Random numbers are seeded, and the seed is recorded.
- Every Matplotlib figure is kept, in the house style, with its title as its caption; there is no need to save it. \
Every file written to the working folder becomes a download{plotly}.
- save_excel("model.xlsx", {{"Sheet": df, "Other": {{"data": df, "formulas": \
{{"margin": "={{profit}}/{{revenue}}"}}, "totals": {{"revenue": ["sum", "average"]}}, \
"formats": {{"margin": "0.0%"}}, "conditional": {{"margin": "color_scale"}}}}}}) writes live formulas. \
{{column}} is that column's cell in the same row, {{column[-1]}} the one above, and {{column[:]}} the whole column. \
Totals: sum, average, min, max, count. Conditional: color_scale, data_bar, sign, or a comparison such as "> 0.2".
- save_word("memo.docx", ["# Heading", "A paragraph with **bold**.", "- a bullet", df, fig], title="Title").
- quant.NAME(...): {quant}"""


def installed_names() -> list[str]:
    return [_describe(package, names) for package, names in packages.installed().items()]


def _describe(package: str, names: dict[str, str]) -> str:
    module = packages.top_module(package)
    usual = ", ".join(name for position, name in enumerate(names) if position == 0 or name != module)
    return usual if usual.lower() == package.lower() else f"{usual} ({package})"


def _quant_index() -> str:
    """Its docstring, read without importing NumPy and SciPy."""
    source = (interpreter.PACKAGE / "quant" / "__init__.py").read_bytes()
    return (ast.get_docstring(parse_module(source)) or "").replace("\n\n", "\n")


def prompt_text() -> str:
    return GUIDE.format(
        timeout=SandboxConfig().sandbox_timeout,
        names="; ".join(installed_names()),
        quant=_quant_index(),
        plotly=", and so does a Plotly figure, as HTML" if "Plotly" in packages.installed() else "",
    )
