"""Log lines, as text or JSON. They name the run that they are about, and hold no key and no secret link."""

from __future__ import annotations

import json
import logging
import os
import re
from contextvars import ContextVar
from datetime import UTC, datetime
from uuid import UUID

from agent import saved_settings

MASK = "[hidden]"
SECRET_NAME = re.compile(r"(KEY|KEY_ID|SECRET|PASSWORD|TOKEN)$")
SHORTEST_SECRET = 8
CREDENTIAL = re.compile(r"(://[^/\s:@]*:)[^/\s]+(?=@)|([?&][\w-]*(?:key|token|signature|password)=)[^&\s'\"]+", re.I)
# Shares, invitations and password resets have their secret in the path. A session's or a run's UUID opens nothing.
LINK_SECRET = re.compile(
    r"(?:(?<=/s/)|(?<=/shares/))[\w-]{6,}|(?<=/)(?![0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b)[\w:=%-]{16,}"
)

run_id: ContextVar[UUID | None] = ContextVar("run_id", default=None)


class Formatter(logging.Formatter):
    def __init__(self, as_json: bool = False) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        trace = self.formatException(record.exc_info) if record.exc_info else ""
        path = getattr(getattr(record, "request", None), "path", "")
        secrets = [*_configured_secrets(), *LINK_SECRET.findall(f"{message} {path}")]
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "run_id": str(getattr(record, "run_id", None) or run_id.get() or ""),
            "message": _without(secrets, message),
            "exception": _without(secrets, trace),
        }
        if self.as_json:
            return json.dumps({name: value for name, value in line.items() if value})
        line["run_id"] = line["run_id"] and f"run={line['run_id']}"
        exception = line.pop("exception")
        return f"{' '.join(filter(None, line.values()))}\n{exception}".rstrip()


def _configured_secrets() -> list[str]:
    values = (os.environ[name].strip() for name in os.environ if SECRET_NAME.search(name))
    return [value for value in (*values, *saved_settings.keys_seen()) if len(value) >= SHORTEST_SECRET]


def _without(secrets: list[str], text: str) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return CREDENTIAL.sub(lambda found: f"{found[1] or found[2]}{MASK}", text)
