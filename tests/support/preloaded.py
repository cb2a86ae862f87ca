"""What is imported once for all the processes that tests fork. None of it may need Django's settings."""

import gc
import importlib

from agent.tools.toolbox import all_tools

MODULES = """
anthropic dbos sqlalchemy.dialects.sqlite sqlalchemy.dialects.postgresql psycopg uvicorn django.db.models django.forms
django.template.defaulttags django.db.migrations.executor django.core.handlers.asgi pandas yfinance
agent.analyst agent.checking.reading agent.bundles.replay vquant.cli
"""

for name in MODULES.split():
    importlib.import_module(name)
all_tools()
gc.freeze()
