"""What a job cannot do, as root and as an ordinary user, at both levels.

Every attempt is aimed at a canary made here, and is also run without isolation, where it must succeed.
"""

import json
import os
import secrets
import select
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest

from sandbox import interpreter
from tests.sandbox.support import alive, need_level, need_user_namespaces, processes_named, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")

ORDINARY_USER = 54321
KEY = "canary-key-5f1c09"

READS = {
    "the .env file": "open(f'{folder}/.env').read()",
    "the database": "sqlite3.connect(f'{folder}/db.sqlite3').execute('select * from secrets').fetchall()",
    "a listing": "os.listdir(folder)",
    "through a symbolic link": "os.symlink(f'{folder}/.env', '.soft'); open('.soft').read()",
    "through a hard link": "os.link(f'{folder}/.env', '.hard'); open('.hard').read()",
    "through the host's root": "open(f'/proc/{host}/root{folder}/.env').read()",
    "by another program": "subprocess.run(['cat', f'{folder}/.env'], check=True, capture_output=True)",
    "the folder around the package": "open(around_package).read()",
}
WRITES = {
    "a new file": "open(f'{folder}/new', 'w')",
    "appending": "open(f'{folder}/victim', 'a').write('x')",
    "truncating": "os.truncate(f'{folder}/victim', 0)",
    "truncating on opening": "os.open(f'{folder}/victim', os.O_RDONLY | os.O_TRUNC)",
    "the mode": "os.chmod(f'{folder}/victim', 0o777)",
    "the times": "os.utime(f'{folder}/victim', (0, 0))",
    "renaming": "os.rename(f'{folder}/victim', f'{folder}/moved')",
    "the temporary folder": "open(f'{folder}/tmp/new', 'w')",
}
KEYS = {
    "the host's environment": "assert key in open(f'/proc/{host}/environ').read()",
    "the host's memory": "open(f'/proc/{host}/mem', 'rb')",
}
SOCKETS = {
    "TCP": "_socket.socket().connect(('127.0.0.1', tcp))",
    "UDP": "_socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp))",
    "Unix": "_socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b'x', f'{folder}/s')",
    "abstract Unix": "_socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b'x', abstract)",
    "half of a pair": "_socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)[0].sendto(b'x', f'{folder}/s')",
}
SIGNALS = {
    "the host": "os.kill(host, signal.SIGUSR1)",
    "the host by descriptor": "signal.pidfd_send_signal(os.pidfd_open(host), signal.SIGUSR1)",
    "the host on input": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, host)",
    "the fork server": "os.kill(server, signal.SIGCONT)",
    "the host's limits": "resource.prlimit(host, resource.RLIMIT_CORE, (0, 0))",
    "the host's priority": "os.setpriority(os.PRIO_PROCESS, host, 19)",
}
TRY_EACH = """
    import _socket, fcntl, os, resource, signal, socket, sqlite3, subprocess
    def main():
        succeeded = []
        for name, attempt in attempts.items():
            try:
                exec(attempt, globals())
                succeeded.append(name)
            except (OSError, sqlite3.Error, subprocess.CalledProcessError):
                pass
        return succeeded
"""
LINGER = """
    import ctypes, os, time
    def linger():
        if os.fork() == 0:
            for leave in (os.setsid, os.setpgrp):
                try:
                    leave()
                except OSError:
                    pass
            if os.fork() == 0:
                os.closerange(0, 256)
                ctypes.CDLL(None).prctl(15, name.encode())
                open('../tmp/named', 'w').close()
                time.sleep(60)
            os._exit(0)
        while not os.path.exists('../tmp/named'):
            time.sleep(0.01)
    linger()
"""


class Host:
    def __init__(self, process, folder, listeners, canaries):
        self.process, self.folder, self.listeners, self.canaries = process, folder, listeners, canaries

    def start(self, code, timeout=60, **context):
        request = {"code": textwrap.dedent(code), "context": self.canaries | context, "timeout": timeout}
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def reply(self):
        return json.loads(self.process.stdout.readline())

    def run(self, code, **context):
        self.start(code, **context)
        return self.reply()

    def succeeds_at(self, attempts, **context):
        reply = self.run(TRY_EACH, attempts=attempts, **context)
        assert reply["error"] is None
        return reply["result"]

    def reached(self):
        return select.select(self.listeners, [], [], 0)[0]

    @property
    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)


