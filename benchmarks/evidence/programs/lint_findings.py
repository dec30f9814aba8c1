"""The report code uses a wrong key; the linter rightly reports findings."""

from agentlog import tool


@tool
def run_linter(path):
    return {"ok": False, "errors": [{"line": 14, "message": "unused import os"}]}


res = run_linter("main.py")
for e in res["errors"]:
    print(e["lineno"], e["message"])
