import collections
import dataclasses
import datetime as dt
import decimal
import enum
import json
import pathlib
import tracemalloc
import uuid

import attrs
import msgspec
import numpy as np
import pandas as pd
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlog.values import RestoreError, capture, describe, plain, register_describer, restore, shrink

pytestmark = pytest.mark.filterwarnings("error")
Point = collections.namedtuple("Point", "x y")
Colour = enum.IntEnum("Colour", "RED GREEN")


@dataclasses.dataclass(frozen=True, slots=True)
class Order:
    id: int
    tags: tuple


@attrs.define
class Pin:
    x: int


class User(pydantic.BaseModel, extra="allow"):
    name: str
    age: int = 3


NAN = float("nan")
EXAMPLES = [
    (NAN, {"v": "nan"}),
    (10**5000, {"v": "<16610 bits>"}),
    ("a" * 300, {"n": 300, "v": "a" * 200 + "…"}),
    (b"\x00a", {"n": 2, "v": "\\x00a"}),
    ({1: (2, None)}, {"kt": "int", "v": {"1": [2, None]}}),
    (
        [0.5] * 39 + [None],
        {
            "n": 40,
            "it": "float",
            "preview": [0.5] * 3,
            "odd": {"i": 39, "t": "NoneType"},
            "range": [0.5, 0.5],
        },
    ),
    (Order(1, ("a",)), {"v": {"id": 1, "tags": ["a"]}}),
    (Pin(1), {"v": {"x": 1}}),
    (User(name="a", more=1), {"v": {"name": "a", "age": 3, "more": 1}}),
    (Point(1, 2), {"v": {"x": 1, "y": 2}}),
    (Colour.RED, {"v": "RED"}),
    (dt.datetime(2025, 1, 2, tzinfo=dt.UTC), {"v": "2025-01-02T00:00:00+00:00"}),
    (decimal.Decimal("1.50"), {"v": "1.50"}),
    (uuid.UUID(int=0), {"v": "00000000-0000-0000-0000-000000000000"}),
    (pathlib.Path("a") / "b", {"v": "a/b"}),
    (KeyError("k"), {"v": "k"}),
    (json.dumps, {"v": "dumps"}),
    (json, {"v": "json"}),
    (pydantic.SecretStr("x"), {"v": {"_secret_value": "<redacted:name>"}}),
    (np.float32(0.1), {"v": 0.1}),
    (
        np.array([NAN, *range(20)]),
        {"sh": "(21,)", "dt": "float64", "preview": ["nan", 0, 1], "nan": 1, "range": [0, 19]},
    ),
    (pd.Series([1, 2]), {"sh": "(2,)", "dt": "int64", "v": [1, 2]}),
    (
        pd.DataFrame({"a": [1, NAN], "password": ["x", "y"]}),
        {
            "sh": "(2, 2)",
            "dt": "float64,str",
            "k": ["a", "password"],
            "nan": {"a": 1},
            "v": {"a": [1, "nan"], "password": "<redacted:name>"},
        },
    ),
]


@pytest.mark.parametrize(("value", "expected"), EXAMPLES, ids=[type(value).__name__ for value, _ in EXAMPLES])
def test_each_type_is_described(value, expected):
    assert describe(value) == capture(value).d == {"t": type(value).__name__, **expected}


def test_an_odd_shape_is_named_and_outlasts_the_preview():
    small = shrink(describe([np.zeros(768)] * 30 + [np.zeros(384)]), 2)
    assert (small["odd"]["i"], small["odd"]["sh"], "preview" in small) == (30, "(384,)", False)


def test_no_code_of_the_value_runs():
    calls = []

    def trap(*args):
        calls.append(args)
        raise AssertionError

    hooks = "repr str len iter getattr getattribute getitem eq hash bool index float format array"
    traps = {f"__{hook}__": trap for hook in hooks.split()}
    meta = type("Meta", (type,), traps)
    traps |= {"__class__": property(trap), "items": trap, "utcoffset": trap, "isoformat": trap}
    bases = {
        object: (),
        dict: ({"a": 1},),
        list: ([1],),
        tuple: ([1],),
        set: ([1],),
        str: ("a",),
        bytes: (b"a",),
    }
    bases |= {
        int: (1,),
        float: (1,),
        ValueError: ("a",),
        dt.date: (2025, 1, 1),
        decimal.Decimal: (1,),
        dt.tzinfo: (),
    }
    values = [meta("Trap", (base,), dict(traps))(*arguments) for base, arguments in bases.items()]
    values += [dt.datetime(2025, 1, 1, tzinfo=values[-1]), type(values[0])]
    object.__setattr__(values[0], "table", "orders")
    for value in values:
        for placed in (value, [value, value], [value] * 20, {"token": value, "type": value}):
            capture(placed), capture(placed, "password")
    assert len(calls) == 0
    assert describe(values[0]) == {"t": "Trap", "v": {"table": "orders"}}
    assert [describe(value)["v"] for value in values[1:4]] == [{"a": 1}, [1], [1]]


