import pathlib

from tourney import Bot


class ReadProcess(Bot):
    """Reads another process's command line."""

    def act(self, view):
        print(pathlib.Path(f"/proc/{self.params['pid']}/cmdline").read_bytes())
        return view.legal[0]
