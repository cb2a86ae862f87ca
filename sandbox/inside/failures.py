"""Say why a job failed, in terms of its own lines."""

from __future__ import annotations

import errno
import traceback

from sandbox import limits, packages
from sandbox.inside import network
from sandbox.inside.script import FILENAME
from sandbox.limits import Refused

LONGEST = 8_000


def describe(error: BaseException, memory_mb: int) -> str:
    if isinstance(error, Refused):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    if any(frame.filename == FILENAME for frame in report.stack) or isinstance(error, SyntaxError):
        _keep_own_lines(report)
    text = "".join(report.format()).strip()
    for prefix in ("sandbox.inside.link.", "sandbox.inside.network."):
        text = text.replace(prefix, "")
    if len(text) > LONGEST:
        text = f"{text[: LONGEST // 2]}\n…\n{text[-LONGEST // 2 :]}"
    advice = _advice(error, memory_mb)
    return text if advice in text else f"{text}\n{advice}"


def _keep_own_lines(report: traceback.TracebackException) -> None:
    report.stack[:] = [frame for frame in report.stack if frame.filename == FILENAME]
    for linked in (report.__cause__, report.__context__, *(report.exceptions or ())):
        if linked:
            _keep_own_lines(linked)


def _advice(error: BaseException, memory_mb: int) -> str:
    number = error.errno if isinstance(error, OSError) else None
    if isinstance(error, SystemExit):
        return f"The code called sys.exit({error.code!r}), which counts as a failure."
    if isinstance(error, MemoryError) or number == errno.ENOMEM:
        return limits.out_of_memory(memory_mb)
    if number == errno.EAGAIN or (isinstance(error, RuntimeError) and "can't start new thread" in str(error)):
        return limits.TOO_MANY_PROCESSES
    if number in (errno.ENOSPC, errno.EFBIG):
        return limits.SCRATCH_FULL
    if isinstance(error, network.NoNetwork):
        return ""
    if number in (errno.EACCES, errno.EROFS, errno.ENOENT):
        return (
            "A job reaches only its own working folder, which starts empty. "
            'Load an attached file with market.read_file(name), and an earlier result with evidence("E1").'
        )
    if isinstance(error, NameError):
        for package, names in packages.PACKAGES.items():
            if error.name in names and package not in packages.installed():
                return f"{package} is not installed here."
    return ""
