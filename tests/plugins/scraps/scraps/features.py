"""A view as numbers, for bots that learn."""

from tourney.games.encoding import Number, OneOf, SomeOf

VERSION = 1


def layout(players, options):
    return [
        OneOf("phase", ["lead", "follow"]),
        SomeOf("hand", "123456"),
        Number("best card of the trick", range(1, 7)),
    ]


def measure(view):
    return [view.phase, view.hand, int(max(view.trick, default=0))]
