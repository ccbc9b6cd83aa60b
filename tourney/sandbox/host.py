"""Where bots play: the strongest isolation that was asked for and that the machine has."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import Protocol, get_args

from tourney.bots.entrant import Entrant, file_sizes, write_files
from tourney.bots.installed import SLOW, house_name, plugin_paths
from tourney.bots.recipe import explain_missing_program
from tourney.errors import NoSandbox, RunnerFailure, TourneyError
from tourney.log.manifest import Confinement
from tourney.sandbox import scratch
from tourney.sandbox.checks import MachineCheck, Need, Problems
from tourney.sandbox.interpreter import home_variables, own_packages
from tourney.sandbox.players.base import Player
from tourney.sandbox.players.inprocess import InProcessPlayer
from tourney.sandbox.players.process import ProcessPlayer
from tourney.sandbox.process import BotProcess, LaunchSpec
from tourney.sandbox.protocol import Forfeit
from tourney.sandbox.runtimes import find_program, runtime_variables
from tourney.settings import Limits
from tourney.settings.workspace import BOTS, LOGS

CONFINEMENTS = get_args(Confinement)
_NO_SANDBOX = (
    "only Linux has the sandbox, so bots can read and change your files, and use the network"
)


class Launcher(Protocol):
    """What starts bots' processes on this system."""

    root: Path
    problems: Problems

    def launch(self, spec: LaunchSpec, entrant: Entrant) -> BotProcess: ...
    def on_one_core(self) -> AbstractContextManager[None]: ...
    def close(self) -> None: ...


def private_paths(*more: Path) -> list[Path]:
    """Return the paths that no bot may read, even if they lie among the system's libraries."""
    games = own_packages().values()  # a game's package may hold a bot too
    entries = (path for path in plugin_paths() if path.resolve() not in games)
    return [path.resolve() for path in (Path.cwd(), LOGS, BOTS, *entries, *more)]


