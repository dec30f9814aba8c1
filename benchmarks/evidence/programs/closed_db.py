"""The connection is closed before the tool is called."""

import contextlib
import sqlite3

from agentlog import tool


@tool
def count_rows(db):
    return db.execute("select count(*) from t").fetchone()[0]


with contextlib.closing(sqlite3.connect(":memory:")) as db:
    db.execute("create table t(x)")
    print(count_rows(db))
print(count_rows(db))
