"""A festival office builds one helper agent for each of its crews."""

from chores import amid_chores, chores
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, ToolCallLimitMiddleware
from langchain_openai import ChatOpenAI

from agentlog import tool


@tool
def load_crews(festival):
    return [
        {"crew": "stewards", "brief": "Plan the gates.", "tool_calls": 6},
        {"crew": "riggers", "brief": "Plan the stages.", "tool_calls": 9},
    ]


def build_helpers(crews):
    helpers = {}
    standard = [ModelCallLimitMiddleware(run_limit=12)]
    for crew in crews:
        layers = standard
        if crew["tool_calls"]:
            layers += [ToolCallLimitMiddleware(run_limit=crew["tool_calls"])]
        helpers[crew["crew"]] = create_agent(
            ChatOpenAI(model="crew-helper"), system_prompt=crew["brief"], middleware=layers
        )
    return helpers


def main():
    chores()
    crews = load_crews("Larkfield")
    with amid_chores():
        helpers = build_helpers(crews)
        state = helpers["riggers"].invoke({"messages": [("user", "Which stage goes up first?")]})
    print(state["messages"][-1].text)


main()
