from tourney import Bot


class Steady(Bot):
    def act(self, view):
        return self.rng.choice(view.legal)
