"""The complaint about an unknown tool goes back as a user's message, which leaves the call unanswered."""

from dataclasses import replace

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.messages import ToolReturnPart, UserPromptPart
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.wrapper import WrapperModel


def notify_tenant(flat: str, text: str) -> str:
    """Send a tenant a notice."""
    return "sent"


def as_sent(part):
    is_unknown = isinstance(part, ToolReturnPart) and part.tool_name != "notify_tenant"
    return UserPromptPart(str(part.content)) if is_unknown else part


class KnownNamesOnly(WrapperModel):
    async def request(self, messages, *settings):
        messages = [replace(each, parts=list(map(as_sent, each.parts))) for each in messages]
        return await super().request(messages, *settings)


def main():
    agent = Agent(KnownNamesOnly(OpenAIChatModel("caretaker")), tools=[notify_tenant])
    with amid_chores():
        print(agent.run_sync("Text flat 6B that the water is off at noon.").output)


main()
