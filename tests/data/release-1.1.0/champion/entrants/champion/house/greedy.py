"""The house's sensible player."""

from .policies import Follower, games_with, policy


class Greedy(Follower):
    """Takes what looks best now, by rules of thumb."""

    _style = "greedy"
    games = games_with("greedy")
    params = {
        key: value for game in games_with("PARAMS") for key, value in policy(game, "PARAMS").items()
    }
