"""A replayed program sees its own writes, and nobody else does."""

import json
import shutil
import sqlite3
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
FILES = ("log.txt", "data/settings.json", "data/kept.txt", "data/old/one.txt", "data/old/in/two.txt")
REFUNDS = """
import os, agentlog

@agentlog.tool
def refund(order):
    with open(os.environ["LEDGER"], "a") as ledger:
        ledger.write(order + "\\n")
    return {"total": 12}

def report(order):
    with open(os.environ["LEDGER"], "a") as ledger:
        ledger.write("report\\n")
    totals = refund(order)
    return totals["Total"]

print(report("A-1"))
"""


def set_up(project, elsewhere):
    shutil.rmtree(project.folder / "data", ignore_errors=True)
    for name in (*FILES, "data/trash/junk.txt", "data/trash/more/junk.txt"):
        project.write(name, f"was {name}\n")
    for old in (*project.folder.glob("state.db*"), project.folder / "link to log"):
        old.unlink(missing_ok=True)
    (project.folder / "link to log").symlink_to("log.txt")
    elsewhere.write_text("as it was")
    # While this stays open, its row is only in the write-ahead log.
    database = sqlite3.connect(project.folder / "state.db")
    database.executescript("pragma journal_mode=wal; create table refunds(n); insert into refunds values (1)")
    return database


def contents(folder):
    paths = [path for path in folder.rglob("*") if ".agentlog" not in path.parts]
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def test_every_usual_change_looks_as_it_did_and_touches_nothing(project, tmp_path_factory):
    shutil.copy(PROGRAMS / "file_work.py", project.folder / "app.py")
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "note"
    database = set_up(project, elsewhere)
    recorded = project.agentlog("run", "--", "python", "app.py", ELSEWHERE=elsewhere)
    database.close()
    database = set_up(project, elsewhere)
    before = contents(project.folder)

    replayed = project.agentlog("replay", ELSEWHERE=elsewhere)

    assert json.loads(replayed.stdout) == json.loads(recorded.stdout)
    assert json.loads(replayed.stdout)["rows"] == [[1], [2]]
    assert (contents(project.folder), elsewhere.read_text()) == (before, "as it was")
    assert "went to scratch copies, which are now gone: log.txt, " in replayed.stderr
    database.close()


def test_only_a_live_tool_or_allow_effects_writes_the_real_file(project, tmp_path_factory):
    ledger = tmp_path_factory.mktemp("ledger") / "refunds.log"

    def added_by(*command, exits=1):
        ledger.write_text("")
        project.agentlog(*command, exits=exits, LEDGER=ledger)
        return ledger.read_text().split()

    project.write("app.py", REFUNDS)
    assert added_by("run", "--", "python", "app.py") == ["report", "A-1"]
    assert added_by("replay", "--live-tool", "refund") == ["A-1"]
    assert added_by("replay", "--allow-effects") == ["report"]
    assert added_by("fix", "--verify", exits=0) == []
    assert added_by("make-test", "-o", "test_bug.py", exits=0) == []
    project.write("app.py", REFUNDS.replace('order + "\\n"', 'f"{order}\\n"').replace("Total", "total"))
    assert added_by("replay", "--test", "test_bug.recording.json", "--", "python", "app.py", exits=0) == []


def test_the_users_files_in_the_stores_folder_and_a_database_named_by_a_uri_get_copies(project):
    source = """
        import sqlite3, agentlog
        agentlog.log("begun")
        print("entry", file=open("ledger", "a"), flush=True)
        with sqlite3.connect("file:state.db", uri=True) as database:
            database.executescript("create table if not exists t(n); insert into t values (1)")
    """
    project.write("app.py", source)
    project.agentlog("run", "--", "python", "app.py", AGENTLOG_DIR=".")
    before = [(project.folder / name).read_bytes() for name in ("ledger", "state.db")]
    project.agentlog("replay", AGENTLOG_DIR=".")
    assert [(project.folder / name).read_bytes() for name in ("ledger", "state.db")] == before


@pytest.mark.other_frameworks
def test_a_library_that_writes_from_compiled_code_gets_copies(project):
    source = """
        import os, agentlog, pyarrow, pyarrow.parquet as parquet
        agentlog.log("begun")
        table = pyarrow.table({"drawn": [os.urandom(8)]})
        parquet.write_table(table, "named.parquet")
        with pyarrow.OSFile("opened.parquet", "wb") as file:  # As pandas does.
            parquet.write_table(table, file)
        assert parquet.read_table("named.parquet") == parquet.read_table("opened.parquet") == table
    """
    project.write("app.py", source)
    project.agentlog("run", "--", "python", "app.py")
    before = contents(project.folder)
    project.agentlog("replay")
    assert contents(project.folder) == before
