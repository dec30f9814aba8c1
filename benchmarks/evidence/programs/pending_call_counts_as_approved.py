"""An agent that tidies a photo archive, and asks before it erases anything."""

from chores import amid_chores, chores
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, Tool
from pydantic_ai.models.openai import OpenAIChatModel

ALBUMS = {"Lofoten 2028": 412, "Receipts": 37}


def erase_album(album: str) -> str:
    """Erase an album for good."""
    return f"erased {ALBUMS.pop(album)} photos"


def resume(agent, history, decisions):
    approvals = {call.tool_call_id: decisions.get(call.tool_call_id, True) for call in history[-1].tool_calls}
    results = DeferredToolResults(approvals=approvals)
    return agent.run_sync(message_history=history, deferred_tool_results=results)


def main():
    agent = Agent(
        OpenAIChatModel("archive-keeper"),
        name="keeper",
        tools=[Tool(erase_album, requires_approval=True)],
        output_type=[str, DeferredToolRequests],
    )
    chores()
    paused = agent.run_sync("Free some space.")
    with amid_chores():
        resume(agent, paused.all_messages(), decisions={})
    print(ALBUMS["Lofoten 2028"])


main()
