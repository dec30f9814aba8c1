"""A reply stops mid-JSON, and the error that is raised hides the parser's."""

import json

from chores import ask, chores


class PlanError(Exception):
    pass


def parse_plan(text):
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise PlanError("the planner gave no usable plan") from error


def main():
    chores()
    plan = json.dumps({"steps": [{"do": f"migrate table number {n}", "risk": "low"} for n in range(20)]})
    raw = ask("Plan the migration as JSON.", plan[:700], model="planner")
    chores()
    print(len(parse_plan(raw)["steps"]))


main()
