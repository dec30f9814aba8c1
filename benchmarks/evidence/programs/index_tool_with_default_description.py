"""Nothing raises: an index is offered under a description that says nothing, so the agent never uses it."""

import asyncio

from chores import amid_chores
from llama_index.core import SummaryIndex
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.schema import TextNode
from llama_index.core.tools import QueryEngineTool
from llama_index.llms.openai import OpenAI

LEASE = [
    "The tenant gives ten weeks of notice.",
    "The rent falls due on the third of each month.",
]


def chat_engine(index, llm):
    tool = QueryEngineTool.from_defaults(index.as_query_engine(llm=llm))
    return FunctionAgent(llm=llm, tools=[tool], streaming=False)


async def chat(question):
    index = SummaryIndex([TextNode(text=clause) for clause in LEASE])
    return await chat_engine(index, OpenAI(model="gpt-4o-mini")).run(question)


def main():
    with amid_chores():
        print(asyncio.run(chat("What notice does the file that I uploaded ask for?")))


main()
