SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("shop")

@server.tool()
def price(item: str) -> int:
    return len(item)

@server.tool()
def divide(n: int) -> float:
    divisor = n - n
    return n / divisor

if __name__ == "__main__":
    server.run()
"""
APP = """
import asyncio, os, sys
import agentlog
from mcp import Client, StdioServerParameters
from shop import server

async def main():
    child = StdioServerParameters(command=sys.executable, args=["shop.py"], env=dict(os.environ))
    ways = {"direct": Client(server), "streams": Client(server, mode="legacy"), "stdio": Client(child)}
    for way, client in ways.items():
        with agentlog.session(way, ""):
            async with client:
                print((await client.call_tool("price", {"item": "tea"})).structured_content)
                print((await client.call_tool("divide", {"n": 7})).is_error)

asyncio.run(main())
"""


def test_a_tool_call_is_one_step_in_each_process_with_its_values(project):
    project.write("shop.py", SERVER)
    done = project.launch(APP)
    assert done.stdout == "{'result': 3}\nTrue\n" * 3
    tools = {}
    for step in project.steps:
        if step.tag == "tool":
            tools.setdefault(step.session.info.agent or "server", []).append(step)
    assert list(tools) == ["direct", "streams", "stdio", "server"]
    for way, (price, divide) in tools.items():
        assert (price.name, price.args["item"].data, price.result.data) == ("price", "tea", 3), way
        assert (divide.name, divide.args["n"].data, divide.status) == ("divide", 7, "error"), way
    assert [step.parent for step in tools["server"]] == tools["stdio"]
    assert tools["stdio"][1].failure is tools["server"][1].failure
    for way in tools:
        assert tools[way][1].failure.error.frames[0].values["divisor"].data == 0, way


def test_a_traced_server_that_is_given_no_environment_joins_the_run(project):
    project.write("shop.py", "import agentlog\nagentlog.enable()\n" + SERVER)
    source = """
        import asyncio, sys
        from mcp import Client, StdioServerParameters

        async def main():
            async with Client(StdioServerParameters(command=sys.executable, args=["shop.py"])) as client:
                await client.call_tool("divide", {"n": 7})

        asyncio.run(main())
    """
    project.launch(source)

    client, server = [step for step in project.steps if step.tag == "tool"]
    assert (server.parent, client.failure.error.type) == (client, "ZeroDivisionError")
    assert "return n / divisor" in project.context
