"""An argument that the model omits arrives as its Field object, whose text ends up on an engraving."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.tools import FunctionTool
from llama_index.llms.openai import OpenAI
from pydantic import Field

import agentlog


def compose_plaque(
    name: str = Field(description="who"), motto: str = Field("", description="a motto")
) -> str:
    """Compose the text of a plaque."""
    return f"{name}, {motto}" if motto else name


@agentlog.tool
def engrave(text):
    if len(text) > 40:
        raise ValueError(f"{len(text)} letters do not fit on a plaque of 40")
    return text


async def compose(request):
    metadata = FunctionTool.from_defaults(compose_plaque, return_direct=True).metadata
    tool = FunctionTool(lambda **arguments: compose_plaque(**arguments), metadata)
    return await FunctionAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[tool], streaming=False).run(request)


def main():
    with amid_chores():
        text = str(asyncio.run(compose("A plaque for Nora Quill.")))
    print(engrave(text))


main()
