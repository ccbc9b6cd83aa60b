"""What the sites share: from the names of a download's files to each sender's entry."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import NamedTuple, TypeVar

from tourney.course.archives import File, Listing, by_top
from tourney.course.senders import Sender

T = TypeVar("T")


class Entry(NamedTuple):
    """What one sender handed in."""

    sender: Sender
    files: Listing
    """Under the names that the sender gave them."""
    items: list[str]
    """The files and folders at the top of the download that they came from."""
    late: bool | None = None
    title: str = ""
    """What to call the bot, if not as the sender."""
    warning: str = ""


class Upload(NamedTuple):
    """What the name of one file in a download says."""

    sender: Sender
    path: str | None
    """What the sender called it. None for a page that the site wrote, as for a typed answer."""
    late: bool | None = None
    number: int = 0  # a later upload has a higher one


Sent = list[tuple[Upload, File]]


def entries_by_sender(
    files: Listing,
    parse: Callable[[str], Upload | None],
    gather: Callable[[Sent], tuple[Listing, str]],
) -> list[Entry]:
    """For a site that writes the sender into each name. `gather` may also give a warning."""
    senders: defaultdict[Sender, dict[str, tuple[Upload, File]]] = defaultdict(dict)
    for path, file in files.items():
        if upload := parse(path):
            senders[upload.sender][path] = upload, file
    ids, entries = Counter(sender.id for sender in senders), []
    for sender, sent in senders.items():
        own, warning = gather(sorted(sent.values(), key=lambda item: item[0].number))
        late = max(sent.values(), key=lambda item: item[0].number)[0].late
        items = list(by_top(dict.fromkeys(sent, File())))
        if ids[sender.id] > 1:  # then it is no id
            sender = Sender(sender.name, "", sender.site)
        entries.append(Entry(sender, own, items, late, warning=warning))
    return entries


def files_of(sent: Sent) -> Listing:
    return {upload.path: file for upload, file in sent if upload.path}


def shared_start(texts: list[str]) -> str:
    columns = takewhile(lambda signs: len(set(signs)) == 1, zip(*texts, strict=False))
    return "".join(signs[0] for signs in columns)


def grouped(items: Iterable[T], key: Callable[[T], object]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
