"""Recorded data and reference values, which are read in place from a folder beside the checkout."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


def skip_outside_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared_folder():
    if not SHARED.is_dir():
        skip_outside_ci("needs the recorded data in ../shared")
    return SHARED
