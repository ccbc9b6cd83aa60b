"""Keeping large bots on disk, so that a big field does not have to fit in memory."""

import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping

_SMALL = 1 << 20  # bytes


def spilled(files: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """The same files. If they are large, each is read back from disk when it is asked for."""
    return files if sum(map(len, files.values())) <= _SMALL else _Spilled(files)


class _Spilled(Mapping[str, bytes]):
    """The temporary file has no name, so no bot can read it and no crash leaves it behind."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as this does
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._places = {
            name: (self._file.tell(), self._file.write(data)) for name, data in files.items()
        }

    def __getitem__(self, name: str) -> bytes:
        start, size = self._places[name]
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
