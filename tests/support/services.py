"""Real PostgreSQL, Redis, S3 and `vquant worker`, each a process of its own on a free loopback port."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest

from tests.support.processes import start
from tests.support.shared import skip_outside_ci
from tests.support.site import free_port, wait_until


class Service:
    """It can be stopped and started again, on the same port."""

    stop_signal = signal.SIGTERM
    user = None

    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="vquant-service-")), free_port()
        self.log = self.folder / "log"
        self.prepare()
        return self.start()

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=log, stderr=log, user=self.user)
        wait_until(lambda: self.running() and self.ready(), 120)
        return self

    def running(self):
        assert self.process.poll() is None, self.log.read_text()
        return True

    def ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(120)


class Postgres(Service):
    stop_signal = signal.SIGINT

    def __init__(self, durable=False):
        found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
        if not any(found):
            skip_outside_ci("needs PostgreSQL, which is not installed")
        self.programs, self.durable = Path(next(filter(None, found))).resolve().parent, durable
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        command = [self.programs / "initdb", "-D", "data", "-U", "vquant", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*command, "--locale=C"], cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        listening = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [self.programs / "postgres", "-D", "data", *listening, *([] if self.durable else ["-F"])]

    def ready(self):
        check = [self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port), "-U", "vquant"]
        return subprocess.call([*check, "-d", "postgres"]) == 0

    def new_database(self):
        """Returns its DATABASE_URL."""
        server, name = f"postgresql://vquant@127.0.0.1:{self.port}", f"test_{uuid.uuid4().hex}"
        query(f"{server}/postgres", f"CREATE DATABASE {name}")
        return f"{server}/{name}"


def query(url, statement, *parameters):
    import psycopg

    with psycopg.connect(url, autocommit=True) as database:
        cursor = database.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None


class Redis(Service):
    def command(self):
        if not shutil.which("redis-server"):
            skip_outside_ci("needs redis-server, which is not installed")
        self.url = f"redis://127.0.0.1:{self.port}/0"
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class S3(Service):
    def command(self):
        return [sys.executable, "-P", "-m", "moto.server", "-H", "127.0.0.1", "-p", str(self.port)]

    def new_bucket(self):
        """Returns the settings that point VQuant at it."""
        name = f"test-{uuid.uuid4().hex}"
        self.client().create_bucket(Bucket=name)
        return {
            "VQUANT_STORAGE": f"s3://{name}/vquant",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def client(self):
        import boto3

        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
        return boto3.client("s3", "us-east-1", endpoint_url=f"http://127.0.0.1:{self.port}", **keys)


class Worker(Service):
    """`vquant worker`, with a data folder of its own unless `environment` names one."""

    stop_signal = getattr(signal, "SIGKILL", signal.SIGTERM)  # On Windows, SIGTERM kills.

    def __init__(self, **environment):
        self.environment = environment

    def start(self):
        environment = os.environ | {"VQUANT_HOME": str(self.folder)} | self.environment
        self.log.unlink(missing_ok=True)
        self.process = start(["worker"], environment=environment, cwd=self.folder, log=self.log)
        return self

    def wait(self):
        wait_until(lambda: self.running() and "is ready" in self.log.read_text(), 240)
        return self


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="module")
def s3():
    with S3() as server:
        yield server
