import platform
import subprocess
import sys

import pytest

SLOW_TO_IMPORT = {"anthropic", "matplotlib", "numpy", "openpyxl", "pandas", "playwright", "scipy", "yfinance"}
START = """
import sys
import vquant.asgi, vquant.lifecycle, vquant.urls
from agent.tools.toolbox import all_tools
all_tools()
print(*sys.modules)
"""
INDICATOR = """
import sys
from agent.market.indicators import compute
print(compute("SMA", [{"close": 2.0}, {"close": 3.0}], {"timeperiod": 2}).columns["sma"][-1], "polars" in sys.modules)
import polars
print(polars.__name__)
"""
RELEASE = """
import psutil
from vquant import memory
with memory.loading():
    cycle = [b"x" * (10_000 + n % 2) for n in range(10_000)]
    kept = cycle[::100]
    cycle.append(cycle)
    del cycle
before = psutil.Process().memory_info().rss
memory.release()
print(before - psutil.Process().memory_info().rss)
"""


def output_of(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()


def test_a_server_starts_without_the_libraries_that_only_some_work_needs():
    loaded = output_of(START)
    assert "dbos" in loaded
    assert SLOW_TO_IMPORT.intersection(loaded) == set()


def test_an_indicator_does_not_load_polars_nor_keep_others_from_it():
    assert output_of(INDICATOR) == ["2.5", "False", "polars"]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is asked to give memory back")
def test_freed_memory_is_given_back_even_if_it_was_garbage_from_the_start():
    assert int(*output_of(RELEASE)) > 50_000_000
