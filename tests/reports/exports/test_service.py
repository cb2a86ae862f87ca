"""The worker process, the cache and missing programs."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from reports.document import Report
from reports.exports import FORMATS, ExportError, export, forget, programs, service
from reports.exports.process import WorkerProcess
from reports.markdown import read_markdown
from tests.support.exports import DAY, picture, text_of
from tests.support.site import wait_until

REPORT = read_markdown("# Note\n\nOne line.")


@pytest.fixture
def own_workers(monkeypatch):
    workers = {name: WorkerProcess() for name in ("browser_worker", "office_worker")}
    for name, worker in workers.items():
        monkeypatch.setattr(service, name, worker)
    yield
    for worker in workers.values():
        worker.stop()


@pytest.fixture
def listener():
    """A server on loopback that notes each request and has nothing to give."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_error(404)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def family(pid):
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def survivors(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(200):
        if not (processes := list(filter(running, processes))):
            break
        threading.Event().wait(0.1)
    return processes


def test_formats_have_distinct_suffixes_and_safe_file_names():
    assert len({format.suffix for format in FORMATS.values()}) == len(FORMATS)
    assert FORMATS["pdf"].filename('../NVDA: "Buy"\r\n') == "nvda-buy.pdf"


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(ExportError, match="Choose from pdf, docx"):
        export(REPORT, "rtf")


def test_a_repeat_comes_from_the_cache_until_something_changes_or_it_is_forgotten():
    first = export(REPORT, "html", date=DAY)
    service.office_worker.stop()
    assert export(REPORT, "html", date=DAY) == first
    assert service.office_worker.process is None
    forget(REPORT)
    export(REPORT, "html", date=DAY)
    assert service.office_worker.process
    assert b"Example Capital" in export(REPORT, "html", date=DAY, firm="Example Capital").data


def test_the_cache_stays_under_its_size_limit(home, monkeypatch):
    monkeypatch.setenv("VQUANT_EXPORT_CACHE_MB", "0.5")
    for number in range(12):
        export(read_markdown("word " * 30_000, title=str(number)), "html")
    assert sum(path.stat().st_size for path in (home / "cache/exports").rglob("*.val")) <= 2**19


def test_a_cache_that_cannot_be_opened_fails_no_export_and_no_deletion(home, caplog):
    (home / "cache").write_text("a file where the folder should be")
    assert b"One line." in export(REPORT, "html").data
    forget(REPORT)
    assert "may still be in" in caplog.text


def test_threads_each_get_their_own_file():
    with ThreadPoolExecutor(6) as pool:
        files = list(pool.map(lambda number: export(read_markdown(f"# Note {number}!"), "html").data, range(12)))
    assert all(f"<title>Note {number}!".encode() in data for number, data in enumerate(files))


def test_the_worker_has_no_keys_and_is_replaced_when_it_dies(own_workers, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-secret")
    monkeypatch.setenv("VQUANT_EXPORT_CACHE_MB", "0")
    export(REPORT, "html")
    worker = service.office_worker.process
    assert "sk-secret" not in str(psutil.Process(worker.pid).environ())
    worker.kill()
    worker.wait()
    assert b"One line." in export(REPORT, "html").data


def test_an_idle_worker_is_ended_and_the_next_export_starts_another(own_workers, monkeypatch):
    monkeypatch.setenv("VQUANT_IDLE_SECONDS", "0.05")
    export(REPORT, "html")
    wait_until(lambda: service.office_worker.process is None)
    assert b"Another" in export(read_markdown("Another"), "html").data


@pytest.mark.needs("chromium", "pdftotext")
def test_one_chromium_stays_warm_and_is_killed_and_replaced_at_the_time_limit(monkeypatch):
    export(REPORT, "pdf")
    processes = family(service.browser_worker.process.pid)
    browser = next(process for process in processes if "--remote-debugging-pipe" in process.cmdline())
    export(read_markdown("Another"), "pdf")
    assert browser.is_running()
    monkeypatch.setenv("VQUANT_EXPORT_TIMEOUT", "0.05")
    with pytest.raises(ExportError, match=r"stopped after 0\.05 seconds"):
        export(read_markdown("A long report.\n\n" * 5000), "pdf")
    assert survivors(processes) == []
    monkeypatch.delenv("VQUANT_EXPORT_TIMEOUT")
    assert "Third" in text_of(export(read_markdown("Third"), "pdf").data, "pdf")


@pytest.mark.needs("chromium")
def test_the_worker_and_chromium_die_with_their_parent():
    code = "import reports.exports as e, reports.markdown as r; e.export(r.read_markdown('x'), 'pdf'); print(); input()"
    with subprocess.Popen([sys.executable, "-uPc", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        processes = family(parent.pid)
        parent.kill()
    assert len(processes) > 3 and survivors(processes) == []


@pytest.mark.parametrize("format", ["pdf", "docx"])
def test_stored_html_runs_nothing_and_fetches_nothing(format, listener, tmp_path):
    (tmp_path / "secret.txt").write_text("CANARY")
    (tmp_path / "secret.png").write_bytes(picture())
    html = f"""<p>Body</p><script>document.body.innerText = "RAN" + "IT"; fetch("{listener.url}/script")</script>
        <link rel="stylesheet" href="{listener.url}/style"><img src="{listener.url}/image" alt="Logo">
        <iframe src="{listener.url}/frame"></iframe><iframe src="{(tmp_path / "secret.txt").as_uri()}"></iframe>"""
    text = text_of(export(Report(title="T", markdown="", html=html), format).data, format)
    assert "Body" in text and "RANIT" not in text and "CANARY" not in text
    assert listener.paths == []


def test_missing_programs_give_the_command_that_installs_them(own_workers, monkeypatch, tmp_path, listener):
    monkeypatch.setattr(sys.modules["reports.exports.programs"], "CHROMIUM_NAMES", ())
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "browsers"))
    monkeypatch.setenv("PLAYWRIGHT_DOWNLOAD_HOST", listener.url)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    remedies = {program.name: program.remedy for program in programs() if not program.path}
    assert set(remedies) == {"Chromium", "pdflatex"}
    for format, program in (("beamer", "pdflatex"), ("pdf", "Chromium")):
        with pytest.raises(ExportError) as failure:
            export(REPORT, format)
        assert str(failure.value).endswith(f"Run: {remedies[program]}")
    assert listener.paths, "Playwright's Chromium should have been asked for"
    assert "One line." in text_of(export(REPORT, "tex").data, "tex")


def test_a_wrong_chromium_setting_is_named(monkeypatch):
    monkeypatch.setenv("VQUANT_CHROMIUM", "/no/such/browser")
    with pytest.raises(ExportError, match="VQUANT_CHROMIUM names /no/such/browser"):
        export(REPORT, "pdf")
