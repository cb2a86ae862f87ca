"""This process's copy of what an admin saved on the Settings page, by the name of each environment variable.

`agent.database.settings` fills it, so reading a setting needs neither Django nor a query. It is kept apart from
`os.environ`, which child processes inherit.
"""

from __future__ import annotations

import os
from collections.abc import Mapping

KEYS = ("ANTHROPIC_API_KEY", "FMP_API_KEY", "FRED_API_KEY")
# A PNG in base64. Unlike the rest, it has no environment variable.
LOGO = "logo"
# It ends each message that asks for one of these settings.
WHERE = "An admin can set it under Dashboard, Settings."

_values: Mapping[str, str] = {}
_keys_seen: frozenset[str] = frozenset()


def replace(values: Mapping[str, str]) -> None:
    global _values, _keys_seen
    _keys_seen |= {values[name] for name in KEYS if name in values}
    _values = values


def in_force(name: str) -> str:
    """Empty where nothing is saved, or the environment overrides it."""
    value = _values.get(name, "")
    return "" if value and overriding_variable(name) else value


def logo() -> str:
    return _values.get(LOGO, "")


def overriding_variable(name: str) -> str:
    # A key is preferred to a token, so a saved key would otherwise displace a token from the environment.
    rivals = (name, "ANTHROPIC_AUTH_TOKEN") if name == "ANTHROPIC_API_KEY" else (name,)
    return next((variable for variable in rivals if os.environ.get(variable)), "")


def keys_seen() -> frozenset[str]:
    """Replaced keys too, since a run that began earlier may still be using one."""
    return _keys_seen
