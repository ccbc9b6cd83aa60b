"""Makes up for what Wine 8 lacks. Only the Windows Python of `nox -s windows` loads this."""

import _winapi
import os
import sys


def _refuse_link(*_, **__):
    """As Windows does to an ordinary user. Wine reports success and makes no link."""
    raise OSError(0, "A required privilege is not held by the client", None, 1314)


os.symlink = _refuse_link
del _winapi.CopyFile2
sys.modules["_wmi"] = None  # `platform` would ask it for the version, and Wine would crash
