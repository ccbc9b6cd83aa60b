"""The params that a bot is given, in the types of its defaults."""

import pytest

from tourney.errors import TourneyError
from tourney.sandbox.protocol import Greeting
from tourney.settings.params import convert_param


@pytest.mark.parametrize(
    ("kind", "given", "expected"),
    [
        ("float", ".5", 0.5),
        ("float", 2, 2.0),
        ("int", 1e3, 1000),
        ("int", "+7", 7),
        ("bool", "No", False),
        ("bool", 1, True),
        ("str", 5, "5"),
        ("list", [2, 3], [2, 3]),
        (None, "2,3", "2,3"),
    ],
)
def test_a_param_takes_the_type_of_its_default(kind, given, expected):
    value = convert_param("ada", "x", given, Greeting(param_types={"x": kind}))
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("int", "2,3"),
        ("int", 2.5),
        ("int", True),
        ("int", 10**30),
        ("float", "nan"),
        ("float", 10**400),
        ("bool", "maybe"),
        ("list", "2,3"),
        (None, [10**30]),
    ],
)
def test_a_param_that_does_not_fit_its_default_is_not_converted(kind, given):
    with pytest.raises(TourneyError, match="x takes"):
        convert_param("ada", "x", given, Greeting(param_types={"x": kind}))


def test_a_bot_gets_converted_params_and_a_wrong_one_is_refused_before_any_folder(here):
    here.bot("t.py", "print(self.params)\nreturn view.legal[0]", body="params = {'c': 0.7, 'n': 3}")
    for value in ("2,3", "9" * 30):
        assert "whole number" in here.refuses("run", "t.py", "--param", f"t.n={value}")
    assert not (here / "logs").exists()
    run = here.run("t.py", "random", "--param", "t.c=.5", rounds=1)
    assert "{'c': 0.5, 'n': 3}" in run.printed("t")


def test_a_param_for_text_arrives_as_it_was_typed_in_run_check_and_debug(here):
    defaults = "params = {'tag': '', 'flag': '', 'rate': 0.7, 'other': None}"
    here.bot("t.py", "print(self.params)\nreturn view.legal[0]", body=defaults)
    typed = ("tag=1.10", "flag=True", "rate=.5", "other=1.10")
    flags = [word for text in typed for word in ("--param", f"t.{text}")]
    due = "{'tag': '1.10', 'flag': 'True', 'rate': 0.5, 'other': 1.1}"
    assert due in here.run("t.py", "random", *flags, rounds=1).printed("t")
    assert due in here.json("check", "t.py", "--game", "trash", "--rounds", 1, *flags)["output"]
    here.run("t.py", "random", out="plain", rounds=1)
    assert due in here("debug", "plain", 1, "t", *flags).stdout
