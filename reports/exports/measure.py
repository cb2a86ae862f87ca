"""Estimates of how much room text takes, for formats that cannot tell us: Word, PowerPoint, Beamer and Excel.

Widths are in ems and follow Helvetica, rounded up, so that what is estimated to fit does fit.
"""

from __future__ import annotations

import functools
import unicodedata
from collections.abc import Sequence

BOLD = 1.08
CELL_PADDING = 1.2
# A longer word, such as an address, is broken rather than given a column of its own width.
LONGEST_WORD = 11.0


@functools.lru_cache(maxsize=4096)
def _character_width(character: str) -> float:
    for characters, width in (("ijlft.,:;'’!|/I[] ", 0.29), ('r()-*"', 0.37), ("cksvxyz", 0.51), ("mwMW%@—", 0.93)):
        if character in characters:
            return width
    if unicodedata.east_asian_width(character) in "WF":
        return 1.2
    if character.isupper() or character in "&#":
        return 0.72
    return 0.57 if character.isascii() or character.isalpha() else 0.8


def text_width(text: str) -> float:
    return sum(map(_character_width, text))


def column_needs(rows: Sequence[Sequence[str]]) -> tuple[list[float], list[float]]:
    """For each column, the least width that breaks no word, and the width that wraps no cell."""
    least, most = [], []
    for column in zip(*rows, strict=True):
        word = max((text_width(word) for cell in column for word in cell.split()), default=1)
        least.append(min(word, LONGEST_WORD) * BOLD + CELL_PADDING)
        most.append(max(1, *map(text_width, column)) * BOLD + CELL_PADDING)
    return least, most


def column_widths(rows: Sequence[Sequence[str]], room: float) -> list[float]:
    """Widths that add up to `room`. Columns of short cells get all they want, and columns of prose share the rest."""
    least, most = column_needs(rows)
    if sum(most) <= room or sum(least) >= room:
        wanted = most if sum(most) <= room else least
        return [width * room / sum(wanted) for width in wanted]
    # A header may wrap before the cells under it do.
    body = column_needs(rows[1:] or rows)[1]
    widths, spare = list(least), room - sum(least)
    for wanted in (body, most):
        wishes = sorted((max(0.0, want - widths[index]), index) for index, want in enumerate(wanted))
        for served, (wish, index) in enumerate(wishes):
            granted = min(wish, spare / (len(wishes) - served))
            widths[index] += granted
            spare -= granted
    return widths


def fit_columns(rows: Sequence[Sequence[str]], points: float, sizes: Sequence[float]) -> tuple[float, list[list[int]]]:
    """The largest of `sizes` at which a table fits, and its columns.

    A table that fits at none is cut into several, each of which repeats the first column.
    """
    least = column_needs(rows)[0]
    for size in sizes:
        if sum(least) * size <= points:
            return size, [list(range(len(least)))]
    size, others = sizes[-2], range(1, len(least))
    # Parts of equal length read better than full ones followed by a stub.
    for length in range(len(others), 0, -1):
        count = -(-len(others) // length)
        even = -(-len(others) // count)
        parts = [[0, *others[start : start + even]] for start in range(0, len(others), even)]
        if all(sum(least[index] for index in part) * size <= points for part in parts):
            break
    widest = max(sum(least[index] for index in part) for part in parts)
    return next((larger for larger in sizes if widest * larger <= points), size), parts
