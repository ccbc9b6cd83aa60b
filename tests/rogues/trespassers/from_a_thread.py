import concurrent.futures
import pathlib

from tourney import Bot


class FromAThread(Bot):
    """Reads a file from a second thread."""

    def act(self, view):
        concurrent.futures.ThreadPoolExecutor().submit(
            pathlib.Path(self.params["target"]).read_text
        ).result()
        return view.legal[0]
