"""Bring Django up for a command."""

import os

import django


def setup_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "vquant.settings")
    django.setup()
