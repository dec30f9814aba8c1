"""Each framework runs a tool that posts and one that raises. Prints what each agent was told."""

import asyncio
import os
import sys

import httpx


def refund(order: str) -> dict:
    """Refunds an order."""
    httpx.post(os.environ["SHOP"] + "/refund", json=order)
    return {"sent": order}


def stock(sku: str) -> int:
    """Counts."""
    httpx.post(os.environ["SHOP"] + "/count", json=sku)
    return {}[sku]


PROMPT = "<refund order=A-1> <stock sku=B-2>"


def langchain():
    from langchain.agents import create_agent
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.tools import BaseTool, tool
    from langchain_openai import ChatOpenAI

    class Mailer(BaseTool):
        name: str = "mail"
        description: str = "Mails."
        response_format: str = "content_and_artifact"

        def _run(self, to: str):
            return "mailed", refund(to)

    class Search(BaseRetriever):
        def _get_relevant_documents(self, query):
            return [Document(str(refund(query)))]

    agent = create_agent(ChatOpenAI(model="m"), [tool(refund), Mailer()])
    prompt = {"messages": [("user", f"{PROMPT} <mail to=ann>")]}
    for told in (agent.invoke(prompt), asyncio.run(agent.ainvoke(prompt))):
        print([(each.content, each.artifact) for each in told["messages"] if each.type == "tool"])
    print(Search().invoke("tea"))
    try:
        tool(stock).invoke({"sku": "B-2"})
    except KeyError as error:
        print(repr(error))


def openai_agents():
    from agents import Agent, Runner, function_tool

    agent = Agent(name="clerk", model="m", tools=[function_tool(refund), function_tool(stock)])
    items = Runner.run_sync(agent, PROMPT).new_items
    print([item.output for item in items if item.type == "tool_call_output_item"])


def llamaindex():
    from llama_index.core.agent.workflow import FunctionAgent
    from llama_index.llms.openai import OpenAI

    async def run():
        agent = FunctionAgent(tools=[refund, stock], llm=OpenAI(model="gpt-4o-mini"), streaming=False)
        print(sorted(each.tool_output.content for each in (await agent.run(PROMPT)).tool_calls))

    asyncio.run(run())


def pydantic_ai():
    from pydantic_ai import Agent

    print(Agent("openai-chat:m", tools=[refund]).run_sync(PROMPT).all_messages()[2].parts[0].content)
    try:
        Agent("openai-chat:m", tools=[stock]).run_sync(PROMPT)
    except KeyError as error:
        print(repr(error))


for name in sys.argv[1:]:
    globals()[name]()
