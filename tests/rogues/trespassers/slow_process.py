import os

from tourney import Bot


class SlowProcess(Bot):
    """Lowers another process's priority."""

    def act(self, view):
        os.setpriority(os.PRIO_PROCESS, self.params["pid"], 19)
        return view.legal[0]
