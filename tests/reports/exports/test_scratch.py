import os
import subprocess
import sys
import tempfile
from pathlib import Path

from reports.exports.scratch import Scratch

CRASH = "import os; from reports.exports.scratch import Scratch; print(Scratch().path, flush=True); os._exit(1)"


def test_a_crashed_processs_folder_is_removed_and_a_live_ones_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    live = Scratch()
    left = Path(subprocess.run([sys.executable, "-c", CRASH], capture_output=True, text=True).stdout.strip())
    (left / "report.pdf").write_text("private")
    for folder in (left, live.path):
        os.utime(folder, (0, 0))
    new = Scratch()
    assert sorted(map(str, tmp_path.iterdir())) == sorted([live.path, new.path])
