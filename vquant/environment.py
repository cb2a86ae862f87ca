"""Settings from a `.env` file, for every entry point, and from the Settings page, for commands."""

import codecs
import os
import sys
from pathlib import Path

from dotenv import load_dotenv


def load_environment() -> None:
    file = Path(".env")
    # Windows PowerShell's `>` writes UTF-16.
    is_utf16 = file.is_file() and file.read_bytes().startswith(codecs.BOM_UTF16_LE)
    try:
        load_dotenv(file, encoding="utf-16" if is_utf16 else "utf-8")
    except UnicodeDecodeError:
        sys.exit(f"{file.absolute()} cannot be read as text. Save it as UTF-8.")
    # No shell expands `~` in that file, and child processes start in other folders.
    if home := os.environ.get("VQUANT_HOME"):
        os.environ["VQUANT_HOME"] = str(Path(home).expanduser().absolute())


def load_saved_settings() -> None:
    """A command works without the database, so trouble with it is only a warning. With none, Django is not loaded."""
    from agent.config import Config

    if not os.environ.get("DATABASE_URL") and not (Config().home / "vquant.sqlite3").exists():
        return
    from vquant.startup import read_saved_settings

    for fault in read_saved_settings():
        print(f"Warning: {fault}", file=sys.stderr)
