"""Types at a command in a real Windows console, and reads the console's screen.

Start it in a console of its own. It takes a JSON list of [keys, the text to wait for], then the
command, and prints the command's exit status. A key is a character or a name in `_SPECIAL`.
"""

import ctypes
import json
import msvcrt
import os
import struct
import subprocess
import sys
import time
from ctypes import wintypes

# Each key's virtual-key code and scan code.
_SPECIAL = {
    "pgup": (0x21, 0x49), "pgdn": (0x22, 0x51), "end": (0x23, 0x4F), "home": (0x24, 0x47),
    "left": (0x25, 0x4B), "up": (0x26, 0x48), "right": (0x27, 0x4D), "down": (0x28, 0x50),
}  # fmt: skip
_KEY_EVENT, _ENHANCED_KEY = 1, 0x100
kernel = ctypes.WinDLL("kernel32")


def handle(descriptor):
    return wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))


def press(keyboard, key):
    if key in _SPECIAL:
        details = (*_SPECIAL[key], 0, _ENHANCED_KEY)
    else:
        details = (ord(key.upper()), 0, ord(key), 0)
    for down in (True, False):
        event = struct.pack("<HxxiHHHHI", _KEY_EVENT, down, 1, *details)
        assert kernel.WriteConsoleInputW(handle(keyboard), event, 1, ctypes.byref(wintypes.DWORD()))


def text_on(screen):
    """The rows that are in the window."""
    info = ctypes.create_string_buffer(22)
    assert kernel.GetConsoleScreenBufferInfo(handle(screen), info)
    width, *_, top, _, bottom, _, _ = struct.unpack("<11h", info.raw)
    size = width * (bottom - top + 1)
    cells, read = ctypes.create_unicode_buffer(size), ctypes.byref(wintypes.DWORD())
    assert kernel.ReadConsoleOutputCharacterW(handle(screen), cells, size, top << 16, read)
    return "\n".join(cells[start : start + width].rstrip() for start in range(0, size, width))


def main(script, *command):
    keyboard, screen = os.open("CONIN$", os.O_RDWR), os.open("CONOUT$", os.O_RDWR)
    assert kernel.SetConsoleWindowInfo(handle(screen), True, struct.pack("<4h", 0, 0, 79, 24))
    process = subprocess.Popen(command, stdin=keyboard, stdout=screen, stderr=screen)
    try:
        for keys, awaited in json.loads(script):
            for key in keys:
                press(keyboard, key)
            deadline = time.monotonic() + 40
            while awaited not in (shown := text_on(screen)):
                assert time.monotonic() < deadline, f"{keys} did not show {awaited}:\n{shown}"
                time.sleep(0.05)
        print(process.wait(60))
    finally:
        process.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
