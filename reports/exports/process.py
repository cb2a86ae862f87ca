"""The caller's side of a worker: start it, hand it one job at a time, and end it at the time limit."""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress

from reports.exports.job import Exported, ExportError, Job
from reports.exports.scratch import Scratch
from sandbox.config import SandboxConfig
from sandbox.idling import IdleTimer
from sandbox.launch import kill_group

# The worker's whole environment: what its programs need to start and to find fonts. No key is among these.
INHERITED = (
    *("PATH", "HOME", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "PYTHONPATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH"),
    *("XDG_CACHE_HOME", "XDG_DATA_HOME", "PLAYWRIGHT_BROWSERS_PATH", "PYPANDOC_PANDOC", "VQUANT_SANDBOX"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
)
GRACE_SECONDS = 3


class WorkerProcess:
    """Hold `lock` around `run`. Chromium is in a process group of its own, and leaves when its pipe closes."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None
        self._environment: dict[str, str] = {}
        self._scratch: Scratch | None = None
        self._idle_timer = IdleTimer(self.stop)
        atexit.register(self.stop)

    def run(self, job: Job, seconds: float) -> Exported:
        with self._idle_timer.busy(SandboxConfig().idle_seconds):
            return self._run(job, seconds)

    def _run(self, job: Job, seconds: float) -> Exported:
        process = self._ready()
        assert process.stdin and process.stdout
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            kill_group(process.pid)

        timer = threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()
        reply = None
        try:
            with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
                pickle.dump(job, process.stdin)
                process.stdin.flush()
                reply = pickle.load(process.stdout)
        finally:
            timer.cancel()
            if reply is None or expired.is_set():
                self.stop(grace=0)
        if isinstance(reply, ExportError):
            raise reply
        if reply:
            return reply
        if expired.is_set():
            raise ExportError(
                f"The export was stopped after {seconds:g} seconds. VQUANT_EXPORT_TIMEOUT sets the limit."
            )
        raise ExportError("The export process ended unexpectedly, perhaps for lack of memory. Try again.")

    def stop(self, grace: float = GRACE_SECONDS) -> None:
        process, self.process = self.process, None
        if not process:
            return
        assert process.stdin and process.stdout and self._scratch
        with suppress(OSError):
            process.stdin.close()
        try:
            process.wait(grace)
        except subprocess.TimeoutExpired:
            kill_group(process.pid)
            process.wait()
        process.stdout.close()
        self._scratch.remove()

    def _ready(self) -> subprocess.Popen[bytes]:
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        if self.process and self.process.poll() is None and environment == self._environment:
            return self.process
        self.stop()
        self._environment = environment
        self._scratch = Scratch()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "reports.exports.worker", self._scratch.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self._scratch.path),
            start_new_session=True,
        )
        return self.process
