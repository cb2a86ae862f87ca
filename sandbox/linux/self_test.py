"""Confine a real process at each level in turn, and see whether the walls hold."""

from __future__ import annotations

import json
import os
import socket
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sandbox.linux.supervisor import Walls, fork, supervise

HELD = "held"


def main(temporary: str) -> None:
    faults = {}
    with tempfile.NamedTemporaryFile(prefix="vquant-canary-", dir=temporary) as canary:
        for level in ("namespaces", "landlock"):
            verdict = _try(Walls(level, temporary, 512), Path(canary.name))
            if verdict == HELD:
                break
            faults[level] = verdict or "the test process died"
    print(json.dumps(faults))


def _try(walls: Walls, canary: Path) -> str:
    reader, writer = os.pipe()
    ours, theirs = socket.socketpair()
    probe = partial(_probe, canary, os.getpid())
    supervisor = fork(lambda: supervise(walls, [0, writer, writer], theirs, probe))
    os.close(writer)
    with ours, theirs, os.fdopen(reader) as said:
        verdict = said.read().strip().rpartition("\n")[2]
    os.waitpid(supervisor, 0)
    return verdict


def _probe(canary: Path, outsider: int, scratch: Path) -> None:
    (scratch / "allowed").write_bytes(Path(os.__file__).read_bytes())
    (scratch / "allowed").unlink()
    escapes: dict[str, Callable[[], object]] = {
        "read a file outside its folder": canary.read_bytes,
        "write a file outside its folder": lambda: canary.write_bytes(b""),
        "open a socket": socket.socket,
    }
    if outsider not in (os.getpid(), os.getppid()):  # In a namespace of its own, the same number may mean the job.
        escapes["signal another process"] = lambda: os.kill(outsider, 0)
    for deed, attempt in escapes.items():
        try:
            attempt()
        except OSError:
            continue
        print(f"a job could {deed}", flush=True)
        return
    print(HELD, flush=True)
