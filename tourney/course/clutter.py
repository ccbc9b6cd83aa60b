"""What lies in an author's folder and is no part of a bot."""

import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress

from pathspec import GitIgnoreSpec

from tourney.course.archives import Listing
from tourney.entrants.sources import MAX_DEPTH, is_litter
from tourney.errors import TourneyError
from tourney.text import decode

_BUILT = {"build", "dist", "target", "node_modules", "site-packages", "htmlcov"}
_MARKS = ("pyvenv.cfg", "conda-meta/")  # of a virtual environment
_MAX_RULES = 2000
_MAX_SECONDS = 10


def folders_of(path: str) -> Iterator[str]:
    """`a/b/c` gives `a/` and `a/b/`."""
    end = 0
    while end := path.find("/", end) + 1:
        yield path[:end]


def without_clutter(files: Listing) -> Listing:
    """Without what is never needed: litter, virtual environments and the logs of runs."""
    folders = {folder for path in files for folder in folders_of(path[:1000])}
    known = folders | files.keys()
    clutter = {
        folder
        for folder in folders
        if any(folder + mark in known for mark in _MARKS)
        or (f"{folder}entrants/" in known and (f"{folder}run.json" in known or "logs/" in folder))
    }
    return {
        path: file
        for path, file in files.items()
        if not path.endswith("/")
        and not any(map(is_litter, path.removesuffix(".gitignore").split("/")))
        and clutter.isdisjoint(folders_of(path[:1000]))
    }


def spare_paths(files: Listing) -> set[str]:
    """The files in build folders, and those that a `.gitignore` names."""
    rules = _Rules(files)
    return {path for path in files if is_litter(path.rpartition("/")[2]) or rules.skips(path)}


class _Rules:
    def __init__(self, files: Listing) -> None:
        self._files = files
        self._specs: dict[str, GitIgnoreSpec] = {}
        self._skipped: dict[str, bool] = {}
        self._deadline = time.process_time() + _MAX_SECONDS

    def skips(self, path: str) -> bool:
        if len(path) > 1000 or path.count("/") > 2 * MAX_DEPTH:
            return False  # it is refused later, and matching it could be slow
        return any(map(self._skips_folder, folders_of(path))) or self._is_ignored(path)

    def _skips_folder(self, folder: str) -> bool:
        if folder not in self._skipped:
            is_package = f"{folder}__init__.py" in self._files
            is_built = folder.split("/")[-2] in _BUILT and not is_package
            self._skipped[folder] = is_built or self._is_ignored(folder)
        return self._skipped[folder]

    def _is_ignored(self, path: str) -> bool:
        """The nearest `.gitignore` that speaks of it decides."""
        for folder in reversed(["", *folders_of(path.rstrip("/"))]):
            if f"{folder}.gitignore" in self._files:
                if time.process_time() > self._deadline:
                    raise TourneyError(f"Its {folder}.gitignore takes too long to apply.")
                verdict = self._spec_in(folder).check_file(path.removeprefix(folder)).include
                if verdict is not None:
                    return verdict
        return False

    def _spec_in(self, folder: str) -> GitIgnoreSpec:
        if folder not in self._specs:
            lines: Collection[str] = ()
            with suppress(UnicodeError):
                lines = decode(self._files[f"{folder}.gitignore"].head()).splitlines()[:_MAX_RULES]
            self._specs[folder] = GitIgnoreSpec.from_lines(filter(_is_usable, lines))
        return self._specs[folder]


def _is_usable(rule: str) -> bool:
    """Git too passes over a rule that it cannot read. One with many stars could match for ever."""
    try:
        return rule.replace("**", "*").count("*") < 4 and bool(GitIgnoreSpec.from_lines([rule]))
    except (ValueError, re.error):
        return False
