"""A risk report on 200 positions, from the question to the stored report, by the built-in analyst.

Each holding has a made-up price history of its own, 25 years long, which the tests' mirror serves as Yahoo would. The
replies are in the cache before the clock starts, since the provider's rate limit would otherwise set the pace. The
report is written by `vquant ask`, and its processor time and peak memory include the sandbox's processes.

The baseline is a new interpreter that imports NumPy, pandas and pyplot.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from holidays.financial.ny_stock_exchange import NYSE

from agent.market.config import MarketConfig
from agent.market.yahoo import Yahoo
from benchmarks.reporting import report
from tests.support.mirror import Mirror
from tests.support.yahoo import serve_chart

POSITIONS = 200
YEARS = 25


def fill_the_cache(mirror: Mirror, symbols: list[str]) -> None:
    closed = NYSE()
    days = [str(day) for day in pd.bdate_range(end=date.today(), periods=261 * YEARS).date if day not in closed]
    provider = Yahoo(MarketConfig(), None)
    for number, symbol in enumerate(symbols):
        closes = 50 * np.cumprod(1 + np.random.default_rng(number).normal(0.0004, 0.015, len(days)))
        serve_chart(mirror, symbol, dict(zip(days, closes.tolist(), strict=True)))
        provider.splits(symbol)


def cost(*arguments: str) -> tuple[float, float]:
    """Processor seconds and peak megabytes of a Python process and its descendants, sampled ten times a second."""
    process = psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    seconds, peak = {}, 0.0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            peak = max(peak, sum(each.memory_full_info().pss for each in family) / 1e6)
        time.sleep(0.1)
    assert process.returncode == 0
    return sum(seconds.values()), peak


def main() -> None:
    symbols = [f"H{chr(65 + number // 26)}{chr(65 + number % 26)}" for number in range(POSITIONS)]
    with tempfile.TemporaryDirectory() as home, Mirror() as mirror:
        os.environ.update(VQUANT_HOME=home, VQUANT_PROVIDERS="yahoo", VQUANT_DATA_MIRROR=mirror.url)
        fill_the_cache(mirror, symbols)
        positions = Path(home, "positions.csv")
        positions.write_text("\n".join(["Symbol,Quantity", *(f"{each},10" for each in symbols)]))
        cost("-m", "vquant", "ask", "Hello", "--out", home)
        bare, _ = cost("-c", "import numpy, pandas, matplotlib.pyplot")
        seconds, peak = cost(
            "-m", "vquant", "ask", "Risk report on my portfolio", "--attach", str(positions), "--out", home
        )
        assert symbols[0] in Path(home, "report.md").read_text()
    print(f"It took {seconds / bare:.1f} times the processor time of a bare import ({bare:.2f} s)")
    report("Processor seconds", seconds, at_most=7.2)
    report("Peak megabytes", peak, at_most=500)


if __name__ == "__main__":
    main()
