"""Load in the background what the first question would otherwise wait for."""

import threading

from agent.config import Config
from agent.loop.steps import choose_model
from agent.tools.toolbox import all_tools
from sandbox import host


def warm_up() -> None:
    def load() -> None:
        choose_model(Config())
        all_tools()

    host.warm_up()
    threading.Thread(target=load, name="warm-up", daemon=True).start()
