"""The kernel lets a job change no file's mode or times. XlsxWriter and shutil.copy insist on trying with their own."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any


def ignore_refusals_within(scratch: Path) -> None:
    def forgiving(change: Callable[..., None]) -> Callable[..., None]:
        def attempt(path: Any, *positional: Any, **named: Any) -> None:
            try:
                change(path, *positional, **named)
            except PermissionError:
                if isinstance(path, int) or not Path(os.fsdecode(path)).resolve(strict=True).is_relative_to(scratch):
                    raise

        return attempt

    os.chmod, os.utime = forgiving(os.chmod), forgiving(os.utime)
