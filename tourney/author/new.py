"""Writing a working bot to start from."""

import re
from pathlib import Path
from string import Template

import jinja2

import tourney
from tourney.bots.discovery import check_local_name, find_all
from tourney.bots.entrant import Entrant, Files, name_key, write_files
from tourney.bots.reading import make_entrant
from tourney.errors import TourneyError, unknown
from tourney.games import Game, game_named, new_game
from tourney.games.registry import is_openspiel
from tourney.games.resources import read_resource
from tourney.settings.workspace import BOTS

_STARTERS = Path(__file__).with_name("starters")
# For each template: its files, and the starter that each is made from.
_TEMPLATES = {
    "file": {"$name.py": "bot.py"},
    "package": {
        "pyproject.toml": "pyproject.toml",
        "$module/__init__.py": "bot.py",
        "tests/test_$module.py": "test.py",
    },
    "search": {"$name.py": "search.py"},
    "learning": {"bot.py": "learner.py", "train.py": "train.py"},
    "javascript": {"bot.toml": "bot-js.toml", "bot.js": "bot.js"},
    "cpp": {"bot.toml": "bot-cpp.toml", "bot.cpp": "bot.cpp", "json.hpp": "json.hpp"},
    "java": {"bot.toml": "bot-java.toml", "Bot.java": "Bot.java", "Json.java": "Json.java"},
}
_PREFERRED_ACTIONS = ("stop", "stash nanners", "stash pie", "stash feesh", "draw 2", "take")
_TAKEN_NAMES = ("Bot", "Game", "View", "Any", "True", "False", "None")  # in a starter's code


def new_bot(name: str, game: str, template: str) -> Path:
    """Write a bot, and return its file or folder. Raises TourneyError rather than overwrite."""
    if template not in _TEMPLATES:
        raise unknown("template", template, _TEMPLATES)
    rules = game_named(game)
    check_local_name(name)
    if template == "package" and not name.isascii():
        raise TourneyError("The name of a package takes only ASCII letters and digits.")
    if template == "learning" and rules.part("features") is None:
        raise TourneyError(f"{game} has no features.py, so a bot cannot be trained for it.")
    if template == "search" and not rules.can_sample(rules.settle_options({})):
        raise TourneyError(f"{game} has no `view.sample`, so a bot cannot search in it.")
    for bot in find_all():
        if name_key(bot.name) == name_key(name):
            raise TourneyError(f"There is already a bot named {bot.name} ({bot.origin}).")
    written = starter_files(name, game, template)
    folder = Path(name) if template == "package" else BOTS if len(written) == 1 else BOTS / name
    place = folder / f"{name}.py" if len(written) == 1 else folder
    if place.exists():
        raise TourneyError(f"{place} exists, and tourney never overwrites. Choose another name.")
    write_files(written, folder)
    return place


def starter_files(name: str, game: str, template: str) -> Files:
    """Return the files that `tourney new` writes, by path within the bot's own folder."""
    rules, written = game_named(game), {}
    words = _placeholders(name, rules)
    for path, source in _TEMPLATES[template].items():
        text = (_STARTERS / f"{source}.txt").read_text("utf-8")
        # Jinja chooses the lines that fit the game, and then each `$word` is filled in.
        text = jinja2.Template(text, trim_blocks=True, keep_trailing_newline=True).render(words)
        if source == "bot.py":  # a game may bring its own
            text = read_resource(rules, "template.py.txt") or text
        written[Template(path).substitute(words)] = Template(text).safe_substitute(words).encode()
    return written


def starting_bots(game: str) -> dict[str, Entrant]:
    """Return the bots that `tourney new` writes for a game, by template."""
    entries = {"file": "bot.py", "search": "bot.py", "javascript": "bot.toml"}
    return {
        template: make_entrant(template, "template", entry, starter_files("bot", game, template))
        for template, entry in entries.items()
    }


def _placeholders(name: str, rules: type[Game]) -> dict[str, object]:
    """Return the value of each word that a starter may use."""
    parts, options = re.findall("[A-Za-z0-9]+", name), rules.settle_options({})
    cls = "".join(part[0].upper() + part[1:] for part in parts)
    view = rules.view_type.__name__
    view = view if view in tourney.__all__ else "View"  # a plugin's is not in `tourney`
    actions = rules.all_actions(rules.seats[0], options)
    favourites = [f'"{action}"' for action in _PREFERRED_ACTIONS if action in actions]
    has_state = is_openspiel(rules.name) and rules.can_sample(options)
    return {
        "name": name,
        "cls": cls if cls[:1].isalpha() and cls not in (*_TAKEN_NAMES, view) else f"My{cls}Bot",
        "module": "_".join(["tourney", *parts]).lower(),
        "game": rules.name,
        "title": rules.title,
        "view": view,
        "favourites": ", ".join(favourites),
        "description": "Plays safe." if favourites else "Plays at random.",
        # In these games, the numbers of actions are much quicker than their names.
        "by_number": has_state and new_game(rules.name, rules.seats[0]).phase == "move",
    }
