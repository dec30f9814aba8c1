import asyncio
import json

from mcp import StdioServerParameters
from mcp.client.client import Client

from agentlog.views.tokens import estimate
from tests.programs import BIN

AGENT = """
import agentlog

@agentlog.tool
def lookup(number):
    return {"number": number, "notes": "long note " * 2000, "limit": None if number == 57 else number}

@agentlog.trace
def billing():
    history = [{"role": "user", "content": f"turn {n} " * 50} for n in range(80)]
    with agentlog.llm_call("gpt-4o-mini", history) as call:
        call["response"] = "look them up"
    return [lookup(number)["limit"] for number in range(60)]

for limit in billing():
    limit + 1
"""


def test_a_real_client_gets_the_outline_and_then_one_step_each_within_its_budget(project):
    project.launch(AGENT, exits=1)
    project.launch(AGENT.replace("57", "58"), exits=1)
    context = project.context
    project.agentlog("replay", exits=1)
    stored = project.stored_bytes()
    command = StdioServerParameters(
        command=str(BIN / "agentlog"),
        args=["mcp"],
        cwd=project.folder,
        env=project.environment(AGENTLOG="true"),
    )

    async def converse():
        async with Client(command) as client:
            tools = (await client.list_tools()).tools
            assert tools[0].name == "get_debug_context"
            assert all(tool.annotations.read_only_hint for tool in tools)

            async def ask(tool, *, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result
                return result.content[0].text

            assert await ask("get_debug_context") == context
            assert len((await ask("list_sessions")).splitlines()) == 2
            assert len((await ask("search_steps", terms=["name=billing"])).splitlines()) == 2
            needs = {"get_step": {"step": 2}, "search_steps": {"terms": ["tool=lookup"]}}
            assert "--calls" in await ask("get_calls", fails=True)
            for tool in (each for each in tools if each.name != "get_calls"):
                for budget in (200, 900):
                    assert (
                        estimate(await ask(tool.name, max_tokens=budget, **needs.get(tool.name, {})))
                        <= budget
                    )

            *rows, more = (await ask("list_steps", max_tokens=400)).splitlines()
            assert more == f"# more follow; pass offset={len(rows)}"
            assert (
                json.loads((await ask("list_steps", offset=len(rows))).splitlines()[0])["step"]
                == len(rows) + 1
            )
            request, note = (await ask("get_step", step=2, part="request")).splitlines()
            assert "turn 79" in json.dumps(json.loads(request)["messages"][-1])
            assert note.startswith("# cut to fit")
            assert json.loads(await ask("search_steps", terms=["number=58"], session="latest"))["step"] == 61
            assert 'did you mean "latest"?' in await ask("list_steps", session="lates", fails=True)
            assert '"at":"args.number"' in await ask("get_debug_context", about=58)
            assert "may match by chance" in await ask("find_cause", about="58")
            assert "nearest values" in await ask("find_cause", about="5,800", fails=True)
            assert "numbr" in await ask("search_steps", terms=["numbr=1"], fails=True)
            refusal = await ask("find_cause", session_id="latest~1", fails=True)
            assert 'no argument "session_id"; did you mean "session"? (it takes session, max' in refusal
            assert "200" in await ask("get_debug_context", max_tokens=5, fails=True)

    asyncio.run(converse())
    assert project.stored_bytes() == stored


def test_too_old_an_sdk_gets_one_line_with_the_way_out(project):
    project.write("old/mcp-1.30.0.dist-info/METADATA", "Name: mcp\nVersion: 1.30.0\n")
    done = project.run(BIN / "agentlog", "mcp", PYTHONPATH=str(project.folder / "old"))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "has 1.30.0; upgrade it, or give the server an environment of its own" in done.stderr
