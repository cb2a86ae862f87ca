"""Start the product as a process of its own, without paying for its imports each time.

Imports are most of the cost of a start, and the tests make some two hundred. So during a test each process is forked
from one that has the libraries loaded. Tests of starting itself, and the benchmarks, use a new interpreter.
"""

import atexit
import contextlib
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

# Not taken from `shared`, which would make every fork import pytest.
ROOT = Path(__file__).resolve().parents[2]
DATABASE = "vquant.sqlite3"
CREATE_TABLES = "from vquant.startup import *; setup_django(); call_command('migrate'); connection.close()"


def start(arguments, *, environment, cwd, log, interpreter=None):
    """`vquant` with these arguments, writing to `log`. `interpreter` is the command for a new Python."""
    arguments = ["-m", "vquant", *arguments]
    if not interpreter and "PYTEST_CURRENT_TEST" in os.environ:
        database = Path(environment["VQUANT_HOME"], DATABASE)
        if "DATABASE_URL" not in environment and database.parent.is_dir() and not database.exists():
            database.write_bytes(_empty_tables())
        return Forked(arguments, environment, cwd, log, log)
    with log.open("a") as output:
        command = [*(interpreter or [sys.executable]), "-P", *arguments]
        return subprocess.Popen(command, env=environment, cwd=cwd, stdout=output, stderr=output)


def python(*arguments, cwd=None, check=True, **environment):
    """Runs `-m MODULE` or `-c CODE` to its end, with `environment` added, and by default in the data folder."""
    environment = os.environ | environment
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        process = Forked(arguments, environment, cwd or environment["VQUANT_HOME"], *outputs)
        try:
            status = process.wait()
        finally:
            process.kill()
        done = subprocess.CompletedProcess(arguments, status, *(path.read_text() for path in outputs))
    assert status == 0 or not check, done.stderr + done.stdout
    return done


def vquant(*arguments, **options):
    return python("-m", "vquant", *arguments, **options)


class Forked:
    """The methods are those of `subprocess.Popen`."""

    def __init__(self, arguments, environment, cwd, stdout, stderr):
        stdout.touch()
        stderr.touch()
        self._arguments = [str(argument) for argument in arguments]
        self._process = _forks().Process(target=_become, args=(self._arguments, environment, cwd, stdout, stderr))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self._arguments, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@cache
def _empty_tables():
    """Migrating an empty database takes longer than all the rest of a start."""
    with tempfile.TemporaryDirectory() as home:
        python("-c", CREATE_TABLES, VQUANT_HOME=home, DATABASE_URL="")
        return Path(home, DATABASE).read_bytes()


@cache
def _forks():
    from multiprocessing import forkserver

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.preloaded"])
    with contextlib.chdir(ROOT):  # That module is looked for in the working folder.
        forkserver.ensure_running()
    return context


def _become(arguments, environment, cwd, stdout, stderr):
    from sandbox import host

    # Warming the sandbox only saves waiting, and most tests would pay for it without running a job.
    host.warm_up = lambda **_: None
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in ((1, stdout), (2, stderr)):
        with path.open("a") as file:
            os.dup2(file.fileno(), descriptor)
    option, target, *sys.argv[1:] = arguments
    try:
        if option == "-c":
            exec(target, {"__name__": "__main__"})
        else:
            runpy.run_module(target, run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()  # Before Python 3.12, multiprocessing skips them.
