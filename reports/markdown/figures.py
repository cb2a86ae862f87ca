"""The images of a report: real ones, from its own folder, under safe names."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from reports.document import Figure

FigureLoader = Callable[[str], bytes | None]

MAX_FIGURE_BYTES = 25_000_000
SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp"}


def folder_figures(folder: Path) -> FigureLoader:
    """A loader for images under `folder`. A path or a symbolic link that leads out of it loads nothing."""
    root = folder.resolve()

    def load(name: str) -> bytes | None:
        try:
            path = (root / name).resolve()
            if not path.is_relative_to(root) or not path.is_file() or path.stat().st_size > MAX_FIGURE_BYTES:
                return None
            data = path.read_bytes()
        except (OSError, ValueError, RuntimeError):
            return None
        return data if image_type(data) else None

    return load


def image_type(data: bytes) -> str | None:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            image.verify()
            return "image/jpeg" if image.format == "MPO" else Image.MIME[image.format or ""]
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return None


class Gallery:
    """The figures of one report, each loaded once."""

    def __init__(self, loader: FigureLoader | None) -> None:
        self.figures: dict[str, Figure] = {}
        self._loader = loader
        self._by_path: dict[str, Figure | None] = {}
        self._by_data: dict[bytes, Figure] = {}

    def add(self, figure: Figure) -> Figure:
        return self.figures.setdefault(figure.name, figure)

    def load(self, path: str, caption: str) -> Figure | None:
        if path not in self._by_path:
            remote = re.match(r"[A-Za-z][\w+.-]+:|[/\\]{2}", path)
            data = self._loader(path) if self._loader and not remote else None
            self._by_path[path] = self._admit(path, caption, data) if data else None
        return self._by_path[path]

    def _admit(self, path: str, caption: str, data: bytes) -> Figure | None:
        if data not in self._by_data and (media_type := image_type(data)):
            stem = re.sub(r"[^A-Za-z0-9_-]+", "-", PurePosixPath(path).stem).strip("-")[:60] or "figure"
            while (stem + SUFFIXES[media_type]).lower() in map(str.lower, self.figures):
                stem += f"-{len(self.figures) + 1}"
            figure = Figure(name=stem + SUFFIXES[media_type], caption=caption, media_type=media_type, data=data)
            self._by_data[data] = self.add(figure)
        return self._by_data.get(data)
