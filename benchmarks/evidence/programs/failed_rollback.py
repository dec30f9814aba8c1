"""A snapshot is skipped unnoticed, so when a migration fails, its rollback fails too and hides it."""

from chores import chores

from agentlog import tool


@tool
def take_snapshot(database):
    return {"id": None, "status": "skipped", "reason": "storage quota reached"}


@tool
def pending_migrations(database):
    return ["0041_index_email", "0042_add_locale", "0043_drop_fax"]


@tool
def apply_migration(database, migration):
    if migration == "0042_add_locale":
        raise RuntimeError("duplicate column name: locale")
    return "applied"


@tool
def restore_snapshot(database, snapshot):
    if not snapshot:
        raise ValueError("400 Bad Request: a source is required")


def upgrade(database, snapshot):
    try:
        for migration in pending_migrations(database):
            apply_migration(database, migration)
    except RuntimeError:
        restore_snapshot(database, snapshot)
        return "rolled back"
    return "upgraded"


chores()
before = take_snapshot("members")["id"]
chores()
print(upgrade("members", before))
