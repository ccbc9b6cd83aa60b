"""Saying which code plays under an entrant's name."""

import shlex
from pathlib import PurePosixPath

from tourney.bots.entrant import Entrant
from tourney.sandbox.protocol import Greeting
from tourney.text import join_words


def what_plays(entrant: Entrant, greeting: Greeting) -> str:
    """Return which code plays, as in `the class Ada in bots/ada.py`. It is not escaped."""
    if entrant.is_house:
        return "a house bot, which comes with tourney"
    if recipe := entrant.recipe():
        built = f", built by `{shlex.join(recipe.build)}`" if recipe.build else ""
        return f"the command `{shlex.join(recipe.command)}` in {entrant.origin}{built}"
    file = _entry_file(entrant)
    return f"the class {greeting.bot_class} in {file}" if greeting.bot_class else file


def other_classes_warning(entrant: Entrant, greeting: Greeting) -> str:
    """Return how to choose another class, or "" if the bot's file has only one."""
    if not greeting.other_classes:
        return ""
    return (
        f"{_entry_file(entrant)} has more than one Bot class,"
        f" and {greeting.bot_class} is the one that"
        f" plays. To play {join_words(greeting.other_classes, 'or')} instead, name the bot as"
        f" {entrant.origin}:{greeting.other_classes[0]}."
    )


def _entry_file(entrant: Entrant) -> str:
    place = entrant.entry.partition(":")[0]
    if not place.endswith(".py"):
        return f"{place} ({entrant.origin})"
    origin = PurePosixPath(entrant.origin)
    return str(origin if origin.suffix.lower() == ".py" else origin / place)
