"""A chat is saved for the page without the mark that a call awaits approval, so it cannot be approved."""

import json

from chores import amid_chores, chores
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
from pydantic_ai.models.openai import OpenAIChatModel

agent = Agent(OpenAIChatModel("lock-keeper"), name="canal", output_type=[str, DeferredToolRequests])


@agent.tool_plain(requires_approval=True)
def open_sluice(gate: str) -> str:
    """Open a sluice."""
    return f"{gate} is open"


def for_page(messages):
    calls = [call for message in messages if message.kind == "response" for call in message.tool_calls]
    return json.dumps(
        [{"call": each.tool_call_id, "tool": each.tool_name, "approval": None} for each in calls]
    )


def approve_all(page):
    return DeferredToolResults(approvals={part["approval"]["id"]: True for part in json.loads(page)})


def main():
    chores()
    history = agent.run_sync("Let water into the lower basin.").all_messages()
    page = for_page(history)
    with amid_chores():
        print(agent.run_sync(message_history=history, deferred_tool_results=approve_all(page)).output)


main()