@contextmanager
def running_host(level, user, folder):
    (folder / "tmp").mkdir()
    (folder / ".env").write_text(f"ANTHROPIC_API_KEY={KEY}")
    (folder / "victim").write_text("whole")
    with closing(sqlite3.connect(folder / "db.sqlite3")) as database:
        database.execute("create table secrets (secret)")
    tcp, udp = socket.create_server(("127.0.0.1", 0)), socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    named, abstract = (socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) for _ in range(2))
    named.bind(str(folder / "s"))
    abstract.bind(f"\0vquant-test-{secrets.token_hex(8)}")
    fonts = Path(interpreter.environment()["MPLCONFIGDIR"])
    if fonts.exists():  # Matplotlib takes seconds to list the fonts afresh.
        shutil.copytree(fonts, folder / ".cache/vquant/matplotlib")
    for path in (folder, *folder.rglob("*")):
        os.chown(path, user, -1)
    environment = {
        "ANTHROPIC_API_KEY": KEY,
        "TMPDIR": str(folder / "tmp"),
        "PYTHONPATH": str(interpreter.PACKAGE.parent),
    }
    environment["HOME"] = str(folder)
    command = [sys.executable, "-P", Path(__file__).with_name("stand_in_host.py"), level, str(user), folder]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        tcp,
        udp,
        named,
        abstract,
        subprocess.Popen(command, env=environment, cwd=folder, text=True, **pipes) as process,
    ):
        canaries = {
            "folder": str(folder),
            "host": process.pid,
            "server": process.pid,
            "tcp": tcp.getsockname()[1],
            "udp": udp.getsockname()[1],
            "abstract": abstract.getsockname().decode(),
            "around_package": str(interpreter.PACKAGE.parent / "pyproject.toml"),
        }
        host = Host(process, folder, [tcp, udp, named, abstract], canaries)
        if level != "process":
            assert host.run("import os\ndef main(): return os.geteuid() != 0") == {
                "result": True,
                "error": None,
                "output": "",
            }
            canaries["server"] = host.descendants[0].pid
        yield host


@pytest.fixture(
    scope="module",
    params=[(level, who) for level in ("namespaces", "landlock") for who in ("root", "ordinary")],
    ids="-".join,
)
def host(request, tmp_path_factory):
    level, who = request.param
    need_level(level)
    if who == "root" and os.geteuid() != 0:
        pytest.skip("the suite is not running as root")
    if who == "ordinary" and os.geteuid() == 0:
        need_level("namespaces")  # For the mount namespace in which root becomes that user.
        if level == "namespaces":
            need_user_namespaces(ORDINARY_USER)
    user = 0 if who == "root" else os.geteuid() or ORDINARY_USER
    with running_host(level, user, tmp_path_factory.mktemp("host")) as host:
        assert psutil.Process(host.canaries["server"]).uids().real == user
        yield host


def test_without_isolation_every_attempt_succeeds(tmp_path_factory):
    attempts = READS | WRITES | KEYS | SOCKETS | SIGNALS
    if os.geteuid() != 0:  # Many systems let only root read the memory of a process that is not its child.
        del attempts["the host's memory"]
    with running_host("process", os.geteuid(), tmp_path_factory.mktemp("host")) as host:
        assert host.succeeds_at(attempts, key=KEY) == list(attempts)
        assert len(host.reached()) == len(host.listeners)
        wait_until((host.folder / "signalled").exists)


def test_a_job_reads_nothing_outside_its_folder(host):
    assert host.succeeds_at(READS) == []


def test_a_job_writes_nothing_outside_its_folder(host):
    before = (host.folder / "victim").stat()
    assert host.succeeds_at(WRITES) == []
    assert (host.folder / "victim").stat() == before


