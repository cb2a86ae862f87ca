import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from agent import disk
from tests.support.disks import SmallDisk
from tests.support.messages import say
from tests.support.site import Site, ask, wait_until
from tests.support.visitor import Visitor

pytestmark = pytest.mark.needs("unshare", "nsenter")


@pytest.fixture
def small(tmp_path):
    with SmallDisk(tmp_path, 150) as mounted:
        yield mounted


@pytest.fixture
def site(small, home, tmp_path):
    site = Site(home, VQUANT_HOME=str(tmp_path), VQUANT_SANDBOX="off")
    site.interpreter = [*small.wrapper, sys.executable]
    yield site
    site.kill()


def fill_with_the_reserve_too(small):
    small.fill()
    wait_until(lambda: not (small.path / "reserve").exists())
    small.fill()


def test_a_full_disk_is_named_and_deleting_mends_it(site, small, tmp_path):
    site.arguments = ["--no-worker"]
    admin = Visitor(site.start()).create_admin()
    notes = [("files", (f"{n}.md", b"%d" % n + b"x" * 999 + (b"x" * 999 + b"\n") * 12_000)) for n in range(2)]
    session, _ = admin.ask("Read these", notes)
    assert "nearly full" in admin.http.get("/").text
    small.fill()

    health = admin.http.get("/healthz")
    assert (health.status_code, health.text) == (503, disk.FULL)
    assert "disk is full" in admin.http.get("/").text
    assert admin.post("/ask/", question="More").text == disk.FULL
    assert admin.post("/ask/", notes, question="More").text == disk.FULL
    doctor = [*small.wrapper, sys.executable, "-m", "vquant", "doctor"]
    found = subprocess.run(doctor, env=os.environ | site.environment, capture_output=True, text=True).stdout
    assert f"!!  Disk         {disk.FULL}" in found

    assert admin.post(f"{session}delete/").status_code == 302
    assert admin.http.get(session).status_code == 404
    assert admin.http.get("/healthz").status_code == 200
    assert admin.post("/ask/", question="More").status_code == 302
    assert "nearly full" in site.log.read_text()


def test_with_the_reserve_gone_a_page_names_the_cause_and_deleting_still_works(site, small):
    site.arguments = ["--no-worker"]
    admin = Visitor(site.start()).create_admin()
    session, _ = admin.ask("Read this", {"files": ("notes.md", b"one two three\n" * 100_000)})
    fill_with_the_reserve_too(small)
    # The database's log may have a little room of its own left, and gives room back when its last connection closes.
    renames = (small.fill() or admin.post(f"{session}rename/", title=f"Title {n}") for n in range(2_000))
    refused = next(reply for reply in renames if reply.status_code != 302)
    assert refused.status_code == 507 and "disk is full" in refused.text
    assert admin.post(f"{session}delete/").status_code == 302
    assert admin.http.get(session).status_code == 404


def test_a_run_says_why_it_waits_and_ends_when_there_is_room(site, small, claude, page):
    claude.script = [say("Before the disk filled, and after it.", hold_at="after")]
    site.start().create_admin(page)
    ask(page, "Go")
    expect(page.locator(".report")).to_contain_text("Before the disk")
    fill_with_the_reserve_too(small)
    claude.release.set()
    expect(page.locator(".working")).to_have_text(disk.FULL)
    small.empty()
    expect(page.locator(".working")).to_have_count(0)
    expect(page.locator(".report")).to_contain_text("and after it.")


def test_deleted_rows_give_their_room_back(site, small):
    site.arguments = ["--no-worker"]
    admin = Visitor(site.start()).create_admin()
    session, run_id = admin.ask("Go")
    grow = (
        "from vquant.startup import setup_django; setup_django(); from agent.models import Event; "
        f"Event.objects.create(run_id='{run_id}', type='status', data={{'text': 'x' * 8_000_000}})"
    )
    subprocess.run([*small.wrapper, sys.executable, "-c", grow], env=os.environ | site.environment, check=True)
    assert admin.post(f"{session}delete/").status_code == 302
    assert sum(file.stat().st_size for file in small.path.glob("vquant.sqlite3*")) < 2_000_000
