import subprocess
import sys
import time

import psutil
import pytest

from sandbox.levels import strongest
from tests.support.shared import skip_outside_ci


def need_level(level):
    found = strongest()
    if level == "process":
        return
    if sys.platform != "linux":
        pytest.skip("isolation needs Linux")
    if not found.isolated or (level == "namespaces" and found.level != level):
        skip_outside_ci(f"needs the {level} level: {found.reason}")


def need_user_namespaces(user):
    """Root needs none, so its own level does not show whether an ordinary user may create one."""
    script = f"import os\nfrom sandbox.linux import libc, namespaces\nos.setuid({user})\n"
    script += "libc.call('unshare', namespaces.NEW_USERS)\nlibc.call('unshare', namespaces.NEW_MOUNTS)"
    tried = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    if tried.returncode:
        skip_outside_ci(f"needs user namespaces: {tried.stderr.splitlines()[-1]}")


def wait_until(condition, seconds=30):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def processes_named(name):
    return [p for p in psutil.process_iter(["name"]) if p.info["name"] == name and alive(p)]
