"""Nothing raises: a mail query returns a list's id, which an MCP tool walks as if it were a page of mail."""

import asyncio
import json

from chores import amid_chores
from langchain_openai import ChatOpenAI
from mcp import Client
from mcp.server.mcpserver import MCPServer

from agentlog import tool

server = MCPServer("mailbox")
LISTS = {"list-7f3a": [{"subject": "Chimney sweep on the 9th"}]}


@tool
def query_messages(text, as_list_id):
    return "list-7f3a" if as_list_id else LISTS["list-7f3a"]


@server.tool()
def search_mail(text: str) -> str:
    """Search the mailbox."""
    page = query_messages(text, as_list_id=True)
    hits = [each["subject"] for each in page if "subject" in each]
    return json.dumps({"total": len(hits), "hits": hits})


async def answer(question):
    async with Client(server) as client:
        tools = [{"name": t.name, "parameters": t.input_schema} for t in (await client.list_tools()).tools]
        model, messages = ChatOpenAI(model="mail-reader").bind_tools(tools), [("user", question)]
        while (reply := await model.ainvoke(messages)).tool_calls:
            call = reply.tool_calls[0]
            text = (await client.call_tool(call["name"], call["args"])).content[0].text
            messages += [reply, {"role": "tool", "tool_call_id": call["id"], "content": text}]
    return reply.content


def main():
    with amid_chores():
        print(asyncio.run(answer("When is the chimney sweep coming?")))


main()
