"""An agent whose tool is a shell, which it reads in each of the usual ways."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from subprocess import PIPE

import openai


def by_lines(command):
    process = subprocess.Popen(["sh", "-c", command], stdout=PIPE, text=True)
    return [*process.stdout, process.wait(), process.args[0]]


def with_timeout(command):
    try:
        subprocess.run(command, shell=True, capture_output=True, timeout=1)
    except subprocess.TimeoutExpired as error:
        return [str(error), error.stdout]


def into_a_file(command):
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/log", "w" if sys.platform == "linux" else "w+") as log:
            subprocess.run(command, shell=True, stdout=log, stderr=log)
        with open(log.name, "rb") as log:
            return log.read()


def as_a_script(command):
    with tempfile.NamedTemporaryFile("w", suffix=".sh") as script:
        print(command, file=script, flush=True)
        return subprocess.check_output(["sh", script.name])


async def by_asyncio(command):
    process = await asyncio.create_subprocess_shell(command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    return await process.communicate(b"given"), process.returncode


def missing(command):
    try:
        subprocess.run([command])
    except FileNotFoundError as error:
        return str(error)


WAYS = {
    "run": lambda command: subprocess.run(command, shell=True, capture_output=True, text=True),
    "lines": by_lines,
    "timeout": with_timeout,
    "file": into_a_file,
    "script": as_a_script,
    "asyncio": lambda command: asyncio.run(by_asyncio(command)),
    "system": os.system,
    "missing": missing,
}

messages = [{"role": "user", "content": "Tidy up."}]
while True:
    reply = openai.OpenAI().chat.completions.create(model="m", messages=messages).choices[0].message
    messages.append(reply)
    for call in reply.tool_calls or ():
        asked = json.loads(call.function.arguments)
        print(result := repr(WAYS[asked["way"]](asked["command"])))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    if "```" in (reply.content or ""):
        print(result := subprocess.getoutput(reply.content.split("```")[1].removeprefix("bash").strip()))
        messages.append({"role": "user", "content": result})
    elif not reply.tool_calls:
        break
