"""Calls models in many ways, and prints what each case saw. A request's model tells the server what to do."""

import asyncio
import json
import multiprocessing
import os
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import datetime

import anthropic
import openai
from langchain.agents import create_agent
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

import agentlog

client, claude = openai.OpenAI(), anthropic.Anthropic()
CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def asking(model, text="Hi"):
    return {"model": model, "messages": [{"role": "user", "content": text}]}


def ask(model, text="Hi"):
    return client.chat.completions.create(**asking(model, text)).choices[0].message.content


async def ask_async(model, text="Hi"):
    reply = await openai.AsyncOpenAI().chat.completions.create(**asking(model, text))
    return reply.choices[0].message.content


@case
def equal_requests():
    return [ask("count") for _ in range(3)]


@case
def chat_stream():
    with client.chat.completions.stream(**asking("rich"), stream_options={"include_usage": True}) as stream:
        pieces = [event.delta for event in stream if event.type == "content.delta"]
        return pieces, stream.get_final_completion().to_dict()


@case
def responses_stream():
    with client.responses.stream(model="rich", input="Hi") as stream:
        pieces = [event.delta for event in stream if event.type == "response.output_text.delta"]
        return pieces, stream.get_final_response().to_dict()


@case
def messages_stream():
    with claude.messages.stream(**asking("rich"), max_tokens=9) as stream:
        return list(stream.text_stream), stream.get_final_message().to_dict()


@case
def bedrock_stream():
    keys = {"aws_region": "us-east-1", "aws_access_key": "test", "aws_secret_key": "test"}
    bedrock = anthropic.AnthropicBedrock(base_url=os.environ["ANTHROPIC_BASE_URL"], **keys)
    with bedrock.messages.stream(**asking("rich"), max_tokens=9) as stream:
        return list(stream.text_stream), stream.get_final_message().to_dict()


@case
def endless_stream():
    with client.chat.completions.create(**asking("stalls"), stream=True) as stream:
        return next(text for chunk in stream if (text := chunk.choices[0].delta.content))


@case
def stream_with_error():
    return [event.type for event in claude.messages.create(**asking("errs"), max_tokens=9, stream=True)]


@case
def broken_stream():
    return len(list(client.chat.completions.create(**asking("breaks"), stream=True)))


@case
def embeddings():
    return client.embeddings.create(model="plain", input=["a", "b"]).to_dict()


@case
def refused():
    return ask("refused")


@case
def retried():
    waits, sleep = [], time.sleep
    time.sleep = waits.append
    try:
        response = client.chat.completions.with_raw_response.create(**asking("flaky"))
    finally:
        time.sleep = sleep
    print(max(waits), file=open("longest_wait", "w"))  # noqa: SIM115
    return response.retries_taken, response.parse().choices[0].message.content, random.random()


@case
def timed_out():
    async def run():
        call = asyncio.create_task(ask_async("hangs"))
        await ask_async("once_it_hangs")
        call.cancel()
        return [type(each).__name__ for each in await asyncio.gather(call, return_exceptions=True)]

    return asyncio.run(run())


@case
def tasks_as_they_end():
    async def run():
        tasks = [asyncio.create_task(ask_async(name, "tasks")) for name in ("last", "first")]
        first = await next(asyncio.as_completed(tasks))
        open("tasks.go", "w").close()
        return first, await asyncio.gather(*tasks)

    return asyncio.run(run())


@case
def threads_as_they_end():
    with ThreadPoolExecutor() as pool:
        futures = [pool.submit(ask, name, "threads") for name in ("last", "first")]
        first = next(as_completed(futures)).result()
        open("threads.go", "w").close()
        return first, [future.result() for future in futures]


def ask_in_child(_):
    return openai.OpenAI().chat.completions.create(**asking("count", "child")).choices[0].message.content


@case
def children():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        return sorted(pool.map(ask_in_child, range(4), 1))


@agentlog.tool
def research():
    return ask("count", "shared")


@case
def inside_a_tool():
    return research(), ask("count", "shared")


@tool("price")
@agentlog.tool
def look_up_price(item: str) -> int:
    """A price that differs each time it is really looked up."""
    return os.getpid()


@case
def framework():
    state = create_agent(ChatOpenAI(model="agent"), [look_up_price]).invoke({"messages": "Tea?"})
    return [message.content for message in state["messages"]]


@case
def loose():
    return ask("count", f"Request {uuid.uuid4()} at {datetime.now().isoformat()}")


@case
def secret_in_prompt():
    return ask("count", f"My key is {os.environ['OPENAI_API_KEY']}")


seen = {}
for name, function in CASES.items():
    try:
        seen[name] = function()
    except Exception as error:
        seen[name] = {"raised": type(error).__name__, "text": str(error)}
print(json.dumps(seen))
