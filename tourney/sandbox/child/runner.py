"""The bot's side of the protocol, for bots written in Python."""

import gc
import io
import operator
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NoReturn

import msgspec

from tourney.bot import Bot
from tourney.games import DEFAULT_GAME, all_games
from tourney.games.registry import OPENSPIEL, load_view_type
from tourney.sandbox.child.loading import exception_to_forfeit, load_class, make_greeting
from tourney.sandbox.child.shims import pickle_name_lookup, seed_generators
from tourney.sandbox.protocol import MAX_OUTPUT, Act, Finish, Hello, Reply, Start, plain_answer

_encode = msgspec.json.Encoder().encode


@cache
def message_decoder(game: str) -> Callable[[bytes], Any]:
    """Return the function that parses the messages of one game."""
    return _decoder(load_view_type(game))


@cache
def _decoder(view: Any) -> Callable[[bytes], Any]:
    return msgspec.json.Decoder(Hello | Start | Act[view] | Finish[view]).decode


def prepare_decoders() -> None:
    """Make the decoder of each installed game, and OpenSpiel's one, before any bot needs it."""
    for game in (*(game.name for game in all_games()), f"{OPENSPIEL}:"):
        message_decoder(game)


class BotRunner:
    """The caller of one Python bot, in its own process or in the referee's."""

    bot: Bot
    """The instance that plays the current game."""

    def __init__(self, directory: Path, entry: str | type[Bot], seeds: bool = True) -> None:
        """Take the folder that the bot is told is its own, and whether to seed global generators.

        An `entry` that is not yet a class is imported from the working folder.
        """
        self.directory, self.entry = directory, entry
        self._seed = seed_generators if seeds else lambda seed: None
        self.call_act: Callable[[Callable[[Any], Any], Any], Any] = operator.call
        """Where a debugger can step in."""

    def load(self) -> tuple[type[Bot], list[str]]:
        """Return the bot's class, and the names of the others in its file."""
        entry = self.entry
        return load_class(os.getcwd(), entry) if isinstance(entry, str) else (entry, [])

    def receive(self, message: Any) -> Any:
        """Return the bot's greeting, its action or None. Raises whatever the bot raises."""
        kind = type(message)
        if kind is Act:
            bot, view = self.bot, message.view
            bot._deadline = message.deadline
            if message.game_time_left is not None:
                bot._reserve = max(0.0, message.game_time_left - self._move_time)
            answer = self.call_act(bot.act, view)
            is_legal = type(answer) is str and answer in view.legal
            return answer if is_legal else plain_answer(answer, view.legal)
        if kind is Hello:
            self._seed(0)  # for chance taken at import
            self._params, (self._cls, others) = message.params, self.load()
            return make_greeting(self._cls, others)
        if kind is Start:
            self._start(message)
        else:
            self.bot._deadline = message.deadline
            self.bot.finish(message.view)
        return None

    def _start(self, start: Start) -> None:
        """Make the instance for one game, whose attributes are ready before its `__init__` runs."""
        seed, self._move_time = int(start.seed, 16), start.move_time
        self._seed(seed ^ 1 << 128)  # they must not be in step with `rng`
        bot = self.bot = self._cls.__new__(self._cls)
        bot.rng, bot.directory = Random(seed), self.directory
        bot.params = {**self._cls.params, **self._params}
        bot._deadline = start.deadline
        if start.game_time is not None:
            bot._reserve = max(0.0, start.game_time - start.move_time)
        self._cls.__init__(bot)


class _PrintStream(io.RawIOBase):
    """A bot's output: sent at once, so that a hang loses none, up to the amount that is kept."""

    room, name = 0, "<stdout>"

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: Any) -> int:
        if self.room > 0:
            self.room -= os.write(2, data[: self.room])
        return len(data)


_prints = _PrintStream()
_stdout = io.TextIOWrapper(_prints, "utf-8", "backslashreplace", newline="\n", write_through=True)


def read_line(pipe: int) -> bytes:
    """Return the line that the referee sends, or exit if it has gone. It sends one at a time."""
    line = b""
    while not line.endswith(b"\n"):
        line += os.read(pipe, 1 << 16) or os._exit(0)
    return line


def serve(directory: Path, entry: str, runner_class: type[BotRunner] = BotRunner) -> NoReturn:
    """Answer the messages on standard input until it is closed."""
    # The protocol moves to descriptors of its own, where no print or `input` can disturb it.
    messages, replies = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = _stdout
    sys.argv, sys.dont_write_bytecode = [entry], True
    home, runner = os.getcwd(), runner_class(directory, entry)
    decode = message_decoder(DEFAULT_GAME)
    vars(sys.modules["__main__"])["__getattr__"] = pickle_name_lookup(home)
    while True:
        message = decode(read_line(messages))
        kind = type(message)
        if kind is Hello or kind is Start:
            _prints.room = MAX_OUTPUT + 1  # one more shows the referee that there was more
        try:
            if kind is Start:
                decode = message_decoder(message.game)
            answer = runner.receive(message)
            reply = answer if kind is Hello else Reply(answer)
        except BaseException as error:
            fault = exception_to_forfeit(error, Path(home))
            reply = Reply(None, fault.kind, fault.reason, fault.traceback)
        if kind is Hello:
            gc.freeze()  # or a collection would walk all that it loaded, inside a move
        os.write(replies, _encode(reply) + b"\n")


def main() -> NoReturn:
    """Run a bot in this fresh interpreter, where processes are not forked."""
    prepare_decoders()  # now, or the bot would be charged for it
    os.write(1, b"\n")  # what fails from here on is the bot's doing
    serve(Path(sys.argv[1]), sys.argv[2])
