"""An agent that reports on backups through an MCP server."""

import asyncio
import json

from chores import chores
from langchain_openai import ChatOpenAI
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("backups")
RUNS = {"BK-611": "done", "BK-612": "failed", "BK-613": "done", "BK-614": "done"}


@server.tool()
def backup_runs(host: str, outcome: str | None = None) -> str:
    """List a host's backup runs."""
    return json.dumps([run for run, ended in RUNS.items() if outcome in (None, ended)])


async def answer(question):
    async with Client(server) as client:
        tools = [{"name": t.name, "parameters": t.input_schema} for t in (await client.list_tools()).tools]
        model = ChatOpenAI(model="backup-auditor").bind_tools(tools)
        messages = [("user", question)]
        while (reply := await model.ainvoke(messages)).tool_calls:
            call = reply.tool_calls[0]
            text = (await client.call_tool(call["name"], call["args"])).content[0].text
            messages += [reply, {"role": "tool", "tool_call_id": call["id"], "content": text}]
    return reply.content


def main():
    chores()
    report = asyncio.run(answer("How many backups of vault-2 failed?"))
    chores()
    print(report)


main()
