"""What the fork server imports, so that no job has to.

Polars, LightGBM and Numba must never be used here: their thread pools do not survive a fork.
"""

from __future__ import annotations

import importlib
import logging

from sandbox import packages, style

FAVOURITES = (
    "scipy.stats",
    "scipy.optimize",
    "statsmodels.api",
    "seaborn",
    "arch",
    "talib",
    "sandbox.excel",
    "sandbox.word",
)


def essentials() -> None:
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd

    from sandbox.inside import figures, plain

    style.apply()
    packages.installed()
    # The first figure loads the fonts, the PNG writer and pandas' plotting.
    frame = pd.DataFrame(
        {"line": np.random.default_rng(0).normal(size=3)}, index=pd.date_range("2000-01-03", periods=3)
    )
    figures.render(frame.plot(title="Title").figure)
    plt.close("all")
    plain.to_plain(frame.describe())
    frame.to_string()


def favourites() -> None:
    _load(*FAVOURITES)
    routines()


def routines() -> None:
    _load("sandbox.quant.routines")


def _load(*names: str) -> None:
    for name in names:
        try:
            importlib.import_module(name)
        except Exception:  # Only the jobs that use a broken package should fail.
            logging.getLogger(__name__).exception("The sandbox could not preload %s.", name)
