"""The names that the model's code starts with."""

from __future__ import annotations

import importlib
import sys
from functools import cached_property
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from sandbox import packages
from sandbox.inside.imports import Importable
from sandbox.inside.link import DataError, Link, Market

# These do not import their own submodules, so even once loaded they need the stand-in.
BARE_PACKAGES = ("sandbox.quant", "statsmodels")


class OnFirstUse(ModuleType):
    """Stands for a module, or a class or function in one, and imports it when it is first used.

    It is a module itself because Numba compiles `numba.prange` only then.
    """

    def __init__(self, target: str) -> None:
        self._target = target  # ModuleType's own set-up is left out, so that __name__ and the like are looked up too.

    @cached_property
    def _loaded(self) -> Any:
        module_name, _, attribute = self._target.partition(":")
        module = importlib.import_module(module_name)
        return getattr(module, attribute) if attribute else module

    def __getattr__(self, name: str) -> Any:
        loaded = self._loaded
        if not hasattr(loaded, name) and hasattr(loaded, "__path__") and find_spec(f"{self._target}.{name}"):
            return importlib.import_module(f"{self._target}.{name}")
        return getattr(loaded, name)

    def __call__(self, *positional: Any, **named: Any) -> Any:
        return self._loaded(*positional, **named)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self._loaded)

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[Any, ...]:
        return (self._loaded,)

    def __reduce__(self) -> tuple[Any, ...]:
        return OnFirstUse, (self._target,)

    def __dir__(self) -> list[str]:
        return dir(self._loaded)

    def __repr__(self) -> str:
        return f"<{self._target}, loaded on first use>"


def build_namespace(link: Link, context: dict[str, Any]) -> ModuleType:
    module = ModuleType("__main__")
    namespace = vars(module)
    for names in (*packages.installed().values(), packages.HELPERS):
        for name, target in names.items():
            ready = target in sys.modules and target not in BARE_PACKAGES
            namespace[name] = sys.modules[target] if ready else OnFirstUse(target)
    namespace.update(market=Market(link), evidence=link.evidence, DataError=DataError, context=context)
    sys.meta_path.insert(0, Importable({name: namespace[name] for name in ("quant", "market")}))
    namespace.update(context)
    return module
