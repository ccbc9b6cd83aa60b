"""A view as numbers, for bots that learn."""

from tourney.games.encoding import OneOf

VERSION = 1


def layout(players, options):
    return [OneOf("the other's last action", ["cooperate", "defect"])]


def measure(view):
    return [view.past[-1][1 - view.seat] if view.past else None]
