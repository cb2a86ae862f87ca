"""What the rest of the product calls: run the model's code, or one of our own routines, in another process."""

from __future__ import annotations

import atexit
import secrets
import threading
from collections.abc import Mapping
from typing import Any

from sandbox import channel, limits
from sandbox.config import SandboxConfig
from sandbox.idling import IdleTimer
from sandbox.job import STOPPED, Job, NeverStarted, Serve, discard
from sandbox.launch import FAVOURITES, ROUTINES, ForkServer, Launcher, PlainLauncher, Process
from sandbox.levels import Isolation, isolation
from sandbox.limits import Refused
from sandbox.reply import Attachment, Reply
from sandbox.turns import Turns

__all__ = ["Attachment", "Isolation", "Reply", "RoutineError", "call_routine", "isolation", "run", "warm_up"]


class RoutineError(Exception):
    """A routine refused its input, or could not finish. The message is for the user."""


def _no_data(name: str, positional: list[Any], named: dict[str, Any]) -> bytes:
    raise Refused("This job has no access to market data or evidence.")


class Sandbox:
    """Runs jobs at one level, a few at a time, with one process started in advance until it has been idle a while."""

    def __init__(self, level: str, config: SandboxConfig) -> None:
        self.level = level
        self._memory_mb = config.sandbox_memory_mb
        self.launcher: Launcher = PlainLauncher() if level == "process" else ForkServer(level, self._memory_mb)
        self._turns = Turns(config.sandbox_slots)
        self._lock = threading.Lock()
        self._spare: Process | None = None
        self._keeps_spare = level != "process"
        self._idle_timer, self._idle_seconds = IdleTimer(self._rest), config.idle_seconds

    def warm(self, order: bytes = FAVOURITES) -> None:
        with self._idle_timer.busy(self._idle_seconds):
            with self._lock:
                self.launcher.preload(order)
                self._keeps_spare = True
            self._start_spare()

    def submit(
        self,
        request: dict[str, Any],
        timeout: float,
        *,
        seed: int | None = None,
        serve: Serve | None = None,
        cancelled: threading.Event | None = None,
        owner: str = "",
    ) -> Reply:
        """`timeout` starts when the job does: time in the queue is not counted."""
        seed = secrets.randbits(32) if seed is None else seed
        encode = channel.encode_plain if "routine" in request else channel.encode
        encoded = encode({**request, "seed": seed, "memory_mb": self._memory_mb})
        if len(encoded) > limits.REQUEST_BYTES:
            return Reply(error=f"The job's input is too large. The limit is {limits.REQUEST_BYTES // limits.MB} MB.")
        cancelled = cancelled or threading.Event()
        if not self._turns.take(owner, cancelled):
            return Reply(error=STOPPED)
        try:
            with self._idle_timer.busy(self._idle_seconds):
                if "routine" in request:
                    with self._lock:
                        self.launcher.preload(ROUTINES)
                reply = self._run(encoded, timeout, serve or _no_data, cancelled)
                self._start_spare()
        finally:
            self._turns.give_back(owner)
        reply.seed = seed
        return reply

    def close(self) -> None:
        self._keeps_spare = False
        self._rest()

    def _rest(self) -> None:
        with self._lock:
            self.launcher.close()
            if self._spare:
                discard(self._spare)
                self._spare = None

    def _run(self, request: bytes, timeout: float, serve: Serve, cancelled: threading.Event) -> Reply:
        cause = ""
        for _ in range(3):  # The spare may be dead, and so may the server that is asked for another.
            with self._lock:
                process, self._spare = self._spare or self.launcher.launch(), None
            try:
                return Job(process, timeout, serve, cancelled).run(request)
            except NeverStarted as failure:
                cause = str(failure)
        return Reply(error=f"The sandbox could not start a job. {cause or 'The log of the server says why.'}")

    def _start_spare(self) -> None:
        with self._lock:
            if self._keeps_spare and self._spare is None:
                self._spare = self.launcher.launch()


_sandboxes: dict[tuple[str, int, int], Sandbox] = {}
_creating = threading.Lock()


def shared_sandbox() -> Sandbox:
    """This process's sandbox. Where jobs cannot be isolated, it starts plain child processes."""
    with _creating:
        config, found = SandboxConfig(), isolation()
        level = found.level if found.isolated else "process"
        key = (level, config.sandbox_slots, config.sandbox_memory_mb)
        if key not in _sandboxes:
            _sandboxes[key] = Sandbox(level, config)
            atexit.register(_sandboxes[key].close)
        return _sandboxes[key]


def warm_up(*, for_python: bool) -> None:
    """Start the sandbox in the background, so that the first job does not wait for it. Our routines need less."""
    order = FAVOURITES if for_python else ROUTINES
    threading.Thread(target=lambda: shared_sandbox().warm(order), name="sandbox-warm-up", daemon=True).start()


def run(
    code: str,
    context: Mapping[str, Any] | None = None,
    *,
    seed: int | None = None,
    serve: Serve | None = None,
    cancelled: threading.Event | None = None,
    owner: str = "",
    trials: Mapping[str, float | None] | None = None,
) -> Reply:
    """Run untrusted code. Whatever it does, the outcome is a Reply.

    Given the `trials` of earlier backtests, the code's own count them too, and the reply lists those that it made.
    """
    found = isolation()
    if not found.on:
        return Reply(error=f"Python is off. {found.reason} {found.remedy}")
    if len(code) > limits.CODE_BYTES:
        return Reply(error=f"The code is too long. The limit is {limits.CODE_BYTES // limits.MB} MB.")
    request = {"code": code, "context": dict(context or {}), "trials": trials}
    timeout = SandboxConfig().sandbox_timeout
    return shared_sandbox().submit(request, timeout, seed=seed, serve=serve, cancelled=cancelled, owner=owner)


def call_routine(
    routine: str, arguments: Mapping[str, Any], *, cancelled: threading.Event | None = None, owner: str = ""
) -> Reply:
    """Call `sandbox.quant.module:function` with JSON arguments, even where the model's Python is off."""
    if not routine.startswith(("sandbox.quant.", "sandbox.quant:")):
        raise ValueError(f"{routine} is not one of the routines in sandbox.quant.")
    request = {"routine": routine, "arguments": dict(arguments)}
    reply = shared_sandbox().submit(request, SandboxConfig().sandbox_timeout, cancelled=cancelled, owner=owner)
    if reply.error is not None:
        raise RoutineError(reply.error)
    return reply
