"""Write a command's figures and files."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from agent.evidence.result import Artifact
    from sandbox.reply import Attachment


def save_all(files: Iterable[Artifact | Attachment], folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            (folder / Path(file.name).name).write_bytes(file.data)
    except OSError as error:
        raise click.FileError(str(folder), error.strerror) from None
