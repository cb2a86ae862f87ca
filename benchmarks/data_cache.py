"""A repeated question makes no request to a provider.

The tools that a company review calls are run at once, for NVDA and AAPL, against the recorded data on a loopback
mirror that counts requests. Each asking is a new process, so the second can know only what the first left on disk.
The baseline is the first asking, with an empty cache. Then twelve threads ask for one price history at once, again
with an empty cache, against a baseline of one request each.
"""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

from agent.evidence.result import ToolError
from agent.tools.toolbox import new_context
from tests.support.mirror import Mirror
from tests.support.shared import SHARED

TOOLS = (
    "get_income_statement",
    "get_balance_sheet",
    "get_cash_flow",
    "get_key_metrics",
    "get_company_profile",
    "get_peers",
    "get_news",
    "get_quote",
    "get_price_history",
    "get_macd",
    "get_rsi",
)
REVIEW = [(tool, symbol) for symbol in ("NVDA", "AAPL") for tool in TOOLS]
CROWD = [("get_price_history", "MSFT")] * 12


def answer(call: tuple[str, str]) -> object:
    try:
        result = new_context().run(call[0], {"symbol": call[1]}).result
    except ToolError:
        return None
    return result.values, result.rows


def ask(calls: list[tuple[str, str]]) -> list[object]:
    with ThreadPoolExecutor(12) as pool:
        return list(pool.map(answer, calls))


def requests_and_answers(mirror: Mirror, calls: list[tuple[str, str]]) -> tuple[int, list[object]]:
    mirror.requests.clear()
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        answers = process.submit(ask, calls).result()
    return len(mirror.requests), answers


def report(name: str, requests: int, baseline: int, most: int, sound: bool) -> bool:
    met = sound and requests <= most
    ratio, target = requests / baseline, most / baseline
    verdict = "met" if met else "MISSED"
    print(f"{name}: {requests} of {baseline} requests, ratio {ratio:.2f}, target {target:.2f}: {verdict}")
    return met


def main() -> bool:
    with Mirror(SHARED) as mirror, tempfile.TemporaryDirectory() as home:
        os.environ.update(VQUANT_HOME=home, VQUANT_DATA_MIRROR=mirror.url, VQUANT_PROVIDERS="sec,yahoo")
        first, answers = requests_and_answers(mirror, REVIEW)
        second, repeated = requests_and_answers(mirror, REVIEW)
        merged, histories = requests_and_answers(mirror, CROWD)
    print(f"{sum(map(bool, answers))} of {len(REVIEW)} tool calls have recorded data; the rest are not found.")
    repeat = report("The question repeated", second, first, 0, any(answers) and answers == repeated)
    return report("Twelve identical calls at once", merged, len(CROWD), 1, all(histories)) and repeat


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
