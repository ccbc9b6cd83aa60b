"""One file for each course site: how it names the files of a download.

A reader is given a download's files, and returns the entries among them that it recognises.
"""

from collections.abc import Callable

from tourney.course.archives import Listing, by_top, joined
from tourney.course.sites import blackboard, canvas, gradescope, moodle, plain
from tourney.course.sites.uploads import Entry

Reader = Callable[[Listing], list[Entry]]
SITES: dict[str, Reader] = {
    "moodle": moodle.entries,
    "blackboard": blackboard.entries,
    "canvas": canvas.entries,
    "gradescope": gradescope.entries,
}
OTHERS: dict[str, Reader] = {
    "repositories": plain.repositories,
    "prefix": plain.prefix,
    "plain": plain.plain,
}


def read_with(readers: dict[str, Reader], files: Listing) -> tuple[list[str], list[Entry], Listing]:
    """Each takes what the others leave. Returns those that took any, the entries and the rest."""
    names, entries = [], []
    for name, reader in readers.items():
        if found := reader(files):
            names.append(name)
            entries += found
            taken = {item for entry in found for item in entry.items}
            files = joined(own for top, own in by_top(files).items() if top not in taken)
    return names, entries, files
