"""A helper's tokens count against the limit of the run that called it, which is too low for both."""

from chores import amid_chores
from pydantic_ai import Agent, RunContext, UsageLimits
from pydantic_ai.models.openai import OpenAIChatModel

riddler = Agent(OpenAIChatModel("riddle-writer"), name="riddler")
chooser = Agent(OpenAIChatModel("riddle-chooser"), name="chooser")


@chooser.tool
async def draft_riddles(context: RunContext, count: int) -> str:
    """Have some riddles written."""
    return (await riddler.run(f"Write {count} riddles.", usage=context.usage)).output


def main():
    limits = UsageLimits(total_tokens_limit=500)
    with amid_chores():
        print(chooser.run_sync("Tell me a riddle.", usage_limits=limits).output)


main()
