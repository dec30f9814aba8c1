import json
import re

from tests.model_server import call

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


def test_an_earlier_failure_of_the_same_tool_is_not_taken_for_the_cause(project):
    server = SERVER.replace("return n / divisor", "return {7: n}[n] / divisor")
    project.write("shop.py", "import agentlog\nagentlog.enable()\n" + server)
    source = """
        import asyncio, sys
        from mcp import Client, StdioServerParameters

        async def main():
            async with Client(StdioServerParameters(command=sys.executable, args=["shop.py"])) as client:
                skipped = await client.call_tool("divide", {"n": 9})
                answer = await client.call_tool("divide", {"n": 7})
            float(answer.content[0].text)

        asyncio.run(main())
    """
    project.launch(source, exits=1)

    assert "ZeroDivisionError" in project.agentlog("why").stdout.splitlines()[1]


def test_a_call_in_which_the_server_dies_has_failed(project):
    dying = SERVER.replace("return len(item)", "os._exit(1)")
    project.write("shop.py", "import os, agentlog\nagentlog.enable()\n" + dying)
    source = """
        import asyncio, sys
        from mcp import Client, StdioServerParameters

        async def main():
            async with Client(StdioServerParameters(command=sys.executable, args=["shop.py"])) as client:
                await client.call_tool("price", {"item": "tea"})

        asyncio.run(main())
    """
    project.launch(source, exits=1)

    assert [step.status for step in project.steps if step.tag == "tool"] == ["error", "incomplete"]
    assert "price was running when its process was stopped" in project.agentlog("why").stdout


def test_every_part_of_a_result_or_an_error_is_kept(project):
    source = """
        import asyncio
        from mcp import Client
        from mcp.server.mcpserver import MCPServer
        from mcp.types import CallToolResult

        def text(said):
            return {"type": "text", "text": said}

        LOGIN = {"password": "hunter two"}
        LOG = {"type": "resource", "resource": {"uri": "log://a", "text": "full"}}
        RESULTS = [
            {"isError": True, "content": [], "structuredContent": {"code": "missing", **LOGIN}},
            {"isError": True, "content": [], "structuredContent": {"code": "locked", **LOGIN}},
            {"isError": True, "content": [LOG]},
            {"content": [text("stale since May")], "structuredContent": {"price": 3}},
            {"content": [text('{"price": 3}')], "structuredContent": {"price": 3}},
        ]
        server = MCPServer("shop")

        @server.tool()
        def answer(n: int) -> CallToolResult:
            return CallToolResult.model_validate(RESULTS[n])

        async def main():
            async with Client(server) as client:
                for n in range(len(RESULTS)):
                    await client.call_tool("answer", {"n": n})

        asyncio.run(main())
    """
    project.launch(source)

    *failed, both, twice = [step for step in project.steps if step.tag == "tool"]
    messages = [step.failure.error.message.partition(", password")[0] for step in failed]
    assert messages == ["code: missing", "code: locked", "log://a: full"]
    assert len(project.lines("error")) == 3
    assert b"hunter two" not in project.stored_bytes()
    assert both.result.data == {"content": "stale since May", "structuredContent": {"price": 3}}
    assert twice.result.data == {"price": 3}


def test_a_client_library_with_a_span_and_an_exception_of_its_own_hides_no_value(project):
    project.write("shop.py", "import agentlog\nagentlog.enable()\n" + SERVER)
    source = """
        import asyncio, json, sys
        from mcp import Client, StdioServerParameters
        from opentelemetry import trace

        async def call(client, name, **arguments):
            said = {"mcp.method.name": "tools/call", "gen_ai.tool.name": name}
            with trace.get_tracer("wrapper").start_as_current_span(f"tools/call {name}", attributes=said):
                return json.loads((await client.call_tool(name, arguments)).content[0].text)

        async def main():
            async with Client(StdioServerParameters(command=sys.executable, args=["shop.py"])) as client:
                await call(client, "price", item="tea")
                try:
                    await call(client, "divide", n=7)
                except ValueError:
                    pass

        asyncio.run(main())
    """
    project.launch(source)

    price, _, divide, served = [step for step in project.steps if step.tag == "tool"]
    assert (price.args["item"].data, price.result.data, divide.args["n"].data) == ("tea", 3, 7)
    assert (served.parent, divide.failure.error.type) == (divide, "ZeroDivisionError")


AGENT = """
import asyncio, sys
from agents import Agent, Runner
from agents.mcp import MCPServerStdio

async def main():
    command = {"command": sys.executable, "args": ["shop.py"]}
    async with MCPServerStdio(command, client_session_timeout_seconds=120) as shop:
        run = await Runner.run(Agent("clerk", model="m", mcp_servers=[shop]), "Divide 7.")
    float(run.final_output)

asyncio.run(main())
"""


def test_a_servers_failure_is_the_cause_though_the_agent_took_it_for_a_result(project, model):
    model.script(call("divide", n=7), "No luck.")
    project.write("shop.py", "import agentlog\nagentlog.enable()\n" + SERVER)
    project.launch(AGENT, exits=1, OPENAI_AGENTS_DISABLE_TRACING="1", **model.environment)

    client, server = [step for step in project.steps if step.tag == "tool"]
    assert (server.parent, client.failure) == (client, server.failure)
    assert "ZeroDivisionError" in project.agentlog("why").stdout.splitlines()[1]
    small = project.agentlog("context", "--max-tokens", "500").stdout
    assert '"code":"return n / divisor"' in small
    assert "server.run()" not in small


def test_an_untraced_servers_error_fails_the_agents_step_in_a_replay_too(project, model):
    model.script(call("price", item="tea"), call("divide", n=7), "Sorry, I could not work that out.")
    project.write("shop.py", SERVER)
    variables = {"OPENAI_AGENTS_DISABLE_TRACING": "1", **model.environment}
    project.launch(AGENT, exits=1, **variables)
    assert "(divide)" in project.agentlog("why").stdout.splitlines()[1]

    said = project.agentlog("replay", exits=1, **variables).stderr
    replayed = re.search(r"agentlog context (sess_\w+)", said)[1]
    for session in ("latest", replayed):
        rows = map(json.loads, project.agentlog("steps", session, "--json").stdout.splitlines())
        assert [row["status"] for row in rows if row["tag"] == "tool"] == ["ok", "error"], session
