"""From Python 3.12, a comprehension's variables are gone by the time that its exception is seen."""

import sys
import weakref

import pytest

from agentlog.capture.crashes import comprehensions
from agentlog.capture.crashes.frames import describe_error

ROWS = [{"price": 1}, {"cost": 2}, {"price": 3}]
STATEMENTS = [
    '[row["price"] for row in rows]',
    '{row["price"] for row in rows if len(row) == 1}',
    '{n: row["price"] for n, row in enumerate(rows)}',
    '[n for n in (1, 2) for row in rows if row["price"]]',
    '[[row["price"] for row in group] for group in [rows]]',
    '[(lambda: row, row["price"]) for row in rows]',
]


@pytest.fixture
def watched():
    comprehensions.watch()
    yield
    comprehensions.stop_watching()


def failing_frame(tmp_path, statement, *, is_in_function):
    lines = ["for row in rows:", "    pass", statement]
    if is_in_function:
        lines = ["def total(rows):", *(f"    {line}" for line in lines), "total(rows)"]
    path = tmp_path / "prices.py"
    path.write_text("\n".join(lines))
    with pytest.raises(KeyError) as caught:
        exec(compile(path.read_text(), path, "exec"), {"rows": ROWS})
    return describe_error(caught.value).frames[0]


@pytest.mark.usefixtures("watched")
@pytest.mark.parametrize("is_in_function", [True, False])
@pytest.mark.parametrize("statement", STATEMENTS)
def test_the_failing_item_is_shown(tmp_path, statement, is_in_function):
    frame = failing_frame(tmp_path, statement, is_in_function=is_in_function)

    assert frame.values["row"].data == {"cost": 2}
    assert 'row["price"]' not in frame.values


@pytest.mark.parametrize("is_in_function", [True, False])
@pytest.mark.parametrize("statement", STATEMENTS)
def test_the_outer_variable_is_never_shown_for_an_item_that_was_not_saved(
    tmp_path, statement, is_in_function
):
    frame = failing_frame(tmp_path, statement, is_in_function=is_in_function)

    row = (frame.values | frame.locals).get("row")
    assert (row and row.data) == (None if sys.version_info >= (3, 12) else {"cost": 2})


@pytest.mark.usefixtures("watched")
def test_the_outer_variable_is_shown_after_the_comprehension(tmp_path):
    frame = failing_frame(tmp_path, '[row for row in rows], row["cost"]', is_in_function=True)

    assert frame.values["row"].data == {"price": 3}


@pytest.mark.usefixtures("watched")
def test_a_saved_item_is_freed_with_its_frame():
    class Row:
        pass

    def handles(rows):
        try:
            return [row.price for row in rows]
        except AttributeError:
            return weakref.ref(rows[0])

    reference = handles([Row()])
    assert reference() is None
