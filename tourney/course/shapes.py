"""Telling, by its shape, whether a folder holds one sender's entry or several people's."""

import re

from tourney.course.finding import bots_in, uses
from tourney.course.layouts import METADATA, SITES, is_code, read_with
from tourney.course.listing import Listing, by_top
from tourney.course.skipping import without_clutter
from tourney.entrants.entrant import PROJECT, RECIPE
from tourney.entrants.sources import defines_a_bot, is_litter

# What lies beside the entries, or beside the bot in an author's working folder.
_NO_ENTRY = re.compile(
    r"(logs|tests?|docs?|data|images|build|dist|node_modules)/|test_.*\.py|conftest\.py"
    r"|(readme|licen[cs]e|requirements)(\.\w+)?|index\.html?"
    r"|.*\.(csv|tsv|xlsx?|md|toml|jsonl?|ya?ml|lock|log)",
    re.IGNORECASE,
)


def candidates(files: Listing) -> dict[str, Listing]:
    """The files and folders at the top that somebody may have sent."""
    return {
        top: own
        for top, own in by_top(files).items()
        if not (is_litter(top.rstrip("/")) or _NO_ENTRY.fullmatch(top) or f"{top}pyvenv.cfg" in own)
    }


def may_hold_a_bot(top: str) -> bool:
    return is_code(top) or top.lower().endswith((".rar", ".7z"))


def is_from_a_site(files: Listing) -> bool:
    """An author's own `weights_10_200_final.npy` looks like Canvas's, and is not enough."""
    _, entries, rest = read_with(SITES, files)
    sent = [
        entry
        for entry in entries
        if entry.sender.site != "canvas" or not entry.files or any(map(is_code, entry.files))
    ]
    if "bot.py" in files or RECIPE in files:
        return len(sent) > 1
    return METADATA in files or bool(sent or (entries and not candidates(rest)))


def is_one_entry(files: Listing, among_others: bool) -> bool:
    """`among_others` says that it was named along with its neighbours, as repositories are."""
    tops = by_top(files)
    signs = {"bot.py", RECIPE, PROJECT, ".git/", ".git"}
    if among_others:
        signs |= {top for top in tops if top.lower().startswith("readme")}
    if among_others or len(tops) > 1:  # alone, these may only wrap a collection
        signs |= {"src/", "bots/"}
    if not signs.isdisjoint(tops):
        return True
    others = candidates(files)
    sources = {top for top in others if top.lower().endswith(".py")}
    bots = [top for top in sources if _looks_like_a_bot(top.lower(), files[top].head())]
    return len(bots) == 1 and all(
        uses(files[bots[0]].head(), top.rstrip("/"))
        for top, own in others.items()
        if top not in sources
        and (bots_in(without_clutter(own)) if top.endswith("/") else may_hold_a_bot(top))
    )


def _looks_like_a_bot(name: str, text: bytes) -> bool:
    return defines_a_bot(name, text) or defines_a_bot(name, text, surely=False)


def are_repositories(files: Listing) -> bool:
    marks = (re.match(r"[^/]+/(\.git(/|$)|readme[^/]*$)", path, re.IGNORECASE) for path in files)
    return all("/" in path for path in files) and any(marks)
