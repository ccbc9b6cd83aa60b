from tourney import Bot


class Entry(Bot):

    def act(self, view):
        return view.legal[len(view.legal) // 2]
