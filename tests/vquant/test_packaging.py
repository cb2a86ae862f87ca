import os
import subprocess
import sys
import zipfile

from tests.support.shared import ROOT


def test_the_wheel_answers_a_question_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    installed, work = tmp_path / "installed", tmp_path / "work"
    zipfile.ZipFile(wheel).extractall(installed)
    work.mkdir()
    (work / "agent.py").write_text("raise SystemExit('A file of the user shadowed the product.')")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        command = [sys.executable, "-P", *arguments]
        return subprocess.run(command, cwd=work, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    assert python("-c", "import vquant.settings as s; print(s.ASSETS)").strip() == str(installed / "vquant")
    python("-m", "vquant", "ask", "Run a Monte Carlo of NVDA", "--format", "html")
    assert "138.85" in (work / "report/report.html").read_text()


def test_the_locks_carry_hashes_and_no_address():
    for lock in (ROOT / "requirements").glob("*.txt"):
        requirements = lock.read_text().replace("\\\n", "").splitlines()
        assert requirements
        assert all("--hash=sha256:" in line and "://" not in line for line in requirements)
