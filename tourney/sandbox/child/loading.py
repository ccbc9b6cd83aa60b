"""Importing a Python bot, and telling its author what went wrong. This runs the bot's code."""

import errno
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, get_args

from tourney.bot import Bot
from tourney.errors import TourneyError
from tourney.games import MAX_SEATS, game_named
from tourney.games.openspiel import ExtraField, OmittedField
from tourney.sandbox.hints import describe_exception, with_hint
from tourney.sandbox.protocol import PROTOCOL, Forfeit, Greeting
from tourney.text import join_words, shorten

_OMITTABLE = [field for field in get_args(OmittedField) if field != "history"]  # `sample` needs it


def load_class(directory: str, entry: str) -> tuple[type[Bot], list[str]]:
    """Import a bot, and return the class that plays and the names of its other Bot classes.

    Raises Forfeit if there is not exactly one usable class, and whatever the import raises.
    """
    place, _, name = entry.partition(":")
    # A lone file named like a library must not hide that library.
    if not place.endswith(".py") or len(os.listdir(directory)) > 1:
        sys.path.insert(0, directory)
    module = _import_file(directory, place) if place.endswith(".py") else import_module(place)
    agent = getattr(sys.modules.get("pyspiel"), "Bot", Bot)  # OpenSpiel's own kind of bot
    if name:
        named: Any = getattr(module, name, None)
        found = [named] if _derives(named, (Bot, agent)) else []
    else:
        found = _bot_classes(module, Bot) or _bot_classes(module, agent)
    cls = _only_class(found, place, name)
    others = (other for other in found if other is not cls and not inspect.isabstract(other))
    names = sorted(other.__name__ for other in others)
    if not issubclass(cls, Bot):
        from tourney.games.openspiel.agents import wrap_agent

        cls = wrap_agent(cls)
    return cls, names


def _import_file(directory: str, name: str) -> ModuleType:
    """Import a bot's file as the module `bot`."""
    path = os.path.normpath(os.path.join(directory, name))
    # As a package, so that `from . import helper` works as well as `import helper`.
    spec = spec_from_file_location("bot", path, submodule_search_locations=[os.path.dirname(path)])
    assert spec
    assert spec.loader
    module = sys.modules["bot"] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _derives(item: object, base: Any) -> bool:
    return isinstance(item, type) and issubclass(item, base)


def _bot_classes(module: ModuleType, base: Any) -> list[Any]:
    """Return the Bot classes that a module defines or, if it has none, those that it imports."""
    bots = {item for item in vars(module).values() if _derives(item, base)}
    own = [cls for cls in bots if cls.__module__ == module.__name__]
    return own or [cls for cls in bots if not cls.__module__.startswith(("tourney.", "pyspiel"))]


def _only_class(found: list[Any], place: str, name: str) -> Any:
    """Return the one class from which no other derives. Raise Forfeit if there is not just one."""
    leaves = [cls for cls in found if not any(cls in other.__mro__[1:] for other in found)]
    usable = [cls for cls in leaves if not inspect.isabstract(cls)]
    if len(usable) == 1:
        return usable[0]
    if names := sorted(cls.__name__ for cls in usable):
        problem = f"{place} has several Bot classes: {join_words(names)}."
        raise Forfeit("crash", f"{problem} Keep one, or name one as {place}:{names[0]}.")
    if leaves:
        missing = join_words(sorted(leaves[0].__abstractmethods__))
        problem = f"{leaves[0].__name__} has no method {missing}."
        raise Forfeit("crash", f"{problem} Add `def act(self, view):`.")
    problem = f"{place} has no Bot class" + (f" named {name}." if name else ".")
    raise Forfeit("crash", f"{problem} Write `class MyBot(tourney.Bot):` with an `act`.")


