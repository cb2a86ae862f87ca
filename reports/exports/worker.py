"""The worker process: jobs arrive on standard input and files leave on standard output.

The end of the input means that the parent has gone, however it died, and the worker follows it.
"""

from __future__ import annotations

import atexit
import logging
import os
import pickle
import pkgutil
import queue
import shutil
import sys
import threading
import time
from contextlib import suppress
from typing import IO

from reports.exports.cleaning import cleaned
from reports.exports.formats import FORMATS
from reports.exports.job import Exported, ExportError, Job
from reports.exports.process import GRACE_SECONDS
from sandbox.channel import take_standard_streams
from sandbox.launch import kill_group

logger = logging.getLogger(__name__)


def make(job: Job) -> Exported:
    writer = pkgutil.resolve_name(f"reports.exports.{FORMATS[job.format].writer}")
    job = cleaned(job)
    return Exported(writer(job), job.warnings)


def answer(job: Job) -> Exported | ExportError:
    try:
        return make(job)
    except ExportError as error:
        return error
    except Exception as error:
        logger.exception("The %s export failed", job.format)
        return ExportError(f"The {FORMATS[job.format].label} export failed ({type(error).__name__}). See the log.")


def listen(requests: IO[bytes], jobs: queue.SimpleQueue[Job | None], scratch: str) -> None:
    with suppress(EOFError, pickle.UnpicklingError), requests:
        while True:
            jobs.put(pickle.load(requests))
    jobs.put(None)
    time.sleep(GRACE_SECONDS)
    shutil.rmtree(scratch, ignore_errors=True)
    kill_group(os.getpid())


def main(scratch: str) -> None:
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    requests, replies = take_standard_streams()
    jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(requests, jobs, scratch), daemon=True).start()
    with suppress(BrokenPipeError):
        while job := jobs.get():
            pickle.dump(answer(job), replies)
            replies.flush()


if __name__ == "__main__":
    main(sys.argv[1])
