"""What an attached file may be."""

import time
from pathlib import PurePath

from agent.evidence.result import ToolError

SUFFIXES = (".csv", ".tsv", ".txt", ".md", ".xlsx", ".pdf", ".html", ".htm", ".xhtml")
MAX_FILES = 10
MAX_BYTES = 25 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
MAX_CELLS = 3_000_000
MAX_PAGES = 1_000
# Short rows are filled out to the widest, so one stray cell far to the right adds a blank cell to many.
MAX_PADDED_CELLS = 4 * MAX_CELLS
MAX_READING_SECONDS = 45


class Deadline:
    """For files that unpack, whose size says little about the work of reading them.

    It counts this thread's processor time, so that a busy server refuses no file that an idle one would take.
    """

    def __init__(self, name: str) -> None:
        self._name, self._end = name, time.thread_time() + MAX_READING_SECONDS

    def check(self) -> None:
        if time.thread_time() > self._end:
            raise ToolError(f"{self._name} took more than {MAX_READING_SECONDS} seconds to read. Attach a part of it.")


def checked_suffix(name: str, data: bytes) -> str:
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        advice = " Save it as XLSX or CSV." if suffix in (".xls", ".xlsm", ".xlsb", ".ods", ".numbers") else ""
        raise ToolError(f"{name} is not a kind of file that can be read: {', '.join(SUFFIXES)}.{advice}")
    if len(data) > MAX_BYTES:
        raise ToolError(f"{name} is larger than the limit of {MAX_BYTES // 2**20} MB. Attach a part of it.")
    if not data or data.isspace():
        raise ToolError(f"{name} is empty. Export it again.")
    return suffix
