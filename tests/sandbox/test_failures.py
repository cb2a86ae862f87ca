"""Each way in which a job can go wrong gives a clear error, and harms no later job."""

import threading
from contextlib import suppress

import psutil
import pytest

from sandbox.config import SandboxConfig
from sandbox.host import Sandbox
from tests.sandbox.support import alive, need_level

CHANNEL = """
import fcntl, os, stat, struct
def channel():
    pipes = [n for n in range(3, 20) if os.path.exists(f'/proc/self/fd/{n}') and stat.S_ISFIFO(os.fstat(n).st_mode)]
    return next(n for n in pipes if fcntl.fcntl(n, fcntl.F_GETFL) & os.O_WRONLY)
def frame(text, data=b''):
    os.write(channel(), b'VQ01' + struct.pack('!II', len(text), len(data)) + text + data)
"""
FAULTS = {
    "segfault": ("import ctypes; ctypes.string_at(0)", "Segmentation fault"),
    "a fatal signal": ("import os; os.abort()", "SIGABRT"),
    "os._exit": ("import os; os._exit(0)", "exited with status 0 before it finished"),
    "os._exit with a high status": ("import os; os._exit(200)", "exited with status 200"),
    "memory": ("x = np.ones(3 * 2**30 // 8)", "ran out of memory. The limit is 2,048 MB"),
    "shared memory": ("import mmap; mmap.mmap(-1, 3 * 2**30)", "ran out of memory"),
    "processes": ("import os, time\nwhile os.fork(): pass\ntime.sleep(60)", "too many processes"),
    "threads": (
        "import threading, time\nthreading.stack_size(2**16)\n"
        "for _ in range(20_000): threading.Thread(target=time.sleep, args=[60]).start()",
        "too many processes or threads",
    ),
    "one large file": ("f = open('big', 'wb')\nwhile True: f.write(bytes(2**22))", "scratch folder is full"),
    "many large files": (
        "import time\nfor n in range(40): open(f'../tmp/{n}', 'wb').write(bytes(2**23))\ntime.sleep(30)",
        "scratch folder is full",
    ),
    "many small files": (
        "import time\nfor n in range(6000): open(f'../tmp/{n}', 'wb').close()\ntime.sleep(30)",
        "scratch folder is full",
    ),
    "output": ("while True: print('x' * 1000)", "too much output"),
    "a symlink": ("import os; os.symlink(os.__file__, 'report.txt')", "report.txt is a symbolic link"),
    "a pipe as a file": ("import os; os.mkfifo('report.txt')", "not an ordinary file"),
    "too many files": ("for n in range(21): open(f'{n}.txt', 'w').close()", "too many files"),
    "files too large": ("open('big', 'wb').truncate(65 * 2**20)", "too large"),
    "a huge result": ("def main(): return 'x' * 2**25", "result is too large"),
    "a result of too many items": ("def main(): return [0] * 1_000_001", "result is too large"),
    "a result that holds itself": ("def main():\n    x = []\n    x.append(x)\n    return x", "holds itself"),
    "a huge figure": ("plt.figure(figsize=(300, 300)).gca()", "too large"),
    "garbage": (CHANNEL + "os.write(channel(), b'nonsense' * 9)", "garbage"),
    "a false length": (CHANNEL + "os.write(channel(), b'VQ01' + b'\\xff' * 8)", "garbage"),
    "a message that is not JSON": (CHANNEL + "frame(b'\\x80\\x04K\\x01.')", "garbage"),
    "a message nested too deep": (CHANNEL + "frame(b'[' * 50_000)", "garbage"),
    "an unknown message": (CHANNEL + "frame(b'{\"call\": 1}')", "garbage"),
    "a figure that is no PNG": (CHANNEL + "frame(b'{\"figure\": \"\"}', b'<script>')", "garbage"),
}


