"""An agent that looks up tides, with a processor that mends its history."""

from dataclasses import replace

from chores import amid_chores
from pydantic_ai import Agent, ModelRetry
from pydantic_ai.messages import ToolCallPart, ToolReturnPart
from pydantic_ai.models.openai import OpenAIChatModel


def high_tide(port: str) -> str:
    """Give the time of the next high tide."""
    if port != "St Ives":
        raise ModelRetry(f"{port} is not in the tables; the nearest is St Ives")
    return "16:52"


def close_open_calls(messages):
    parts = [part for message in messages for part in message.parts]
    results = [part for part in parts if isinstance(part, ToolReturnPart)]
    answered = {part.tool_call_id for part in results if part.outcome == "success"}
    patches = [
        ToolReturnPart(part.tool_name, "This call was abandoned.", part.tool_call_id)
        for part in parts
        if isinstance(part, ToolCallPart) and part.tool_call_id not in answered
    ]
    return [*messages[:-1], replace(messages[-1], parts=[*patches, *messages[-1].parts])]


class MendingModel(OpenAIChatModel):
    async def request(self, messages, *settings):
        return await super().request(close_open_calls(messages), *settings)


def main():
    agent = Agent(MendingModel("harbour-guide"), name="guide", tools=[high_tide])
    with amid_chores():
        print(agent.run_sync("When is high tide at Carbis Bay?").output)


main()
