"""The converter child exits 3."""

import json
import subprocess
import sys

from agentlog import tool


@tool
def convert(p):
    r = subprocess.run(
        [sys.executable, "-c", "import sys; sys.stderr.write('codec missing'); sys.exit(3)"],
        capture_output=True,
        text=True,
    )
    return {"returncode": r.returncode, "stdout": r.stdout, "stderr": r.stderr}


@tool
def tags(p):
    return []


r = convert("a.mov")
t = tags("a.mov")
print(json.loads(r["stdout"]))
