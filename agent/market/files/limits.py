"""What an attached file may be."""

from pathlib import PurePath

from agent.result import ToolError

SUFFIXES = (".csv", ".tsv", ".txt", ".md", ".xlsx", ".pdf")
MAX_FILES = 10
MAX_BYTES = 25 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
MAX_CELLS = 3_000_000
MAX_PAGES = 1_000


def checked_suffix(name: str, data: bytes) -> str:
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        advice = " Save it as XLSX or CSV." if suffix in (".xls", ".xlsm", ".xlsb", ".ods", ".numbers") else ""
        raise ToolError(f"{name} is not a kind of file that can be read: {', '.join(SUFFIXES)}.{advice}")
    if len(data) > MAX_BYTES:
        raise ToolError(f"{name} is larger than the limit of {MAX_BYTES // 2**20} MB. Attach a part of it.")
    if not data.strip():
        raise ToolError(f"{name} is empty. Export it again.")
    return suffix
