"""Pieces that several charts share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter

from sandbox.style import INK, PALETTE
from sandbox.vocabulary.formatting import brief

BLUE, ORANGE, GREEN, RED = PALETTE[:4]
MOST_LABELS = 40


def new_axes(title: str, x_label: str = "", y_label: str | None = "", height: float = 4.5) -> Axes:
    axes = plt.figure(figsize=(8, height)).add_subplot()
    axes.set(title=title, xlabel=x_label, ylabel=y_label or "")
    return axes


def format_axis(axis: Axis, unit: str | None = None) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: brief(value, unit)))


def line_style(index: int) -> dict[str, Any]:
    """Dashes take over when the colours run out."""
    return {"color": PALETTE[index % len(PALETTE)], "linestyle": ("-", "--", ":")[index // len(PALETTE) % 3]}


def side_legend(axes: Axes) -> None:
    """Inside the plot while it is short, and beside it when it would cover the data."""
    count = len(axes.get_legend_handles_labels()[0])
    if count > 4:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    elif count > 1:
        axes.legend(fontsize=9, frameon=True, edgecolor="none")


def category_ticks(axes: Axes, names: list[str]) -> None:
    every = -(-len(names) // MOST_LABELS)
    shown = [name[:24] for name in names[::every]]
    slant: dict[str, Any] = {"rotation": 45, "ha": "right"} if sum(len(name) + 2 for name in shown) > 80 else {}
    axes.set_xticks(range(0, len(names), every), shown, **slant)


def heat_map(
    axes: Axes, table: pd.DataFrame, text: Callable[[float], str], limits: tuple[float, float], colours: str = "RdBu"
) -> None:
    """Cells carry their numbers while those fit, and a colour bar takes over when they do not."""
    cells = table.to_numpy(dtype=float)
    image = axes.imshow(cells, cmap=colours, vmin=limits[0], vmax=limits[1], aspect="auto", interpolation="nearest")
    category_ticks(axes, [str(name) for name in table.columns])
    every = -(-len(table) // MOST_LABELS)
    axes.set_yticks(range(0, len(table), every), [str(name)[:24] for name in table.index[::every]])
    axes.grid(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if table.shape[1] > 14 or table.shape[0] > MOST_LABELS:
        plt.colorbar(image, ax=axes, format=FuncFormatter(lambda value, _: text(value)))
        return
    shades = np.asarray(image.to_rgba(cells))[..., :3] @ [0.3, 0.59, 0.11]
    size = 10 if table.shape[1] <= 8 else 7.5
    for row, column in np.argwhere(np.isfinite(cells)):
        colour = "white" if shades[row, column] < 0.5 else INK
        axes.text(column, row, text(cells[row, column]), ha="center", va="center", fontsize=size, color=colour)
