"""The names of bots: public ones such as `brisk-otter`, and those made from a person or a file."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, count
from secrets import choice

from tourney.bots.discovery import check_local_name, local_paths
from tourney.bots.entrant import MAX_NAME, as_word, name_key
from tourney.bots.installed import plugins
from tourney.bots.paths import can_be_written, display_path
from tourney.contest.files import find_in_bots
from tourney.contest.store import Store
from tourney.errors import TourneyError

_ADJECTIVES = """
    bold breezy brisk calm cheery cosmic crisp dapper deft fleet frosty gentle hardy jolly keen
    lively lucky merry mighty misty nimble plucky quiet snowy spry starry sunny swift tidy witty
""".split()  # noqa: SIM905
_ANIMALS = """
    badger beaver bison condor cricket dolphin falcon ferret finch gecko heron ibex koala lemur
    lynx magpie marmot newt ocelot otter pelican possum puffin quokka salmon stoat tapir toucan
    walrus wombat
""".split()  # noqa: SIM905


def random_name(taken: set[str]) -> str:
    """Return a name that tells nothing of a person, and add it to those that are `taken`."""
    taken.add(name := next(name for name in _random_names() if name not in taken))
    return name


def _random_names() -> Iterator[str]:
    """Yield names without end. After ten, they have numbers too."""
    for tries in count():
        number = f"-{choice(range(2, 10 * tries))}" if tries >= 10 else ""
        yield f"{choice(_ADJECTIVES)}-{choice(_ANIMALS)}{number}"


def new_name(store: Store, title: str | None = None, id: str = "") -> str:
    """Return a free name: a random one, or `title`, with the id or a number if it is taken."""
    names = _random_names()
    if title is not None:
        start = fit_name(title).replace("test_", "test-", 1)
        ends = chain(["", id and f"-{as_word(id)[-12:]}"], (f"-{number}" for number in count(2)))
        names = (start[: MAX_NAME - len(end)] + end for end in ends)
    return next(name for name in names if not (find_in_bots(name) or _find_clash(store, name)))


def fit_name(title: str) -> str:
    """Return `title` as a bot's name. A long one is cut in the middle, as either end may matter."""
    word, half = as_word(title) or "unnamed", MAX_NAME // 2
    return word if len(word) <= MAX_NAME else f"{word[: half - 1]}-{word[-half:]}"


def check_new_name(store: Store, name: str) -> None:
    """Raise TourneyError unless a new participant's bot can have exactly that name."""
    check_local_name(name)
    if clash := _find_clash(store, name):
        raise TourneyError(f"Its name clashes with {clash}. Choose another with --name.")


def _find_clash(store: Store, name: str) -> str | None:
    """Return what stands in the way of that name. A bot in `bots/` with exactly it does not."""
    if holder := store.find_by_bot(name):
        return holder.label
    if find_in_bots(name):
        return None
    if not can_be_written(name):
        return "a name that Windows keeps for itself"
    # Listing bots/ for each random name would make the enrolment of a large class slow.
    paths = () if name.partition("-")[0] in _ADJECTIVES else local_paths().get(name_key(name), ())
    return next(map(display_path, paths), _installed().get(name_key(name)))


@cache
def _installed() -> dict[str, str]:
    return {name_key(plugin.name): f"an installed bot ({plugin.origin})" for plugin in plugins()}
