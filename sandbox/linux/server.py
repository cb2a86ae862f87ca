"""The fork server: imports the libraries once, then forks a supervisor for each job. It never sees a job's data."""

from __future__ import annotations

import fcntl
import gc
import os
import signal
import socket
from functools import partial

from sandbox.inside import preload, worker
from sandbox.launch import FAVOURITES, ROUTINES
from sandbox.linux.supervisor import Walls, fork, supervise

PRELOADS = {FAVOURITES: preload.favourites, ROUTINES: preload.routines}


def main(level: str, temporary: str, memory_mb: str, control_descriptor: str) -> None:
    # Nothing is ever written to standard input, so SIGIO, which is fatal, means that the host has died.
    fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    control = socket.socket(fileno=int(control_descriptor))
    walls = Walls(level, temporary, int(memory_mb))
    preload.essentials()
    while True:
        gc.freeze()  # A collection in a job would otherwise copy every page of the server's objects.
        order, descriptors, _, _ = socket.recv_fds(control, 1, 4)
        if not order:
            os._exit(0)
        if order in PRELOADS:
            PRELOADS[order]()
            continue
        *streams, leash_descriptor = descriptors
        with socket.socket(fileno=leash_descriptor) as leash:
            fork(partial(supervise, walls, streams, leash, worker.work))
        for stream in streams:
            os.close(stream)
