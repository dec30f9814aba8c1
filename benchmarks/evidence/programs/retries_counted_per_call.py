"""Each unknown tool in one reply uses up a retry, so the model never gets to correct itself."""

from chores import amid_chores
from pydantic_ai import Agent, UnexpectedModelBehavior
from pydantic_ai.capabilities import Hooks
from pydantic_ai.models.openai import OpenAIChatModel

RETRIES = 2
hooks = Hooks()
spent = []


def lift_status(lift: str) -> str:
    """Say whether a lift runs."""
    return "running"


@hooks.on.after_model_request
async def count_retries(context, *, request_context, response):
    for asked in response.tool_calls:
        if asked.tool_name != "lift_status":
            spent.append(asked.tool_name)
        if len(spent) > RETRIES:
            raise UnexpectedModelBehavior(f"All {RETRIES} retries are used up")
    return response


def main():
    model = OpenAIChatModel("tower-porter")
    agent = Agent(model, tools=[lift_status], retries=RETRIES, capabilities=[hooks])
    with amid_chores():
        print(agent.run_sync("Do lifts A, B and C run?").output)


main()
