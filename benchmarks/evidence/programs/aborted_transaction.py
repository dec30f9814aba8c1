"""An optional insert fails and is passed over, which leaves its transaction unable to run anything else."""

import contextlib

from chores import ask, chores

from agentlog import tool

connection = {"aborted": False}


class DatabaseError(Exception):
    pass


class ImportFailed(Exception):
    pass


@tool
def execute(sql, values):
    if connection["aborted"]:
        raise DatabaseError("current transaction is aborted, commands ignored until end of transaction block")
    if "INTO tags" in sql and len(values[1]) > 24:
        connection["aborted"] = True
        raise DatabaseError("value too long for type character varying(24)")
    return 1


def add_lead(lead, company):
    execute("INSERT INTO leads VALUES (%s, %s)", [lead, company])
    tags = ask(f"Suggest tags for {company}.", "logistics, temperature-controlled-freight", "lead-tagger")
    for tag in tags.split(", "):
        with contextlib.suppress(DatabaseError):
            execute("INSERT INTO tags VALUES (%s, %s)", [lead, tag])


def finish(batch):
    try:
        execute("UPDATE batches SET done = true WHERE id = %s", [batch])
    except DatabaseError as error:
        raise ImportFailed(f"could not close {batch}") from error
    return "imported"


chores()
add_lead("LD-204", "Polar Haulage")
chores()
print(finish("batch-61"))
