"""The model that narrows an agent's tools lists them under a key of its own."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_openai import ChatOpenAI

SHORTLIST = {
    "title": "Shortlist",
    "type": "object",
    "properties": {"tools": {"type": "array", "items": {"type": "string"}}},
    "required": ["tools"],
}


def ferry_times(port: str) -> list[str]:
    """List today's ferries."""
    return ["09:40", "16:15"]


def cabin_price(port: str) -> int:
    """Price a cabin."""
    return 88


@wrap_model_call
def narrow_tools(request, handler):
    picker = ChatOpenAI(model="tool-picker").with_structured_output(SHORTLIST, method="function_calling")
    names = [each.name for each in request.tools]
    choice = picker.invoke(f"Which of {names} help with this? {request.messages[0].content}")
    return handler(request.override(tools=[each for each in request.tools if each.name in choice["tools"]]))


def main():
    agent = create_agent(
        ChatOpenAI(model="ferry-desk"), [ferry_times, cabin_price], middleware=[narrow_tools]
    )
    with amid_chores():
        state = agent.invoke({"messages": [("user", "When can I sail from Oban?")]})
    print(state["messages"][-1].content)


main()
