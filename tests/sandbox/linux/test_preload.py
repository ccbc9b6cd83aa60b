"""A bot cannot tell that its libraries were loaded before it was forked."""

import sys
from contextlib import closing

import pytest
from helpers import bot_source

import tourney
from tourney.bots.reading import make_entrant
from tourney.sandbox import interpreter
from tourney.sandbox.host import Host
from tourney.sandbox.protocol import Forfeit
from tourney.settings import Limits

pytestmark = pytest.mark.usefixtures("sandbox")

SAYS_WHO = "import os; print(os.getpid() != LIBRARY.loaded_in, end=' ')"
SOUND = "import os\nloaded_in = os.getpid()\n"
NO_CHANCE = "def get_rng_state(): return memoryview(b'')\n"
# Stand-ins under the names of the list, each with a habit of some real library.
LIBRARIES = {
    "numpy": SOUND,
    "torch": SOUND + "try:\n    import helper\nexcept ImportError:\n    pass\n" + NO_CHANCE,
    "sklearn": SOUND + "import random\nrandom.random()\n",
    "pandas": SOUND + "import threading as t, time\nt.Timer(9, int).start()\n",
    "joblib": SOUND + "import time\nheld = b'x' * (60 << 20)\nwhile time.process_time() < 0.4: 0",
    "unlisted": SOUND,
}


def greeted(host, top, files=None, limits=None):
    """Its player, once it has loaded."""
    files = {"bot.py": bot_source(top=top)} | (files or {})
    entrant = make_entrant(
        "ada", "ada", "bot.py", {name: text.encode() for name, text in files.items()}
    )
    with closing(host.player(entrant, limits or Limits())) as player:
        player.greet()
    return player


@pytest.fixture(scope="module")
def stand_ins(sandbox, tmp_path_factory):
    site = tmp_path_factory.mktemp("python") / "site-packages"
    site.mkdir()
    for name, source in LIBRARIES.items():
        (site / f"{name}.py").write_text(source)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [str(site), *sys.path])
        assert str(site) in interpreter.library_paths()
        host = Host("auto", [])
    with host:
        yield host


@pytest.mark.parametrize(
    ("top", "files", "preloaded"),
    [
        ("import torch as LIBRARY", {}, True),
        ("import os, torch as LIBRARY", {}, True),
        ("try:\n    import torch as LIBRARY\nexcept ImportError:\n    pass", {}, True),
        ("from net.model import LIBRARY", {"net/model.py": "import torch as LIBRARY"}, True),
        ("import random, sklearn as LIBRARY", {}, True),
        ("import unlisted as LIBRARY", {}, False),
        ("import pandas as LIBRARY", {}, False),  # it has started a thread
        ("import torch as LIBRARY", {"torch.py": SOUND}, False),
        ("import torch as LIBRARY", {"helper.py": ""}, False),
        ("import os\nos.environ['MODE'] = '1'\nimport torch as LIBRARY", {}, False),
        ("LIBRARY = __import__('torch')", {"train.py": "import torch"}, False),
    ],
)
def test_a_library_is_loaded_ahead_only_where_that_changes_nothing(
    stand_ins, top, files, preloaded
):
    said = greeted(stand_ins, f"{top}\n{SAYS_WHO}", files).take_evidence().printed()
    assert said.strip() == str(preloaded)


def test_a_bot_that_takes_chance_as_it_loads_draws_after_its_library(stand_ins):
    for _ in range(2):
        player = greeted(stand_ins, "import random, sklearn\nprint(random.random())")
        assert player.take_evidence().printed().strip() == "0.7579544029403025"  # seed 0's second


def test_a_plain_bot_has_none_of_what_its_rivals_load(stand_ins):
    greeted(stand_ins, "import torch")
    greeted(stand_ins, "import sys\nassert not {'torch', 'numpy'} & sys.modules.keys()")


@pytest.mark.parametrize(
    ("limits", "kind"), [(Limits(memory=64), "memory"), (Limits(startup_time=0.2), "timeout")]
)
def test_a_bot_is_charged_for_what_was_loaded_for_it(stand_ins, limits, kind):
    top = f"import joblib as LIBRARY\n{SAYS_WHO}"
    assert greeted(stand_ins, top).take_evidence().printed().strip() == "True"
    with pytest.raises(Forfeit) as raised:
        greeted(stand_ins, top, limits=limits)
    assert raised.value.kind == kind


CHANCE = {
    "numpy": ("import numpy as np", "np.random.normal()"),
    "sklearn.ensemble": (
        "import numpy as np\nfrom sklearn.ensemble import RandomForestRegressor as Forest\n"
        "forest = Forest(3, n_jobs=2).fit(np.random.rand(9, 1), np.random.rand(9))",
        "forest.predict([[np.random.rand()]])[0]",
    ),
    "torch": ("import torch\nnet = torch.nn.Linear(2, 1)", "net(torch.rand(2)).item()"),
}


@pytest.mark.parametrize(
    "library",
    ["numpy", *(pytest.param(name, marks=pytest.mark.slow) for name in list(CHANCE)[1:])],
)
@pytest.mark.slow
def test_real_libraries_give_the_same_log_and_memory_either_way(here, library):
    pytest.importorskip(library)
    top, chance = CHANCE[library]
    act = f"return view.legal[int(1e6 * ({chance} + first)) % len(view.legal)]"
    top += f"\nfirst = {chance}"
    here.bot("ada.py", act, top=top)
    logs = {
        here.run("ada.py", "twin=ada.py", "--isolation", isolation, out=isolation).log
        for isolation in ("auto", "process")
    }
    assert (len(logs), b'"crash"' in logs.pop()) == (1, False)
    with Host("auto", []) as host:
        ahead = greeted(host, top).peak_memory
        itself = greeted(host, f"import os\nos.environ['MODE'] = '1'\n{top}").peak_memory
    assert ahead == pytest.approx(itself, rel=0.08)


def test_games_in_this_process_leave_the_callers_numpy_where_it_was(tmp_path):
    numpy = pytest.importorskip("numpy")

    class Drawing(tourney.Bot):
        def act(self, view):
            return view.legal[int(100 * numpy.random.normal()) % len(view.legal)]

    numpy.random.seed(1)
    expected = numpy.random.normal(size=3).tolist()
    numpy.random.seed(1)
    drawn = [numpy.random.normal()]  # which leaves a spare one
    tourney.run(Drawing, "random", rounds=1, out=tmp_path / "out")
    assert drawn + numpy.random.normal(size=2).tolist() == expected
