from tourney import Bot


class Mine(Bot):
    def act(self, view):
        return view.legal[-1]
