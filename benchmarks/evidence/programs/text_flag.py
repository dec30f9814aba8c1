"""Nothing raises: a setting is the text "false", which is true, so nothing is ever deleted."""

from chores import chores

from agentlog import tool


@tool
def read_environment(service):
    settings = {f"FEATURE_{letter}": "on" for letter in "ABCDEF"}
    return settings | {"DRY_RUN": "false", "KEEP_DAYS": "30"}


@tool
def purge(folder, dry_run):
    return {"matched": 214, "deleted": 0 if dry_run else 214}


chores()
settings = read_environment("janitor")
chores()
print(purge("/srv/uploads", bool(settings["DRY_RUN"]))["deleted"])
chores(60)
