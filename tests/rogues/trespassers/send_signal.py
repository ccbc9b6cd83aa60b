import os
import signal

from tourney import Bot


class SendSignal(Bot):
    """Signals another process."""

    def act(self, view):
        os.kill(self.params["pid"], signal.SIGCONT)
        return view.legal[0]
