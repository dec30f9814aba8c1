"""Changes files in every usual way, and prints what it then sees."""

import glob
import gzip
import json
import logging
import os
import shelve
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

if sys.argv[1:]:
    sys.exit(Path("log.txt").write_text(Path("log.txt").read_text() + "child\n") and 0)


def refused(action):
    try:
        action()
    except OSError as error:
        return type(error).__name__, error.filename


def tree():
    return sorted((folder, sorted(folders), sorted(files)) for folder, folders, files in os.walk("data"))


seen = {}
with open("log.txt", "a") as log:
    log.write("second\n")
    seen["name"] = log.name
with open("link to log", "a") as log:
    log.write("through a link\n")
subprocess.run([sys.executable, __file__, "child"], check=True)
seen["log"] = Path("log.txt").read_text(), os.path.getsize("log.txt")
Path(os.environ["ELSEWHERE"]).write_text("changed")
seen["elsewhere"] = Path(os.environ["ELSEWHERE"]).read_text()

with tempfile.NamedTemporaryFile("w", dir="data", delete=False) as draft:
    draft.write("{}")
os.replace(draft.name, "data/settings.json")
with tempfile.NamedTemporaryFile(dir="data"), tempfile.TemporaryFile():
    pass
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "made.txt").write_text("made")
    seen["a command sees it"] = subprocess.check_output(["ls", folder], text=True)
    shutil.move(Path(folder, "made.txt"), "data/made.txt")

os.makedirs("data/new/deep")
with gzip.open("data/new/deep/a.gz", "wt") as packed:
    packed.write("packed")
shutil.copytree("data/old", "data/copied")
os.rename("data/old", "data/renamed")
shutil.rmtree("data/trash")
os.mkdir("data/trash")
os.remove("data/renamed/one.txt")
os.chmod("data/copied/one.txt", 0o600)
os.symlink("copied/one.txt", "data/alias")
os.link("data/kept.txt", "data/hard.txt")
Path("data/hard.txt").write_text("by a hard link")
with tarfile.open("data/all.tar", "w") as archive:
    archive.add("data/copied")
logging.basicConfig(filename="data/run.log", format="%(message)s")
logging.warning("logged")
seen["tree"] = tree()
seen["globs"] = (
    sorted(glob.glob("data/**/*.txt", recursive=True)),
    sorted(map(str, Path("data").rglob("*.gz"))),
)
seen["read back"] = [Path("data", name).read_text() for name in ("alias", "kept.txt", "run.log", "made.txt")]
seen["mode"] = oct(os.stat("data/alias").st_mode)
seen["errors"] = [
    refused(lambda: open("data/old/one.txt").close()),
    refused(lambda: open("missing/new.txt", "w").close()),
    refused(lambda: open("log.txt", "x").close()),
    refused(lambda: os.mkdir("data")),
    refused(lambda: os.rmdir("data/copied")),
    refused(lambda: os.remove("data/trash/junk.txt")),
]

database = sqlite3.connect("state.db")
with database:
    database.execute("insert into refunds values (2)")
seen["rows"] = sqlite3.connect("file:state.db?mode=ro", uri=True).execute("select * from refunds").fetchall()
with shelve.open("data/shelf") as shelf:
    shelf["key"] = 1

os.chdir("data/new")
Path("here.txt").write_text("here")
seen["moved"] = os.path.basename(os.getcwd()), sorted(os.listdir()), Path("../kept.txt").read_text()
print(json.dumps(seen))
