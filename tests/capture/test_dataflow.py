import runpy

import msgspec
import numpy as np
import pytest

from agentlog.analysis.frame_values import FrameValues, operands
from agentlog.capture.crashes.frames import describe_error

ANYTHING = {"unread": ["?"]}
FETCHED = {"results": ["fetch"], "unread": ["fetch"]}
COMPUTED = {"inputs": ["fetch"], "unread": ["fetch"]}
FLOWS = {
    "a result": ("x = fetch(); fail(x)", FETCHED),
    "a computed value": ("y = fetch(); x = round(y * 2); fail(x)", COMPUTED),
    "a constant": ("LIMIT = 5\ndef f(x=LIMIT): fail(x)\nfetch(); f()", {}),
    "an argument": ("def f(a, x): fail(x)\nf(other(), x=fetch())", FETCHED),
    "the last assignment": ("x = other()\nx = fetch()\nfail(x)\nx = other()", FETCHED),
    "one side of a pair": ("y, x = other(), fetch()\nfail(x)", FETCHED),
    "an item of a list": ("for x in [fetch() for _ in 'ab']:\n fail(x)", FETCHED),
    "a helper's result": (
        "def load(): return fetch() + 1\nx = load()\nfail(x)",
        {"results": ["load"], **COMPUTED},
    ),
    "either branch": (
        "x = fetch()\nif not x:\n x = other()\nfail(x)",
        {"results": ["other", "fetch"], "unread": ["other", "fetch"]},
    ),
    "a later turn of a loop": ("x = 0\nfor _ in 'ab':\n x and fail(x)\n x = fetch()", FETCHED),
    "one of several members": ("x = (fetch(), 3)[1]\nfail(x)", {"near": ["fetch"], "unread": ["fetch"]}),
    "a global that is set elsewhere": ("x = 0\ndef f():\n global x\n x = 1\nf()\nfail(x)", ANYTHING),
    "a list that others may fill": ("x = []\nfail(x)", ANYTHING),
    "a model's reply": (
        "x = fetch(model='rater')\nfail(x)",
        {"results": ["fetch"], "inputs": ["rater"], "unread": ["fetch"]},
    ),
    "an agent": (
        "Agent = fetch\nx = Agent(model='rater')\nfail(x)",
        {"results": ["Agent"], "unread": ["Agent"]},
    ),
    "an agent's answer": (
        "Agent = dict\nx = fetch(agent=Agent(model='rater'))\nfail(x)",
        {"results": ["fetch"], "inputs": ["rater", "Agent"], "unread": ["fetch", "Agent"]},
    ),
}


def innermost_frame(tmp_path, source, **names):
    path = tmp_path / "app.py"
    path.write_text(source)
    with pytest.raises(ValueError, match=r"invalid|need at least") as raised:
        runpy.run_path(str(path), names)
    return next(frame for frame in describe_error(raised.value).frames if frame.own)


@pytest.mark.parametrize(("source", "flow"), FLOWS.values(), ids=FLOWS)
def test_a_frame_names_the_calls_that_a_value_comes_from(tmp_path, source, flow):
    source = source.replace("; ", "\n") + "\n"
    frame = innermost_frame(
        tmp_path, "def fail(x): int(f'{x}?')\n" + source, fetch=lambda **_: 7, other=lambda: 8
    )
    assert msgspec.to_builtins(frame.flows.get("x", ANYTHING)) == flow


def test_a_librarys_function_is_not_shown_as_a_value(tmp_path):
    frame = innermost_frame(tmp_path, "rows = []\nnp.stack(rows, out=np.add)", np=np)
    assert [*frame.values, *frame.locals] == ["rows"]


def test_a_type_alias_is_not_shown_as_a_value(tmp_path):
    frame = innermost_frame(tmp_path, "Id = int | str\nIds = list[Id]\nrows = []\nint(str(rows))")
    assert [*frame.values, *frame.locals] == ["rows"]


OPERANDS = {
    "one of several arguments": ("print(a, int(b), c)", ["b"]),
    "a chain over several lines": ("print(a, (b\n  .strip()\n  .index(c)))", ["b", "c"]),
    "a divisor": ("len(b) / (a - 7)", ["a"]),
    "an item of a comprehension": ("print(a, list(int(x) for x in b))", ["b", "x"]),
    "an unpacking": ("x, y = a, b, c", ["a", "b", "c"]),
    "a raise with its guard": ("if a:\n  raise ValueError(b)", ["a", "b"]),
    "an assertion with its message": ("assert not a, b", ["a", "b"]),
}


@pytest.mark.parametrize(("source", "read"), OPERANDS.values(), ids=OPERANDS)
def test_a_frame_tells_which_values_the_failing_expression_read(tmp_path, source, read):
    (path := tmp_path / "app.py").write_text(source + "\n")
    with pytest.raises((ValueError, ZeroDivisionError, AssertionError)) as raised:
        runpy.run_path(str(path), {"a": 7, "b": "seven", "c": "z"})
    error = describe_error(raised.value)
    assert sorted(operands(error.frames[0], FrameValues(error))) == read


@pytest.mark.parametrize(
    ("statement", "shown"),
    [
        ("int(str(sum(row for row in rows)) + '?')", None),
        ("int(str([row for row in rows]))", None),
        ("int(str(sorted(rows, key=lambda row: row)))", None),
        ("int(f'{row}?{sum(row for row in rows)}')", 7),
    ],
)
def test_an_outer_variable_does_not_pass_for_that_of_a_comprehension_or_lambda(tmp_path, statement, shown):
    frame = innermost_frame(tmp_path, f"row, rows = 7, [2, 3]\n{statement}")
    row = (frame.values | frame.locals).get("row")
    assert (row and row.data) == shown
