"""A job from start to end: one request in, one reply out."""

from __future__ import annotations

import ctypes
import importlib
import io
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sandbox import channel, limits
from sandbox.inside import attributes, failures, files, network, preload, script, seeding
from sandbox.inside.figures import Gallery
from sandbox.inside.interactive import InteractiveFigures
from sandbox.inside.link import Link
from sandbox.inside.namespace import build_namespace
from sandbox.inside.plain import to_plain
from sandbox.limits import Refused


def main(scratch: str) -> None:
    """The start of a plain child process, which no supervisor watches."""
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    preload.essentials()
    work(Path(scratch))
    os._exit(0)


def _end_with(host: int) -> None:
    while os.getppid() == host:
        time.sleep(0.5)
    os._exit(1)


def work(scratch: Path) -> None:
    link = Link(*channel.take_standard_streams())
    _unbuffer_output()
    folder = _settle_in(scratch)
    gallery = Gallery()
    network.explain_absence()
    attributes.ignore_refusals_within(scratch.resolve())
    link.send({"ready": True})
    try:
        request = link.receive()
    except EOFError:
        return
    pid = os.getpid()
    seeding.seed_everything(request["seed"])
    try:
        try:
            result = _call(request) if "routine" in request else _run(request, link, gallery, folder)
        finally:
            if os.getpid() != pid:  # A child that the code forked has run off its end.
                _flush()
                os._exit(0)
        reply = channel.encode({"result": result, "error": None})
        if channel.too_large(reply):
            raise Refused(limits.RESULT_TOO_LARGE)
        for caption, png in gallery.finish():
            link.send({"figure": caption}, png)
        for name, data in files.collect(folder):
            link.send({"file": name}, data)
    except BaseException as error:
        reply = channel.encode({"result": None, "error": failures.describe(error, request["memory_mb"])})
    _flush()
    for stream in (1, 2):  # The host reads output to its end, which then need not wait for this process to go.
        with suppress(OSError):
            os.close(stream)
    link.send(reply)


def _run(request: dict[str, Any], link: Link, gallery: Gallery, folder: Path) -> Any:
    interactive = InteractiveFigures(folder)
    module = build_namespace(link, request["context"])
    with _reporting_backtests(request.get("trials"), link):
        returned = script.run(request["code"], module)
    result = to_plain(returned, lambda value: gallery.adopt(value) or interactive.adopt(value))
    for value in list(vars(module).values()):
        interactive.adopt(value)
    interactive.finish()
    return result


@contextmanager
def _reporting_backtests(earlier: dict[str, float | None] | None, link: Link) -> Iterator[None]:
    if earlier is None:  # Other jobs need not load the routines.
        yield
        return
    from sandbox.quant.backtesting.notes import collecting_notes, merged
    from sandbox.quant.backtesting.trials import Trial, counting_trials

    pid = os.getpid()
    before: list[Trial] = [{"id": name, "sharpe": sharpe} for name, sharpe in earlier.items()]
    with counting_trials(before) as made, collecting_notes() as notes:
        yield
    if made and os.getpid() == pid:
        link.send({"trials": {trial["id"]: trial["sharpe"] for trial in made}, "notes": merged(notes)})


def _call(request: dict[str, Any]) -> Any:
    module, _, name = request["routine"].partition(":")
    routine = getattr(importlib.import_module(module), name)
    try:
        return to_plain(routine(**request["arguments"]))
    except ValueError as error:
        raise Refused(str(error)) from None


def _unbuffer_output() -> None:
    """A job that is killed then still shows a line that it had not ended."""
    unbuffered = io.FileIO(1, "w", closefd=False)
    sys.stdout = io.TextIOWrapper(unbuffered, "utf-8", "backslashreplace", newline="\n", write_through=True)


def _settle_in(scratch: Path) -> Path:
    folder, temporary = scratch / "work", scratch / "tmp"
    folder.mkdir()
    temporary.mkdir()
    os.chdir(folder)
    tempfile.tempdir = str(temporary)
    homes = ("HOME", "TMPDIR", "TEMP", "MPLCONFIGDIR", "NUMBA_CACHE_DIR", "JOBLIB_TEMP_FOLDER")
    os.environ.update(dict.fromkeys(homes, str(temporary)), USER="sandbox")
    sys.argv = [script.FILENAME]
    sys.dont_write_bytecode = True
    return folder


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        with suppress(Exception):
            stream.flush()  # type: ignore[union-attr]
    (ctypes.CDLL("ucrtbase") if sys.platform == "win32" else ctypes.CDLL(None)).fflush(None)
