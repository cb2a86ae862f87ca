import subprocess
import sys

SLOW_TO_IMPORT = {"anthropic", "matplotlib", "numpy", "openpyxl", "pandas", "playwright", "scipy", "yfinance"}
START = """
import sys
import vquant.asgi, vquant.lifecycle, vquant.urls
from agent.tools.toolbox import all_tools
all_tools()
print(*sys.modules)
"""


def test_a_server_starts_without_the_libraries_that_only_some_work_needs():
    loaded = subprocess.run([sys.executable, "-c", START], capture_output=True, text=True, check=True).stdout.split()
    assert "dbos" in loaded
    assert SLOW_TO_IMPORT.intersection(loaded) == set()
