"""Tools know a file by its name, so no two files may share one. The second `prices.csv` becomes `prices (2).csv`."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

LONGEST_NAME = 255


def distinct_name(name: str, data: bytes, attached: Mapping[str, bytes]) -> str:
    """The name for a new file among those `attached`. A file that is attached again keeps the name that it has."""
    taken = {each.casefold(): each for each in attached}
    stem, suffix = _split(name)
    numbers = itertools.count(2)
    while holder := taken.get(name.casefold()):
        if attached[holder] == data:
            return holder
        name = f"{stem} ({next(numbers)}){suffix}"[-LONGEST_NAME:]
    return name


def numbered_namesakes(name: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that are `name` with a number."""
    stem, suffix = map(re.escape, _split(name))
    return [each for each in names if re.fullmatch(rf"{stem} \(\d+\){suffix}", each, re.IGNORECASE)]


def _split(name: str) -> tuple[str, str]:
    suffix = PurePosixPath(name).suffix
    return name.removesuffix(suffix), suffix
