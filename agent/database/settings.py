"""Settings that an admin saves in the browser. They are in the database, with keys encrypted, for every process."""

from __future__ import annotations

import base64
import contextlib
import logging
import threading
import time
from collections.abc import Mapping

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.db import Error, transaction
from django.utils.crypto import salted_hmac

from agent import saved_settings
from agent.database.threads import db_blocking
from agent.models import Installation, SavedSetting

logger = logging.getLogger(__name__)
POLL_SECONDS = 1
UNREADABLE = (
    "The saved {name} cannot be read, because the site's secret key has changed, so it is not used. "
    "Enter it again under Dashboard, Settings, or put back the earlier VQUANT_SECRET_KEY."
)
# Without it, a slow reader could replace newer values with the older ones that it had read.
_loading = threading.Lock()


def save(values: Mapping[str, str]) -> None:
    """An empty value removes the setting."""
    with transaction.atomic():
        for name, value in values.items():
            if not value:
                SavedSetting.objects.filter(name=name).delete()
                continue
            stored = _cipher().encrypt(value.encode()).decode() if name in saved_settings.KEYS else value
            SavedSetting.objects.update_or_create(name=name, defaults={"value": stored})
    transaction.on_commit(load)


def load() -> dict[str, str]:
    """Bring this process up to date. Returns a message for each key that cannot be decrypted, by its name."""
    with _loading:
        values, faults = dict(SavedSetting.objects.values_list("name", "value")), {}
        for name in values.keys() & saved_settings.KEYS:
            try:
                values[name] = _cipher().decrypt(values[name]).decode()
            except InvalidToken:
                del values[name]
                if not saved_settings.overriding_variable(name):
                    faults[name] = UNREADABLE.format(name=name)
        saved_settings.replace(values)
    return faults


def follow() -> None:
    """Load now, and again whenever any process saves. While the database is away, the last values stand."""
    seen = None

    def load_if_changed() -> None:
        nonlocal seen
        changes = dict(SavedSetting.objects.values_list("name", "changed_at"))
        if changes != seen:
            for fault in load().values():
                logger.warning(fault)
            seen = changes

    def poll() -> None:
        while True:
            time.sleep(POLL_SECONDS)
            with contextlib.suppress(Error):
                db_blocking(load_if_changed)

    db_blocking(load_if_changed)
    threading.Thread(target=poll, name="settings-check", daemon=True).start()


def _cipher() -> Fernet:
    # A command on another machine may have generated a secret key of its own, and not yet taken the shared one.
    shared = Installation.objects.first() if settings.SECRET_KEY_FILE else None
    secret = shared.secret_key if shared else settings.SECRET_KEY
    return Fernet(base64.urlsafe_b64encode(salted_hmac("saved-keys", "", secret, algorithm="sha256").digest()))
