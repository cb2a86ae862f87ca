import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith(("VQUANT_", "ANTHROPIC_", "FMP_", "FRED_"))]:
    del os.environ[name]
for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(name, None)
os.environ["VQUANT_HOME"] = tempfile.mkdtemp(prefix="vquant-tests-")
atexit.register(shutil.rmtree, os.environ["VQUANT_HOME"], ignore_errors=True)

from vquant.settings import *  # noqa: E402, F403

# A file, not memory: runs reach the database from several threads.
DATABASES["default"]["TEST"] = {"NAME": os.path.join(os.environ["VQUANT_HOME"], "test.sqlite3")}  # noqa: F405, PTH118
# Each test client would otherwise list every static file. The tests that fetch one start a real server.
SERVESTATIC_USE_FINDERS = SERVESTATIC_USE_STATIC_ROOT = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
