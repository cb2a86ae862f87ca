"""seccomp: the system calls that a confined process may make. Any other answers that it does not exist."""

from __future__ import annotations

import errno
import fcntl
import mmap
import os
import socket
import termios
from collections.abc import Iterator
from contextlib import suppress

import landlockpy
from seccompy import Action, ArgCmp, CmpOp, Filter
from seccompy.syscalls import syscall_nr

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev lseek close close_range dup dup2 dup3 pipe pipe2 sendfile
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir creat mkdir mkdirat rmdir rename renameat renameat2 link linkat unlink unlinkat symlink
    symlinkat mknodat ftruncate fsync fdatasync fadvise64 umask flock
    mprotect munmap mremap msync madvise mincore brk membarrier get_mempolicy
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt
    fork vfork execve exit exit_group wait4 waitid futex set_tid_address set_robust_list rseq arch_prctl
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall pause
    kill tkill tgkill alarm getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time
    getpid getppid gettid getuid geteuid getgid getegid getresuid getresgid getgroups getpgrp getpgid getsid
    getrlimit getrusage times sysinfo uname getrandom getcpu getpriority sched_yield sched_getaffinity
"""
# Landlock does not cover a file's mode, owner or times. A process that changed its group would escape the group kill.
FORBIDDEN = """
    socket connect bind chmod fchmod fchmodat chown fchown fchownat utimensat truncate setsid setpgid
"""
NEW_NAMESPACES_OR_PARENT = 0x7E028080
PR_SET_NAME, PR_GET_NAME = 15, 16
F_SETOWN_EX = 15
WATCHES_AND_SIGNALS = (fcntl.F_SETOWN, F_SETOWN_EX, fcntl.F_SETSIG, fcntl.F_SETLEASE, fcntl.F_NOTIFY)
HARMLESS_IOCTLS = (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.FIONREAD)
LANDLOCK_SCOPES_SIGNALS = 6


def build() -> Filter:
    """Compiled here, once, so that a job only loads it."""
    rules = Filter(default=Action.ERRNO | errno.ENOSYS)
    for name in _on_this_machine(ALLOWED):
        rules.allow(name)
    for name in _on_this_machine(FORBIDDEN):
        rules.errno(name, errno.EPERM)
    for name in ("fallocate", "listxattr", "llistxattr", "flistxattr"):
        rules.errno(name, errno.EOPNOTSUPP)
    rules.allow("clone", args=[_bits(0, NEW_NAMESPACES_OR_PARENT, 0)])
    rules.allow("prlimit64", args={0: 0})
    for option in (PR_SET_NAME, PR_GET_NAME):
        rules.allow("prctl", args={0: option})
    # One end of a datagram pair could still send to any socket that has a path.
    rules.allow("socketpair", args=[_bits(0, 0xFFFFFFFF, socket.AF_UNIX), _bits(1, 0xF, socket.SOCK_STREAM)])
    for request in HARMLESS_IOCTLS:
        rules.allow("ioctl", args=[_bits(1, 0xFFFFFFFF, request)])
    rules.errno("ioctl", errno.ENOTTY)
    for request in WATCHES_AND_SIGNALS:
        rules.errno("fcntl", errno.EPERM, args=[_bits(1, 0xFFFFFFFF, request)])
    rules.allow("fcntl")
    # Shared anonymous memory would count against no limit.
    unaccounted = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    rules.errno("mmap", errno.ENOMEM, args=[_bits(3, unaccounted, unaccounted)])
    rules.allow("mmap")
    # Before Linux 6.2, Landlock lets a file be truncated by opening it without asking to write.
    for name in _on_this_machine("open openat"):
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            flags = _bits(1 if name == "open" else 2, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC)
            rules.errno(name, errno.EACCES, args=[flags])
        rules.allow(name)
    _ = rules.program
    return rules


def keep_signals_inside() -> None:
    """Where Landlock cannot (before Linux 6.12), let the caller signal only itself and its own group."""
    if landlockpy.abi_version() >= LANDLOCK_SCOPES_SIGNALS:
        return
    rules = Filter()
    rules.allow("kill", args={0: 0})
    for name in ("kill", "tkill", "tgkill"):
        rules.allow(name, args={0: os.getpid()})
        rules.errno(name, errno.EPERM)
    rules.load()


def _bits(argument: int, mask: int, value: int) -> ArgCmp:
    return ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)


def _on_this_machine(names: str) -> Iterator[str]:
    """ARM lacks the older calls, such as `open`."""
    for name in names.split():
        with suppress(ValueError):
            syscall_nr(name)
            yield name
