"""How the sandbox starts Python: this interpreter and its packages, and none of the host's environment."""

from __future__ import annotations

import os
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

SINGLE_THREADED = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_MAX_THREADS")
TWO_THREADS = ("POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT")


def package_folders() -> list[str]:
    return [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]


def command(module: str, *arguments: str) -> list[str]:
    """Calls `module.main(*arguments)`. The collector is off for the import, of which it would take a fifth."""
    folders = [*package_folders(), str(PACKAGE.parent)]
    start = (
        f"import gc, sys; sys.path += [f for f in {folders!r} if f not in sys.path]; "
        f"gc.disable(); from {module} import main; gc.freeze(); gc.enable(); main(*sys.argv[1:])"
    )
    return [sys.executable, "-P", "-c", start, *arguments]


def environment() -> dict[str, str]:
    import platformdirs

    return {
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",  # A replay must walk a set in the same order.
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(platformdirs.user_cache_path("vquant", appauthor=False) / "matplotlib"),
        "ARROW_DEFAULT_MEMORY_POOL": "system",  # Arrow's own pool reserves more than the memory limit.
        "MALLOC_ARENA_MAX": "2",
        **dict.fromkeys(SINGLE_THREADED, "1"),
        **dict.fromkeys(TWO_THREADS, "2"),
        **{name: os.environ[name] for name in NEEDED_TO_START if name in os.environ},
    }
