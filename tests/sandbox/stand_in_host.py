"""A host process for tests, of any user: `python stand_in_host.py LEVEL USER_ID FOLDER`.

Reads one request a line, and prints each reply when its job ends. On SIGUSR1, creates FOLDER/signalled.
"""

import json
import os
import signal
import sys
import threading
from pathlib import Path

from sandbox import interpreter
from sandbox.config import SandboxConfig
from sandbox.host import Sandbox

PR_SET_DUMPABLE = 4


def become(user, folder):
    """Leave root, in a private mount namespace in which private folders above the libraries can be crossed."""
    from sandbox.linux import libc, namespaces, paths

    libc.call("unshare", namespaces.NEW_MOUNTS)
    libc.call("mount", None, "/", None, namespaces.RECURSIVE | namespaces.PRIVATE, None)
    needed = [Path(sys.base_prefix), Path(sys.prefix), interpreter.PACKAGE, *paths.libraries(), folder]
    os.umask(0o022)
    for private in sorted({above for path in needed for above in path.parents if not above.stat().st_mode & 0o001}):
        inside = {private / path.relative_to(private).parts[0] for path in needed if private in path.parents}
        held = {path: os.open(path, os.O_PATH) for path in inside}
        libc.call("mount", "tmpfs", private, "tmpfs", 0, "mode=755")
        for path, descriptor in held.items():
            path.mkdir()
            libc.call("mount", f"/proc/self/fd/{descriptor}", path, None, namespaces.BIND | namespaces.RECURSIVE, None)
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    libc.prctl(PR_SET_DUMPABLE, 1)  # As it is in a process that the user started.


def main(level, user, folder):
    if int(user) != os.geteuid():
        become(int(user), Path(folder))
    signal.signal(signal.SIGUSR1, lambda *_: Path(folder, "signalled").touch())
    sandbox = Sandbox(level, SandboxConfig())

    def answer(request):
        reply = sandbox.submit(request, request.pop("timeout"))
        print(json.dumps({"result": reply.result, "error": reply.error, "output": reply.output}), flush=True)

    for line in sys.stdin:
        threading.Thread(target=answer, args=[json.loads(line)], daemon=True).start()
    sandbox.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
