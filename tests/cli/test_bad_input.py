"""No flag and no settings file ends a command in a traceback."""

import pytest


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('out = "a\\u0000b"', "out has a NUL character"),
        ('roster = "a\\u0000b"', "roster has a NUL character"),
        ('seed = ""', "seed is wrong"),
        ('bots = ["a\\u0000b"]', "bots has a NUL character"),
        ("param" + ".a" * 2000 + " = 1", "nested more than 100 levels"),
        ("[rule" + " . 'a'" * 100_000 + "]", "nested more than 100 levels"),
        ("rule.slots = " + "[" * 200 + "]" * 200, "nested more than 100 levels"),
        ("seed = 0x" + "f" * 5000, "seed has more than 1,000 digits"),
        ('move-time = "1s"', "move-time is wrong. Expected `float`, got `str`."),
    ],
    ids=lambda text: text[:20],
)
def test_a_setting_that_cannot_be_used_is_refused_with_its_cause(here, settings, cause):
    here.write("tourney.toml", settings)
    assert cause in here.refuses("run")
    assert not (here / "logs").exists()


def test_a_limit_of_thirty_digits_lists_every_game(here, final):
    assert len(here.json("games", "--limit", "9" * 30)["games"]) == len(final.records)
