"""What is imported once for all the processes that tests fork. None of it may need Django's settings."""

import gc
import importlib

from django.contrib.auth.hashers import PBKDF2PasswordHasher

from agent.tools.toolbox import all_tools

MODULES = """
anthropic dbos sqlalchemy.dialects.sqlite sqlalchemy.dialects.postgresql psycopg uvicorn django.db.models django.forms
django.template.defaulttags django.db.migrations.executor django.core.handlers.asgi pandas yfinance
genai_prices.data PIL.Image h11 redis.asyncio httpcore2 cryptography.fernet anyio._backends._asyncio seccompy
servestatic.middleware psycopg_pool holidays.financial reports.exports
agent.analyst agent.checking.reading agent.bundles.replay vquant.cli
"""

for name in MODULES.split():
    importlib.import_module(name)
all_tools()
# A password is meant to be slow to check, and most tests that start a server set one.
PBKDF2PasswordHasher.iterations = 1
gc.freeze()