def test_generators_and_files_are_not_consumed():
    numbers = (n for n in range(3))
    with open(__file__) as file:
        assert capture(file).d["v"] == __file__[:80] + "…" * (len(__file__) > 80)
        assert (capture(numbers).kept, file.tell(), list(numbers)) == ("opaque", 0, [0, 1, 2])


def test_huge_values_are_sampled_and_not_copied():
    values = [np.zeros((16384, 16384)).T, [0] * 10_000_000]
    tracemalloc.start()
    captured = [capture(value) for value in values]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000
    assert [(each.kept, "sampled" in each.d) for each in captured] == [("opaque", True)] * 2


def test_a_cycle_or_an_opaque_member_leaves_the_rest():
    value = {"id": 7, "lock": object()}
    value["self"] = value
    captured = capture(value)
    assert (captured.kept, plain(captured.data)) == (
        "opaque",
        {"id": 7, "lock": "<object>", "self": "<dict>"},
    )
    with pytest.raises(RestoreError, match="object was not recorded"):
        restore(captured.data)


def test_a_describer_speaks_for_its_type_at_any_depth():
    shown, hidden, broken = (dataclasses.make_dataclass(name, ["x"]) for name in "ABC")
    register_describer(shown, lambda value: {"twice": value.x * 2, "password": "p"})
    register_describer(hidden, None)
    register_describer(broken, lambda value: 1 / 0)
    captured = capture({"a": shown(4), "b": hidden(4), "c": broken(4)})
    assert captured.d["v"] == {
        "a": {"t": "A", "v": {"twice": 8, "password": "<redacted:name>"}},
        "b": {"t": "B"},
        "c": {"t": "C"},
    }
    assert plain(captured.data) == {"a": "<A>", "b": "<B>", "c": "<C>"}


def round_trip(value):
    return restore(msgspec.json.decode(msgspec.json.encode(capture(value).data)))


def test_classes_and_arrays_are_rebuilt():
    values = [
        Order(1, ("a",)),
        Pin(1),
        User(name="a", more=1),
        Point(1, 2),
        Colour.GREEN,
        pathlib.Path("a/b"),
    ]
    values += [collections.OrderedDict(a=1), collections.defaultdict(list, a=[1]), collections.Counter("aab")]
    values += [collections.deque([1], 2), np.eye(2, dtype="f4"), np.float64(1.5), range(3), NAN, 2**70]
    values += [{"$": "tuple", "v": [1]}, bytearray(b"a")]
    assert [capture(value).kept for value in values] == ["exact"] * len(values)
    assert [repr(round_trip(value)) for value in values] == [repr(value) for value in values]


@pytest.mark.parametrize("path", ["os:system", "this:s", "subprocess:Popen"])
def test_a_snapshot_cannot_import_or_call(path):
    with pytest.raises(RestoreError, match=path):
        restore({"$": "record", "cls": path, "v": {}})


HASHABLE = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(),
    st.uuids(),
    st.dates(),
    st.datetimes(timezones=st.none() | st.timezones()),
    st.times(),
    st.timedeltas(),
    st.decimals(allow_nan=False),
)


def nested(leaves):
    return st.recursive(
        leaves,
        lambda inner: (
            st.lists(inner) | st.tuples(inner) | st.dictionaries(HASHABLE, inner) | st.sets(HASHABLE)
        ),
    )


@given(nested(HASHABLE))
def test_a_snapshot_gives_its_value_back(value):
    assert (type(round_trip(value)), round_trip(value)) == (type(value), value)


@given(nested(HASHABLE | st.sampled_from([NAN, 10**500, "\ud800", "語" * 500, "\0" * 200, object()])))
def test_a_descriptor_is_small_strict_json_that_shrinks(value):
    descriptor = describe(value)
    assert descriptor["t"] == type(value).__name__
    assert json.loads(json.dumps(descriptor, allow_nan=False)) == descriptor
    assert len(msgspec.json.encode(descriptor)) <= 1024
    sizes = [len(str(shrink(descriptor, level))) for level in range(4)]
    assert sizes == sorted(sizes, reverse=True)
    assert descriptor == describe(value)
