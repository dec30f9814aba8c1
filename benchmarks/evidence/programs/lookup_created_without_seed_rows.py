"""A schema tool reports a lookup as created but ignores the rows that it was given to seed it with."""

from chores import amid_chores

from agentlog import tool

tables = {}


@tool
def sync_schema(operation):
    tables[operation["name"]] = []
    if operation["type"] == "create-entity":
        tables[operation["name"]] += operation.get("seed", [])
    return {"success": True, "outcome": "created", "messages": ["schema published", "lookup registered"]}


@tool
def read_rows(table):
    return {"count": len(tables[table]), "rows": tables[table]}


@tool
def set_default(column, value):
    return f"{column} defaults to {value}"


def build_app():
    seed = [{"label": "Unripe"}, {"label": "Ripe"}]
    created = sync_schema({"type": "create-lookup", "name": "Ripeness", "seed": seed})
    assert created["success"]
    rows = read_rows("Ripeness")["rows"]
    return set_default("Crate.ripeness", rows[0]["label"])


with amid_chores():
    print(build_app())
