"""Build .venv from a lock when it is missing or stale. Only the standard library is at hand here."""

from __future__ import annotations

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def ensure(lock_name: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"VQuant needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    lock, installer = (ROOT / "requirements" / f"{name}.txt" for name in (lock_name, "installer"))
    wanted = hashlib.sha256(lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed-{lock_name}"
    if stamp.exists() and stamp.read_text() == wanted and program("python").exists():
        return
    print(f"Installing into {VENV}. This happens once, and takes a minute or two.", file=sys.stderr)
    if not program("python").exists():
        _step(sys.executable, "-m", "venv", "--clear", VENV)
    python = program("python")
    _step(python, "-m", "pip", "install", "-q", "--disable-pip-version-check", "--require-hashes", "-r", installer)
    uv = (python, "-m", "uv", "pip", "install", "-q", "--python", python)
    _step(*uv, "--compile-bytecode", "--require-hashes", "-r", lock)
    _step(*uv, "--no-deps", "--no-build-isolation", "--reinstall", "-e", ROOT)
    stamp.write_text(wanted)


def keep_bytecode() -> None:
    """Containers often turn Python's cache off, and each of hundreds of processes would then compile VQuant again."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def program(name: str) -> Path:
    return BIN / (f"{name}.exe" if os.name == "nt" else name)


def become(name: str, *arguments: str) -> None:
    """Hand this process over, so that signals reach the program itself."""
    command = [str(program(name)), *arguments]
    if os.name == "nt":
        # Ctrl-C reaches the program too. Interrupted here, `call` would kill it before it had shut down.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def _step(*command: object) -> None:
    if subprocess.call([str(part) for part in command], stdout=sys.stderr):
        sys.exit("Setting up .venv failed. The cause is above.")