class Host(AbstractContextManager["Host"]):
    """Makes the players for bots. Raises TourneyError if none could play as `isolation` asks."""

    def __init__(
        self, isolation: str, private: Sequence[Path], trusting: bool = False, hash_seed: int = 0
    ) -> None:
        self.isolation, self.private = isolation, tuple(private)
        self.trusting = trusting
        """Whether the user typed --isolation, and so lets other people's code run as it can."""
        self.confinement: Confinement = "none"
        self._launcher = None if isolation == "none" else self._open_launcher(hash_seed)
        tried = self._launcher.problems if self._launcher else {}
        self.findings = [
            MachineCheck(need, not problem, problem) for need, problem in tried.items()
        ]
        """What was tried at start-up."""
        self.weakness = self._problems("files", "syscalls", "memory")
        """What the isolation should give, and on this machine does not."""
        if self.weakness:
            self.confinement = min(self.confinement, "partial", key=CONFINEMENTS.index)
        if problems := self._problems("read", "write", "clock"):
            self.close()
            raise RunnerFailure(f"No bot can play on this machine: {problems}.")
        if isolation == "sandbox" and self.weakness:
            self.close()
            raise TourneyError(
                f"The isolation is set to sandbox, which this machine lacks: {self.weakness}."
                " To try bots that you trust, add --isolation auto, or take the line"
                ' isolation = "sandbox" out of tourney.toml. To run strangers\' bots,'
                " use Linux 6.2 or later: see docs/getting-the-sandbox.md."
            )

    def _open_launcher(self, hash_seed: int) -> Launcher:
        """Return the sandbox's launcher on Linux, unless plain processes were asked for."""
        if self.isolation != "process" and sys.platform == "linux":
            from tourney.sandbox.linux.forked import ForkLauncher

            self.confinement = "sandbox"
            return ForkLauncher(self.private, hash_seed)
        from tourney.sandbox.portable.spawned import SpawnLauncher

        spawner = SpawnLauncher(hash_seed)
        self.confinement = "process"
        if self.isolation != "process":
            spawner.problems["files"] = _NO_SANDBOX
        return spawner

    def _problems(self, *needs: Need) -> str:
        return "; ".join(f.problem for f in self.findings if f.need in needs and not f.ok)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Kill the bots that are left, and remove their folders."""
        if self._launcher:
            self._launcher.close()

    def require(self, confinement: str) -> None:
        """Raise RunnerFailure if this machine confines bots less than a run asks."""
        if CONFINEMENTS.index(self.confinement) < CONFINEMENTS.index(confinement):
            raise RunnerFailure(
                f"The run has the confinement {confinement}, and this machine gives only"
                f" {self.confinement}: {self.weakness}."
            )

    def check_runs_strangers(self, what: str) -> None:
        """Raise NoSandbox, unless other people's code may run here. `what` names that code."""
        if not self.trusting and self.confinement != "sandbox":
            cause = self.weakness or f"its isolation is set to {self.isolation}"
            error = NoSandbox(f"{what}, which needs the full sandbox, but {cause}.")
            error.add_note(
                "To get the sandbox, use Linux 6.2 or later. docs/getting-the-sandbox.md in"
                " tourney's clone shows how on any computer."
                " If you trust the code with all your own rights, add"
                f" --isolation {self.isolation}."
            )
            raise error

    def check_may_run(self, *entrants: Entrant) -> None:
        """Raise NoSandbox if one of these is other people's code that may not run here."""
        for entrant in entrants:
            if entrant.from_stranger:
                self.check_runs_strangers(
                    f"{entrant.name} was submitted or comes from a run's folder, so it counts as"
                    " other people's code"
                )

    def built(self, entrant: Entrant) -> Entrant:
        """Return the entrant with the files that its build leaves. Raises Forfeit if it fails."""
        self.check_may_run(entrant)
        recipe = entrant.recipe()
        if not recipe or not recipe.build or entrant.built or self._launcher is None:
            return entrant
        from tourney.sandbox.builds import building

        folder = scratch.new_path(self._launcher.root, "build")
        return building.build_bot(entrant, recipe, folder, self._hidden)

    @property
    def _hidden(self) -> Sequence[Path] | None:
        """Return the paths that bots and builds cannot read, or None if they are not confined."""
        return None if self.confinement == "process" else self.private

    def player(self, entrant: Entrant, limits: Limits) -> Player:
        """Return a player for a bot, which loads when it is first needed. Close it when done."""
        self.check_may_run(entrant)
        house = house_name(entrant.origin, entrant.entry)
        # A process would make the games of a quick house bot four times slower.
        is_quick_house_bot = self.isolation == "auto" and house and house not in SLOW
        if is_quick_house_bot or self._launcher is None or entrant.cls:
            return InProcessPlayer(entrant)
        return ProcessPlayer(entrant, limits, lambda: self._launch(entrant, limits))

    @contextmanager
    def table(self, entrants: Sequence[Entrant], limits: Limits) -> Iterator[list[Player]]:
        """Yield the players for one batch, and close them afterwards."""
        with ExitStack() as stack:
            players = [self.player(entrant, limits) for entrant in entrants]
            in_processes = [player for player in players if isinstance(player, ProcessPlayer)]
            stack.callback(in_processes.clear)  # a cycle would keep their temporary files
            if in_processes and self._launcher:
                stack.enter_context(self._launcher.on_one_core())
            for player in in_processes:
                player.table = in_processes
            yield [stack.enter_context(closing(player)) for player in players]

    def _launch(self, entrant: Entrant, limits: Limits) -> BotProcess:
        """Start a bot with two new copies of its files: one to read, and one to work in."""
        assert self._launcher
        entrant, root = self.built(entrant), self._launcher.root
        files, recipe = entrant.files, entrant.recipe()
        if recipe and (reason := explain_missing_program(files, recipe)):
            raise Forfeit("crash", reason)
        problem = self._problems("execute")
        if problem and any(data.startswith(b"\x7fELF") for data in files.values()):
            raise RunnerFailure(f"{entrant.name} cannot play on this machine: {problem}.")
        is_house = house_name(entrant.origin, entrant.entry)
        entry = f"tourney.{entrant.entry}" if is_house else entrant.entry
        directory, home = scratch.new_path(root, "bot"), scratch.new_path(root, "scratch")
        quota = scratch.quota(file_sizes(files))
        spec = LaunchSpec(str(directory), str(home), entry, quota, home_variables(str(home)))
        try:
            for folder in (directory, home):
                write_files(files, folder)
                scratch.reset_modes(folder)
            if recipe:
                program = find_program(recipe.command[0], directory, self._hidden)
                spec.command = [program, *recipe.command[1:]]
                spec.environment |= runtime_variables(limits.memory)
            return self._launcher.launch(spec, entrant)
        except BaseException as error:
            scratch.remove(directory, home)
            if isinstance(error, OSError):
                scratch.raise_if_disk_full(root, str(error))
            raise
