import subprocess
import sys

from tourney import Bot


class StartProgram(Bot):
    """Starts another program."""

    def act(self, view):
        subprocess.run([sys.executable, "-S", "-c", ""], check=True)
        return view.legal[0]
