import threading

import pytest
from pydantic import ValidationError

from tests.support.messages import say
from tests.support.processes import python
from tests.support.site import Site, free_port
from tests.support.visitor import Visitor
from vquant.settings.config import DeploymentConfig

PUBLIC = "https://research.example.com"


def test_the_deployment_check_is_clean_with_only_the_public_address_set():
    check = ("-m", "manage", "check", "--deploy", "--fail-level", "WARNING")
    checked = python(*check, VQUANT_URL=PUBLIC, DJANGO_SETTINGS_MODULE="vquant.settings")
    assert checked.stdout == "System check identified no issues (0 silenced).\n", checked.stderr


def test_behind_a_proxy_cookies_are_secure_and_logins_are_throttled_by_the_clients_address(home, redis):
    with Site(home, "--no-worker", VQUANT_URL=PUBLIC, REDIS_URL=redis.url) as site:
        http = Visitor(site).http
        assert http.get("/").headers["location"] == f"{PUBLIC}/"
        assert site.setup_link.startswith(PUBLIC)

        def log_in(client, name):
            proxied = {"Host": "research.example.com", "X-Forwarded-Proto": "https", "X-Forwarded-For": client}
            headers = proxied | {"Origin": PUBLIC, "Cookie": f"csrftoken={'a' * 32}"}
            form = {"login": name, "password": "", "csrfmiddlewaretoken": "a" * 32}
            return http.post("/accounts/login/", data=form, headers=headers)

        def throttled(reply):
            return reply.status_code == 429 or "too many" in reply.text.lower()

        assert any(throttled(log_in("192.0.2.1", f"guess-{number}")) for number in range(300))
        other = log_in("192.0.2.2", "someone")
        assert not throttled(other)
        assert "Secure" in other.headers["set-cookie"] and "max-age" in other.headers["strict-transport-security"]


@pytest.mark.parametrize("typed", ["https://Research.Example.com/", " https://research.example.com:443"])
def test_the_public_address_is_read_as_a_browser_writes_it(typed):
    assert DeploymentConfig(url=typed).url == PUBLIC


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("VQUANT_URL", "research.example.com", "such as https://"),
        ("VQUANT_URL", f"{PUBLIC}/vquant", "no path"),
        ("DATABASE_URL", "mysql://vquant:hunter2@db/vquant", "must look like postgresql://"),
        ("REDIS_URL", "localhost:6379", "must look like redis://"),
        ("VQUANT_STORAGE", "gs://bucket", "s3://BUCKET"),
    ],
)
def test_a_mistyped_setting_names_the_cause_and_no_password(monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    with pytest.raises(ValidationError, match=cause) as refusal:
        DeploymentConfig()
    assert "hunter2" not in str(refusal.value)


def test_without_the_team_extra_the_message_says_how_to_install_it():
    code = "import sys; sys.modules['psycopg'] = None; from vquant.cli import main; main(['worker'])"
    failed = python("-c", code, check=False, DATABASE_URL=f"postgresql://vquant@127.0.0.1:{free_port()}/vquant")
    assert failed.stderr.startswith("Error: DATABASE_URL") and "requirements/team.txt" in failed.stderr


def test_an_unreachable_database_is_named_without_its_password():
    failed = python(
        "-m", "vquant", "worker", check=False, DATABASE_URL=f"postgresql://me:hunter2@127.0.0.1:{free_port()}/vquant"
    )
    assert failed.stderr.startswith("Error: PostgreSQL cannot be used") and "hunter2" not in failed.stderr


def test_sigterm_lets_a_run_in_progress_finish(home, claude):
    claude.script = [say("Before the signal, and after it.", hold_at="after")]
    with Site(home, VQUANT_SHUTDOWN_SECONDS="120", VQUANT_SANDBOX="off") as site:
        Visitor(site).create_admin().ask("Go")
        assert claude.holding.wait(120)
        site.process.terminate()
        threading.Timer(1.5, claude.release.set).start()
        assert site.process.wait(120) == 0
    assert "Run ended as done" in site.log.read_text()
