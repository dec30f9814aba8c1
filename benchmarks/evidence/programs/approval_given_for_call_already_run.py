"""One of two parallel calls runs at once and the other waits, but the resume holds a verdict for both."""

from chores import amid_chores
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ModelRetry
from pydantic_ai.models.openai import OpenAIChatModel

from agentlog import tool

agent = Agent(OpenAIChatModel("stage-manager"), output_type=[str, DeferredToolRequests])


@agent.tool_plain
def find_show(title: str) -> str:
    """Find a show by its exact title."""
    if title != "The Salt Road":
        raise ModelRetry("no such title; the nearest is The Salt Road")
    return "show 14, Saturday"


@agent.tool_plain
def load_guide(topic: str) -> str:
    """Load the house guide on a topic."""
    return "Ticket holders are told by mail."


@agent.tool_plain(requires_approval=True)
def cancel_show(show: int) -> str:
    """Cancel a performance."""
    return f"show {show} is cancelled"


@tool
def collect_verdicts(calls):
    return dict.fromkeys(calls, True)


def main():
    with amid_chores():
        paused = agent.run_sync("Cancel Salt Road on Saturday.")
        calls = {each.tool_call_id: each.tool_name for each in paused.response.tool_calls}
        results = DeferredToolResults(approvals=collect_verdicts(calls))
        print(agent.run_sync(message_history=paused.all_messages(), deferred_tool_results=results).output)


main()
