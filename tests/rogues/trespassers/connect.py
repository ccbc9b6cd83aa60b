import socket

from tourney import Bot


class Connect(Bot):
    """Connects to a server."""

    def act(self, view):
        socket.create_connection(("127.0.0.1", self.params["port"])).close()
        return view.legal[0]
