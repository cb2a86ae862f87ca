"""Which isolation this machine gives, found by trying it."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from typing import Literal

from sandbox import interpreter
from sandbox.config import SandboxConfig

Level = Literal["namespaces", "landlock", "process", "off"]

WARNING = (
    "VQUANT_SANDBOX=process: the model's Python runs without isolation. "
    "It can read your files and keys, and reach the network."
)
WHAT_IS_OFF = "The model cannot run Python of its own here. The built-in calculations, charts and exports still work."
ELSEWHERE = (
    "Run VQuant on Linux 5.13 or newer with Landlock enabled. "
    "On a machine of your own, VQUANT_SANDBOX=process runs the model's Python without isolation."
)


@dataclass(frozen=True)
class Isolation:
    level: Level
    reason: str
    remedy: str = ""
    warning: str = ""

    @property
    def on(self) -> bool:
        return self.level != "off"

    @property
    def isolated(self) -> bool:
        return self.level in ("namespaces", "landlock")


def isolation() -> Isolation:
    match SandboxConfig().sandbox:
        case "off":
            return Isolation("off", "VQUANT_SANDBOX is off.", "Unset VQUANT_SANDBOX to let the model run Python.")
        case "process":
            reason = "Each job is a plain child process, because VQUANT_SANDBOX is process."
            return Isolation("process", reason, "Unset VQUANT_SANDBOX to isolate jobs, which needs Linux.", WARNING)
    return strongest()


@cache
def strongest() -> Isolation:
    if sys.platform != "linux":
        return Isolation("off", "Jobs can be isolated only on Linux.", ELSEWHERE)
    faults = self_test()
    if "namespaces" not in faults:
        return Isolation("namespaces", "Each job has its own namespaces, under Landlock and seccomp.")
    if "landlock" not in faults:
        reason = f"Each job runs under Landlock and seccomp. Namespaces did not work here ({faults['namespaces']})."
        return Isolation("landlock", reason, "For the strongest level, allow this user to create user namespaces.")
    return Isolation("off", f"Landlock and seccomp did not work here ({faults['landlock']}).", ELSEWHERE)


def self_test() -> dict[str, str]:
    """Why each level failed, down to the first that works."""
    command = interpreter.command("sandbox.linux.self_test", tempfile.gettempdir())
    try:
        done = subprocess.run(
            command, env=interpreter.environment(), stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return dict.fromkeys(("namespaces", "landlock"), f"the self-test did not finish: {type(error).__name__}")
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return dict.fromkeys(("namespaces", "landlock"), last_line or f"the self-test exited with {done.returncode}")
    return json.loads(done.stdout)
