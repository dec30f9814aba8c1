"""Nothing raises: a resumed chat carries its first system prompt, so the pool's new hours are never sent."""

from chores import amid_chores
from pydantic_ai import Agent, ModelRetry
from pydantic_ai.messages import ModelMessagesTypeAdapter
from pydantic_ai.models.openai import OpenAIChatModel

from agentlog import tool


def lanes_free(pool: str) -> int:
    """Count the free lanes of a pool."""
    if pool != "main":
        raise ModelRetry(f"the {pool} pool has no lanes; only the main pool has")
    return 3


@tool
def current_notice():
    return "From today the baths close at 18:00."


def main():
    model = OpenAIChatModel("baths-desk")
    summer = Agent(model, system_prompt="The baths close at 21:30.", tools=[lanes_free])
    winter = Agent(model)
    with amid_chores():
        stored = summer.run_sync("When do you close?").all_messages_json()
        summer.run_sync("Is there a lane for me in the diving pool, or anywhere?")
        notice = current_notice()
        winter.system_prompt(dynamic=True)(lambda: notice)
        history = ModelMessagesTypeAdapter.validate_json(stored)
        print(winter.run_sync("And this evening?", message_history=history).output)


main()
