"""A real small disk: a tmpfs in a mount namespace of its own."""

import contextlib
import shutil
import subprocess
from pathlib import Path

from tests.support.shared import skip_outside_ci


class SmallDisk:
    """Commands that start with `wrapper` see it at `folder`. This process sees it at `path`."""

    def __init__(self, folder, megabytes):
        mount = f'mount -t tmpfs -o size={megabytes}m small "$0" && echo mounted && exec cat'
        command = ["unshare", "-Urm", "sh", "-c", mount, folder]
        self.holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self.holder.stdout.readline():
            skip_outside_ci("needs user namespaces, to mount a small disk")
        self.wrapper = ["nsenter", "-t", str(self.holder.pid), "-U", "-m", "--preserve-credentials"]
        self.path = Path(f"/proc/{self.holder.pid}/root{folder}")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.holder.communicate()

    @property
    def free(self):
        return shutil.disk_usage(self.path).free

    def fill(self):
        with contextlib.suppress(OSError), (self.path / "filler").open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(2**20))

    def empty(self):
        (self.path / "filler").unlink()
