"""The code uses the result of a void save tool."""

from agentlog import tool


@tool
def save_note(note) -> None:
    note["saved"] = True


@tool
def build_note(title):
    return {"title": title, "id": "N-4821"}


note = build_note("Quarterly plan")
note = save_note(note)
print(note["id"])
