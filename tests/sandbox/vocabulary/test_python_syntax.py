import gc
import time
from concurrent.futures import ThreadPoolExecutor

from sandbox.vocabulary.python_syntax import parse_expression, parse_module


def test_threads_parse_at_once_while_the_collector_lets_others_run():
    def let_others_run(phase, info):
        time.sleep(0.0002)

    def parse(depth):
        if depth:
            return parse(depth - 1)
        return len(parse_module("a = b + 1\n" * 50).body), len(parse_expression("[b + 1] + [b + 1, 2]").right.elts)

    thresholds = gc.get_threshold()
    gc.set_threshold(100, 1_000, 1_000)
    gc.callbacks.append(let_others_run)
    try:
        with ThreadPoolExecutor(4) as threads:
            assert set(threads.map(parse, range(40))) == {(50, 2)}
    finally:
        gc.callbacks.remove(let_others_run)
        gc.set_threshold(*thresholds)
