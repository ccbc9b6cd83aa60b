"""The bot's side of the protocol, for bots written in Python."""

import io
import os
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import msgspec

from tourney.bot import Bot
from tourney.games import all_games
from tourney.hosting.child.loading import explained, greeting_of, load, plain
from tourney.hosting.protocol import MAX_OUTPUT, Act, Finish, Greeting, Hello, Reply, Start, illegal

_encode = msgspec.json.Encoder().encode


def _decoder(view: Any) -> Callable[[bytes], Any]:
    return msgspec.json.Decoder(Hello | Start | Act[view] | Finish[view]).decode


_DECODERS = {game.name: _decoder(game.view_type) for game in all_games()}


class Guest:
    """One Python bot. Its methods raise whatever the bot raises, or Forfeit."""

    bot: Bot

    def __init__(self, directory: Path, entry: str) -> None:
        self.directory, self.entry = directory, entry

    def hello(self, params: dict[str, Any]) -> Greeting:
        _seed_everything(0)  # for chance taken at import
        self.params = params
        self.cls, others = load(self.directory, self.entry)
        return greeting_of(self.cls, others)

    def start(self, start: Start) -> None:
        seed = int(start.seed, 16)
        _seed_everything(seed ^ 1 << 128)  # not in step with `self.rng`
        self.bot = self.cls._seated(seed, self.params, self.directory, start.deadline)

    def act(self, view: Any, deadline: float) -> str:
        self.bot._deadline = deadline
        action = self.bot.act(view)
        return action if type(action) is str and action in view.legal else as_legal(action, view)

    def finish(self, view: Any, deadline: float) -> None:
        self.bot._deadline = deadline
        self.bot.finish(view)


def as_legal(action: object, view: Any) -> str:
    """A legal action as a plain string, which NumPy's is not. Raises Forfeit for anything else."""
    if isinstance(action, str) and (text := str.__str__(action)) in view.legal:
        return text
    raise illegal(plain(repr(action), 200), view.legal)


def _seed_everything(seed: int) -> None:
    random.seed(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed % 2**32)
    else:
        _NumPySeeder.seed = seed % 2**32
        if _NumPySeeder not in sys.meta_path:
            sys.meta_path.insert(0, _NumPySeeder)


class _NumPySeeder:
    """NumPy loads `numpy.random` on first use, which may be in the middle of a move."""

    seed = 0

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "numpy.random":
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        run = spec.loader.exec_module

        def run_and_seed(module: Any) -> None:
            run(module)
            module.seed(cls.seed)

        spec.loader.exec_module = run_and_seed
        return spec


class _Prints(io.RawIOBase):
    """Sends each print at once, so that a hang loses none, and drops what would not be kept."""

    room = 0

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: Any) -> int:
        if self.room > 0:
            self.room -= os.write(2, data[: self.room])
        return len(data)


def serve(directory: Path, entry: str) -> NoReturn:
    """Answer the messages on standard input until it is closed."""
    # The protocol moves to descriptors of its own, where no print or `input` can disturb it.
    messages, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb", buffering=0)  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    prints = _Prints()
    sys.stdout = sys.stderr = io.TextIOWrapper(
        prints,
        "utf-8",
        "backslashreplace",
        newline="\n",
        write_through=True,
    )
    sys.argv = [entry]
    _answer(messages, replies.write, Guest(directory, entry), prints)
    os._exit(0)


def _answer(
    messages: BinaryIO, send: Callable[[bytes], object], guest: Guest, prints: _Prints
) -> None:
    decode = next(iter(_DECODERS.values()))
    answers: dict[str, bytes] = {}
    for line in messages:
        message = decode(line)
        try:
            if type(message) is Act:
                action = guest.act(message.view, message.deadline)
                if action not in answers:
                    answers[action] = _encode(Reply(action)) + b"\n"
                send(answers[action])
                continue
            reply = Reply()
            if type(message) is Finish:
                guest.finish(message.view, message.deadline)
            else:
                prints.room = MAX_OUTPUT + 1  # one more shows the referee that there was more
                if type(message) is Start:
                    decode = _DECODERS[message.game]
                    guest.start(message)
                else:
                    reply = guest.hello(message.params)
        except BaseException as error:
            fault = explained(error, guest.directory)
            reply = Reply(None, fault.kind, fault.reason, fault.traceback)
        send(_encode(reply) + b"\n")


def main() -> NoReturn:
    """The whole life of a bot's process, where processes are not forked."""
    os.write(1, b"\n")  # what fails from here on is the bot's doing
    serve(Path(sys.argv[1]), sys.argv[2])
