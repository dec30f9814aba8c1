"""Nothing raises: a model limits its own query, then gives the number of rows as the number of saplings."""

import sqlite3

from chores import amid_chores
from langchain.agents import create_agent
from langchain_core.tools import ToolException, tool
from langchain_openai import ChatOpenAI

db = sqlite3.connect(":memory:", check_same_thread=False)
db.execute("CREATE TABLE saplings (tag INTEGER, species TEXT)")
db.executemany("INSERT INTO saplings VALUES (?, 'rowan')", [(tag,) for tag in range(700, 764)])


@tool
def table_notes(table: str) -> str:
    """Read what the staff have noted about a table, if anything."""
    raise ToolException(f"nobody has written notes on {table}")


@tool
def run_query(sql: str) -> dict:
    """Run SQL on saplings(tag, species)."""
    rows = db.execute(sql).fetchall()
    return {"row_count": len(rows), "rows": rows}


def main():
    table_notes.handle_tool_error = True
    agent = create_agent(ChatOpenAI(model="nursery-analyst"), [table_notes, run_query])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "How many rowans are we growing?")]})
    print(state["messages"][-1].content)


main()
