from tourney import Bot


class Mine(Bot):
    params = {"k": 1}

    def act(self, view):
        return view.legal[self.rng.randrange(self.params["k"] + 2) % len(view.legal)]
