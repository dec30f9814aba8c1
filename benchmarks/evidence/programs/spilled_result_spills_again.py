"""A long result is moved to a file, and reading its one line gives a long result that is moved in turn."""

import json

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_openai import ChatOpenAI

files = {}


def export_hives() -> str:
    """Give the weight of every hive."""
    return json.dumps([{"hive": f"HV-{number}", "kilos": 20 + number % 17} for number in range(300)])


def read_lines(path: str, count: int = 50) -> str:
    """Read the first lines of a file."""
    return "\n".join(files[path].splitlines()[:count])


@wrap_tool_call
def spill(request, handler):
    message = handler(request)
    if len(message.content) <= 4000:
        return message
    path = f"/spill/part{len(files) + 1}"
    files[path] = message.content
    return message.model_copy(update={"content": f"Too long to show. It is kept in {path}"})


def main():
    agent = create_agent(ChatOpenAI(model="apiarist"), [export_hives, read_lines], middleware=[spill])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "How heavy is hive HV-3?")]}, {"recursion_limit": 16})
        print(state["messages"][-1].content)


main()
