"""A graph's own tool node calls every tool synchronously, but those from an MCP server are async only."""

import asyncio

from chores import amid_chores
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("metals")


@server.tool()
def alloy_table(alloy: str) -> str:
    return f"{alloy} melts at 183 C"


async def melting_point(alloy: str) -> str:
    """Look up where an alloy melts."""
    async with Client(server) as client:
        return (await client.call_tool("alloy_table", {"alloy": alloy})).content[0].text


TOOLS = {"melting_point": StructuredTool.from_function(coroutine=melting_point)}


async def consult(state):
    model = ChatOpenAI(model="metallurgist").bind_tools(list(TOOLS.values()))
    return {"messages": [await model.ainvoke(state["messages"])]}


async def use_tools(state):
    return {"messages": [TOOLS[each["name"]].invoke(each) for each in state["messages"][-1].tool_calls]}


def main():
    app = StateGraph(MessagesState).add_sequence([consult, use_tools]).add_edge(START, "consult").compile()
    with amid_chores():
        state = asyncio.run(app.ainvoke({"messages": [("user", "When does Sn63Pb37 melt?")]}))
        print(state["messages"][-1].text)


main()
