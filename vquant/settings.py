from pathlib import Path

_package = Path(__file__).resolve().parent
ASSETS = _package if (_package / "templates").is_dir() else _package.parent
SECRET_KEY = "unset"
INSTALLED_APPS = ["reports"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": [ASSETS / "templates"]}]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
