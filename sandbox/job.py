"""The host's side of one job: send the request, answer its calls for data, and distrust all that comes back."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sandbox import channel, limits
from sandbox.launch import Ending, Process
from sandbox.limits import Refused
from sandbox.reply import Reply

Serve = Callable[[str, list[Any], dict[str, Any]], bytes]
"""Answers `name(*positional, **named)` with JSON, or raises Refused."""

STOPPED = "The job was stopped."
GARBAGE = "The job wrote garbage on the sandbox's own channel. Leave file descriptors that you did not open alone."
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
START_SECONDS = 120


class NeverStarted(Exception):
    """The process died before it was given any code, so another may be tried."""


class Job:
    def __init__(self, process: Process, timeout: float, serve: Serve, cancelled: threading.Event) -> None:
        self._process = process
        self._timeout = timeout
        self._serve = serve
        self._cancelled = cancelled
        self._deadline = time.monotonic() + START_SECONDS
        self._started = False
        self._finished = threading.Event()
        self._killed_for: str | None = None
        self._output = bytearray()
        self._reply = Reply()

    def run(self, request: bytes) -> Reply:
        guard = threading.Thread(target=self._guard, name="sandbox-guard", daemon=True)
        drain = threading.Thread(target=self._drain, name="sandbox-output", daemon=True)
        guard.start()
        drain.start()
        answered = False
        try:
            self._converse(request)
            answered = True
        except (EOFError, BrokenPipeError, ConnectionResetError):
            self._await_exit()
        except channel.Garbage:
            self._kill(GARBAGE)
        except Refused as refusal:
            self._kill(str(refusal))
        finally:
            self._finished.set()
            guard.join()
            ending = discard(self._process, drain)
        reply = self._reply
        reply.output = self._output[: limits.OUTPUT_BYTES].decode(errors="replace").replace("\0", "")
        if not self._started and self._killed_for is None:
            raise NeverStarted(reply.output.strip().rpartition("\n")[2])
        if error := self._killed_for or ending.excess or (None if answered else _describe(ending)):
            return Reply(output=reply.output, error=error)
        return reply

    def _converse(self, request: bytes) -> None:
        process = self._process
        channel.receive(process.replies)
        process.begin()
        channel.send(process.requests, request)
        self._deadline = time.monotonic() + self._timeout
        self._started = True
        calls = attached = 0
        while True:
            message, data = channel.receive(process.replies)
            attached += len(data)
            if attached > limits.ATTACHMENT_BYTES:
                raise Refused(limits.ATTACHMENTS_TOO_LARGE)
            match message:
                case {"call": str(name), "positional": list(positional), "named": dict(named)}:
                    calls += 1
                    if calls > limits.DATA_CALLS:
                        raise Refused(limits.TOO_MANY_DATA_CALLS)
                    channel.send(process.requests, self._answer(name, positional, named))
                case {"figure": str(caption)} if data.startswith(PNG_SIGNATURE):
                    if len(self._reply.figures) == limits.FIGURES:
                        raise Refused(limits.TOO_MANY_FIGURES)
                    self._reply.add_figure(caption, data)
                case {"file": str(name)}:
                    if len(self._reply.files) == limits.FILES:
                        raise Refused(limits.TOO_MANY_FILES)
                    self._reply.add_file(name, data)
                case {"trials": dict(trials), "notes": list(notes)} if all(map(_is_a_trial, trials.items())):
                    self._reply.trials = trials
                    self._reply.backtest_notes = [str(note)[: limits.NOTE_CHARACTERS] for note in notes[: limits.NOTES]]
                case {"result": result, "error": str() | None as error}:
                    self._reply.result, self._reply.error = result, error and error[: limits.ERROR_CHARACTERS]
                    return
                case _:
                    raise channel.Garbage

    def _answer(self, name: str, positional: list[Any], named: dict[str, Any]) -> bytes:
        if self._killed_for:
            raise EOFError
        try:
            return b'{"answer":%b}' % self._serve(name, positional, named)
        except Refused as refusal:
            return channel.encode({"error": str(refusal)})

    def _await_exit(self) -> None:
        """A process closes its files just before it ends. Killing it now would hide why it ended."""
        give_up = time.monotonic() + 2
        while not self._process.has_ended() and not self._killed_for and time.monotonic() < give_up:
            time.sleep(0.002)

    def _guard(self) -> None:
        while not self._finished.wait(0.02):
            if self._cancelled.is_set():
                return self._kill(STOPPED)
            if time.monotonic() > self._deadline:
                timed_out = f"The job timed out: it ran past the time limit of {self._timeout:g} seconds."
                return self._kill(timed_out if self._started else "The sandbox did not start in time.")
            if self._process.has_ended():
                return self._process.kill()  # Its children may still hold the channel open.

    def _drain(self) -> None:
        with self._process.output as output:
            while chunk := os.read(output.fileno(), 65536):
                self._output += chunk
                if len(self._output) > limits.OUTPUT_BYTES:
                    return self._kill(limits.TOO_MUCH_OUTPUT)

    def _kill(self, reason: str) -> None:
        self._killed_for = self._killed_for or reason
        self._process.kill()


def discard(process: Process, drain: threading.Thread | None = None) -> Ending:
    process.kill()
    ending = process.wait()
    if drain:
        drain.join(5)
    else:
        process.output.close()
    process.replies.close()
    with suppress(OSError):
        process.requests.close()
    return ending


def _describe(ending: Ending) -> str:
    if ending.status is None:
        return "The sandbox lost the job. Run it again."
    if ending.status >= 0:
        return f"The job exited with status {ending.status} before it finished. Return from main() to end early."
    if -ending.status == signal.SIGKILL:
        return (
            "The job was killed before it finished: it closed the sandbox's channel, or the machine ran out of memory."
        )
    with suppress(ValueError):
        return f"The job crashed: {signal.strsignal(-ending.status)} ({signal.Signals(-ending.status).name})."
    return f"The job crashed with signal {-ending.status}."


def _is_a_trial(trial: tuple[str, Any]) -> bool:
    name, sharpe = trial
    return len(name) <= 64 and (sharpe is None or (isinstance(sharpe, float) and abs(sharpe) < 1e100))