def make_greeting(cls: type[Bot], others: Sequence[str] = ()) -> Greeting:
    """Return what a bot's class says of itself. Raise Forfeit if that is wrong."""
    try:
        games = tuple(game_named(str(name)).name for name in _as_tuple(cls.games))
    except TourneyError as error:
        raise Forfeit("crash", f"{cls.__name__}.games is wrong. {error}") from None
    defaults = {_json_safe(str(key), 100): value for key, value in dict(cls.params).items()}
    return Greeting(
        protocol=PROTOCOL,
        games=games,
        players=_declared(cls, "players", range(2, MAX_SEATS + 1)),
        description=_json_safe((cls.__doc__ or "").strip().partition("\n")[0], 200),
        params=tuple(defaults),
        param_types={key: kind for key in defaults if (kind := _param_type(defaults[key]))},
        bot_class=_json_safe(cls.__name__, 100),
        other_classes=tuple(_json_safe(name, 100) for name in others[:20]),
        needs_sample=bool(cls.needs_sample),
        needs_openspiel=hasattr(cls, "_openspiel_agent"),
        extra_fields=_declared(cls, "extra_fields", get_args(ExtraField)),
        omitted_fields=_declared(cls, "omitted_fields", _OMITTABLE),
    )


def _declared(cls: type[Bot], attribute: str, allowed: Sequence[Any]) -> tuple[Any, ...]:
    """Return a class's attribute as a tuple. Raise Forfeit if it holds what is not `allowed`."""
    for value in (values := _as_tuple(getattr(cls, attribute))):
        if value not in allowed or type(value) is not type(allowed[0]):
            problem = f"{cls.__name__}.{attribute} is wrong."
            raise Forfeit("crash", f"{problem} It can have {join_words(allowed)}, not {value!r}.")
    return values


def _as_tuple(value: Any) -> tuple[Any, ...]:
    """Return the value as a tuple, since `("trash")` is a common slip for `("trash",)`."""
    return (value,) if isinstance(value, str | int) else tuple(value or ())


def _param_type(default: object) -> Any:
    value = list(default) if isinstance(default, tuple) else default
    kinds = bool, int, float, str, list, dict  # a bool is an int too
    return next((kind.__name__ for kind in kinds if isinstance(value, kind)), None)


def exception_to_forfeit(
    error: BaseException,
    directory: Path,
    rename_own_file: Callable[[str], str | None] | None = None,
) -> Forfeit:
    """Return a bot's exception as its fault, with the traceback cut to the author's own code.

    That is the code in `directory`, or else the files to which `rename_own_file` gives a name.
    """
    if isinstance(error, Forfeit):
        return error
    report = traceback.TracebackException.from_exception(error)
    _keep_frames(
        report, rename_own_file or (lambda file: file if file.startswith(str(directory)) else None)
    )
    if isinstance(error, SyntaxError) and error.lineno:
        summary = f"{type(error).__name__}: {error.msg} ({error.filename}, line {error.lineno})"
    else:
        summary = shorten(next(report.format_exception_only()).strip(), 500)
        if report.stack:
            summary += f" ({report.stack[-1].filename}, line {report.stack[-1].lineno})"

    def relative(text: str) -> str:
        return _json_safe(text.replace(f"{directory / '_'}"[:-1], ""), 8000)

    out_of_memory = isinstance(error, MemoryError) or getattr(error, "errno", 0) == errno.ENOMEM
    kind = "memory" if out_of_memory else "crash"
    reason = with_hint(f"{summary}.", describe_exception(error, directory))
    return Forfeit(kind, relative(reason), relative("".join(report.format())[-8000:]))


def _keep_frames(
    report: traceback.TracebackException, rename_own_file: Callable[[str], str | None]
) -> None:
    """Drop each frame that is not the author's, from chained exceptions too."""
    waiting = [report]
    while waiting:
        part = waiting.pop()
        for frame in part.stack:
            frame.filename = rename_own_file(frame.filename) or ""
        part.stack[:] = [frame for frame in part.stack if frame.filename]
        waiting += [other for other in (part.__cause__, part.__context__) if other]


def _json_safe(text: str, limit: int) -> str:
    """Return the text shortened to `limit`, and without lone surrogates, which JSON cannot hold."""
    return shorten(text, limit).encode(errors="backslashreplace").decode()
