"""The JSON lines between the referee and a bot. Each message gets exactly one reply."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from functools import lru_cache
from numbers import Integral
from typing import Any, Generic, Literal, TypeVar

import msgspec

from tourney.games import game_named
from tourney.games.openspiel import ExtraField, OmittedField
from tourney.games.registry import is_openspiel
from tourney.text import shorten

PROTOCOL = 1
MAX_REPLY = 64 << 10  # bytes
MAX_OUTPUT = 8 << 10  # bytes of a bot's prints that are kept for one game

_HINTS = {  # by how Python writes the answer
    "None": " Does act lack a `return`?",
    r"\d+": " Return the action itself, and not its place in view.legal.",
    r"[\[({].*": " Return one action, and not a collection of them.",
}

V = TypeVar("V")
ParamType = Literal["bool", "int", "float", "str", "list", "dict"]


class Forfeit(Exception):
    """A bot's fault. The reason may quote the bot, so it is not safe to print as it is."""

    def __init__(self, kind: Any, reason: str, traceback: str = "") -> None:
        super().__init__(reason)
        self.kind, self.reason, self.traceback = kind, reason, traceback


class Hello(msgspec.Struct, tag="hello"):
    """The first message. Its reply is a Greeting."""

    protocol: int
    params: dict[str, Any]


class Start(msgspec.Struct, tag="start", omit_defaults=True):
    """A game begins. The reply is {}."""

    game: str
    seat: int
    players: int
    options: dict[str, Any]
    seed: str
    move_time: float
    deadline: float  # the reading of the bot's own CPU clock at which it times out
    game_time: float | None = None  # the CPU seconds for the whole game, if they are limited


class Act(msgspec.Struct, Generic[V], tag="act", omit_defaults=True, gc=False):
    """A decision. The reply's action is one of the view's legal actions."""

    view: V
    deadline: float
    game_time_left: float | None = None


class Finish(msgspec.Struct, Generic[V], tag="finish", gc=False):
    """The game is over. The reply is {}."""

    view: V
    deadline: float


class Reply(msgspec.Struct, omit_defaults=True, gc=False):
    """Any reply. A bot can report its own error instead of answering."""

    action: str | int | None = None
    fault: Literal["crash", "illegal", "memory"] | None = None
    reason: str = ""
    traceback: str = ""


class Greeting(Reply, omit_defaults=True):
    """The reply to `hello`. Empty `games` or `players` mean all of them."""

    protocol: int | None = None
    games: tuple[str, ...] = ()
    players: tuple[int, ...] = ()
    description: str = ""
    params: tuple[str, ...] = ()  # the names of those that it takes, if it says
    param_types: dict[str, ParamType] = {}  # of their defaults
    bot_class: str = ""  # the Python class that plays
    other_classes: tuple[str, ...] = ()  # those in the same file that could have
    needs_sample: bool = False  # whether it plays only games whose views have `sample`
    needs_openspiel: bool = False  # whether it plays only OpenSpiel's games
    extra_fields: tuple[ExtraField, ...] = ()  # of OpenSpiel's views, which it wants filled
    omitted_fields: tuple[OmittedField, ...] = ()  # and those that it does not read

    def plays(self, game: str, players: int, options: Mapping[str, Any] | None = None) -> bool:
        """Return whether the bot plays this game at this size of table."""
        rules = game_named(game)
        if self.needs_openspiel and not is_openspiel(game):
            return False
        if self.needs_sample and not rules.can_sample(rules.settle_options(options or {})):
            return False
        return game in (self.games or [game]) and players in (self.players or [players])


Message = Hello | Start | Act[Any] | Finish[Any]
_decode_greeting = msgspec.json.Decoder(Greeting).decode
_decode_reply = msgspec.json.Decoder(Reply).decode
_DUE: dict[type, str] = {
    Hello: f'a greeting such as {{"protocol": {PROTOCOL}}}',
    Act: 'a reply such as {"action": "roll"}',
}


class Malformed(Forfeit):
    """A line that is no reply. What follows it cannot be trusted to be in step."""


@lru_cache(128)  # a bot gives the same few replies again and again
def parse_reply(line: bytes, kind: type[Message]) -> Greeting | str | int | None:
    """Return the greeting, the action or the nothing that answers a message of this `kind`.

    Raises Forfeit if the line is anything else, or reports a fault.
    """
    if len(line.removesuffix(b"\n")) > MAX_REPLY:
        start = line[:60].decode(errors="replace")
        raise Malformed("illegal", f"Its reply is over {MAX_REPLY >> 10} KB long: {start!r}...")
    decode: Any = _decode_greeting if kind is Hello else _decode_reply
    try:
        reply: Greeting = decode(line.removeprefix(BOM_UTF8))
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        cause = f" ({shorten(str(error), 200)})" if type(error) is msgspec.ValidationError else ""
        raise _malformed(line, kind, cause) from None
    if reply.fault:
        reason = shorten(reply.reason, 1000) or "It gave no reason."
        raise Forfeit(reply.fault, reason, reply.traceback[-8000:])
    if kind is not Hello and (reply.action is not None) == (kind is Act):
        return reply.action
    if kind is not Hello or reply.protocol is None:
        raise _malformed(line, kind)
    if reply.protocol != PROTOCOL:
        raise Forfeit("crash", f"It speaks protocol {reply.protocol}, and tourney {PROTOCOL}.")
    return reply


def _malformed(line: bytes, kind: type[Message], cause: str = "") -> Malformed:
    shown = shorten(line.decode(errors="replace").rstrip("\r\n"), 200)
    return Malformed(
        "illegal",
        f"It wrote the line {shown!r} where {_DUE.get(kind, 'the reply {}')} was due{cause}."
        " Standard output is for replies; print to standard error.",
    )


def schema_for(view_type: type) -> dict[str, Any]:
    """Return the JSON Schema of the messages to a bot. Its `$defs` describe the replies too."""
    view: Any = view_type
    (messages, *_), definitions = msgspec.json.schema_components(
        [Hello | Start | Act[view] | Finish[view], Greeting, Reply]
    )
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"A message to a bot, in protocol {PROTOCOL}",
        "anyOf": messages["anyOf"],
        "$defs": definitions,
    }


def not_started(error: OSError) -> Forfeit:
    """Return the fault for a bot whose command could not be run."""
    return Forfeit(
        "crash",
        f"Its command did not start: {error.strerror}."
        " A compiled program must be built for this machine's system and processor.",
    )


def plain_answer(answer: object, legal: tuple[str, ...]) -> str | int:
    """Return a Python bot's answer as a reply would carry it. Raises Forfeit if none can."""
    if isinstance(answer, str):
        text = str.__str__(answer)  # NumPy's strings are a subclass
        if text in legal or (text.isascii() and len(text) < 1000):
            return text
    elif type(answer) is not bool and isinstance(answer, Integral) and abs(int(answer)) < 1 << 63:
        return int(answer)
    raise illegal(answer, legal)


def illegal(answer: object, legal: tuple[str, ...], numbers: tuple[int, ...] = ()) -> Forfeit:
    """Return the fault for an answer that is no legal action. Only OpenSpiel's have `numbers`."""
    shown = shorten(repr(answer), 200).encode(errors="backslashreplace").decode()
    hint = next((hint for pattern, hint in _HINTS.items() if re.fullmatch(pattern, shown)), "")
    if numbers and type(answer) is int:
        hint = f" Their numbers were: {', '.join(map(str, numbers))}."
    reason = f"It answered {shown}. The legal actions were: {', '.join(legal)}.{hint}"
    return Forfeit("illegal", reason)
