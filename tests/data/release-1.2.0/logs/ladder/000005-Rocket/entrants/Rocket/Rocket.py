from tourney import Bot


class Entry(Bot):

    def act(self, view):
        return self.rng.choice(view.legal)
