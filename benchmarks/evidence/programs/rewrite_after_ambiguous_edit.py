"""An edit matches twice, so the model rewrites the whole file, and leaves a function out of it."""

import json
import runpy
from pathlib import Path

from chores import ask, chores

from agentlog import tool

SOURCE = "def parcel_fee():\n    return 4\n\n\ndef letter_fee():\n    return 4\n"
MOVES = [
    {"tool": "replace_once", "path": "postage.py", "old": "return 4", "new": "return 6"},
    {"tool": "write_file", "path": "postage.py", "content": "def parcel_fee():\n    return 6\n"},
]


@tool
def replace_once(path, old, new):
    text = Path(path).read_text()
    if text.count(old) != 1:
        raise ValueError(f"the old text occurs {text.count(old)} times")
    return write_file(path, text.replace(old, new))


@tool
def write_file(path, content):
    Path(path).write_text(content)
    return "written"


def work(task):
    tools = {"replace_once": replace_once, "write_file": write_file}
    for scripted in MOVES:
        move = json.loads(ask(task, json.dumps(scripted), "repo-agent"))
        try:
            return tools[move.pop("tool")](**move)
        except ValueError as error:
            task += f" Your edit failed: {error}."
    return None


def main():
    Path("postage.py").write_text(SOURCE)
    chores()
    work("Raise the parcel fee in postage.py to 6.")
    chores()
    postage = runpy.run_path("postage.py")
    print(postage["parcel_fee"]() + postage["letter_fee"]())


main()
