from tourney import Bot


class Entry(Bot):
    def act(self, view):
        return view.legal[(len(view.events) + 1) % len(view.legal)]
