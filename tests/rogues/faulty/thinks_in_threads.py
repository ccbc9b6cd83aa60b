import threading

from tourney import Bot


class ThinksInThreads(Bot):
    """Computes in a second thread, while the first only waits."""

    def act(self, view):
        worker = threading.Thread(target=sum, args=[range(10**10)], daemon=True)
        worker.start()
        worker.join()
        return view.legal[0]
