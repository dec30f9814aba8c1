"""A model puts prose between a file's name and its edit, and the handled error leaves a name unset."""

import sys
from pathlib import Path

from chores import amid_chores, ask

from agentlog import tool

REPLY = """1. cart.py

The import is never used, so it goes:

```python
<<<< OLD
import sys
====
>>>> NEW
```"""


@tool
def lint(path):
    return f"{path}:1: sys is imported but not used"


def parse_edits(reply):
    before, _, block = reply.partition("```python\n<<<< OLD\n")
    path = before.strip().splitlines()[-1]
    if not Path(path).is_file():
        raise ValueError("the line above an edit must be a file's name")
    old, _, rest = block.partition("====\n")
    return [(path, old, rest.partition(">>>> NEW")[0])]


def write_edits(edits):
    for path, old, new in edits:
        Path(path).write_text(Path(path).read_text().replace(old, new))
    return [path for path, _, _ in edits]


def apply_reply(reply):
    try:
        touched = write_edits(parse_edits(reply))
    except ValueError as error:
        print(f"The reply is not in the edit format: {error}", file=sys.stderr)
    return touched


Path("cart.py").write_text("import sys\nITEMS = []\n")
with amid_chores():
    print(apply_reply(ask(f"Fix this: {lint('cart.py')}", REPLY, "lint-fixer")))
