"""The real product as a process on loopback, and Chromium to drive it."""

import os
import re
import shutil
import socket
import time
import urllib.request
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from tests.support.processes import start
from tests.support.shared import skip_outside_ci

PASSWORD = "a long walk to the close"
_until_browsing_ends = ExitStack()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return found


class Site:
    """`vquant serve`, with this process's environment at the time of `start`, plus `environment`."""

    def __init__(self, home, *arguments, **environment):
        self.home, self.arguments, self.environment = Path(home), arguments, environment
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.home / f"serve-{self.port}.log"
        self.process = None
        self.interpreter = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        environment = os.environ | {"VQUANT_HOME": str(self.home)} | self.environment
        command = ["serve", "--port", str(self.port), *self.arguments]
        self.process = start(
            command, environment=environment, cwd=self.home, log=self.log, interpreter=self.interpreter
        )
        try:
            wait_until(self.ready, 120)
        except BaseException:
            self.kill()
            raise
        return self

    def ready(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return urllib.request.urlopen(f"{self.url}/healthz", timeout=5).status == 200
        except OSError:
            return False

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    @property
    def setup_link(self):
        return wait_until(lambda: re.search(r"http\S+/setup/\S+", self.log.read_text()))[0]

    def create_admin(self, page, name="admin"):
        page.goto(self.setup_link)
        page.fill("[name=username]", name)
        page.fill("[name=password1]", PASSWORD)
        page.fill("[name=password2]", PASSWORD)
        page.press("[name=password2]", "Enter")
        page.wait_for_selector(".composer")
        page.wait_for_load_state()


def ask(page, question):
    page.fill("#question", question)
    page.wait_for_load_state()  # Until the page's scripts have run, Enter only starts a new line.
    page.press("#question", "Enter")


def launch_chromium(playwright):
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    # The headless shell is the same engine without the browser's own windows, and starts in a fraction of the time.
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    return playwright.chromium.launch(executable_path=program, args=[*flags, "--disable-gpu"])


@cache
def _chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    _until_browsing_ends.callback(_chromium.cache_clear)
    return _until_browsing_ends.enter_context(launch_chromium(_until_browsing_ends.enter_context(sync_playwright())))


@pytest.fixture
def browser():
    if not shutil.which("chromium"):
        skip_outside_ci("needs chromium, which is not installed")
    yield _chromium()
    for context in _chromium().contexts:
        context.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(nextitem):
    """Browser tests in a row share Chromium. Playwright keeps an event loop running, which other tests cannot share."""
    try:
        yield
    finally:
        if not nextitem or "browser" not in nextitem.fixturenames:
            _until_browsing_ends.close()


@pytest.fixture
def page(browser):
    """A script error or a breach of the content security policy, in any tab, fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(60_000)
    faults = []
    context.on("weberror", lambda fault: faults.append(str(fault.error)))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield context.new_page()
    assert faults == []
