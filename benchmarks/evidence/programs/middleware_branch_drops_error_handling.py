"""An agent that is built with middleware loses its tool error handler, so a refused booking ends the run."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, wrap_tool_call
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

import agentlog


@agentlog.tool
def member_preferences(member):
    raise FileNotFoundError(f"preferences/{member}.json")


@tool
def book_court(court: int, minutes: int) -> str:
    """Book a squash court."""
    if minutes > 90:
        raise ValueError(f"{minutes} minutes is over the limit of 90")
    return f"court {court} is yours"


@wrap_tool_call
def tell_the_model(request, handler):
    try:
        return handler(request)
    except ValueError as error:
        return ToolMessage(str(error), tool_call_id=request.tool_call["id"], status="error")


def main():
    extras = [ModelCallLimitMiddleware(run_limit=6)]
    with amid_chores():
        try:
            language = member_preferences("M-58")["language"]
        except FileNotFoundError:
            language = "English"
        agent = create_agent(
            ChatOpenAI(model="court-desk"),
            [book_court],
            system_prompt=f"Answer in {language}.",
            middleware=extras or [tell_the_model],
        )
        state = agent.invoke({"messages": [("user", "Court 2 for the whole evening, please.")]})
    print(state["messages"][-1].content)


main()
