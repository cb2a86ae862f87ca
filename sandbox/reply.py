"""What comes back from a job."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

MEDIA_TYPES = {
    ".csv": "text/csv",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".html": "text/html",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".json": "application/json",
    ".md": "text/markdown",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".zip": "application/zip",
}


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str
    caption: str
    data: bytes = field(repr=False)


@dataclass
class Reply:
    """`result` is what `main()` returned, as JSON. A table is a list of rows, each with a `key`."""

    output: str = ""
    result: Any = None
    figures: list[Attachment] = field(default_factory=list)
    files: list[Attachment] = field(default_factory=list)
    error: str | None = None
    seed: int | None = None
    trials: dict[str, float | None] = field(default_factory=dict)
    backtest_notes: list[str] = field(default_factory=list)

    @property
    def success(self) -> bool:
        return self.error is None

    def add_figure(self, caption: str, png: bytes) -> None:
        name = self._unused(f"figure-{len(self.figures) + 1}.png")
        self.figures.append(Attachment(name, "image/png", " ".join(caption.split())[:300], png))

    def add_file(self, name: str, data: bytes) -> None:
        name = self._unused(name)
        media_type = MEDIA_TYPES.get(PurePosixPath(name).suffix.lower(), "application/octet-stream")
        self.files.append(Attachment(name, media_type, "", data))

    def _unused(self, wanted: str) -> str:
        """A name that is safe in a path or a header, and unique even where letter case is ignored."""
        path = PurePosixPath(re.sub(r"[^\w .()&,+-]", "_", wanted).strip(" .-") or "file")
        stem, suffix = path.stem.encode()[:150].decode(errors="ignore"), path.suffix[:16]
        taken = {attachment.name.lower() for attachment in (*self.figures, *self.files)}
        name, copy = stem + suffix, 1
        while name.lower() in taken:
            copy += 1
            name = f"{stem}-{copy}{suffix}"
        return name
