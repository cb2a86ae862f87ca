from __future__ import annotations

import json
from typing import Any

from django.db import models


class VerbatimJSONField(models.Field):
    """JSON kept as text. PostgreSQL's jsonb reorders keys, which breaks thinking signatures, and refuses NUL."""

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str:
        return json.dumps(value, separators=(",", ":"))

    def from_db_value(self, value: str | None, *unused: object) -> Any:
        return None if value is None else json.loads(value)

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)


def storable(text: str) -> str:
    """Text without what a database refuses: NUL, and halves of surrogate pairs."""
    return text.replace("\0", "").encode(errors="replace").decode()
