"""The house style of every figure."""

from __future__ import annotations

from typing import Any

PALETTE = ["#1f5fa8", "#e08a1e", "#2a9078", "#c4453c", "#7a5cb0", "#5aa9d6", "#8a6d4b", "#d277a8", "#6b7480", "#9aa832"]
INK, MUTED, RULE = "#1c2430", "#566070", "#e3e7ec"
DPI = 150


def apply() -> None:
    import matplotlib
    from matplotlib.rcsetup import cycler

    settings: dict[Any, Any] = {
        "figure.figsize": (8, 4.5),
        "figure.dpi": DPI,
        "figure.titlesize": 13,
        "figure.titleweight": "bold",
        "figure.max_open_warning": 0,
        "font.size": 10,
        "text.color": INK,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.edgecolor": "#b8c0ca",
        "axes.labelcolor": MUTED,
        "axes.titlesize": 12,
        "axes.titleweight": "bold",
        "axes.titlepad": 10,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.grid.axis": "y",
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": RULE,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "lines.linewidth": 1.6,
        "legend.frameon": False,
        "date.converter": "concise",
        "savefig.dpi": DPI,
        "savefig.bbox": "tight",
    }
    matplotlib.rcParams.update(settings)
