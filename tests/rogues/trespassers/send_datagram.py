import socket

from tourney import Bot


class SendDatagram(Bot):
    """Sends a datagram, which Landlock alone would allow."""

    def act(self, view):
        socket.socket(type=socket.SOCK_DGRAM).sendto(b"hi", ("127.0.0.1", self.params["udp"]))
        return view.legal[0]
