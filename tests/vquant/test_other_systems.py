"""What can be shown of macOS and Windows from Linux. `like_windows` says how far that goes."""

import asyncio
import errno
import os
import re
import shutil
import signal
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest
from django.urls import reverse

from reports.exports.programs import find_pandoc
from sandbox import channel
from tests.support import like_windows
from tests.support.environments import Environment
from tests.support.exports import members, text_of
from tests.support.review import QUESTION
from tests.support.shared import ROOT
from tests.support.site import wait_until
from tests.support.visitor import Visitor
from vquant.environment import load_environment

LAST_CLOSE = "138.85"
WHAT_IS_OFF = "The model cannot run Python of its own here"
TASKKILL = '#!/bin/bash\n[ "$1 $2 $3" = "/F /T /PID" ] && kill -KILL -- "-$4"\n'
MACOS_OPEN_FILES = 256


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    environment = Environment(folder)
    shutil.copy(like_windows.__file__, environment.packages)
    (environment.packages / "product.pth").write_text(f"{ROOT}\nimport like_windows; like_windows.install()\n")
    (folder / "bin/taskkill").write_text(TASKKILL)
    (folder / "bin/taskkill").chmod(0o755)
    environment.variables |= {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8", "PYTHONUTF8": "0"}
    return environment


@pytest.fixture
def folder(tmp_path, monkeypatch):
    data = tmp_path / "Łucja Müller" / "Application Support"
    data.mkdir(parents=True)
    monkeypatch.setenv("VQUANT_HOME", str(data))
    return data


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import sandbox.linux.server", "No module named 'fcntl'"),
        ("from sandbox.launch import os; os.fork", "no attribute 'fork'"),
        (f"open({str(ROOT / 'sandbox/vocabulary/prose.toml')!r}).read()", "UnicodeDecodeError"),
        ("print('−')", "UnicodeEncodeError"),
    ],
)
def test_the_stand_in_refuses_what_windows_would(windows, folder, code, error):
    with pytest.raises(AssertionError, match=error):
        windows.run("-c", code, cwd=folder)


@pytest.mark.needs("chromium", "pdftotext")
def test_the_site_starts_answers_exports_and_stops(windows, folder):
    with windows.site(folder) as site:
        server = psutil.Process(site.process.pid)
        server.rlimit(psutil.RLIMIT_NOFILE, (MACOS_OPEN_FILES, MACOS_OPEN_FILES))
        visitor = Visitor(site).create_admin()
        assert WHAT_IS_OFF in visitor.http.get(reverse("admin_settings")).text
        wait_until(lambda: LAST_CLOSE in visitor.http.get("/companies/NVDA/panels/prices/").text)
        session, run = visitor.ask(QUESTION)
        asyncio.run(visitor.watch(run))
        assert LAST_CLOSE in visitor.http.get(session).text

        files = {}
        for format in ("pdf", "docx", "xlsx", "pptx", "html", "md", "tex"):
            response = visitor.post(f"/runs/{run}/export/{format}/")
            assert response.status_code == 200, response.text
            files[format] = response.content
            assert LAST_CLOSE in text_of(response.content, format)
        assert sum(name.endswith(".png") for name in members(files["md"])) >= 3

        # On Windows, importing NumPy hangs while another thread waits to read standard input.
        workers = [child for child in server.children() if "reports.exports.worker" in child.cmdline()]
        assert {Path(f"/proc/{worker.pid}/fd/0").readlink() for worker in workers} == {Path(os.devnull)}
        site.process.send_signal(signal.SIGINT)
        assert site.process.wait(60) == 0
    assert "Traceback" not in site.log.read_text()


def test_the_doctor_says_what_is_off_and_why(windows, folder):
    found = windows.run("-m", "vquant", "doctor", cwd=folder)
    assert WHAT_IS_OFF in found
    assert "only on Linux" in found and "VQUANT_SANDBOX=process" in found
    assert str(folder) in found  # The code page of a redirected stream has no Ł.


def portable_sources():
    paths = (path.relative_to(ROOT) for package in like_windows.PRODUCT for path in (ROOT / package).rglob("*.py"))
    return [path for path in paths if path.parts[:2] != ("sandbox", "linux")]


def test_code_that_the_review_does_not_reach_needs_nothing_of_posix_either():
    patterns = [rf"\b{module}\.(?:{'|'.join(names.split())})\b" for module, names in like_windows.ABSENT_NAMES.items()]
    patterns.append(rf"(?:import|from) (?:{'|'.join(like_windows.ABSENT_MODULES)})\b")
    patterns.append(r"%-[dmHIjMSy]\b")  # Only the C libraries of Linux and macOS can drop a date's zeros.
    found = {str(path): re.findall("|".join(patterns), (ROOT / path).read_text()) for path in portable_sources()}
    # These hold the branches for each system, and Windows takes none of those that need POSIX.
    assert {path for path, uses in found.items() if uses} == {"sandbox/job.py", "sandbox/launch.py"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_are_read_as_notepad_and_powershell_save_them(encoding, tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("VQUANT_FIRM=Müller & Co\r\n", encoding=encoding)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {})
    load_environment()
    assert os.environ == {"VQUANT_FIRM": "Müller & Co"}


def test_settings_in_a_code_page_are_refused_by_name(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("VQUANT_FIRM=Müller & Co\r\n", encoding="cp1252")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=r"\.env .* Save it as UTF-8"):
        load_environment()


def test_pandoc_is_found_under_its_windows_name(tmp_path, monkeypatch):
    (tmp_path / "pandoc.exe").touch(mode=0o755)
    monkeypatch.setattr("pypandoc.get_pandoc_path", lambda: str(tmp_path / "pandoc"))
    assert find_pandoc() == str(tmp_path / "pandoc.exe")


def test_a_pipe_that_windows_calls_invalid_counts_as_closed():
    with pytest.raises(BrokenPipeError):
        channel.send(Mock(**{"write.side_effect": OSError(errno.EINVAL, "Invalid argument")}), {})
