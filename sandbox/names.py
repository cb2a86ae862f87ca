"""Names that must not collide."""

from __future__ import annotations

from collections.abc import Iterable


def distinct(names: Iterable[str]) -> list[str]:
    """The same names, with `_2`, `_3`, … added to repeats, so that no value hides another."""
    wanted = list(names)
    taken = set(wanted)
    copies: dict[str, int] = {}
    given = []
    for name in wanted:
        unique = name
        if name in copies:
            while unique in taken:
                copies[name] += 1
                unique = f"{name}_{copies[name]}"
            taken.add(unique)
        copies.setdefault(name, 1)
        given.append(unique)
    return given
