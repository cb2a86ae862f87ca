#!/usr/bin/env python
import os
import sys

from django.core.management import execute_from_command_line

from vquant.environment import load_environment

if __name__ == "__main__":
    load_environment()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "vquant.settings")
    execute_from_command_line(sys.argv)
