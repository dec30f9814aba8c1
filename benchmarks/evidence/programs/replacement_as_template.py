"""An edit tool takes the new text for a replacement pattern, and so expands the escape that it holds."""

import json
import re
import runpy
from pathlib import Path

from chores import ask, chores

from agentlog import tool

EDIT = {"old": '", ".join(rows)', "new": r'"\n".join(rows)'}


@tool
def edit_file(path, old, new):
    Path(path).write_text(re.sub(re.escape(old), new, Path(path).read_text(), count=1))
    return "1 replacement made"


@tool
def try_listing(path):
    return runpy.run_path(path)["listing"](["flour", "eggs"])


def main():
    Path("shopping.py").write_text('def listing(rows):\n    return ", ".join(rows)\n')
    chores()
    edit = json.loads(ask("Put each row of the listing on its own line.", json.dumps(EDIT), "edit-planner"))
    edit_file("shopping.py", **edit)
    chores()
    print(repr(try_listing("shopping.py")))


main()
