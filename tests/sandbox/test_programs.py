import socket
import subprocess

import pytest

from sandbox.programs import run_confined
from tests.sandbox.support import need_level


@pytest.fixture
def folder(tmp_path):
    need_level("landlock")
    (tmp_path / "secret.tex").write_text("canary")
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


def test_a_program_reaches_only_its_folder_and_sees_no_key(folder, monkeypatch):
    monkeypatch.setenv("FMP_API_KEY", "canary")
    done = run_confined(["sh", "-c", "env; cat ../secret.tex; echo x > ../new; echo ok > mine"], folder)
    assert b"canary" not in done.stdout
    assert not (folder.parent / "new").exists()
    assert (folder / "mine").read_text() == "ok\n"


def test_a_program_reads_what_it_is_granted(folder):
    assert run_confined(["cat", "../secret.tex"], folder, read=[folder.parent]).stdout == b"canary"


@pytest.mark.needs("bash")
def test_a_program_opens_no_socket(folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = ["bash", "-c", f"echo x > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}"]
        assert subprocess.run(command, check=False).returncode == 0
        assert b"Operation not permitted" in run_confined(command, folder).stdout


def test_a_program_is_killed_at_its_time_limit(folder):
    with pytest.raises(subprocess.TimeoutExpired):
        run_confined(["sleep", "600"], folder, timeout=0.5)


@pytest.mark.needs("pdflatex")
def test_pdflatex_typesets_but_cannot_input_an_outside_file(folder):
    def typeset(body):
        (folder / "a.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
        return run_confined(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "a.tex"], folder)

    assert typeset("Hello").returncode == 0
    assert (folder / "a.pdf").read_bytes().startswith(b"%PDF")
    assert typeset(r"\input{../secret.tex}").returncode != 0
