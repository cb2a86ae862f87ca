"""Hooks into the job's imports, which cost nothing until the code makes one."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


class Importable:
    """Lets `import NAME` give an object that is not a module of that name."""

    def __init__(self, objects: dict[str, Any]) -> None:
        self._objects = objects

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._objects else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = self._objects[module.__name__]


class AfterImport:
    def __init__(self, name: str, adjust: Callable[[Any], None]) -> None:
        self._name = name
        self._adjust = adjust

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == self._name else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_adjust(module: ModuleType) -> None:
            execute(module)
            self._adjust(module)

        spec.loader.exec_module = execute_and_adjust  # type: ignore[method-assign]
        return spec


def after_import(name: str, adjust: Callable[[Any], None]) -> None:
    if name in sys.modules:
        adjust(sys.modules[name])
    else:
        sys.meta_path.insert(0, AfterImport(name, adjust))
