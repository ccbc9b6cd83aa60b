from tourney import Bot


class Fragile(Bot):
    def act(self, view):
        if view.seat == 1 and view.deck_size % 3 == 0:
            print("giving up")
            raise RuntimeError("a fault for the record")
        return view.legal[-1]
