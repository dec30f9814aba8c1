"""`replay --calls`, `probe`, and their MCP tools."""

import asyncio
import json
import re

import pytest
from mcp import StdioServerParameters
from mcp.client.client import Client

from agentlog.replay.probe_request import checked_probe
from agentlog.replay.script import Refusal
from tests.programs import BIN, Project

APP = """
    import os
    import agentlog

    def to_cents(text, api_key):
        euros, _, cents = text.partition(".")

        return sum(
            [int(euros) * 100, int(cents)]
        )

    @agentlog.tool
    def fetch_prices():
        return ["12.50", "7.5", "3.25"]

    with open("written", "a") as file:
        file.write("once")
    amount = sum(to_cents(price, os.environ["WORD"]) for price in fetch_prices())
    print("the program's output")
    assert amount == 2325
"""
WORD = "vQ7xKp2mWz9RtB4n"
TOOLS = {"AGENTLOG_TOOLS": "app:to_nothing,app:fetch_*"}
ENDLESS = """
    def step(number):
        return number + 1

    def count():
        number = 0
        while True:
            number = step(number)

    count()
"""


@pytest.fixture(scope="module")
def crashed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("crashed"))
    project.write("app.py", APP)
    project.agentlog("run", "--", "python", "app.py", exits=1, WORD=WORD, **TOOLS)
    return project


@pytest.mark.slow
def test_a_replay_adds_calls_to_the_original_session_unless_it_ends_otherwise(crashed):
    assert "agentlog replay sess_" in crashed.agentlog("calls", exits=2).stderr
    done = crashed.agentlog("replay", "--calls", WORD=WORD)
    assert done.stdout == crashed.context
    line = next(each for each in crashed.lines("function") if each["fn"] == "to_cents")
    assert (line["args"]["text"]["v"], line["result"]["v"]) == ("7.5", 705)
    assert line["locals"]["euros"]["v"] == "7"  # The key has a 7 too.
    assert "the record answered fetch_prices" in done.stderr
    assert (crashed.folder / "written").read_text() == "once"

    crashed.write("app.py", APP.replace("int(cents)", 'int(cents.ljust(2, "0"))'))
    fixed = crashed.agentlog("replay", "--calls", exits=3, WORD=WORD)
    crashed.write("app.py", APP)
    assert "the recorded AssertionError did not happen again" in fixed.stderr
    assert (
        'to_cents(text="7.5", api_key="<redacted:name>") -> 705'
        in crashed.agentlog("calls", "to_cents").stdout
    )
    assert WORD.encode() not in crashed.stored_bytes()


@pytest.mark.slow
def test_a_probe_prints_each_expression_once_for_each_time_its_statement_starts(crashed):
    expressions = "[int(cents) * n for n in (1, 10)]", "cent", "api_key[:9]", "len(locals())"
    done = crashed.agentlog("probe", "latest", "app.py:7", *expressions, "--if", "len(cents) < 2", WORD=WORD)
    assert (crashed.folder / "written").read_text() == "once"
    heading, hit = done.stdout.splitlines()
    assert heading.startswith("# app.py:7 was reached 3 times, and 1 met the condition")
    assert json.loads(hit) == {
        "hit": 2,
        "fn": "to_cents",
        "values": {
            expressions[0]: {"t": "list", "v": [5, 50]},
            expressions[2]: {"t": "str", "v": "<redacted:name>"},
            expressions[3]: {"t": "int", "v": 5},
        },
        "errors": {"cent": "NameError: name 'cent' is not defined; did you mean cents?"},
    }


@pytest.mark.parametrize(
    ("place", "expression", "message"),
    [
        ("app.py", "1", "give FILE:LINE"),
        ("other.py:1", "1", "no file other.py"),
        ("app.py:99", "1", "app.py has no line 99; it has 19"),
        ("app.py:6", "1", "app.py:6 has no code that runs; the nearest is app.py:7"),
        ("app.py:4", "1", "only defines to_cents; its body starts at app.py:5"),
        ("app.py:5", "text = 1", '"text = 1" is not a Python expression'),
    ],
)
def test_a_bad_probe_is_refused(project, place, expression, message):
    project.write("app.py", APP)
    with pytest.raises(Refusal, match=re.escape(message)):
        checked_probe(place, [expression], None, project.folder)


@pytest.mark.slow
def test_a_program_that_never_ends_is_stopped_with_its_first_and_last_calls(project):
    project.write("app.py", ENDLESS)
    project.run("agentlog", "run", "--timeout", 4, "--", "python", "app.py")
    project.agentlog("replay", "--calls")
    text = project.agentlog("calls", "latest", "step", "--max-tokens", 300).stdout
    total = int(re.search(r"recorded of (\d+) calls", text)[1])
    numbers = [int(each) for each in re.findall(r"step\(number=(\d+)\)", text)]
    assert (numbers[0], total - numbers[-1] <= 2) == (0, True)
    assert len(project.stored_bytes()) < 3_000_000


@pytest.mark.slow
def test_a_coding_agent_replays_and_probes_only_where_that_is_allowed(crashed):
    command = StdioServerParameters(
        command=str(BIN / "agentlog"),
        args=["mcp", "--allow-run"],
        cwd=crashed.folder,
        env=crashed.environment(WORD=WORD),
    )

    async def converse():
        async with Client(command) as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["replay", "probe"]

            async def ask(tool, *, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result
                assert "the program's output" not in result.content[0].text
                return result.content[0].text

            assert '"fn":"to_cents"' in await ask("replay", calls=True)
            assert 'cents="5"' in await ask("get_calls", function="to_cents")
            assert '{"-int(euros)":{"t":"int","v":-7}}' in await ask(
                "probe", place="app.py:7", expressions=["-int(euros)"]
            )
            assert "has no line 99" in await ask("probe", fails=True, place="app.py:99", expressions=["1"])

    asyncio.run(converse())
