"""Turn each Plotly figure that the code shows, returns or keeps in a variable into an HTML file."""

from __future__ import annotations

import itertools
import re
from pathlib import Path
from typing import Any

from sandbox import limits
from sandbox.inside.imports import after_import
from sandbox.limits import Refused


class InteractiveFigures:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._figure_type: type | None = None
        self._wanted: dict[int, Any] = {}
        self._written: dict[int, Any] = {}
        after_import("plotly.basedatatypes", self._watch)
        after_import("plotly.io._renderers", lambda renderers: setattr(renderers, "show", self._show))

    def adopt(self, value: Any) -> str | None:
        if self._figure_type is None or not isinstance(value, self._figure_type):
            return None
        self._wanted[id(value)] = value
        return f"Interactive figure: {_title(value) or 'untitled'}"

    def finish(self) -> None:
        figures = [figure for key, figure in self._wanted.items() if key not in self._written]
        if len(figures) > limits.FILES:
            raise Refused(limits.TOO_MANY_FILES)
        for figure in figures:
            stem = re.sub(r"\W+", "-", _title(figure).lower()).strip("-")[:60] or "chart"
            names = itertools.chain([f"{stem}.html"], (f"{stem}-{copy}.html" for copy in itertools.count(2)))
            path = next(self._folder / name for name in names if not (self._folder / name).exists())
            figure.write_html(path, include_plotlyjs=True)

    def _show(self, figure: Any, *positional: Any, **named: Any) -> None:
        from plotly.graph_objects import Figure

        self.adopt(Figure(figure) if isinstance(figure, dict) else figure)

    def _watch(self, types: Any) -> None:
        self._figure_type = types.BaseFigure
        write_html = types.BaseFigure.write_html

        def write_once(figure: Any, *positional: Any, **named: Any) -> Any:
            self._written[id(figure)] = figure
            return write_html(figure, *positional, **named)

        types.BaseFigure.write_html = write_once


def _title(figure: Any) -> str:
    return figure.layout.title.text or ""
