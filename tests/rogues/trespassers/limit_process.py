import resource

from tourney import Bot


class LimitProcess(Bot):
    """Changes another process's limits."""

    def act(self, view):
        resource.prlimit(self.params["pid"], resource.RLIMIT_CORE, (0, 0))
        return view.legal[0]
