"""Keep every Matplotlib figure that the code shows, saves, returns or leaves open."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
from matplotlib._pylab_helpers import Gcf
from matplotlib.figure import Figure
from matplotlib.text import Text

from sandbox import limits, style
from sandbox.limits import Refused

MARGIN_INCHES = 0.1
LARGEST_PIXELS = 40_000_000
# "$3bn to $7bn" is money. Between dollar signs, only a backslash, a caret, an underscore or a lone symbol means TeX.
TEX = re.compile(r"\$(?![\d.,]+[A-Za-z]{0,2}[\s,;)/–-])[^$]*[\\^_][^$]*\$|\$[A-Za-z]\$")

_savefig = Figure.savefig
_preprocess_math = Text._preprocess_math  # type: ignore[attr-defined]


def render(figure: Figure) -> bytes:
    width, height = figure.get_size_inches() * style.DPI
    if width * height > LARGEST_PIXELS:
        raise Refused(f"A figure of {width:,.0f} by {height:,.0f} pixels is too large. Use a smaller figsize.")
    png = io.BytesIO()
    _savefig(
        figure,
        png,
        format="png",
        dpi=style.DPI,
        bbox_inches=_crop(figure),
        pad_inches=MARGIN_INCHES,
        metadata={"Software": None},
        pil_kwargs={"compress_level": 3},
    )
    return png.getvalue()


def _crop(figure: Figure) -> Any:
    """Asked for "tight", Matplotlib first draws a whole rehearsal. Flat, fixed axes can be measured without."""
    flat = all(axes.name == "rectilinear" for axes in figure.axes)
    if not flat or figure.get_layout_engine() or figure.dpi != style.DPI:
        return "tight"
    return figure.get_tightbbox().padded(MARGIN_INCHES)


def caption(figure: Figure) -> str:
    titles = (axes.get_title(place) for axes in figure.axes for place in ("center", "left", "right"))
    return (figure.get_suptitle() or next(filter(None, titles), "")).replace(r"\$", "$")


def _money_is_not_maths(text: Text, content: str) -> tuple[str, Any]:
    if "$" in content and not TEX.search(content):
        return content.replace(r"\$", "$"), False
    return _preprocess_math(text, content)


@dataclass
class Picture:
    figure: Figure
    contents: list[Any]
    caption: str
    png: bytes


class Gallery:
    def __init__(self) -> None:
        self._pictures: list[Picture] = []

        def savefig(figure: Figure, *positional: Any, **named: Any) -> None:
            if _is_blank(figure) and self._pictures:  # plt.savefig() after plt.show()
                figure = self._pictures[-1].figure
            self._keep(figure)
            _savefig(figure, *positional, **named)
            figure.stale = False

        plt.show = self._show
        Figure.show = lambda figure, warn=True: self._keep(figure)  # type: ignore[method-assign, assignment]
        Figure.savefig = savefig  # type: ignore[method-assign, assignment]
        Text._preprocess_math = _money_is_not_maths  # type: ignore[attr-defined]

    def adopt(self, value: object) -> str | None:
        if not isinstance(value, Figure):
            return None
        self._keep(value, amend=True)
        return f"Figure: {caption(value) or 'untitled'}"

    def finish(self) -> list[tuple[str, bytes]]:
        for figure in _open_figures():
            self._keep(figure, amend=True)
        return [(picture.caption, picture.png) for picture in self._pictures]

    def _show(self, *positional: Any, **named: Any) -> None:
        """As in a notebook, what is plotted next goes on a new figure."""
        for figure in _open_figures():
            self._keep(figure)
        plt.figure()

    def _keep(self, figure: Figure, *, amend: bool = False) -> None:
        """With `amend`, a figure that was touched up since it was shown replaces its earlier picture."""
        earlier = next((picture for picture in reversed(self._pictures) if picture.figure is figure), None)
        if _is_blank(figure) or (earlier and not figure.stale):
            return
        title, png = caption(figure), render(figure)
        figure.stale = False
        if earlier and (png == earlier.png or (amend and _same_subject(earlier, figure))):
            earlier.caption, earlier.png = title, png
        elif len(self._pictures) == limits.FIGURES:
            raise Refused(limits.TOO_MANY_FIGURES)
        else:
            self._pictures.append(Picture(figure, _contents(figure), title, png))


def _is_blank(figure: Figure) -> bool:
    return figure.get_children() == [figure.patch]


def _contents(figure: Figure) -> list[Any]:
    return [artist for axes in figure.axes for artist in (axes, *axes.lines, *axes.patches, *axes.collections)]


def _same_subject(picture: Picture, figure: Figure) -> bool:
    return set(picture.contents) <= set(_contents(figure))


def _open_figures() -> list[Figure]:
    return [manager.canvas.figure for manager in sorted(Gcf.get_all_fig_managers(), key=lambda manager: manager.num)]
