"""Checking entries and filing them under `bots/`."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Literal

import msgspec

from tourney.entrants.discovery import BOTS, check_fileable, find_all, local_name, local_paths
from tourney.entrants.entrant import RECIPE, Entrant, check_name, write_files
from tourney.entrants.intake import Arrival, arrivals
from tourney.entrants.sources import entrant_at
from tourney.errors import TourneyError
from tourney.hosting.host import Host
from tourney.runs.record import line_of
from tourney.settings import Config
from tourney.text import counted
from tourney.workflows.check import Examiner

LEDGER = BOTS / "submissions.jsonl"
REPLACED = BOTS / ".replaced"


class Receipt(msgspec.Struct):
    source: str
    bot: str | None
    status: Literal["accepted", "unchanged", "refused"]
    reason: str = ""
    """Why it was refused or, if it was accepted, a warning."""
    hash: str | None = None
    path: str | None = None
    replaced: str | None = None
    """Where the old version is kept."""
    time: str | None = None


def gather(sources: Sequence[Path], name: str | None) -> list[Arrival]:
    for source in sources:
        if not source.exists():
            raise TourneyError(f"There is no file or folder {source}.")
    found = [arrival for source in sources for arrival in arrivals(source)]
    if name is None:
        return found
    check_name(name)
    if len(found) > 1:
        raise TourneyError(
            f"--name names one entry, and there are {counted(len(found), 'entry', 'entries')} here."
        )
    return [
        arrival._replace(entrant=arrival.entrant and arrival.entrant.named(name))
        for arrival in found
    ]


class Clerk:
    def __init__(self, host: Host, config: Config, replace: bool, dry_run: bool) -> None:
        self.host, self.config, self.replace, self.dry_run = host, config, replace, dry_run

    def take(self, found: Sequence[Arrival]) -> Iterator[Receipt]:
        versions = {(entrant.name, entrant.hash) for _, entrant, _ in found if entrant}
        claims = Counter(name.casefold() for name, _ in versions)
        for source, entrant, problem in found:
            if entrant is None:
                yield Receipt(source, None, "refused", problem)
                continue
            try:
                if claims[entrant.name.casefold()] > 1:
                    raise TourneyError(
                        "Another of these entries has the same name."
                        " Unpack them if they are zipped, and submit each with its own --name."
                    )
                yield self._take(source, entrant)
            except TourneyError as error:
                yield Receipt(source, entrant.name, "refused", str(error), entrant.hash)

    def _take(self, source: str, entrant: Entrant) -> Receipt:
        check_fileable(entrant.name)
        old = _holder(entrant.name)
        in_place = old is not None and old.resolve() == Path(source).resolve()
        with suppress(TourneyError):  # an old version that cannot be read is simply not the same
            if old and not in_place and entrant_at(old).hash == entrant.hash:
                return Receipt(source, entrant.name, "unchanged", "", entrant.hash, old.as_posix())
        if old and not in_place and not self.replace:
            raise TourneyError(
                f"{old} is a different bot of that name. Give --replace, or another --name."
            )
        checkup = Examiner(self.host, entrant, source, self.config).examine()
        reasons = " ".join(problem.reason for problem in checkup.problems[:1])
        if obstacle := checkup.obstacle():
            raise TourneyError(obstacle.reason)
        entrant = _as_filed(entrant)
        if old and in_place:
            return Receipt(source, entrant.name, "unchanged", reasons, entrant.hash, old.as_posix())
        receipt = Receipt(
            source, entrant.name, "accepted", reasons, entrant.hash, _place(entrant).as_posix()
        )
        if not self.dry_run:
            _file(entrant, old, receipt)
        return receipt


def _holder(name: str) -> Path | None:
    """The entry in `bots/` that has this name. Raises TourneyError if it is another's."""
    paths = [path for path in local_paths().get(name.casefold(), []) if path.suffix != ".zip"]
    for path in paths:
        if local_name(path) != name or len(paths) > 1:
            raise TourneyError(f"Its name clashes with {path}. Say which --name it is to have.")
    for find in find_all() if not paths else ():
        if find.name.casefold() == name.casefold() and not find.origin.endswith(".zip"):
            raise TourneyError(
                f"That is the name of an installed bot ({find.origin}). Give another --name."
            )
    return paths[0] if paths else None


def _as_filed(entrant: Entrant) -> Entrant:
    """A lone file takes the bot's name. In a folder no file is renamed, as others may import it."""
    if len(entrant.files) > 1 or entrant.entry == RECIPE:
        return entrant
    entry = f"{entrant.name}.py"
    return msgspec.structs.replace(
        entrant, entry=entry, files={entry: entrant.files[entrant.entry]}
    )


def _place(entrant: Entrant) -> Path:
    return BOTS / (entrant.entry if list(entrant.files) == [f"{entrant.name}.py"] else entrant.name)


def _file(entrant: Entrant, old: Path | None, receipt: Receipt) -> None:
    BOTS.mkdir(exist_ok=True)
    place = _place(entrant)
    with tempfile.TemporaryDirectory(prefix=".", dir=BOTS) as draft:
        write_files(entrant.files, Path(draft, entrant.name))
        if old:
            shelves = (REPLACED / f"{entrant.name}-{number}" for number in count(1))
            shelf = next(shelf for shelf in shelves if not shelf.exists())
            shelf.mkdir(parents=True)
            receipt.replaced = Path(shutil.move(old, shelf)).as_posix()
        Path(draft, entrant.name, *([entrant.entry] if place.suffix else [])).rename(place)
    receipt.time = datetime.now(UTC).isoformat(timespec="seconds")
    with LEDGER.open("ab") as ledger:
        ledger.write(line_of(receipt))
