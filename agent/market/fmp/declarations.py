"""The endpoints that FMP alone has, read from `endpoints/CATEGORY.toml`: one table a tool."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, Literal

FOLDER = Path(__file__).parent
LIFETIMES = {"minute": 60, "ten minutes": 600, "hour": 3_600, "day": 86_400}

# Not inherited through `like`, which lends only the reading of a reply.
OWN = frozenset({"path", "about", "keywords", "takes", "limit", "paged", "published"})


@dataclass(frozen=True)
class Endpoint:
    """Lists of fields are words with spaces between, in our names, and may hold `*`."""

    name: str
    category: str
    path: str
    about: str
    keywords: str = ""
    capability: str = ""  # Where other providers answer it too: the method by which they do.

    # The request. `takes` names arguments, `?` marking the optional ones. `params` gives FMP's names where they differ.
    takes: str = ""
    params: dict[str, str] = field(default_factory=dict)
    fixed: dict[str, Any] = field(default_factory=dict)
    limit: int = 0  # The default number of rows; with none, all rows and no such argument.
    paged: bool = False  # FMP takes `limit` and `page`.
    fresh: str = "hour"

    # The rows.
    prepare: str = ""  # A function of `preparation`, for replies that are not flat records.
    rename: dict[str, str] = field(default_factory=dict)
    only: str = "*"
    drop: str = ""
    key: str = "symbol"  # Fields to join; `fiscal` stands for the fiscal period and `position` for the row's number.
    sort: str = ""  # A field, with `-` for descending.
    single: bool = False  # One record, given as values.
    passage: str = ""  # The field of long text.
    note: str = ""

    # The numbers. `units` maps a kind of unit to its fields, and the first kind that matches wins. The kinds are
    # `percent` (FMP sends 5 for 0.05), `money`, `price`, `per_share`, `plain` (a bare number), `text`, and our units.
    units: dict[str, str] = field(default_factory=dict)
    currency: Literal["", "USD", "row", "listing", "reporting", "sole"] = ""
    zero_is_missing: str = ""
    negate: str = ""
    needs_sole_currency: str = ""  # Ratios of a price to the accounts.

    # As of a date. An endpoint with neither `published` nor `timeless` is withheld.
    published: str = ""
    delay_days: int = 0
    timeless: bool = False
    revised_later: str = ""

    @property
    def arguments(self) -> dict[str, bool]:
        """Each argument, and whether it is required."""
        takes = {word.rstrip("?"): not word.endswith("?") for word in self.takes.split()}
        return takes | ({"limit": False} if self.limit else {}) | ({"page": False} if self.paged else {})

    @property
    def honours_as_of(self) -> bool:
        return bool(self.published or self.timeless)

    @property
    def lifetime(self) -> int:
        return LIFETIMES[self.fresh]

    def kind_of(self, name: str) -> str | None:
        return next((kind for kind, names in self.units.items() if among(name, names)), None)


def among(name: str, patterns: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns.split())


@cache
def endpoints() -> dict[str, Endpoint]:
    tables = {
        name: {"name": name, "category": path.stem} | table
        for path in sorted((FOLDER / "endpoints").glob("*.toml"))
        for name, table in _read(path).items()
    }

    def whole(table: dict[str, Any]) -> dict[str, Any]:
        lent = whole(tables[table["like"]]) if "like" in table else {}
        return {k: v for k, v in lent.items() if k not in OWN} | {k: v for k, v in table.items() if k != "like"}

    return {name: Endpoint(**whole(table)) for name, table in tables.items()}


@cache
def common_names() -> dict[str, str]:
    """Our name for a field in every endpoint, by FMP's name in snake case. An empty name drops the field."""
    return _read(FOLDER / "names.toml")


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))