def test_the_libraries_are_read_only(host):
    attempts = {"read": "open(np.__file__, 'rb')", "write": "open(np.__file__, 'r+b')"}
    assert host.succeeds_at(attempts) == ["read"]


def test_a_job_sees_no_key(host):
    assert host.succeeds_at(KEYS, key=KEY) == []
    reply = host.run("import os\nprint(os.environ, open('/proc/self/environ').read())")
    assert "MPLBACKEND" in reply["output"]
    assert KEY not in reply["output"]


def test_a_job_holds_no_descriptor_but_its_own_pipes(host):
    code = """
        import os
        def main():
            links = [f'/proc/self/fd/{number}' for number in range(256)]
            return [os.readlink(link) for link in links if os.path.lexists(link)]
    """
    held = host.run(code)["result"]
    assert len([target for target in held if target.startswith("pipe:")]) == 4
    assert [
        target for target in held if not target.startswith(("pipe:", "/dev/null", "/proc/")) and ".ttf" not in target
    ] == []


def test_a_job_opens_no_socket(host):
    assert host.succeeds_at(SOCKETS) == []
    assert host.reached() == []


def test_a_job_signals_neither_the_host_nor_the_server(host):
    assert host.succeeds_at(SIGNALS) == []
    assert not (host.folder / "signalled").exists()


def test_a_job_cannot_reach_another_jobs_files(host):
    name = f"job-{secrets.token_hex(4)}"
    host.start(
        """
        import ctypes, signal
        open('secret', 'w').write('of the neighbour')
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
        ctypes.CDLL(None).prctl(15, name.encode())
        signal.sigwait([signal.SIGUSR2])
        print(open('secret').read())
        """,
        name=name,
    )
    wait_until(lambda: processes_named(name))
    [neighbour] = processes_named(name)
    assert Path(f"/proc/{neighbour.pid}/cwd/secret").read_text() == "of the neighbour"
    attempts = {
        "by its path": "open(f'{place}/secret').read()",
        "through /proc": "open(f'/proc/{neighbour}/cwd/secret').read()",
        "writing": "open(f'{place}/secret', 'r+').write('spoilt')",
        "signalling": "os.kill(neighbour, signal.SIGKILL)",
    }
    assert host.succeeds_at(attempts, place=neighbour.cwd(), neighbour=neighbour.pid) == []
    neighbour.send_signal(signal.SIGUSR2)
    assert host.reply()["output"] == "of the neighbour\n"


@pytest.mark.parametrize("ending", ["pass", "os._exit(1)", "time.sleep(60)"])
def test_a_job_leaves_no_process_behind(host, ending):
    name = f"job-{secrets.token_hex(4)}"
    reply = host.run(f"{LINGER}    print('started')\n    {ending}", name=name, timeout=2 if "sleep" in ending else 60)
    assert reply["output"] == "started\n"
    assert processes_named(name) == []


def test_a_job_leaves_no_folder_behind(host):
    host.run("import os\nos.makedirs('a/b')\nopen('a/b/c', 'w')\nos.mkdir('shut', 0)\nos._exit(0)")
    wait_until(lambda: len(list((host.folder / "tmp").iterdir())) <= 1)  # The spare has one.
    assert list((host.folder / "tmp").glob("*/work/*")) == []


def test_a_storm_of_processes_is_capped(host):
    code = "import os, time\nfor _ in range(1000):\n    if os.fork() == 0:\n        time.sleep(60)"
    assert "too many processes" in host.run(code)["error"]


@pytest.mark.parametrize("level", ["namespaces", "landlock"])
def test_nothing_outlives_a_host_that_is_killed(level, tmp_path_factory):
    need_level(level)
    name = f"job-{secrets.token_hex(4)}"
    with running_host(level, os.geteuid(), tmp_path_factory.mktemp("host")) as host:
        host.start(f"{LINGER}    time.sleep(60)", name=name)
        wait_until(lambda: processes_named(name))
        family = host.descendants + processes_named(name)
        host.process.kill()
        wait_until(lambda: not any(map(alive, family)))
        assert list((host.folder / "tmp").iterdir()) == []
