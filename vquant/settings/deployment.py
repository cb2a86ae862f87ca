"""Where this installation keeps its data, which names it answers to, and how it logs."""

import os
import secrets
from typing import Any

import environ
import filelock

from agent.config import Config

env = environ.Env()
HOME = Config().home
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)


def _stored_secret_key() -> str:
    path = HOME / "secret-key"
    with filelock.FileLock(HOME / "locks" / "secret-key"):
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


SECRET_KEY = os.environ.get("VQUANT_SECRET_KEY") or _stored_secret_key()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("VQUANT_ALLOWED_HOSTS", default=[])]

DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "vquant.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        },
    }
}
ENGINE_DATABASE_URL = f"sqlite:///{HOME / 'engine.sqlite3'}"
if database_url := os.environ.get("DATABASE_URL"):
    DATABASES["default"] = env.db_url_config(database_url)
    ENGINE_DATABASE_URL = database_url

MEDIA_ROOT = HOME / "artifacts"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
}
