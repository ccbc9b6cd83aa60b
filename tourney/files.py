"""Writing a file so that no interruption and no full disk leaves half of it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def write_whole(path: Path, data: bytes | Iterable[bytes], private: bool = False) -> None:
    """Afterwards the file is either as it was or complete. Only its owner reads a `private` one."""
    draft = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        error.filename = str(path)  # and not the draft, which the user has never heard of
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
