"""Nothing raises: an MCP tool's helper keeps its result and returns None, so success is called failure."""

import asyncio

from chores import amid_chores
from langchain_openai import ChatOpenAI
from mcp import Client
from mcp.server.mcpserver import MCPServer

from agentlog import tool

server = MCPServer("auctions")
finished = []


@tool
def scrape_lots(sale):
    return [{"lot": 31, "item": "brass sextant"}, {"lot": 32, "item": "ship's bell"}]


def run_collection(sale):
    finished.append({"sale": sale, "lots": scrape_lots(sale)})


@server.tool()
def collect_sale(sale: str) -> str:
    """Collect the lots of a sale."""
    outcome = run_collection(sale)
    return str(outcome["lots"]) if outcome else "The collection did not succeed."


async def answer(question):
    async with Client(server) as client:
        tools = [{"name": t.name, "parameters": t.input_schema} for t in (await client.list_tools()).tools]
        model, messages = ChatOpenAI(model="sale-scout").bind_tools(tools), [("user", question)]
        while (reply := await model.ainvoke(messages)).tool_calls:
            call = reply.tool_calls[0]
            text = (await client.call_tool(call["name"], call["args"])).content[0].text
            messages += [reply, {"role": "tool", "tool_call_id": call["id"], "content": text}]
    return reply.content


def main():
    with amid_chores():
        print(asyncio.run(answer("What is in the maritime sale?")))


main()
