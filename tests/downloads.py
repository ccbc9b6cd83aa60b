"""Inputs for the tests of `submit`. Every name is invented."""

import io
import stat
import tarfile
import zipfile

from helpers import bot_source


def bot(number=0, top=""):
    """Each number gives a bot that plays unlike the others."""
    act = f"return random.Random(self.rng.random() + {number}).choice(view.legal)"
    return bot_source(act, f"import random\n{top}", "games = ('trash',)\nplayers = (2,)")


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files, compression="gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            content = content if isinstance(content, bytes) else content.encode()
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def moodle(name, number, rest="file/bot.py"):
    return f"{name}_{number}_assignsubmission_{rest}"


def gradescope(*submissions):
    """Each is its number, its members as (name, id), and its files."""
    files, metadata = {}, "---\n"
    for number, members, own in submissions:
        metadata += f"submission_{number}:\n  :created_at: 2026-10-01 09:41:00 Z\n  :submitters:\n"
        for name, id in members:
            address = f"{name.split()[0].lower()}@example.edu"
            metadata += f"  - :name: {name}\n    :sid: '{id}'\n    :email: {address}\n"
        files |= {f"export/submission_{number}/{path}": text for path, text in own.items()}
    return files | {"export/submission_metadata.yml": metadata}
