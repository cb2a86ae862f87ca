"""Django's settings. They come from the environment, and none is required."""

from importlib.metadata import distribution
from pathlib import Path

from csp.constants import NONE, SELF

from vquant.settings.accounts import *  # noqa: F403
from vquant.settings.deployment import *  # noqa: F403

_package = Path(__file__).resolve().parents[1]
ASSETS = _package if (_package / "templates").is_dir() else _package.parent
DEBUG = False
ROOT_URLCONF = "vquant.urls"
ASGI_APPLICATION = "vquant.asgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "django_htmx",
    "vquant.accounts",
    "agent",
    "reports",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "vquant.accounts.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "vquant.middleware.in_one_thread",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"vquant": "agent.web.tags", "portfolio_lines": "agent.web.portfolios.filters"},
        },
    }
]

STATIC_URL = "/static/"
# The fallback font for formulas comes with Matplotlib, which is slow to import and so is only located.
_fonts = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
STATICFILES_DIRS = [ASSETS / "static", ("fonts", str(_fonts))]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_MAX_AGE = 0

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "img-src": [SELF],
        "font-src": [SELF],
        "connect-src": [SELF],
        "frame-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}
