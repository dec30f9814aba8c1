import collections
import dataclasses
import datetime
import enum

import pytest

from agentlog.values import describe
from agentlog.values.sketches import Sketcher, describe_sketch

Point = collections.namedtuple("Point", "x y")
Colour = enum.Enum("Colour", "RED")


@dataclasses.dataclass
class Login:
    user: str
    password: str


class Name(str):
    pass


def sketched(value, name=None):
    return describe_sketch(Sketcher(3).sketch(value), name)


@pytest.mark.parametrize(
    "value",
    [
        None,
        float("nan"),
        "word " * 5000,
        b"\x00ab",
        Name("Ada"),
        (1, "a"),
        {3},
        {"a": [1, 2], (1, 2): None},
        Point(1, 2),
        Colour.RED,
        datetime.date(2020, 1, 2),
        Login("ada", "vQ7xKp2mWz9RtB4n"),
        [["user", "password"], ["ada", "kP2mWz9RtB4nvQ7x"]],
        KeyError("id"),
        len,
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_sketch_is_described_as_its_value_is(value):
    assert sketched(value) == describe(value)


def test_a_long_list_keeps_its_length_and_both_ends_and_a_secret_stays_hidden_there():
    assert sketched(list(range(100))) == {"t": "list", "n": 100, "v": [0, 1, 2, 3, "…", 98, 99]}
    assert "Wz9" not in str(sketched([*"abcdefghijklmnop", "--password", "Wz9RtB4nvQ7xkP2m", "x", "y"]))
