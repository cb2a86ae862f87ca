"""Run an external program, such as pdflatex, on untrusted input."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from sandbox import interpreter
from sandbox.launch import kill_group
from sandbox.levels import strongest

TEX_TREES = (
    *("/usr/share/texlive", "/usr/share/texmf", "/usr/share/texmf-dist", "/usr/local/share/texmf"),
    *("/usr/local/texlive", "/opt/texlive", "/var/lib/texmf", "/etc/texmf", "/etc/texlive"),
)


def can_confine() -> bool:
    return strongest().isolated


def run_confined(
    command: Sequence[str | Path],
    folder: Path,
    *,
    read: Iterable[str | Path] = (),
    env: Mapping[str, str] | None = None,
    timeout: float = 60,
) -> subprocess.CompletedProcess[bytes]:
    """Run in `folder` with none of the host's environment. Standard error is merged into standard output.

    Where `can_confine()`, the program has no network, writes only in `folder`, and reads only that, `read`, and the
    system's libraries, fonts and TeX trees.
    """
    found = shutil.which(command[0])
    if found is None:
        raise FileNotFoundError(f"{command[0]} is not installed.")
    program = Path(found).absolute()
    arguments = [str(program), *map(str, command[1:])]
    environment = {
        "PATH": f"{program.parent}{os.pathsep}{os.defpath}",
        "LANG": "C.UTF-8",
        **dict.fromkeys(("HOME", "TMPDIR"), str(folder.absolute())),
        **{name: os.environ[name] for name in interpreter.NEEDED_TO_START if name in os.environ},
        **(env or {}),
    }
    if can_confine():
        readable = json.dumps([str(Path(path).absolute()) for path in (*TEX_TREES, program, *read)])
        arguments = interpreter.command("sandbox.linux.program", readable, json.dumps(environment), *arguments)
        environment = interpreter.environment()
    with subprocess.Popen(
        arguments,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            output, _ = process.communicate(timeout=timeout)
        finally:
            kill_group(process.pid)
    return subprocess.CompletedProcess(command, process.returncode, output)
