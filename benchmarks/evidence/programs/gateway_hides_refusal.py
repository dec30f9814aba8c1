"""An MCP gateway checks an upstream error against the output schema, and reports that in its place."""

import asyncio

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

upstream = MCPServer("automations")
gateway = MCPServer("gateway")


@upstream.tool()
def describe_flow(flow: str) -> dict[str, int]:
    """A flow's size."""
    if flow == "payroll-sync":
        raise ToolError("its owner has not shared this flow")
    return {"nodes": len(flow)}


@gateway.tool()
async def automations_describe(flow: str) -> dict[str, int]:
    """A flow's size, from the automations server."""
    async with Client(upstream) as client:
        result = await client.call_tool("describe_flow", {"flow": flow})
    if result.structured_content is None:
        raise ToolError("the result does not fit the output schema")
    return result.structured_content


async def describe(flow):
    async with Client(gateway) as client:
        return await client.call_tool("automations_describe", {"flow": flow})


def audit():
    sizes = {}
    for flow in ask("Which flows run at night?", "backup-check payroll-sync", "flow-auditor").split():
        result = asyncio.run(describe(flow))
        if result.is_error:
            raise RuntimeError(result.content[0].text)
        sizes[flow] = result.structured_content["nodes"]
    return sizes


with amid_chores():
    print(audit())
