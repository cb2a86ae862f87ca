import textwrap

import pytest

from sandbox import host
from sandbox.config import SandboxConfig
from tests.sandbox.support import need_level


@pytest.fixture(scope="session")
def sandboxes():
    """Gives the sandbox of a level, started once."""
    started = {}

    def at(level):
        need_level(level)
        if level == host.isolation().level:
            return host.shared_sandbox()
        if level not in started:
            started[level] = host.Sandbox(level, SandboxConfig())
        return started[level]

    yield at
    for sandbox in started.values():
        sandbox.close()


@pytest.fixture
def run():
    """Runs code at the strongest level."""
    need_level("landlock")
    return lambda code, context=None, **options: host.run(textwrap.dedent(code), context, **options)


@pytest.fixture
def succeed(run):
    def succeed(code, context=None, **options):
        reply = run(code, context, **options)
        assert reply.success, f"{reply.error}\n{reply.output}"
        return reply

    return succeed


@pytest.fixture(params=["namespaces", "landlock"])
def run_at_each_level(request, sandboxes):
    sandbox = sandboxes(request.param)

    def run(code, timeout=60, **options):
        return sandbox.submit({"code": textwrap.dedent(code), "context": {}}, timeout, **options)

    return run
