"""A candlestick chart, with indicators from TA-Lib."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from sandbox.chart import DATED, GREY, Chart, Panel, Series, labelled
from sandbox.quant.backtesting.indicators import ta_lib
from sandbox.quant.routines.stills import draw

STRIPS = ("volume", "rsi", "macd")
STRIP_HEIGHT = 0.3
# The palette's green and red are the candles'.
AVERAGE_COLOURS = (0, 1, 4, 5, 6, 7, 8, 9)


def candlestick(
    title: str, bars: list[dict[str, Any]], shown: int, unit: str | None, indicators: list[str]
) -> dict[str, Any]:
    """The last `shown` bars are drawn. Earlier ones warm up the indicators, and stay out of the description."""
    history = pd.DataFrame(bars).set_index("key").astype(float)
    closes, visible = history.close.to_numpy(), history.iloc[-shown:]
    opens, highs, lows, values = (visible[field].tolist() for field in ("open", "high", "low", "close"))
    prices = [Series(name="Price", mark="candle", colour=2, opens=opens, highs=highs, lows=lows, values=values)]
    notes = []
    for index, name in enumerate(name for name in indicators if name not in STRIPS):
        overlay = _overlay(name, closes, shown, AVERAGE_COLOURS[index % len(AVERAGE_COLOURS)])
        if any(value is not None for value in overlay.values or overlay.lows):
            prices.append(overlay)
        else:
            notes.append(f"The history is too short for {name}.")
    panels = [Panel(label=labelled("Price", unit), unit=unit, series=prices)]
    panels += [_strip(name, closes, visible) for name in STRIPS if name in indicators]
    keys = list(visible.index)
    draw(Chart(title=title, keys=keys, dated=all(map(DATED.fullmatch, keys)), panels=panels))
    return {"values": {"points": shown}, "notes": notes}


def _overlay(name: str, closes: np.ndarray, shown: int, colour: int) -> Series:
    if name == "bollinger":
        upper, _, lower = (band[-shown:].tolist() for band in ta_lib("BBANDS", closes, 20, 2, 2))
        return Series(name="Bollinger 20, 2", mark="band", colour=GREY, lows=lower, highs=upper)
    line = ta_lib("SMA" if name.startswith("sma") else "EMA", closes, int(name[3:]))[-shown:]
    return Series(name=f"{name[:3].upper()} {name[3:]}", colour=colour, values=line.tolist())


def _strip(name: str, closes: np.ndarray, visible: pd.DataFrame) -> Panel:
    shown = len(visible)
    if name == "volume":
        volume = Series(name="Volume", mark="bar", colour=GREY, values=visible.volume.tolist())
        return Panel(label="Volume", unit="shares", series=[volume], height=STRIP_HEIGHT)
    if name == "rsi":
        strength = Series(name="RSI 14", values=ta_lib("RSI", closes, 14)[-shown:].tolist())
        return Panel(label="RSI 14", series=[strength], height=STRIP_HEIGHT, levels=[30, 70])
    line, signal, gap = (part[-shown:].tolist() for part in ta_lib("MACD", closes, 12, 26, 9))
    series = [
        Series(name="MACD histogram", mark="bar", colour=GREY, values=gap),
        Series(name="MACD", values=line),
        Series(name="MACD signal", colour=1, values=signal),
    ]
    return Panel(label="MACD", series=series, height=STRIP_HEIGHT)
