"""One game in the log."""

from collections.abc import Mapping
from typing import Annotated, Final, Literal, NamedTuple

import msgspec

from tourney.errors import TourneyError
from tourney.games import Game, game_named
from tourney.games.forfeits import FORFEIT_RULE
from tourney.games.registry import GamePlugin, is_openspiel, registrations
from tourney.games.scoring import Scoring, scoring_for
from tourney.text import join_words, shorten

FORMAT: Final = 1

FaultKind = Literal["crash", "illegal", "timeout", "memory", "benched"]
Number = Annotated[int, msgspec.Meta(ge=1, le=1 << 53)]
Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 53)]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]


class Fault(msgspec.Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """A seat's forfeit. `move` is how many moves came before it."""

    seat: Count
    kind: FaultKind
    move: Count


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """One game, with all that it takes to play it again."""

    format: Literal[1]
    id: Number
    round: Number
    game: str
    rules: int
    options: Mapping[str, bool | int | float | str]
    deal: str
    seats: tuple[Name, ...]
    moves: tuple[tuple[int, str], ...]
    scores: tuple[int | float, ...]
    ranks: tuple[int, ...]
    faults: tuple[Fault, ...]
    forfeit_rule: Number = 1
    """The version of the forfeit rule. Only a game of payoffs with a fault has a later one."""

    def check(self) -> None:
        """Refuse what no part of tourney could use. Whether the game is honest is for `verify`."""
        game = installed_game(self.game)
        check_version("rules", self.rules, game.rules_version)
        check_version("forfeit rule", self.forfeit_rule, FORFEIT_RULE)
        seats, scores, ranks = len(self.seats), len(self.scores), len(self.ranks)
        if seats not in game.seats or not seats == scores == ranks:
            raise TourneyError(
                f"game {self.id} has {seats} seats, {scores} scores and {ranks} ranks;"
                f" it needs {join_words(game.seats, 'or')} of each"
            )

    def depends_on_forfeit_rule(self) -> bool:
        """Return whether the versions of the forfeit rule would end this game differently."""
        return bool(self.faults and self.scoring().bounds)

    def count_moves(self, seat: int) -> int:
        """Return how many moves a seat made, without those of its stand-in."""
        fault = self.fault_by(self.seats[seat])  # a partner's fault brings in a stand-in too
        return [mover for mover, _ in self.moves[: fault.move if fault else None]].count(seat)

    def fault_of(self, seat: int) -> Fault | None:
        """Return the fault of a seat, if it has one."""
        return next((fault for fault in self.faults if fault.seat == seat), None)

    def fault_by(self, bot: str) -> Fault | None:
        """Return the first fault in any of the seats of `bot`, if there is one."""
        seats = [seat for seat, name in enumerate(self.seats) if name == bot]
        return next((fault for fault in self.faults if fault.seat in seats), None)

    def winner(self) -> str | None:
        """Return the bot that came first alone, if one did."""
        first = {bot for bot, rank in zip(self.seats, self.ranks, strict=True) if rank == 1}
        return first.pop() if len(first) == 1 else None

    def scoring(self) -> Scoring:
        """Return the game's sides, and the bounds of its payoffs if it has any."""
        return scoring_for(game_named(self.game), len(self.seats), self.options)

    def share(self, bot: str) -> float:
        """Return what the game was worth to a bot, from 0 to 1. Its score is the mean of these."""
        return self.scoring().share(self, self.seats.index(bot))


class Played(NamedTuple):
    """A game as its two lines in a run's files."""

    id: int
    record: bytes
    evidence: bytes

    def read_record(self) -> Record:
        return msgspec.json.decode(self.record, type=Record)

    def read_evidence(self) -> "Evidence":
        return msgspec.json.decode(self.evidence, type=Evidence)


def check_version(part: str, found: int, known: int) -> None:
    """Raise TourneyError unless `found` is a version of `part` from 1 to `known`."""
    if not 1 <= found <= known:
        raise TourneyError(
            f"This log uses version {found} of the {part}, and this tourney"
            f" knows up to version {known}. Upgrade tourney."
        )


def installed_game(name: str, plugin: GamePlugin | None = None) -> type[Game]:
    """Return the game that a log names, which must be spelt exactly."""
    if name in registrations() or (is_openspiel(name) and game_named(name).name == name):
        return game_named(name)
    needed = shorten(f"{plugin.name}, version {plugin.version}," if plugin else "that has it", 100)
    raise TourneyError(
        f"its game, {shorten(name, 40)}, is not installed. Install the plugin {needed} beside"
        " tourney."
    )


_encode = msgspec.json.Encoder().encode


def encode_line(document: msgspec.Struct) -> bytes:
    """Return the one spelling in which a document is written, and which the digest covers."""
    return _encode(document) + b"\n"


def format_json(document: object) -> bytes:
    """Return `document` as JSON for people to read."""
    return msgspec.json.format(_encode(document), indent=2) + b"\n"


class SeatEvidence(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """What one seat's bot did in one game."""

    times: list[Count] = []
    """The microseconds of CPU time for each decision that was put to it."""
    start_time: Count = 0
    """The microseconds that it took to start the game, if the run has `--game-time`."""
    output: list[tuple[Count, str]] = []
    """What it printed, and during which of its decisions: from 1, with 0 for its start."""
    reason: str = ""
    """What went wrong, if anything did."""
    traceback: str = ""
    reproduce: str = ""
    """The command that shows it going wrong."""

    def spent(self, decisions: int | None = None) -> float:
        """Return the CPU seconds of the bot's start and its first `decisions`, or of all."""
        return (self.start_time + sum(self.times[:decisions])) / 1e6

    def printed(self, decision: int | None = None) -> str:
        """Return what the bot printed during one decision, or during the whole game."""
        return "".join(text for when, text in self.output if decision in (None, when))


class Evidence(msgspec.Struct, forbid_unknown_fields=True):
    """What the bots did in one game, beyond their moves."""

    id: Number
    seats: list[SeatEvidence]
    """Empty for a game that was copied from a run that had no evidence of it."""

    def fits(self, record: Record) -> bool:
        """Return whether this has the id and the number of seats of `record`."""
        return self.id == record.id and len(self.seats) == len(record.seats)
