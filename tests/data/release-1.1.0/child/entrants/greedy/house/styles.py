"""Quick bots with one idea each."""

from tourney import Bot, View

from .policies import Follower, games_with, policy

first_of = policy("trash-pandas", "first_of")  # for bots that were written when it lived here


class Random(Bot):
    """Takes any legal action, each as likely as the next."""

    def act(self, view: View) -> str:
        return self.rng.choice(view.legal)


class Daredevil(Follower):
    """Pushes its luck, and plays every card that it can."""

    _style = "daredevil"
    games = games_with("daredevil")


class Miser(Follower):
    """Takes what is certain: stops early, and stashes its cards rather than play them."""

    _style = "miser"
    games = games_with("miser")
