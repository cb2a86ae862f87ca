"""Confine this process, then become another program."""

from __future__ import annotations

import json
import os
from pathlib import Path

from sandbox import limits
from sandbox.linux import libc, paths, privileges, syscalls

MEMORY_MB = 2048


def main(readable: str, environment: str, *command: str) -> None:
    calls = syscalls.build()
    privileges.cap_resources(MEMORY_MB, privileges.threads_on_this_machine() + limits.THREADS)
    privileges.drop_capabilities(was_root=os.geteuid() == 0)
    libc.die_with_parent()
    paths.restrict([*paths.SYSTEM, *json.loads(readable)], [Path.cwd()])
    syscalls.keep_signals_inside()
    calls.load()
    os.execve(command[0], command, json.loads(environment))
