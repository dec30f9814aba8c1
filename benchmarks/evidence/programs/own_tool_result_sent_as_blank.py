"""Nothing raises: an adapter reads only the toolkit's form of result, so the app's own tool says nothing."""

import json

from agents import Agent, FunctionTool, Runner
from chores import amid_chores

from agentlog import tool

SCHEMA = {"type": "object", "properties": {"topic": {"type": "string"}}, "required": ["topic"]}


@tool
def query_visits(topic):
    return {"rows": [{"month": "May", "visits": 5120}]}


@tool
def read_policy(topic):
    return "Objects are lent for at most 18 months."


def adapted(function, name):
    async def invoke(context, arguments):
        result = function(**json.loads(arguments))
        return json.dumps(result["rows"]) if "rows" in result else ""

    return FunctionTool(name, f"Use the museum's {name}.", SCHEMA, invoke)


def main():
    tools = [adapted(query_visits, "figures"), adapted(read_policy, "handbook")]
    agent = Agent("registrar", instructions="Answer from the tools.", model="museum-registrar", tools=tools)
    with amid_chores():
        print(Runner.run_sync(agent, "For how long do we lend objects?").final_output)


main()
