"""Make an interpreter on Linux look to the product as Windows would. `install` runs as each interpreter starts.

Libraries still see Linux, since their own code for Windows cannot run here. So this shows that the product needs
nothing of POSIX, which covers macOS too. It does not show how files, pipes and signals behave on either.
"""

import builtins
import io
import sys
import types
import zoneinfo

PRODUCT = ("agent", "reports", "sandbox", "vquant")
ABSENT_MODULES = set("fcntl grp landlockpy posix pty pwd readline resource seccompy syslog termios tty uvloop".split())  # noqa: SIM905
ABSENT_NAMES = {
    "os": """chown chroot fchdir fchmod fchown fdatasync fork forkpty fstatvfs fwalk getegid geteuid getgid getloadavg
        getpgid getpriority getuid killpg memfd_create mkfifo nice pidfd_open pipe2 posix_fadvise posix_fallocate
        posix_spawn pread pwrite register_at_fork sched_getaffinity sched_setaffinity sched_yield sendfile set_blocking
        setpgid setpriority setsid setuid statvfs sync sysconf uname wait wait4 waitid
        O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK O_PATH WNOHANG""",
    "select": "epoll poll POLLIN",
    "signal": """alarm pause pthread_kill pthread_sigmask setitimer
        SIGALRM SIGCHLD SIGCONT SIGHUP SIGKILL SIGPIPE SIGQUIT SIGSTOP SIGUSR1 SIGUSR2""",
    "socket": "recv_fds send_fds AF_UNIX MSG_DONTWAIT SO_REUSEPORT",
    "time": "clock_gettime tzset CLOCK_MONOTONIC",
}


class AsOnWindows(types.ModuleType):
    def __init__(self, module):
        super().__init__(module.__name__)
        vars(self)["_module"] = module

    def __getattr__(self, name):
        if name in ABSENT_NAMES.get(self.__name__, "").split():
            raise AttributeError(f"module '{self.__name__}' has no attribute '{name}' on Windows")
        replaced = {("sys", "platform"): "win32", ("os", "name"): "nt", ("ctypes", "CDLL"): _load_library}
        return replaced.get((self.__name__, name)) or getattr(self._module, name)

    def __setattr__(self, name, value):
        setattr(self._module, name, value)


def _load_library(name, **options):
    if name != "ucrtbase":
        raise (TypeError if name is None else FileNotFoundError)(f"Windows has no library {name}")
    return sys.modules["ctypes"].CDLL(None, **options)


def install():
    real_import, real_open = builtins.__import__, builtins.open

    def import_as_on_windows(name, globals=None, locals=None, fromlist=(), level=0):
        if level or ((globals or {}).get("__package__") or "").partition(".")[0] not in PRODUCT:
            return real_import(name, globals, locals, fromlist, level)
        if name.partition(".")[0] in ABSENT_MODULES:
            raise ModuleNotFoundError(f"No module named '{name}' on Windows", name=name)
        module = real_import(name, globals, locals, fromlist, level)
        return AsOnWindows(module) if name in (*ABSENT_NAMES, "sys", "ctypes") else module

    def open_as_ascii(file, mode="r", buffering=-1, encoding=None, *rest, **options):
        """A code page would misread UTF-8 in silence. ASCII fails."""
        if "b" not in mode and encoding in (None, "locale"):
            encoding = "ascii"
        return real_open(file, mode, buffering, encoding, *rest, **options)

    builtins.__import__ = import_as_on_windows
    zoneinfo.reset_tzpath([])
    if not sys.flags.utf8_mode:
        builtins.open = io.open = open_as_ascii
        sys.stdout.reconfigure(encoding="cp1252")
