"""Evaluates each line of its input and prints the outcome, so that one process serves many cases."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import traceback

import agentlog

URL = os.environ["ANTHROPIC_BASE_URL"]
KEY = "Zq81-kept-in-the-program-77"
AWS = {"aws_access_key": "AKIDEXAMPLE", "aws_secret_key": "made-up-for-signing-1", "aws_region": "us-east-1"}
# A dropped async client closes on whichever loop runs when it is collected, and logs an error there.
CLIENTS = []


def say(value):
    print(json.dumps(value), flush=True)


def chat(client, text, **options):
    CLIENTS.append(client)
    messages = [{"role": "user", "content": text}]
    if hasattr(client, "chat"):
        return client.chat.completions.create(model="gpt-4o-mini", messages=messages, **options)
    return client.messages.create(model="claude-haiku-4-5", max_tokens=50, messages=messages, **options)


def openai(name="OpenAI", **options):
    if "Azure" in name:
        options |= {"azure_endpoint": URL, "api_version": "2024-10-21"}
    else:
        options |= {"base_url": f"{URL}/v1", "api_key": KEY}
    return getattr(__import__("openai"), name)(**{"max_retries": 0} | options)


def bedrock(name="AnthropicBedrock"):
    return getattr(__import__("anthropic"), name)(base_url=URL, max_retries=0, **AWS)


def ask(text, client=None, **options):
    reply = chat(client or openai(), text, **options)
    if asyncio.iscoroutine(reply):
        reply = asyncio.run(reply)
    return reply.choices[0].message.content if hasattr(reply, "choices") else reply.content[0].text


def declared(text, *, with_sdk=False):
    with agentlog.llm_call("local", text) as call:
        call["response"] = ask(text) if with_sdk else "done"
        return call["response"]


async def async_declared(text):
    async with agentlog.llm_call("local", text) as call:
        call["response"] = "done"


async def plain_block_on_loop():
    with agentlog.llm_call("local", "outer"):
        await chat(openai("AsyncOpenAI"), "inner")


async def beside(*calls):
    """Meanwhile another task answers each line: "cancel" cancels the calls, and "wait" waits for them."""
    tasks = [asyncio.ensure_future(call) for call in calls]
    while (line := (await asyncio.to_thread(sys.stdin.readline)).strip()) not in ("cancel", "wait"):
        say(line)
    for task in tasks if line == "cancel" else ():
        task.cancel()
    return [type(each).__name__ for each in await asyncio.gather(*tasks, return_exceptions=True)]


def in_child():
    source = "import agentlog\nwith agentlog.llm_call('local', 'from the child'): pass"
    return subprocess.run([sys.executable, "-c", source]).returncode


def age_credentials_at_once(is_on):
    from agentlog_instrumentors.clients import held_client

    held_client.FRESH_SECONDS = 0 if is_on else 60


def looks_at_the_store(work):
    from agentlog.originals import os

    seen, real = [], (os.access, os.stat)
    os.access, os.stat = (
        lambda path, *a, _f=f, **k: seen.append(str(path)) or _f(path, *a, **k) for f in real
    )
    try:
        work()
    finally:
        os.access, os.stat = real
    return sum(path.endswith("/paused") for path in seen)


signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
say("ready")
for line in sys.stdin:
    try:
        say(eval(line))
    except BaseException as error:
        traceback.print_exc()
        say(type(error).__name__)
