"""Holdings or transactions that were typed with no headings, as the file that they stand for."""

from __future__ import annotations

import csv
import io
import re

from agent.market.files import dates, headings
from agent.market.files.activity import RATIO
from agent.monitoring.portfolios.limits import Refused

_FIGURE = re.compile(r"[-+−(]?[$€£]?[-−]?(?:\d[\d,]*(?:\.\d*)?|\.\d+)[%)]?")
_TWO_WORD_TYPES = re.compile(r"transfer (?:in|out)|corporate action|sell short", re.IGNORECASE)


def as_csv(typed: str) -> bytes:
    """Text that starts with headings, as one pasted from a spreadsheet does, stays as it is."""
    lines = [(number, line.strip()) for number, line in enumerate(typed.splitlines(), 1) if line.strip()]
    if not lines:
        raise Refused("Choose a file, or type what you hold.")
    first = _cells(lines[0][1])
    if not any(map(_FIGURE.fullmatch, first)) and any(map(headings.meaning, first)):
        if re.search(r"[,;\t|]", lines[0][1]):
            return typed.encode()
        rows = [_cells(line) for _, line in lines]
    elif any(dates.parse(first[0], order) for order in dates.ORDERS) and not _FIGURE.fullmatch(first[0]):
        rows = [["Date", "Type", "Symbol", "Quantity", "Price", "Amount"], *(_transaction(*each) for each in lines)]
    else:
        rows = [["Symbol", "Quantity", "Market value", "Weight", "Cost basis"], *(_position(*each) for each in lines)]
        used = [column for column in zip(*rows, strict=True) if any(column[1:])]
        rows = [list(row) for row in zip(*used, strict=True)]
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    return written.getvalue().encode()


def _cells(line: str) -> list[str]:
    """A comma separates only in a line with no spaces, or before a space. Elsewhere it groups digits."""
    return [cell for cell in re.split(r"[,;]?\s+|;" if re.search(r"\s", line) else "[,;]", line.rstrip(",;")) if cell]


def _position(number: int, line: str) -> list[str]:
    symbol, *figures = _cells(re.sub(r"(?<=\d) %", "%", line))
    if not 1 <= len(figures) <= 2 or not all(map(_FIGURE.fullmatch, figures)):
        raise Refused(f"Line {number}, “{line[:60]}”, is not a ticker and a quantity, such as NVDA 10.")
    size, cost = [*figures, ""][:2]
    column = 2 if size.endswith("%") else 1 if re.search("[$€£]", size) or symbol.casefold() == "cash" else 0
    return [symbol, *(size if each == column else "" for each in range(3)), cost]


def _transaction(number: int, line: str) -> list[str]:
    """One figure is an amount, two are a quantity and a price, and three are all of these."""
    day, *rest = _cells(line)
    if _TWO_WORD_TYPES.fullmatch(" ".join(rest[:2])):
        rest[:2] = [" ".join(rest[:2])]
    kind, *rest = rest or [""]
    symbol = rest.pop(0) if rest and not _FIGURE.fullmatch(rest[0]) else ""
    if not 1 <= len(rest) <= 3 or not all(_FIGURE.fullmatch(each) or RATIO.fullmatch(each) for each in rest):
        raise Refused(f"Line {number}, “{line[:60]}”, is not a transaction such as 2024-01-02 Buy NVDA 10 48.17.")
    counts_shares = symbol and re.search("split|transfer|buy|sell|short|bought|sold", kind, re.IGNORECASE)
    figures = ["", "", *rest] if len(rest) == 1 and not counts_shares else [*rest, "", ""][:3]
    return [day, kind, symbol, *figures]
