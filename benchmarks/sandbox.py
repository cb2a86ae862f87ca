"""How quickly the sandbox answers, and how much memory it takes.

Two jobs, a trivial one and pandas with one figure, are timed from request to reply in three ways: the sandbox at the
strongest level here, a fresh interpreter that imports every installed package of the 29, and a warm ipykernel with no
isolation. All three render the same cropped 150 dpi PNG in the house style. The three take turns, with a pause before
each job, as there is between a model's calls; each figure is a median. The fresh interpreter runs once for each job,
because it takes seconds, after a first import that is not timed.

Memory per job is what the job and its two watching processes hold that the fork server does not (their unique set
size), read while the job waits after drawing its figure. Growth is the change in the resident size and open files of
the fork server and of the host over 1,000 jobs run back to back.
"""

from __future__ import annotations

import gc
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import psutil
from jupyter_client.manager import start_new_kernel

from benchmarks.reporting import report
from sandbox import host, interpreter, packages
from sandbox.launch import ForkServer

MB = 2**20
PAIRS, PAUSE, JOBS = 11, 0.15, 1_000

TRIVIAL = "print(1 + 1)"
FIGURE = """
returns = pd.DataFrame(np.random.normal(0, 0.01, (1000, 3)), pd.date_range("2020-01-01", periods=1000), list("ABC"))
print(returns.describe())
(1 + returns).cumprod().plot(title="Growth of 1")
"""
USUAL_NAMES = "import io, numpy as np, pandas as pd, matplotlib.pyplot as plt, sandbox.style; sandbox.style.apply()\n"
SAVE = (
    "\nfor n in plt.get_fignums(): plt.figure(n).savefig(io.BytesIO(), dpi=150, bbox_inches='tight')\nplt.close('all')"
)


def in_sandbox(code: str, **options: Any) -> None:
    reply = host.run(code, **options)
    assert reply.success, reply.error


def in_fresh_interpreter(code: str) -> None:
    modules = (next(iter(names.values())).partition(":")[0] for names in packages.installed().values())
    script = f"import {', '.join(modules)}\n{USUAL_NAMES}{code}{SAVE}"
    subprocess.run([sys.executable, "-P", "-c", script], env=interpreter.environment(), capture_output=True, check=True)


def in_kernel(client: Any, code: str) -> None:
    reply = client.execute_interactive(code + SAVE, output_hook=lambda message: None, timeout=120)
    assert reply["content"]["status"] == "ok", reply["content"]


def seconds(job: Callable[[], None]) -> float:
    time.sleep(PAUSE)
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def time_all() -> dict[tuple[str, str], float]:
    kernel, client = start_new_kernel(env=interpreter.environment(), stderr=subprocess.DEVNULL)
    timings = defaultdict(list)
    try:
        in_kernel(client, USUAL_NAMES + FIGURE)
        in_fresh_interpreter(TRIVIAL)
        for code in (TRIVIAL, FIGURE):
            for pair in range(PAIRS):
                if pair == PAIRS // 2:
                    timings["fresh", code].append(seconds(partial(in_fresh_interpreter, code)))
                timings["sandbox", code].append(seconds(partial(in_sandbox, code)))
                timings["kernel", code].append(seconds(partial(in_kernel, client, code)))
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    return {key: statistics.median(values) for key, values in timings.items()}


def memory_per_job(server: psutil.Process) -> float:
    sizes = []

    def measure(*call: Any) -> bytes:
        sizes.extend(process.memory_full_info().uss for process in server.children(recursive=True))
        return b'{"rows": [], "values": {}}'

    in_sandbox(FIGURE + "plt.show()\nmarket.measure()", serve=measure)
    return sum(sizes) / MB


def footprint(process: psutil.Process) -> tuple[float, int]:
    gc.collect()
    time.sleep(PAUSE)
    return process.memory_info().rss / MB, process.num_fds()


def main() -> None:
    sandbox = host.shared_sandbox()
    if not isinstance(sandbox.launcher, ForkServer):
        sys.exit(f"There is no isolated sandbox to measure. {host.isolation().reason}")
    sandbox.warm()
    in_sandbox(FIGURE)
    print(f"Level: {sandbox.level}. Packages: {len(packages.installed())} of {len(packages.PACKAGES)}.")
    medians = time_all()
    for name, code, target in (("Trivial job", TRIVIAL, 200), ("pandas and one figure", FIGURE, 25)):
        ours, fresh = medians["sandbox", code], medians["fresh", code]
        times = f"{ours * 1000:.0f} ms against {fresh * 1000:,.0f} ms"
        report(f"{name}, times faster than a fresh interpreter ({times})", fresh / ours, at_least=target)
    ours, kernel = medians["sandbox", FIGURE], medians["kernel", FIGURE]
    times = f"{ours * 1000:.0f} ms against {kernel * 1000:.0f} ms"
    report(f"pandas and one figure, time over a warm ipykernel's ({times})", ours / kernel, at_most=1.2)

    assert sandbox.launcher.process
    watched = {"fork server": psutil.Process(sandbox.launcher.process.pid), "host": psutil.Process()}
    report("Memory per job, in MB", memory_per_job(watched["fork server"]), at_most=50)
    before = {name: footprint(process) for name, process in watched.items()}
    start = time.perf_counter()
    for _ in range(JOBS):
        in_sandbox(TRIVIAL)
    print(f"{JOBS:,} jobs back to back: {(time.perf_counter() - start) / JOBS * 1000:.0f} ms each.")
    for name, process in watched.items():
        (size, files), (size_after, files_after) = before[name], footprint(process)
        report(f"Growth of the {name} from {size:.0f} MB, in MB", size_after - size, at_most=1)
        report(f"Growth of the {name}, in open files", files_after - files, at_most=0)


if __name__ == "__main__":
    main()
