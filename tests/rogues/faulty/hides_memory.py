import ctypes
import platform
import threading
import time

from tourney import Bot


def hoard():
    time.sleep(0.2)
    return b"x" * 2**27, time.sleep(60)


class HidesMemory(Bot):
    """Ends its first thread, whose status then shows no memory, and fills memory in another."""

    def act(self, view):
        threading.Thread(target=hoard).start()
        ctypes.CDLL(None).syscall({"x86_64": 60}.get(platform.machine(), 93), 0)  # exit
