"""What holdings did in a past episode, and what they would do under a shock."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sandbox.quant.errors import QuantError
from sandbox.quant.factors import FEWEST_RETURNS, factor_regression

# A close this old still stands for a day on which the asset's own market was shut.
OLDEST_CLOSE = pd.Timedelta(days=5)
ESTIMATED_OVER = pd.DateOffset(years=3)


def episode_path(prices: pd.Series, start: str, end: str) -> pd.Series | None:
    """The closes from the one that stood at `start` to the one at `end`. None unless there is one near each."""
    days = pd.to_datetime([start, end])
    first, last = prices.index.searchsorted(days, side="right") - 1
    if first < 0 or first == last or (days - prices.index[[first, last]]).max() > OLDEST_CLOSE:
        return None
    return prices.iloc[first : last + 1]


def sensitivities(prices: pd.Series, drivers: pd.DataFrame) -> tuple[pd.Series, float]:
    """Slopes of the asset's returns on the changes in all `drivers` together, and R², over their last three years.

    A driver is a price, or a yield if it is named `rates`, whose change is then a difference.
    """
    both = pd.concat([prices.rename(None), drivers], axis=1, join="inner").dropna().sort_index()
    both = both[both.index >= both.index.max() - ESTIMATED_OVER] if len(both) else both
    if len(both) <= FEWEST_RETURNS:
        raise QuantError(f"{prices.name} shares too few dates with {', '.join(drivers)} to estimate how it would move.")
    changes = both.pct_change()
    if "rates" in drivers:
        changes["rates"] = both["rates"].diff()
    fit = factor_regression(changes.iloc[:, 0], changes.iloc[:, 1:])
    return fit["factors"]["loading"], fit["r_squared"]


def levered_return(path: pd.Series, beta: float) -> float:
    """`beta` times each of the path's returns, compounded, so that a long fall cannot lose more than everything."""
    return float(np.prod((1 + beta * path.pct_change().iloc[1:]).clip(lower=0)) - 1)


def shocked_return(slopes: pd.Series, shocks: Mapping[str, float]) -> float:
    return max(-1.0, float(sum(slopes[name] * move for name, move in shocks.items())))
