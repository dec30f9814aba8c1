"""What a tool's source is read as changing."""

import os

import pytest

from agentlog.capture.tools.mutations import mutations

VARIABLES = ["CACHE", "STOCK", "QUEUE", "config", "CONFIG", "GROUPS", "df", "ORDERS", "LIMIT", "Counter"]
# A body of `tool`, the variables that it changes, and whether it changes an argument.
BODIES = [
    ("counts: Counter[str] = Counter()", [], False),
    ("CACHE[rows] = 1", ["CACHE"], False),
    ('STOCK[rows[0]]["left"] -= 1', ["STOCK"], False),
    ("del CACHE[rows]", ["CACHE"], False),
    ("QUEUE[:] = []", ["QUEUE"], False),
    ("if rows: config.limit = 3", ["config.limit"], False),
    ("return [CONFIG.pop('limit')]", ["CONFIG"], False),
    ("GROUPS.setdefault(1, []).append(2)", ["GROUPS"], False),
    ("df.drop(\n columns=['a'],\n inplace=True,\n)", ["df"], False),
    ("global TOTAL\nTOTAL += 1", ["TOTAL"], False),
    ("order = ORDERS.get(rows)\norder['paid'] = True", ["ORDERS"], False),
    ("self.cart.items.clear()", ["self.cart.items"], False),
    ("ctx.deps.calls += 1", ["ctx.deps.calls"], True),
    ("rows.sort()\nreturn rows[0]", [], True),
    ("rows.pop()\nreturn len(rows)", [], True),
    ("for at, row in enumerate(rows):\n row['rank'] = at", [], True),
    ("rows.sort()\nreturn {'rows': rows}", [], False),
    ("rows = list(rows)\nrows.sort()", [], False),
    ("copy = rows[:]\ncopy.sort()", [], False),
    ("for row in rows:\n row = dict(row)\n row['rank'] = 1", [], False),
    ("return rows.add(ctx, fill_value=0)", [], False),
    ("return '''\nrows.sort()\n'''", [], False),
    ("options.pop('limit')", [], False),
    ("found = []\nfound.append(1)\ndel found", [], False),
    ("os.remove(rows)", [], False),
    ("print(\n LIMIT=3,\n rows=rows,\n)\nreturn CACHE[rows] == 1", [], False),
    ('"""CACHE.clear()"""  # rows.sort()', [], False),
]


@pytest.mark.parametrize(("body", "changes", "changes_args"), BODIES)
def test_only_a_change_that_outlives_the_call_counts(body, changes, changes_args):
    lines = [f"    {line}\n" for line in body.split("\n")]
    source = ["def tool(self, ctx, rows: list = (), **options) -> dict[str, int]:\n", *lines]
    exec("".join(source), scope := {"os": os} | dict.fromkeys(VARIABLES))

    found = mutations(scope["tool"], source)

    assert (found.get("changes", []), found.get("changes_args", False)) == (changes, changes_args)


WRITERS = {
    'db.execute("UPDATE users SET active = 0")': True,
    'db.execute("SELECT updated FROM users")': False,
    "return httpx.patch(url, json=rows).json()": True,
    "return httpx.get(url).json()  # Not .patch(url)": False,
    'with open(path, "w") as file: pass': True,
    'with open(path, "rb") as file: pass': False,
}


@pytest.mark.parametrize(("body", "writes"), WRITERS.items())
def test_the_source_says_whether_a_tool_may_write(body, writes):
    exec("".join(source := ["def tool():\n", f"    {body}\n"]), scope := {})

    assert mutations(scope["tool"], source).get("writes", False) == writes
