"""Hypothesis strategies that damage a good document."""

import json
import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

SPLINTERS = [
    b"", b"{", b"}", b"[", b"]", b'"', b",", b"\n", b"\0", b"\xff", b"\\u", b"-1", b"1e999",
    b"null", b"[" * 2000,
]  # fmt: skip
VALUES = [
    None, True, -1, 0, 1, 2, 3, 7, 2**64, 10**400, 0.5, "", "benched", "trash", "\x1b[2J", [], {},
    [[0, "roll"]], {"slots": 1},
]  # fmt: skip


def fuzzing(examples):
    """Return settings for so many fixed examples, or FUZZ_TIMES as many random ones."""
    times = int(os.environ.get("FUZZ_TIMES", 1))
    return settings(
        max_examples=examples * times,
        derandomize=times == 1,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )


@st.composite
def spliced(draw, data):
    """Return `data` with a few of its bytes replaced, or all from some place on."""
    start = draw(st.integers(0, len(data)))
    end = start + draw(st.sampled_from([0, 1, 5, len(data)]))
    return data[:start] + draw(st.sampled_from(SPLINTERS) | st.binary(max_size=2)) + data[end:]


@st.composite
def edited(draw, text, values=VALUES):
    """Return a JSON document with one of its values replaced or removed."""
    parent = document = json.loads(text)
    while True:
        keys = list(parent) if isinstance(parent, dict) else range(len(parent))
        key = draw(st.sampled_from(keys))
        if not (parent[key] and isinstance(parent[key], dict | list) and draw(st.integers(0, 5))):
            break
        parent = parent[key]
    parent[key] = draw(st.sampled_from([*values, ...]))
    if parent[key] is ...:
        del parent[key]
    return json.dumps(document).encode()


def damaged(data):
    """Return a strategy for either kind of damage to a JSON document."""
    return edited(data) | spliced(data)
