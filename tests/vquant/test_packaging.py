import re
import subprocess
import sys
import zipfile

import pytest

from tests.support.environments import Environment
from tests.support.review import QUESTION
from tests.support.shared import ROOT
from tests.support.site import wait_until
from tests.support.visitor import Visitor


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    (wheel,) = folder.glob("*.whl")
    environment = Environment(folder / "venv")
    zipfile.ZipFile(wheel).extractall(environment.packages)
    return environment


def test_the_wheel_writes_the_review_outside_the_checkout(installed, tmp_path):
    (tmp_path / "agent.py").write_text("raise SystemExit('A file of the user shadowed the product.')")
    assets = installed.run("-c", "import vquant.settings as s; print(s.ASSETS)", cwd=tmp_path)
    assert assets.strip() == str(installed.packages / "vquant")
    installed.run("-m", "vquant", "ask", QUESTION, "--format", "html", cwd=tmp_path)
    assert "138.85" in (tmp_path / "report/report.html").read_text()


def test_the_wheel_serves_the_company_page_and_every_static_file(installed, home):
    with installed.site(home) as site:
        http = Visitor(site).create_admin().http
        page = http.get("/companies/NVDA/").text
        linked = set(re.findall(r'"/static/([^"]+)"', page))
        ours = {path.relative_to(ROOT / "static").as_posix() for path in (ROOT / "static").rglob("[!.]*.*")}
        assert "js/company.js" in linked
        assert [name for name in linked | ours if http.get(f"/static/{name}").status_code != 200] == []
        wait_until(lambda: "138.85" in http.get("/companies/NVDA/panels/prices/").text)


def test_the_locks_carry_hashes_and_no_address():
    for lock in (ROOT / "requirements").glob("*.txt"):
        requirements = lock.read_text().replace("\\\n", "").splitlines()
        assert requirements
        assert all("--hash=sha256:" in line and "://" not in line for line in requirements)
