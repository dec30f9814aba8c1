"""deploy reports failure and the program exits with its message."""

import sys

from agentlog import tool


@tool
def warnings_():
    return []


@tool
def deploy(v):
    return {"ok": False, "error": "image registry unreachable"}


warnings_()
r = deploy("1.4.2")
if not r["ok"]:
    sys.exit("deploy failed: " + r["error"])
