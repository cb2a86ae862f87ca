"""Which Claude model a name stands for, however a gateway or a cloud spells it."""

from __future__ import annotations

import re

# The family comes first in claude-haiku-4-5, and last in claude-3-5-haiku and OpenRouter's claude-4.5-haiku.
CLAUDE = re.compile(
    r"claude-(?:(?P<family>[a-z]+)-)?(?P<major>\d)(?:[-.](?P<minor>\d))?(?!\d)(?(family)|-(?P<last>[a-z]+))"
)
# Endings that leave the price as it is: a date, Bedrock's revision, an alias, and a request for the long window.
SAME_MODEL = re.compile(r"(?:[-@]\d{8}|-v\d+(?::\d+)?|[-@]latest|@default|\[1m\])*")


def listed_name(model: str) -> str:
    """Anthropic's own name: claude-haiku-4-5 for us.anthropic.claude-haiku-4-5-20251001-v1:0. Others are unchanged."""
    found = CLAUDE.search(model.lower())
    if not found or not SAME_MODEL.fullmatch(found.string, found.end()):
        return model
    family, version = found["family"] or found["last"], "-".join(filter(None, found.group("major", "minor")))
    return f"claude-{version}-{family}" if int(found["major"]) < 4 else f"claude-{family}-{version}"


def older_than(model: str, major: int, minor: int) -> bool:
    """A name that shows no version of Claude, such as a gateway's alias, is taken for a current model."""
    found = CLAUDE.search(model.lower())
    return found is not None and (int(found["major"]), int(found["minor"] or 0)) < (major, minor)
