"""Each pass over a whole log is a stage of progress, as it may take minutes."""

from collections import Counter
from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from tourney.cli import app
from tourney.display.reporter import TerminalReporter


@pytest.mark.parametrize(
    ("words", "stage"),
    [
        ("games out --fault any", "Searching"),
        ("standings out", "Counting"),
        ("verify out --jobs 1", "Verifying"),
        ("export out", "Reading"),
        ("run --resume out --jobs 1", "Reading"),
        ("run --from out --freeze", "Reading"),
    ],
)
def test_a_command_counts_every_game_that_it_reads(here, monkeypatch, words, stage):
    here.run("greedy", "miser", rounds=3)
    counts = Counter()

    def progress(_, doing, total, unit):
        return nullcontext(lambda games: counts.update({(doing, total): games}))

    monkeypatch.chdir(here.path)
    monkeypatch.setattr(TerminalReporter, "progress", progress)
    assert CliRunner().invoke(app, words.split()).exit_code == 0
    assert counts[stage, 6] == 6
