"""What the referee and the zygote say to each other."""

import msgspec

from tourney.hosting.proof import Finding


class Ready(msgspec.Struct):
    root: str  # a temporary folder, which goes when the zygote does
    findings: list[Finding]


class Order(msgspec.Struct):
    """What a new process is to be."""

    directory: str
    home: str
    entry: str
    command: list[str] | None
    environment: dict[str, str] = {}
