import io
import math
import random
import struct
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError

from sandbox import channel, host, levels
from sandbox.config import SandboxConfig
from sandbox.turns import Turns
from tests.sandbox.support import need_level, wait_until


def with_calls_denied(calls, script):
    """Runs a script where the kernel refuses some calls, as a container or an old kernel does."""
    need_level("landlock")
    deny = f"import seccompy\nrules = seccompy.Filter()\nfor call in {calls}: rules.errno(call, 1)\nrules.load()\n"
    command = [sys.executable, "-P", "-c", f"{deny}from sandbox import host\n{script}"]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_without_namespaces_the_level_is_landlock_and_says_why():
    said = with_calls_denied(["unshare"], "print(host.isolation())")
    assert "level='landlock'" in said
    assert "unshare: Operation not permitted" in said


def test_without_landlock_no_code_runs(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    said = with_calls_denied(["landlock_restrict_self"], f"print(host.run({code!r}).error)")
    assert said.startswith("Python is off")
    assert "VQUANT_SANDBOX=process" in said
    assert not (tmp_path / "ran").exists()


def test_seccomp_keeps_signals_inside_where_landlock_is_too_old():
    script = """
import landlockpy, os
from sandbox.linux import syscalls
landlockpy.abi_version = lambda: 5
os.kill(os.getppid(), 0)
syscalls.keep_signals_inside()
os.kill(os.getpid(), 0)
try:
    os.kill(os.getppid(), 0)
except PermissionError:
    print("refused")
"""
    assert with_calls_denied([], script) == "refused\n"


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_python_is_off_on_other_systems(monkeypatch, platform):
    monkeypatch.setattr(sys, "platform", platform)
    assert levels.strongest.__wrapped__().level == "off"


def test_a_plain_process_runs_under_a_warning_and_without_the_keys(monkeypatch):
    monkeypatch.setenv("VQUANT_SANDBOX", "process")
    monkeypatch.setenv("FMP_API_KEY", "canary")
    assert "without isolation" in host.isolation().warning
    reply = host.run("import os\nplt.title('A')\ndef main(): return os.environ.get('FMP_API_KEY', 'absent')")
    assert (reply.result, reply.figures[0].caption) == ("absent", "A")


def test_a_plain_process_is_held_to_the_time_limit(monkeypatch):
    monkeypatch.setenv("VQUANT_SANDBOX", "process")
    monkeypatch.setenv("VQUANT_SANDBOX_TIMEOUT", "0.2")
    assert "time limit of 0.2 seconds" in host.run("while True: pass").error


def test_a_mistyped_setting_is_refused(monkeypatch):
    monkeypatch.setenv("VQUANT_SANDBOX", "of")
    with pytest.raises(ValidationError):
        host.isolation()


def test_only_our_own_routines_can_be_called():
    with pytest.raises(ValueError, match="not one of the routines"):
        host.call_routine("os:getcwd", {})


CALL = {"kind": "call", "spot": 100, "strike": 100, "years": 1, "rate": 0.05, "volatility": 0.2}


def test_a_routine_runs_even_where_python_is_off(monkeypatch):
    monkeypatch.setenv("VQUANT_SANDBOX", "off")
    assert host.call_routine("sandbox.quant:black_scholes", CALL).result["price"] == pytest.approx(10.4506, abs=1e-4)


def test_the_routines_are_imported_once_and_not_by_each_job(sandboxes):
    sandbox = sandboxes("landlock")
    assert sandbox.submit({"routine": "sandbox.quant:black_scholes", "arguments": CALL}, 60).success
    code = "import sys\ndef main(): return 'sandbox.quant.routines' in sys.modules"
    assert sandbox.submit({"code": code, "context": {}}, 60).result is True


@pytest.mark.parametrize("name", ["Nestlé", "half \udce9"], ids=["whole", "cut"])
def test_a_routines_arguments_arrive_to_the_last_digit(name):
    numbers = [each for (each,) in struct.iter_unpack("d", random.Random(1).randbytes(80_000)) if not math.isnan(each)]
    message, stream = {name: [*numbers, math.inf, 1.0, 2**70, None]}, io.BytesIO()
    channel.send(stream, channel.encode_plain(message))
    stream.seek(0)
    assert repr(channel.receive_trusted(stream)) == repr(message)


def test_a_routines_refusal_comes_through_as_a_plain_message():
    with pytest.raises(host.RoutineError, match=r"(?i)spot") as refusal:
        host.call_routine("sandbox.quant:black_scholes", CALL | {"spot": -1})
    assert "Traceback" not in str(refusal.value)


def test_a_free_slot_goes_to_the_owner_served_longest_ago():
    turns, never, served = Turns(1), threading.Event(), []

    def queue(owner):
        turns.take(owner, never)
        served.append(owner)
        turns.give_back(owner)

    turns.take("busy", never)
    threads = [threading.Thread(target=queue, args=[owner]) for owner in ("busy", "busy", "busy", "ann", "ann", "bo")]
    for count, thread in enumerate(threads, 1):
        thread.start()
        wait_until(lambda count=count: len(turns.waiting) == count)
    assert served == []
    turns.give_back("busy")
    for thread in threads:
        thread.join()
    assert served == ["ann", "bo", "busy", "ann", "busy", "busy"]


def test_a_stopped_job_leaves_the_queue():
    turns, stop = Turns(1), threading.Event()
    turns.take("first", threading.Event())
    threading.Timer(0.05, stop.set).start()
    assert turns.take("second", stop) is False
    assert turns.waiting == {}


def test_more_jobs_than_slots_all_get_their_own_answers(succeed):
    with ThreadPoolExecutor(10) as pool:
        replies = pool.map(lambda n: succeed("def main(): return n * n", {"n": n}, owner=str(n % 3)), range(10))
    assert [reply.result for reply in replies] == [n * n for n in range(10)]


def test_an_idle_sandbox_ends_its_processes_and_starts_them_again_for_the_next_job():
    need_level("landlock")
    sandbox = host.Sandbox(host.isolation().level, SandboxConfig(idle_seconds=0.3))
    longer_than_idle = {"code": "import time\ndef main(): time.sleep(0.6); return 6 * 7", "context": {}}
    try:
        assert sandbox.submit(longer_than_idle, 60).result == 42
        wait_until(lambda: sandbox.launcher.process is None)
        assert sandbox.submit(longer_than_idle, 60).result == 42
    finally:
        sandbox.close()
