import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from agent.market import allowance
from agent.market.config import MarketConfig
from agent.market.errors import Unavailable
from agent.market.routing import Market
from tests.support.market import run


def test_requests_beyond_the_rate_wait_for_the_next_window():
    def turn(_):
        allowance.take_turn(MarketConfig(), "any", "5/second")
        return time.time()

    began = time.time()
    with ThreadPoolExecutor(8) as pool:
        moments = sorted(pool.map(turn, range(8)))
    assert moments[5] - began >= 1


def test_a_spent_daily_allowance_is_refused_for_that_provider_alone():
    for provider in ("one", "one", "other"):
        allowance.take_turn(MarketConfig(), provider, "10/second;2/day")
    with pytest.raises(Unavailable, match="one, 2 per 1 day, is spent until"):
        allowance.take_turn(MarketConfig(), "one", "10/second;2/day")


def test_processes_share_an_allowance():
    code = "from agent.market.allowance import *; take_turn(MarketConfig(), 'any', '1/day')"
    subprocess.run([sys.executable, "-P", "-c", code], check=True)
    with pytest.raises(Unavailable):
        allowance.take_turn(MarketConfig(), "any", "1/day")


def test_usage_counts_requests_and_cache_hits(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "treasury,sample")
    for _ in range(3):
        run("get_yield_curve", on="2024-06-03")
    assert allowance.usage_today(Market().providers) == [
        allowance.Usage("treasury", "4/second", 1, 2),
        allowance.Usage("sample", "", 0, 0),
    ]


@contextmanager
def redis_server(port, folder):
    command = ["redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Ready to accept" in line for line in server.stdout)
            yield
        finally:
            server.terminate()


@pytest.mark.needs("redis-server")
def test_machines_share_an_allowance_through_redis_across_its_restart(tmp_path, monkeypatch):
    monkeypatch.setattr(allowance, "REDIS_RETRY", 0)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("REDIS_URL", f"redis://127.0.0.1:{port}/0")
    here, there = (MarketConfig(home=tmp_path / name) for name in ("here", "there"))

    def assert_one_turn(provider, first, second):
        allowance.take_turn(first, provider, "1/day")
        with pytest.raises(Unavailable):
            allowance.take_turn(second, provider, "1/day")

    with redis_server(port, tmp_path):
        assert_one_turn("before", here, there)
    assert_one_turn("while-down", here, here)
    with redis_server(port, tmp_path):
        assert_one_turn("after", here, there)
