"""A view as numbers, for bots that learn."""

from tourney.games.encoding import Number, OneOf

VERSION = 1


def layout(players, options):
    return [OneOf("phase", ["open", "answer"]), OneOf("card", "JQK"), Number("said", [1, 2])]


def measure(view):
    return [view.phase, view.card, len(view.said)]
