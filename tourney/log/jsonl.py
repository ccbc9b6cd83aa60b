"""Reading JSON Lines and single JSON documents. What could be read in two ways is refused."""

import gzip
import json
import re
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tourney.errors import TourneyError
from tourney.log.record import FORMAT, Evidence, Record, check_version, encode_line, format_json
from tourney.text import decode, shorten

T = TypeVar("T")
Line = TypeVar("Line", Record, Evidence)

MAX_BYTES = 4 << 20  # in one JSON document
LAYOUT_HINT = (
    "Several games must be saved as UTF-8 with one on each line, as `jq -c` writes them,"
    " and a gzipped file's name must end in .gz"
)
_MAX_DEPTH = 16  # more could overflow the stack of whatever later copies or prints a value
_ID = re.compile(rb'\{(?:"format":1,)?"id":(\d{1,18}),')


class CutOff(TourneyError):
    """The error for a file that ends in the middle of a line."""


def read_lines(
    path: Path, kind: type[Line], first: int = 0, skip: Callable[[bytes], bool] | None = None
) -> Iterator[tuple[Line, bytes]]:
    """Yield each document with an id of at least `first`, and its line as tourney writes it.

    A line for which `skip` is true is not even decoded.
    """
    is_gzipped, number, last = path.suffix == ".gz", 1, 0
    start = _find_line(path, first) if first and not is_gzipped else 0
    try:
        with gzip.open(path) if is_gzipped else path.open("rb") as file:
            file.seek(start)
            while line := file.readline(MAX_BYTES + 1):
                if not line.endswith(b"\n") and _is_torn(line):
                    raise EOFError
                if first and 0 < (id := peek_id(line)) < first:
                    last = id
                elif len(line) > MAX_BYTES or not (line.isspace() or (skip and skip(line))):
                    document, line = _parse_line(line, kind)
                    if isinstance(document, Record):
                        document.check()
                    if (last := document.id) >= first:
                        yield document, line
                number += 1
    except EOFError:
        after = f"after game {last}" if last else "before any whole game"
        number += _lines_before(path, start)
        raise CutOff(f"{path} is cut off at line {number}, {after}.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise _cannot_read(path, f"its gzip compression is damaged ({error})") from None
    except TourneyError as error:
        raise _cannot_read(f"{path}, line {_lines_before(path, start) + number}", error) from None


def _parse_line(line: bytes, kind: type[Line]) -> tuple[Line, bytes]:
    """Return the document on a line, and that line as tourney writes it."""
    with suppress(ValueError, RecursionError, msgspec.DecodeError):
        document = msgspec.json.decode(line, type=kind)
        if (written := encode_line(document)) == line or written[:-1] == line.rstrip():
            return document, written
    # The line was saved by another program or is damaged, so it gets a closer look.
    document = convert(parse_game(line), kind, f"a game's {kind.__name__.lower()}")
    return document, encode_line(document)


def peek_id(line: bytes) -> int:
    """Return the id of a line that starts as tourney writes it, or 0, without decoding the rest."""
    return int(match[1]) if (match := _ID.match(line)) else 0


def _find_line(path: Path, id: int) -> int:
    """Return the offset of the line with that id, or 0 if bisection does not find it."""
    with path.open("rb") as file:

        def next_line(offset: int) -> int:
            return file.seek(offset) and offset + len(file.readline(MAX_BYTES))

        def id_after(offset: int) -> int:
            next_line(offset)
            return peek_id(file.read(64)) or id + 1

        offset = bisect_left(range(path.stat().st_size), id, key=id_after)
        return next_line(offset) if id_after(offset) == id else 0


def _lines_before(path: Path, offset: int) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in takewhile(lambda _: file.tell() <= offset, file))


def _is_torn(last_line: bytes) -> bool:
    """Return whether a line with no end is an interrupted write, which a crash may fill with 0."""
    with suppress(ValueError, RecursionError):
        json.JSONDecoder().raw_decode(last_line.decode(errors="replace"))
        return False
    return last_line.startswith((b"{", b"\0")) and len(last_line) <= MAX_BYTES


def parse_json(data: bytes, limit: int = MAX_BYTES, hint: str = "") -> Any:
    """Return the JSON value in `data`. Raises TourneyError with the cause as a clause."""
    if len(data) > limit:
        raise TourneyError(f"it is larger than {limit >> 20} MB, the limit for one JSON document")
    try:
        value = msgspec.json.decode(text := decode(data))
        json.loads(text, object_pairs_hook=_refuse_repeated_keys)  # msgspec lets the last one win
        _check_depth(value)
    except (UnicodeError, msgspec.DecodeError) as error:
        wanted = "Unicode text" if isinstance(error, UnicodeError) else f"valid JSON ({error})"
        raise TourneyError(f"it is not {wanted}. {hint}") from None
    except RecursionError:
        raise TourneyError(f"it is nested more than {_MAX_DEPTH} deep") from None
    return value


def parse_game(data: bytes) -> Any:
    """Return a game's JSON with its keys sorted, as its options were when it was hashed."""
    return msgspec.to_builtins(parse_json(data, hint=LAYOUT_HINT), order="sorted")


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> None:
    if len(dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise TourneyError(f"the key {shorten(key, 40)!r} is repeated")


def _check_depth(value: Any, depth: int = 1) -> None:
    if isinstance(value, dict | list):
        if depth > _MAX_DEPTH:
            raise RecursionError
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, depth + 1)


def convert(value: Any, kind: type[T], what: str = "a game's record") -> T:
    """Return a JSON value as a `kind`, which an error calls `what`."""
    if isinstance(value, dict) and isinstance(value.get("format"), int):
        check_version("log format", value["format"], FORMAT)  # first, as its keys may be others
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise TourneyError(f"it is not {what}: {shorten(str(error), 200)}") from None


def _cannot_read(place: object, cause: object) -> TourneyError:
    return TourneyError(f"Cannot read {place}: {str(cause).rstrip('. ')}.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Put the name of the file in any TourneyError that the block raises."""
    try:
        yield
    except TourneyError as error:
        raise _cannot_read(path, error) from None


def ordinary_file(path: Path) -> Path:
    """Return `path`, but refuse a pipe or a device, which could keep a reader waiting for ever."""
    if path.exists() and not path.is_file():
        raise _cannot_read(path, "it is not an ordinary file")
    return path


def read_start(path: Path, limit: int = MAX_BYTES) -> bytes:
    """Return a file's bytes, but at most one more than `limit`."""
    with ordinary_file(path).open("rb") as file:
        return file.read(min(limit, path.stat().st_size) + 1)


def read_document(path: Path, kind: type[T], what: str, limit: int = MAX_BYTES) -> T:
    """Return the one JSON document in a file as a `kind`, which an error calls `what`."""
    data = read_start(path, limit)
    with reading(path):
        return convert(parse_json(data, limit), kind, what)


def read_back(document: T) -> T:
    """Return `document` as it will be read from its file. Raises TourneyError if it cannot be."""
    try:
        return msgspec.convert(parse_json(format_json(document)), type(document))
    except (TypeError, UnicodeError, RecursionError) as error:
        raise TourneyError(f"it is not plain text and numbers ({error})") from None
