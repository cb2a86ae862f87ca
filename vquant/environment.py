"""Settings from a `.env` file, for every entry point."""

import os
from pathlib import Path

from dotenv import load_dotenv


def load_environment() -> None:
    load_dotenv(".env")
    # No shell expands `~` in that file, and child processes start in other folders.
    if home := os.environ.get("VQUANT_HOME"):
        os.environ["VQUANT_HOME"] = str(Path(home).expanduser().absolute())
