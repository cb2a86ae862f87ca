"""Where a job's process comes from: the fork server, or a plain child of the host."""

from __future__ import annotations

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Protocol

from sandbox import interpreter

# Orders to the fork server: start a job, or import something for all later ones.
SPAWN, FAVOURITES, ROUTINES = b"s", b"f", b"r"


@dataclass(frozen=True)
class Ending:
    """`status` is negative for a signal, and None when nobody saw the job end. `excess` is the limit that it passed."""

    status: int | None = None
    excess: str | None = None


class Process(Protocol):
    requests: IO[bytes]
    replies: IO[bytes]
    output: IO[bytes]

    def begin(self) -> None:
        """Its code is about to be sent."""

    def has_ended(self) -> bool: ...

    def kill(self) -> None: ...

    def wait(self) -> Ending:
        """After `kill`: returns once nothing of the job is left."""


class Launcher(Protocol):
    def preload(self, order: bytes) -> None: ...

    def launch(self) -> Process: ...

    def close(self) -> None: ...


def kill_group(pid: int) -> None:
    """End a process that was started in a session of its own, with all that it started."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
        else:
            os.killpg(pid, signal.SIGKILL)


def _has_spoken(peer: socket.socket) -> bool:
    """Whether the other end has written, or hung up."""
    poll = select.poll()
    poll.register(peer, select.POLLIN)
    return bool(poll.poll(0))


class ForkedProcess:
    def __init__(self, control: socket.socket) -> None:
        (their_requests, requests), (replies, their_replies), (output, their_output) = os.pipe(), os.pipe(), os.pipe()
        self.requests: IO[bytes] = os.fdopen(requests, "wb")
        self.replies: IO[bytes] = os.fdopen(replies, "rb")
        self.output: IO[bytes] = os.fdopen(output, "rb", buffering=0)
        self._leash, their_leash = socket.socketpair()
        theirs = [their_requests, their_replies, their_output, their_leash.detach()]
        with suppress(OSError):  # A server that has just died shows as a job that never says it is ready.
            socket.send_fds(control, [SPAWN], theirs)
        for descriptor in theirs:
            os.close(descriptor)

    def begin(self) -> None:
        self._leash.sendall(b"!")

    def has_ended(self) -> bool:
        return _has_spoken(self._leash)

    def kill(self) -> None:
        with suppress(OSError):
            self._leash.shutdown(socket.SHUT_WR)

    def wait(self) -> Ending:
        with self._leash, suppress(OSError, ValueError):
            self._leash.settimeout(30)
            return Ending(**json.loads(self._leash.recv(4096)))
        return Ending()


class ForkServer:
    """Started on first use, and again whenever it has died."""

    def __init__(self, level: str, memory_mb: int) -> None:
        self._arguments = (level, tempfile.gettempdir(), str(memory_mb))
        self._preloaded: set[bytes] = set()
        self._control: socket.socket | None = None
        self.process: subprocess.Popen[bytes] | None = None

    def preload(self, order: bytes) -> None:
        if order not in self._preloaded:
            with suppress(OSError):
                self._running().send(order)
            self._preloaded.add(order)

    def launch(self) -> Process:
        return ForkedProcess(self._running())

    def close(self) -> None:
        if self.process and self._control:
            self._control.close()
            self.process.kill()
            self.process.communicate()
        self.process = self._control = None

    def _running(self) -> socket.socket:
        if self._control and not _has_spoken(self._control):
            return self._control
        self.close()
        control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = subprocess.Popen(
                interpreter.command("sandbox.linux.server", *self._arguments, str(theirs.fileno())),
                env=interpreter.environment(),
                cwd="/",
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
            for order in self._preloaded:
                control.send(order)
        self._control = control
        return control


class PlainProcess:
    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="vquant-job-")
        self._process = subprocess.Popen(
            interpreter.command("sandbox.inside.worker", self._folder),
            env=interpreter.environment() | dict.fromkeys(("HOME", "USERPROFILE"), self._folder),
            cwd=self._folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self.requests, self.replies, self.output = self._process.stdin, self._process.stdout, self._process.stderr

    def begin(self) -> None:
        pass

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def kill(self) -> None:
        kill_group(self._process.pid)

    def wait(self) -> Ending:
        status = self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)
        return Ending(status)


class PlainLauncher:
    def preload(self, order: bytes) -> None:
        pass

    def launch(self) -> Process:
        return PlainProcess()

    def close(self) -> None:
        pass
