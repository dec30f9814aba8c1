"""A model quotes a line to replace with a word changed, so the edit finds nothing to replace."""

import json

from chores import ask, chores

from agentlog import tool

FILES = {
    "billing/dunning.py": (
        "from datetime import timedelta\n\n\n"
        "def is_overdue(invoice, today):\n"
        "    if invoice.paid_at is not None:\n"
        "        return False\n"
        "    return today > invoice.due_on + timedelta(days=14)\n"
    )
}
EDIT = {
    "path": "billing/dunning.py",
    "old": "today > invoice.due_date + timedelta(days=14)",
    "new": "today > invoice.due_date + timedelta(days=30)",
}


@tool
def view_file(path):
    return FILES[path]


@tool
def replace_text(path, old, new):
    if FILES[path].count(old) != 1:
        raise ValueError("the text to replace must occur exactly once")
    FILES[path] = FILES[path].replace(old, new)
    return "edited"


def propose(task, path):
    return json.loads(ask(f"{task}\n\n{view_file(path)}", json.dumps(EDIT), "code-editor"))


chores()
edit = propose("Make the grace period thirty days.", "billing/dunning.py")
chores()
print(replace_text(**edit))
