"""A candlestick chart, with indicators from TA-Lib."""

from __future__ import annotations

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import talib
from matplotlib.axes import Axes

from sandbox.quant.routines.drawing import BLUE, GREEN, ORANGE, RED, format_axis, labelled
from sandbox.style import MUTED, PALETTE

PANELS = ("volume", "rsi", "macd")
AVERAGE_COLOURS = (BLUE, ORANGE, *PALETTE[4:])


def candlestick(
    title: str, bars: list[dict[str, Any]], shown: int, unit: str | None, indicators: list[str]
) -> dict[str, Any]:
    """The last `shown` bars are drawn, with no gaps for closed days. Earlier ones warm up the indicators."""
    history = pd.DataFrame(bars).set_index("key").astype(float)
    closes, visible = history.close.to_numpy(), history.iloc[-shown:]
    panels = [name for name in PANELS if name in indicators]
    figure = plt.figure(figsize=(8, 4.2 + 1.1 * len(panels)))
    layout = {"height_ratios": [3.5] + [1] * len(panels), "hspace": 0.12}
    main, *lower = figure.subplots(1 + len(panels), sharex=True, squeeze=False, gridspec_kw=layout)[:, 0]
    places, colours = np.arange(shown), np.where(visible.close >= visible.open, GREEN, RED)
    width = min(300 / shown, 14)
    main.vlines(places, visible.low, visible.high, colours, linewidth=min(0.8, width / 2))
    # A bar that closes where it opened still needs a visible body.
    least = (visible.high.max() - visible.low.min()) / 500
    bottoms = np.minimum(visible.open, visible.close)
    main.vlines(places, bottoms, bottoms + np.maximum((visible.close - visible.open).abs(), least), colours, lw=width)
    main.set(title=title, ylabel=labelled("Price", unit), xlim=(-1, shown))
    format_axis(main.yaxis)
    notes = []
    for index, name in enumerate(name for name in indicators if name not in PANELS):
        if not _overlay(main, name, closes, shown, AVERAGE_COLOURS[index % len(AVERAGE_COLOURS)]):
            notes.append(f"The history is too short for {name}.")
    if main.get_legend_handles_labels()[0]:
        main.legend(fontsize=8, ncols=2)
    for axes, name in zip(lower, panels, strict=True):
        if name == "volume":
            axes.vlines(places, 0, visible.volume.fillna(0), colours, linewidth=width, alpha=0.6)
            axes.set(ylabel="Volume", ylim=(0, None))
            format_axis(axes.yaxis)
        elif name == "rsi":
            axes.plot(talib.RSI(closes, 14)[-shown:], color=BLUE, linewidth=1.1)
            axes.set(ylabel="RSI 14", ylim=(0, 100), yticks=(30, 70))
        else:
            line, signal, gap = (part[-shown:] for part in talib.MACD(closes, 12, 26, 9))
            axes.vlines(places, 0, np.nan_to_num(gap), MUTED, linewidth=width, alpha=0.5)
            axes.plot(line, color=BLUE, linewidth=1.1)
            axes.plot(signal, color=ORANGE, linewidth=1.1)
            axes.set_ylabel("MACD")
    ticks = np.unique(np.linspace(0, shown - 1, 6).round().astype(int))
    main.set_xticks(ticks, [key.replace("T", "\n") for key in visible.index[ticks]])
    return {"values": {"points": shown}, "notes": notes}


def _overlay(axes: Axes, name: str, closes: np.ndarray, shown: int, colour: str) -> bool:
    if name == "bollinger":
        upper, line, lower = (band[-shown:] for band in talib.BBANDS(closes, 20, 2, 2))
        axes.fill_between(np.arange(shown), lower, upper, color=MUTED, alpha=0.12, lw=0, label="Bollinger 20, 2")
    else:
        line = (talib.SMA if name.startswith("sma") else talib.EMA)(closes, int(name[3:]))[-shown:]
        axes.plot(line, color=colour, linewidth=1.2, label=f"{name[:3].upper()} {name[3:]}")
    return bool(np.isfinite(line).any())
