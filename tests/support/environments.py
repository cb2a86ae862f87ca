"""A virtual environment that borrows this one's libraries, and knows nothing of the checkout."""

import os
import subprocess
import venv

from sandbox.interpreter import package_folders
from tests.support.site import Site


class Environment:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.python = folder / "bin/python"
        (self.packages,) = folder.glob("lib/*/site-packages")
        # Python reads no .pth file in a folder that is named this way, so the editable install stays out.
        (self.packages / "libraries.pth").write_text("\n".join(package_folders()))
        self.variables = {"PYTHONPATH": ""}

    def run(self, *arguments, cwd):
        """Returns what it printed."""
        command = [self.python, "-P", *arguments]
        done = subprocess.run(command, cwd=cwd, env=os.environ | self.variables, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def site(self, home):
        site = Site(home, **self.variables)
        site.interpreter = [self.python]
        return site