@pytest.mark.parametrize(("code", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_gives_a_clear_error_and_the_next_job_runs(run_at_each_level, code, message):
    reply = run_at_each_level(f"print('so far')\n{code}")
    assert message in reply.error
    assert reply.output.startswith("so far\n")
    assert run_at_each_level("def main(): return 6 * 7").result == 42


def test_an_endless_loop_ends_at_the_time_limit(run_at_each_level):
    reply = run_at_each_level("print('so far', end='')\nwhile True: pass", timeout=1)
    assert "time limit of 1 seconds" in reply.error
    assert reply.output == "so far"
    assert run_at_each_level("pass").success


@pytest.mark.parametrize("level", ["namespaces", "landlock"])
def test_memory_is_capped_over_all_of_a_jobs_processes(level):
    need_level(level)
    sandbox = Sandbox(level, SandboxConfig(sandbox_memory_mb=512))
    code = "import os, time\nos.fork(); os.fork()\nx = np.ones(150 * 2**20 // 8)\ntime.sleep(30)"
    try:
        assert sandbox.submit({"code": code, "context": {}}, 20).error.startswith("The job ran out of memory")
    finally:
        sandbox.close()


def test_a_forged_file_name_cannot_leave_the_folder_it_is_saved_in(succeed):
    [file] = succeed(CHANNEL + """frame(b'{"file": "../../.env\\\\r\\\\n"}', b'x')""").files
    assert file.name == "_.._.env__"


def test_stop_kills_a_job_even_while_the_host_fetches_for_it(sandboxes):
    sandbox, stop = sandboxes("landlock"), threading.Event()

    def fetch_slowly(name, positional, named):
        job = psutil.Process(positional[0])
        stop.set()
        psutil.wait_procs([job], timeout=10)
        assert not alive(job)
        return b"{}"

    request = {"code": "import os\nmarket.anything(os.getpid())", "context": {}}
    assert sandbox.submit(request, 60, serve=fetch_slowly, cancelled=stop).error == "The job was stopped."


def test_stop_ends_an_endless_loop(run_at_each_level):
    stop = threading.Event()
    threading.Timer(0.3, stop.set).start()
    assert run_at_each_level("while True: pass", cancelled=stop).error == "The job was stopped."


def test_a_dead_fork_server_is_replaced(sandboxes):
    sandbox = sandboxes("landlock")
    assert sandbox.submit({"code": "pass", "context": {}}, 60).success
    server = psutil.Process(sandbox.launcher.process.pid)
    for process in (*server.children(recursive=True), server):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    sandbox.launcher.process.wait()
    assert sandbox.submit({"code": "def main(): return 42", "context": {}}, 60).result == 42
    assert sandbox.launcher.process.pid != server.pid


def test_no_state_passes_between_jobs(run_at_each_level):
    first = run_at_each_level("""
        import builtins, os, tempfile
        left = builtins.left = np.left = os.environ['LEFT'] = 'behind'
        plt.rcParams['font.size'] = 30
        open('left', 'w').close()
        open(f'{tempfile.gettempdir()}/left', 'w').close()
    """)
    second = run_at_each_level("""
        import builtins, os, tempfile
        def main():
            places = [globals(), vars(builtins), vars(np), os.listdir(), os.listdir(tempfile.gettempdir())]
            return [any('left' in place for place in places), 'LEFT' in os.environ, plt.rcParams['font.size']]
    """)
    assert first.success
    assert second.result == [False, False, 10]


DRAWS = """
    import random
    def main():
        return [
            random.random(), np.random.rand(), np.random.default_rng().random(), np.random.default_rng().random(),
            np.random.RandomState().rand(), pd.Series(range(10**5)).sample().item(),
        ]
"""


def test_no_random_state_passes_between_jobs(run_at_each_level):
    draws = run_at_each_level(DRAWS).result + run_at_each_level(DRAWS).result
    assert len(set(draws)) == 12


def test_the_recorded_seed_repeats_every_draw(succeed):
    first = succeed(DRAWS)
    assert succeed(DRAWS, seed=first.seed).result == first.result
