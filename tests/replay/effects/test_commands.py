"""What an agent runs for a model is answered from the record, and so are MCP tools."""

import shutil
import socket
import sys
from pathlib import Path

from tests.model_server import Call, ModelServer, Say, call

PROGRAM = Path(__file__).parent / "programs/shell_agent.py"
KEY = "sk-proj-" + "Qz7" * 16
COMMANDS = {
    "run": "echo run >> ran; wc -l < ran; echo oh >&2; exit 4",
    "lines": "echo lines >> ran; cat ran",
    "timeout": "echo timeout >> ran; echo so far; exec sleep 30",
    "file": "echo file >> ran; printf '\\377'",
    "script": "echo script >> ran; wc -l < ran",
    "asyncio": "echo asyncio >> ran; cat; echo late >&2; kill -HUP $$",
    "system": "echo system >> ran; exit 2",
    "missing": "no-such-program",
}
SERVER = """
import sys
from mcp.server.mcpserver import MCPServer

server = MCPServer("shop")

@server.tool()
def refund(order: str) -> dict[str, int]:
    with open("ran", "a+") as ledger:
        ledger.write("refund\\n")
        return {order: ledger.tell()}

if __name__ == "__main__":
    print("started", file=open("ran", "a"), flush=True)
    server.run(*sys.argv[1:2], **({"port": int(sys.argv[2])} if sys.argv[2:] else {}))
"""
CLIENT = """
import asyncio, os, sys
from mcp import Client, StdioServerParameters
from shop import server

async def main():
    child = StdioServerParameters(command=sys.executable, args=["shop.py"])
    for client in (Client(server), Client(child), Client(child, mode="legacy"), *map(Client, sys.argv[1:])):
        async with client:
            print([tool.name for tool in (await client.list_tools()).tools])
            print((await client.call_tool("refund", {"order": "A-1"})).structured_content)
            print((await client.call_tool("refund", {})).is_error)

asyncio.run(main())
"""


def test_commands_give_their_recorded_output_and_status_however_they_are_read(project):
    shutil.copy(PROGRAM, project.folder / "app.py")
    asked = [
        Call("bash", {"way": way, "command": command}, f"call_{way}") for way, command in COMMANDS.items()
    ]
    in_text = "Next:\n```bash\necho text >> ran; wc -l < ran\n```"
    with ModelServer(Say(calls=asked), in_text, "Done.") as model:
        recorded = project.agentlog("run", "--", "python", "app.py", **model.environment)
    ran = (project.folder / "ran").read_text()
    assert len(ran.split()) == 8

    replayed = project.agentlog("replay")

    assert (replayed.stdout, (project.folder / "ran").read_text()) == (recorded.stdout, ran)
    assert "returncode=4, stdout='1\\n', stderr='oh\\n'" in replayed.stdout.replace("  ", "")
    assert project.agentlog("replay", "--live-tool", "bash", exits=3).stdout != recorded.stdout
    assert len((project.folder / "ran").read_text().split()) == 15


def test_a_commands_secrets_are_not_stored(project, model):
    project.write("token", "plainword77")
    project.write("env", f"KEY={KEY}")
    source = """
        import subprocess, openai
        openai.OpenAI().chat.completions.create(model="m", messages=[])
        subprocess.check_output(["cat", "token"]), subprocess.check_output(["cat", "env"])
    """
    model.script(Say(calls=[Call("deploy", {})]))
    project.launch(source, **model.environment)

    assert len(project.recording.session.commands) == 2
    assert not [secret for secret in (b"plainword77", KEY.encode()) if secret in project.stored_bytes()]


def test_mcp_tools_are_answered_with_no_server_unless_one_is_live(project):
    project.write("shop.py", SERVER)
    project.write("app.py", CLIENT)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with project.start(sys.executable, "shop.py", "streamable-http", port) as remote:
        next(line for line in remote.stderr if "running on" in line)
        recorded = project.agentlog(
            "run", "--", "python", "app.py", f"http://127.0.0.1:{port}/mcp", NO_PROXY="*"
        )
        remote.kill()
    ran = (project.folder / "ran").read_text()
    assert ran.count("refund") == 4

    replayed = project.agentlog("replay")

    assert (replayed.stdout, (project.folder / "ran").read_text()) == (recorded.stdout, ran)
    project.agentlog("replay", "--live-tool", "refund", "--", "python", "app.py")
    assert (project.folder / "ran").read_text().count("refund") == 7


def test_after_a_new_command_a_recorded_one_runs_again_only_if_it_just_reads(project, model):
    source = """
        import json, subprocess, sys, openai
        for command in sys.argv[1:]:
            asked = [{"role": "user", "content": command}]
            reply = openai.OpenAI().chat.completions.create(model="m", messages=asked).choices[0].message
            subprocess.run(json.loads(reply.tool_calls[0].function.arguments)["line"], shell=True)
    """
    model.default = lambda request: call("bash", line=request.json["messages"][0]["content"])
    project.write("app.py", source)
    old = ("echo paid >> ran", "cat ran")
    project.agentlog("run", "--", "python", "app.py", *old, **model.environment)

    done = project.agentlog(
        "replay", "--continue", "--", "python", "app.py", "echo new >> ran", *old, **model.environment
    )

    assert done.stdout == (project.folder / "ran").read_text() == "paid\nnew\n"
