"""Bring Django up for a command."""

import os

import django
import filelock
from django.conf import settings
from django.core.management import call_command


def setup_django() -> None:
    if not settings.configured:
        os.environ["DJANGO_SETTINGS_MODULE"] = "vquant.settings"
    django.setup()


def migrate() -> None:
    with filelock.FileLock(settings.HOME / "locks" / "migrate"):
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
