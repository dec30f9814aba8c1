"""A database gives an average as a Decimal, which the harness cannot write as JSON for the model."""

import json
from decimal import Decimal

from chores import ask, chores

from agentlog import tool


@tool
def execute_query(sql):
    if "AVG" in sql:
        return {"success": True, "rows": [{"team": "core", "hours": Decimal("17.4286")}]}
    return {"success": True, "rows": [{"team": "core", "merged": 84}]}


def main():
    chores()
    wanted = ["SELECT team, COUNT(*) merged FROM pulls", "SELECT team, AVG(wait) hours FROM pulls"]
    results = [execute_query(ask("Write the next query.", sql, "metrics-agent")) for sql in wanted]
    chores()
    for result in results:
        print(ask(f"Explain: {json.dumps(result)}", "The core team is busy.", "metrics-agent"))


main()
