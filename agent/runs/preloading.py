"""Load in the background what a question would otherwise wait for."""

import threading

from agent.config import Config
from agent.loop.steps import choose_model
from agent.tools.toolbox import all_tools
from sandbox import host


def load_code() -> None:
    def load() -> None:
        choose_model(Config())
        all_tools()

    threading.Thread(target=load, name="warm-up", daemon=True).start()


def start_sandbox() -> None:
    """Called as each run begins, since an idle sandbox is shut down. It starts while the model writes."""
    host.warm_up(for_python=Config().has_model)
