"""Keys as they are pressed, with the terminal put back afterwards whatever happens."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

ReadKeys = Callable[[float], list[str]]  # waits for at most that many seconds

_NAMES = {
    "A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end",
    "1~": "home", "7~": "home", "4~": "end", "8~": "end", "5~": "pgup", "6~": "pgdn",
    "\r": "enter", "\n": "enter", "\t": "tab", " ": "space", "\x1b": "esc",
    "\x7f": "backspace", "\b": "backspace", "\x04": "q",
}  # fmt: skip
_WINDOWS = {
    "H": "up",
    "P": "down",
    "M": "right",
    "K": "left",
    "G": "home",
    "O": "end",
    "I": "pgup",
    "Q": "pgdn",
}


def keys_in(typed: str) -> list[str]:
    keys = []
    for sequence, letter in re.findall(r"\x1b[\[O]([0-9;]*[A-Za-z~])|(.)", typed, re.DOTALL):
        keys.append(letter if letter.isalnum() else _NAMES.get(sequence or letter, letter))
    return keys


if sys.platform == "win32":
    import msvcrt

    def _read(timeout: float) -> list[str]:
        until = time.monotonic() + timeout
        while not msvcrt.kbhit():
            if time.monotonic() > until:
                return []
            time.sleep(0.01)
        key = msvcrt.getwch()
        return [_WINDOWS.get(msvcrt.getwch(), "")] if key in "\0\xe0" else keys_in(key)

    @contextmanager
    def keyboard() -> Iterator[ReadKeys]:
        yield _read

else:
    import select
    import termios
    import tty

    def _read(timeout: float) -> list[str]:
        if not select.select([0], [], [], timeout)[0]:
            return []
        typed = os.read(0, 4096)
        if re.search(rb"\x1b[\[O]?[0-9;]*\Z", typed):  # perhaps half of an arrow key
            time.sleep(0.02)
            typed += os.read(0, 4096) if select.select([0], [], [], 0)[0] else b""
        return keys_in(typed.decode(errors="ignore")) if typed else ["q"]

    @contextmanager
    def keyboard() -> Iterator[ReadKeys]:
        saved = termios.tcgetattr(0)
        try:
            tty.setcbreak(0, termios.TCSANOW)
            mode = termios.tcgetattr(0)
            # Suspending or quitting by key would leave the screen switched.
            mode[6][termios.VSUSP] = mode[6][termios.VQUIT] = os.fpathconf(0, "PC_VDISABLE")
            termios.tcsetattr(0, termios.TCSANOW, mode)
            yield _read
        finally:
            termios.tcsetattr(0, termios.TCSAFLUSH, saved)
