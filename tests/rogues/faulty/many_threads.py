import threading
import time

from tourney import Bot


class ManyThreads(Bot):
    """Starts a crowd of threads."""

    def act(self, view):
        for _ in range(200):
            threading.Thread(target=time.sleep, args=[60], daemon=True).start()
        return view.legal[0]
