"""The heading of a list of tables is taken for a table, whose columns an agent then seeks for ever."""

from chores import amid_chores, ask

from agentlog import tool

COLUMNS = {"boats": ["name", "length_m"], "berths": ["pontoon", "boat"]}


@tool
def show_tables():
    return "\n".join(["| Tables_in_marina |", "| --- |", *(f"| {table} |" for table in COLUMNS)])


@tool
def columns_of(sql):
    return COLUMNS.get(sql.split("'")[1], [])


def describe(table):
    for _ in range(6):
        query = f"SELECT column_name FROM information_schema.columns WHERE table_name = '{table}'"
        if columns := columns_of(ask(f"Write SQL for the columns of {table}.", query, "schema-describer")):
            return f"{table}({', '.join(columns)})"
    raise RuntimeError("the description did not finish in 6 attempts")


def describe_all():
    tables = [line.strip("| ") for line in show_tables().splitlines() if "---" not in line]
    return " ".join(describe(table) for table in tables)


with amid_chores():
    print(describe_all())
