"""One process for each job, outside its walls: it confines the job, watches it, and clears up after it.

The host holds the other end of the leash. When that closes, by Stop or by the host's death, the job is killed.
"""

from __future__ import annotations

import json
import os
import select
import signal
import socket
import subprocess
import tempfile
import traceback
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

import landlockpy
import seccompy

from sandbox import limits
from sandbox.linux import libc, namespaces, paths, privileges, syscalls, usage

WATCH_SECONDS = 0.05
Work = Callable[[Path], None]


@dataclass
class Walls:
    level: str
    temporary: str
    memory_mb: int
    readable: tuple[Path, ...] = field(default_factory=paths.libraries)
    machine_size: tuple[Path, ...] = field(default_factory=paths.machine_size)
    calls: seccompy.Filter = field(default_factory=syscalls.build)

    def __post_init__(self) -> None:
        # Asking also makes each library look for libc, which would otherwise cost every job 85 ms.
        if not landlockpy.supported() or not seccompy.supported():
            raise SystemExit("this kernel, or the container around it, does not offer both")


def fork(child: Callable[[], object]) -> int:
    """Run `child` in a new process, which never returns to the caller's code."""
    pid = os.fork()
    if pid == 0:
        try:
            child()
        except BaseException:
            traceback.print_exc()
            os._exit(70)
        os._exit(0)
    return pid


def supervise(walls: Walls, streams: list[int], leash: socket.socket, work: Work) -> None:
    """Run `work(scratch)` confined, with `streams` as its standard input, output and error."""
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    leash.set_inheritable(False)
    os.closerange(3, leash.fileno())
    os.closerange(leash.fileno() + 1, 65536)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    libc.prctl(libc.PR_SET_CHILD_SUBREAPER, 1)
    folder = Path(tempfile.mkdtemp(prefix="vquant-job-", dir=walls.temporary))
    try:
        ending = _run(walls, folder, leash, work)
    finally:
        _reap()
        _remove(folder)
    _report(leash, ending)


def _run(walls: Walls, folder: Path, leash: socket.socket, work: Work) -> dict[str, object]:
    number = os.getpid()
    counted_alone = walls.level == "namespaces" and namespaces.begin()

    def start() -> None:
        os.closerange(3, 65536)
        os.setsid()
        Path("/proc/self/oom_score_adj").write_text("1000")
        if walls.level == "namespaces":
            namespaces.enter(folder, walls.readable)
        _confined(walls, namespaces.SCRATCH if walls.level == "namespaces" else folder, number, counted_alone, work)

    with namespaces.first_process() if walls.level == "namespaces" else nullcontext():
        job = fork(start)
        try:
            nothing = os.open(os.devnull, os.O_RDWR)
            for stream in range(3):
                os.dup2(nothing, stream)
            excess = _watch(walls, job, folder, leash)
        finally:
            for kill in (os.kill, os.killpg):  # No process can leave the job's group.
                with suppress(ProcessLookupError):
                    kill(job, signal.SIGKILL)
        if not excess and _host_let_go(leash) and usage.members(job) == [job]:
            _report(leash, {})  # It can run no more code, and freeing its memory takes longer than many a job.
        return {"status": os.waitstatus_to_exitcode(os.waitpid(job, 0)[1]), "excess": excess}


def _confined(walls: Walls, scratch: Path, number: int, counted_alone: bool, work: Work) -> None:
    was_root = os.geteuid() == 0
    counted_alone |= privileges.leave_root(number, [scratch])
    # The kernel counts threads by user, so leave room for those of others who share the job's user id.
    others = 0 if counted_alone else privileges.threads_on_this_machine() + limits.THREADS
    privileges.cap_resources(walls.memory_mb, limits.THREADS + others)
    privileges.drop_capabilities(was_root=was_root)
    libc.die_with_parent()
    os.chdir(scratch)
    # Landlock's rule is tied to this folder's inode, which the kernel replaces unless it is held open.
    os.open("/proc/self", os.O_PATH)
    readable = [*walls.readable, *walls.machine_size, Path("/proc/self")]
    if walls.level == "namespaces":
        paths.restrict(readable, [scratch, "/dev/shm"])
    else:
        paths.restrict(readable, [scratch])
        syscalls.keep_signals_inside()
    walls.calls.load()
    work(scratch)


def _watch(walls: Walls, job: int, folder: Path, leash: socket.socket) -> str | None:
    ends = [os.pidfd_open(job), leash.fileno()]
    scratch = folder if walls.level == "landlock" else None
    # A spare sleeps until the host sends one byte, to say that its code is on the way.
    if leash.fileno() not in select.select(ends, [], [])[0] or not leash.recv(1):
        return None
    while not select.select(ends, [], [], WATCH_SECONDS)[0]:
        if excess := usage.excess(job, walls.memory_mb, scratch):
            return excess
    return None


def _host_let_go(leash: socket.socket) -> bool:
    return bool(select.select([leash], [], [], 0)[0])


def _report(leash: socket.socket, ending: dict[str, object]) -> None:
    with suppress(OSError):
        leash.sendall(json.dumps(ending).encode())
        leash.shutdown(socket.SHUT_WR)


def _reap() -> None:
    """Orphans come to this process, so the last wait means that nothing of the job is left."""
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _remove(folder: Path) -> None:
    try:
        for empty in (folder / "work", folder / "tmp"):
            with suppress(FileNotFoundError):
                empty.rmdir()
        folder.rmdir()
    except OSError:
        # Unlike shutil.rmtree, these cope with folders of any depth or mode, and follow no link inside.
        subprocess.run(["chmod", "-R", "u+rwX", folder], check=False)
        subprocess.run(["rm", "-rf", folder], check=False)
