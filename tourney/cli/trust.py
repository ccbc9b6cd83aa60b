"""The flag that the commands share which run bots under a log's limits."""

from typing import Annotated

from typer import Option

from tourney.cli import options as o

TrustLimits = Annotated[
    bool,
    Option(
        "--trust-limits",
        help="Accept a stored run's limits and size, however large they are.",
        rich_help_panel=o.MORE,
    ),
]
