"""Where this installation keeps its data, which names it answers to, and how it logs."""

import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import filelock

from agent.config import Config
from vquant.settings.config import DeploymentConfig

_config = DeploymentConfig()
HOME = Config().home
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)


def _stored_secret_key(path: Path) -> str:
    with filelock.FileLock(HOME / "locks" / "secret-key"):
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


SECRET_KEY_FILE = None if _config.secret_key else HOME / "secret-key"
SECRET_KEY = _stored_secret_key(SECRET_KEY_FILE) if SECRET_KEY_FILE else _config.secret_key

PUBLIC_URL = _config.url
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_config.allowed_hosts.replace(",", " ").split()]
_https = PUBLIC_URL.startswith("https")
ALLAUTH_TRUSTED_PROXY_COUNT = int(_https) if _config.proxies is None else _config.proxies
if _host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if _https:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 86_400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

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
ENGINE_DATABASE_URL = _config.database_url or f"sqlite:///{HOME / 'engine.sqlite3'}"
if _config.database_url:
    _postgresql = DATABASES["default"] = environ.Env.db_url_config(_config.database_url)
    _postgresql["CONN_HEALTH_CHECKS"] = True
    _postgresql["OPTIONS"] = {
        "connect_timeout": 10,
        # A server that vanishes in a failover sends no goodbye.
        "keepalives_idle": 10,
        "tcp_user_timeout": 30_000,
        **_postgresql.get("OPTIONS", {}),
        # The pool doubles its pause between attempts to reconnect. Giving up early makes it start afresh.
        "pool": {"min_size": 1, "max_size": _config.database_connections, "timeout": 15, "reconnect_timeout": 3},
    }

if _config.redis_url:
    _timeouts = {"socket_timeout": 1, "socket_connect_timeout": 1}
    CACHES = {"default": {"BACKEND": "vquant.cache.SharedCache", "LOCATION": _config.redis_url, "OPTIONS": _timeouts}}
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [_config.redis_url], "prefix": "vquant"},
        }
    }

MEDIA_ROOT = HOME / "artifacts"
if _config.storage.startswith("s3://"):
    _bucket, _, _prefix = _config.storage.removeprefix("s3://").partition("/")
    STORAGES = {
        "default": {
            "BACKEND": "storages.backends.s3.S3Storage",
            "OPTIONS": {"bucket_name": _bucket, "location": _prefix.strip("/")},
        },
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
elif _config.storage:
    MEDIA_ROOT = Path(_config.storage).expanduser().resolve()

_level = _config.log_level.upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"lines": {"()": "agent.logs.Formatter", "as_json": _config.log_format == "json"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
    # Below this level, libraries log whole requests.
    "root": {"handlers": ["stderr"], "level": "ERROR" if _level == "ERROR" else "WARNING"},
    "loggers": {
        "agent": {"level": _level},
        "vquant": {"level": _level},
        # With no handler of its own, DBOS adds one that bypasses the formatter.
        "dbos": {"handlers": ["stderr"], "level": "WARNING", "propagate": False},
        # It logs a traceback a second while Redis is down.
        "channels_redis": {"level": "CRITICAL"},
    },
}
