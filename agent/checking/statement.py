"""The text's side of a claim."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sandbox.vocabulary.period_mentions import When
from sandbox.vocabulary.terms import Term

WHOLE = "the whole company"
UNKNOWN_PART = "a part that no result names"


class Named(NamedTuple):
    """A part of a statement. Only a `firm` one, which is the number's own and plain, can contradict its source."""

    value: Any = None
    text: str = ""
    firm: bool = False

    @property
    def carried(self) -> Named:
        return self._replace(firm=False)


UNSAID = Named()


@dataclass
class Statement:
    """The text's side of a claim, in the terms of a `Subject`. `measure` holds one set of names for each one named.

    `change` is `change`, `level` or, where the words do not say, empty. `move` is the direction of a change, or
    that in which a level is said to have gone.
    """

    company: Named = UNSAID
    member: Named = UNSAID
    measure: Named = UNSAID
    over: Named = UNSAID
    basis: Named = UNSAID
    time: Named = UNSAID
    own_time: When | None = None  # Less all that was carried over.
    base: Named = UNSAID
    rival: Named = UNSAID
    span: Named = UNSAID
    change: Named = UNSAID
    move: Named = UNSAID
    form: str = ""  # `amount`, `percent`, `points` or `multiple`.
    is_base: bool = False  # Another number is set against it.
    is_earlier: bool = False  # A base with no time of its own, as in "up from $5B".
    member_binds: bool = False  # The member still holds for a number that names only its measure.
    kinds: set[str] = field(default_factory=set)  # Of the terms in its phrase, and those that it takes over.
    unexplained: list[Term] = field(default_factory=list)
