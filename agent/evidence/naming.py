"""Catching text that names one line item or company and cites another. In doubt, there is no fault."""

from __future__ import annotations

import re
from collections.abc import Iterable

from agent.evidence.arithmetic import Outcome
from agent.evidence.comparison import Written
from agent.evidence.fields import REFERENCE, Field
from agent.result import Evidence

_NAMES = {
    "revenue": "(?:total |net )?(?:revenues?|sales)",
    "cost_of_revenue": "cost of (?:revenues?|sales|goods sold)",
    "gross_profit": "gross profit",
    "operating_income": "operating (?:income|profit)",
    "net_income": "net (?:income|profit)",
    "ebitda": "ebitda",
    "eps_basic": "basic eps",
    "eps_diluted": "diluted eps",
    "operating_cash_flow": "operating cash flow",
    "free_cash_flow": "free cash flow",
    "capital_expenditure": "capex|capital expenditures?",
    "total_assets": "total assets",
    "total_liabilities": "total liabilities",
    "total_debt": "total debt",
    "total_equity": "total equity",
    "gross_margin": "gross margin",
    "operating_margin": "operating margin",
    "net_margin": "net margin",
    "market_cap": "market cap(?:itali[sz]ation)?",
    "enterprise_value": "enterprise value",
    "pe_ratio": "p/e(?: ratio)?",
    "price": "share price",
}
_NAME = "|".join(f"(?P<{field}>{words})" for field, words in _NAMES.items())
_VERB = r"(?::| (?:was|were|is|are|of|reached|totall?ed|(?:rose|grew|fell) to|(?:came in|stood) at))(?: about)? "
_BEFORE = re.compile(rf"(?<![\w/-])(?:{_NAME}){_VERB}\Z", re.IGNORECASE)
_AFTER = re.compile(rf" in (?:{_NAME})(?=[.,;]|\Z)", re.IGNORECASE)
_LABEL = re.compile(rf"(?:{_NAME})(?: \([^()]*\))?", re.IGNORECASE)
# A name is the number's own only where it opens its clause: in "cash flow less capex was…" it is not.
_OPENING = re.compile(r"(?:\A|[.;:] |(?P<owner>[\w.-]+)['’]s )(?:(?:[Tt]he|[Ii]ts|FY\d+|Q\d|\d{4}) )*\Z")
_BARE_RATIO = re.compile(rf"{REFERENCE.pattern}/{REFERENCE.pattern}")


def naming_fault(written: Written, reference: str, outcome: Outcome, others: Iterable[Evidence]) -> str:
    field = outcome.fields[0]
    if outcome.computed:
        as_growth = written.wording.firm and written.numeral.form == "percent" and _BARE_RATIO.fullmatch(reference)
        last = outcome.fields[-1]
        if as_growth and (field.evidence.id, field.name) == (last.evidence.id, last.name):
            return "The text gives a change, and the formula is a ratio: it lacks the −1."
        return ""
    if field.name not in _NAMES:
        return ""
    name, owners = _as_named(written)
    if name and name.lastgroup != field.name:
        return f"The text says {name[name.lastgroup or 0]}, and the citation is for {field.cited.label}."
    own = _symbol(field)
    if own and owners and own not in owners:
        known = (evidence.result.values.get("symbol") for evidence in others)
        if other := next((symbol for symbol in known if symbol in owners), None):
            return f"The text says {other}, and the citation is for {own}."
    return ""


def _as_named(written: Written) -> tuple[re.Match[str] | None, tuple[str, ...]]:
    """The line item that the text gives this number, and the words that may be its company's symbol."""
    text, numeral, cell = written.text, written.numeral, written.cell
    if cell and len(text) == numeral.end - numeral.start:
        row, column = _LABEL.fullmatch(cell.row), _LABEL.fullmatch(cell.column)
        return (None if row and column else row or column), (cell.row, cell.column)
    before = _BEFORE.search(text, max(0, numeral.start - 48), numeral.start)
    if before is None:
        return _AFTER.match(text, numeral.end), ()
    opening = _OPENING.search(text, max(0, before.start() - 40), before.start())
    return (before, (opening["owner"],) if opening["owner"] else ()) if opening else (None, ())


def _symbol(field: Field) -> str:
    dated = not field.key or field.key[:2] in ("FY", "TT", "19", "20")
    return str(field.evidence.result.values.get("symbol") or "") if dated else field.key
