"""Acting on a library once a bot has imported it, which may be in the middle of a move."""

import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from typing import Any

_ACTIONS: dict[str, Callable[[Any], None]] = {}


def after_import(name: str, action: Callable[[Any], None]) -> None:
    """Call `action` with the module: now if it is loaded, and otherwise as soon as it is."""
    if name in sys.modules:
        action(sys.modules[name])
        return
    _ACTIONS[name] = action
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        spec: Any = PathFinder.find_spec(name, path) if name in _ACTIONS else None
        if spec is None or spec.loader is None:
            return None
        run = spec.loader.exec_module

        def run_and_act(module: Any) -> None:
            run(module)
            _ACTIONS[name](module)

        spec.loader.exec_module = run_and_act
        return spec
