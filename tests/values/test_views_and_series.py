import sqlite3
from collections import OrderedDict, UserDict, deque
from types import MappingProxyType

import pandas as pd

from agentlog.values import describe

HIDDEN = "<redacted:name>"


def test_a_view_shows_what_is_behind_it():
    for row in ({"id": 7, "password": "opensesame"}, OrderedDict(id=7, password="opensesame")):
        assert describe(row.keys())["v"] == ["id", "password"]
        assert describe(row.values())["v"] == [7, HIDDEN]
        assert (
            describe(row.items())["v"]
            == describe(MappingProxyType(row))["v"]
            == {"id": 7, "password": HIDDEN}
        )


def rows(columns):
    db = sqlite3.connect(":memory:")
    db.row_factory = sqlite3.Row
    return db.execute(f"select {columns}").fetchall()


def test_a_database_row_shows_its_columns():
    [row] = rows("7 as id, 'opensesame' as password, 8 as id")
    assert describe(row) == {"t": "Row", "v": {"id": 7, "password": HIDDEN}}


def test_a_proxy_of_a_mapping_with_code_of_its_own_shows_only_its_type():
    assert describe(MappingProxyType(UserDict(a=1))) == {"t": "mappingproxy"}


def test_a_series_is_redacted_by_its_name_and_by_its_labels():
    assert describe(pd.Series(range(50), name="password"))["preview"] == [HIDDEN] * 3
    assert "range" not in describe(pd.Series(range(50), name="password"))
    assert describe(pd.Series({"user": "ada", "password": "opensesame"}))["v"] == ["ada", HIDDEN]
    assert describe(pd.Series([1, 2], name="max_tokens"))["v"] == [1, 2]


def test_an_item_of_another_type_is_found_far_into_a_long_collection():
    for kind in (list, tuple, deque):
        items = kind([0.5] * 20_000 + [1] + [0.5] * 200_000 + [None, "x"])
        assert describe(items)["odd"] == {"i": 220_001, "t": "NoneType", "count": 2}
