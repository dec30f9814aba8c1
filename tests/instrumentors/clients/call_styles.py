"""A program that calls a model in every way that the installed SDKs offer, and prints all that it saw.

Each call names its case as the model, in words that the server and the test both read.
"""

import asyncio
import contextlib
import gc
import inspect
import itertools
import json
import os
import warnings
from operator import attrgetter

import anthropic
import openai
import pydantic

import agentlog  # noqa: F401

URL = os.environ["ANTHROPIC_BASE_URL"]
MESSAGES = [{"role": "user", "content": "Score it, café"}]
CHAT, ASK = {"messages": MESSAGES}, {"messages": MESSAGES, "max_tokens": 50}


class Score(pydantic.BaseModel):
    score: float


AZURE = {"azure_endpoint": URL, "api_version": "2024-10-21", "api_key": "test-key"}
BEDROCK = {"base_url": URL, "aws_region": "us-east-1", "aws_access_key": "test", "aws_secret_key": "test"}
VERTEX = {"base_url": URL, "region": "us-east5", "project_id": "test", "access_token": "test"}

# The SDK, its client and the client's options; the resource and its arguments; the option for a parsed type.
APIS = {
    "chat": (openai, "OpenAI", {}, "chat.completions", CHAT, "response_format"),
    "responses": (openai, "OpenAI", {}, "responses", {"input": MESSAGES}, "text_format"),
    "messages": (anthropic, "Anthropic", {}, "messages", ASK, "output_format"),
    "beta_chat": (openai, "OpenAI", {}, "beta.chat.completions", CHAT, "response_format"),
    "beta_responses": (openai, "OpenAI", {}, "beta.responses", {"input": MESSAGES}, "text_format"),
    "beta_messages": (anthropic, "Anthropic", {}, "beta.messages", ASK, "output_format"),
    "completions": (openai, "OpenAI", {}, "completions", {"prompt": "Once"}, None),
    "embeddings": (openai, "OpenAI", {}, "embeddings", {"input": ["a", "b"]}, None),
    "azure": (openai, "AzureOpenAI", AZURE, "chat.completions", CHAT, "response_format"),
    "bedrock": (anthropic, "AnthropicBedrock", BEDROCK, "messages", ASK, "output_format"),
    "vertex": (anthropic, "AnthropicVertex", VERTEX, "messages", ASK, "output_format"),
}
THOROUGH = ("chat", "responses", "messages")


async def result(value):
    return await value if inspect.isawaitable(value) else value


@contextlib.asynccontextmanager
async def entered(manager):
    async with contextlib.AsyncExitStack() as stack:
        is_async = hasattr(manager, "__aenter__")
        yield await stack.enter_async_context(manager) if is_async else stack.enter_context(manager)


def shown(value):
    kind = f"{type(value).__module__}.{type(value).__qualname__}"
    if isinstance(value, pydantic.BaseModel):
        return [kind, repr(value)]
    return [kind, value] if isinstance(value, str) else kind


def of_http(response):
    return [type(response).__name__, sorted(response.headers.items()), sorted(response.request.extensions)]


async def create(resource, arguments, seen):
    seen.append(shown(await result(resource.create(**arguments))))


async def parse(resource, arguments, seen):
    seen.append(shown(await result(resource.parse(**arguments))))


async def raw(resource, arguments, seen):
    response = await result(resource.with_raw_response.create(**arguments))
    seen += [shown(response), of_http(response.http_response), shown(await result(response.parse()))]
    seen.append(type(response.elapsed).__name__)


async def lazy(resource, arguments, seen):
    async with entered(resource.with_streaming_response.create(**arguments)) as response:
        seen += [shown(response), response.is_closed, shown(await result(response.parse()))]
    seen.append(type(response.elapsed).__name__)


async def unread(resource, arguments, seen):
    async with entered(resource.with_streaming_response.create(**arguments)) as response:
        seen += [of_http(response.http_response), response.http_response.num_bytes_downloaded]


async def stream(resource, arguments, seen, stack):
    opened = await result(resource.create(**arguments, stream=True))
    seen += [of_http(opened.response), opened.response.num_bytes_downloaded]
    return await stack.enter_async_context(entered(opened))


async def helper(resource, arguments, seen, stack):
    return await stack.enter_async_context(entered(resource.stream(**arguments)))


async def raw_stream(resource, arguments, seen, stack):
    response = await result(resource.with_raw_response.create(**arguments, stream=True))
    seen += [shown(response), of_http(response.http_response), response.http_response.num_bytes_downloaded]
    return await stack.enter_async_context(entered(await result(response.parse())))


async def lazy_stream(resource, arguments, seen, stack):
    manager = resource.with_streaming_response.create(**arguments, stream=True)
    response = await stack.enter_async_context(entered(manager))
    return await result(response.parse())


async def read(events, seen, limit=None):
    seen.append(shown(events))
    is_async = hasattr(events, "__aiter__")
    events = aiter(events) if is_async else iter(events)
    for _ in itertools.islice(itertools.count(), limit):
        event = await anext(events, None) if is_async else next(events, None)
        if event is None:
            return
        seen.append(shown(event))


async def consume(opener, ending, resource, arguments, seen):
    if ending in ("dropped", "collected"):
        # Traced or not, httpcore deadlocks if the collector closes a stream while the pool is locked.
        gc.disable()
        opened = [await result(resource.create(**arguments, stream=True))]
        await read(opened[0], seen, 1)
        if ending == "collected":
            opened.append(opened)
        return
    async with contextlib.AsyncExitStack() as stack:
        events = await opener(resource, arguments, seen, stack)
        await read(events, seen, None if ending == "read" else 1)
        if ending == "cancelled":
            asyncio.get_running_loop().call_soon(asyncio.current_task().cancel)
            await read(events, [])
        if ending == "raised":
            raise KeyError("the program's own")


async def abandon(resource, arguments, seen):
    asyncio.get_running_loop().call_later(0.05, asyncio.current_task().cancel)
    try:
        await resource.create(**arguments)
    except asyncio.CancelledError as error:
        error.args = ()  # If it lands while the client connects, anyio's message has an address in it.
        raise


def styles(api, is_async):
    """Each style, what the server is to do, and for a stream how the program ends it."""
    for style in (create, parse, raw, lazy):
        yield style, "fine", ""
    yield unread, "fine", ""
    yield create, "refused", ""
    if api in THOROUGH:
        for style, reply in itertools.product((create, lazy), ("retried", "gzip", "page", "odd", "gateway")):
            yield style, reply, ""
        yield from ((parse, "cut", ""), (create, "gone", ""), (create, "slow", "timeout"))
        if is_async:
            yield abandon, "slow", "cancelled"
    if api == "embeddings":
        return
    for opener in (stream, helper, raw_stream, lazy_stream):
        yield from ((opener, "fine", "read"), (opener, "stalls", "closed"))
        if api in THOROUGH or opener is stream:
            yield from ((opener, "errs", "read"), (opener, "breaks", "read"))
            if is_async:
                yield opener, "stalls", "cancelled"
    if api in THOROUGH:
        yield from ((stream, reply, "read") for reply in ("retried", "refused", "gzip", "stops", "torn"))
        yield from ((stream, "stalls", ending) for ending in ("dropped", "collected", "raised"))


NEEDS = {
    parse: "parse",
    helper: "stream",
    raw: "with_raw_response.create",
    raw_stream: "with_raw_response.create",
}
NEEDS |= dict.fromkeys((lazy, unread, lazy_stream), "with_streaming_response.create")


def cases():
    for (api, (sdk, name, options, path, given, typed)), is_async in itertools.product(APIS.items(), (0, 1)):
        client = getattr(sdk, "Async" * is_async + name)(**options)
        for style, reply, ending in styles(api, is_async):
            needs = NEEDS.get(style, "create")
            try:
                resource = attrgetter(path)(
                    client.with_options(max_retries=0) if reply in ("gone", "slow") else client
                )
                method = attrgetter(needs)(resource)
            except AttributeError:
                continue  # This version of the SDK does not offer it.
            case = "-".join((api, "async" if is_async else "sync", style.__name__, reply, ending or "plain"))
            arguments = {**given, "model": case, **({"timeout": 0.05} if ending == "timeout" else {})}
            if style is parse and typed in inspect.signature(method).parameters:
                arguments[typed] = Score
            yield case, style, ending, resource, arguments


async def main():
    report = {}
    every = list(cases())
    gc.freeze()  # So that each collection below is quick.
    for case, style, ending, resource, arguments in every:
        seen = report[case] = []
        is_stream = style in (stream, helper, raw_stream, lazy_stream)
        work = (
            consume(style, ending, resource, arguments, seen)
            if is_stream
            else style(resource, arguments, seen)
        )
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            # These come whenever the collector gets to a socket.
            warnings.simplefilter("ignore", ResourceWarning)
            try:
                await asyncio.create_task(work)
            except (Exception, asyncio.CancelledError) as error:
                seen.append({"raised": shown(error), "text": str(error), "cause": shown(error.__cause__)})
            if ending == "collected":
                gc.collect()
                gc.enable()
        seen += [[each.category.__name__, str(each.message), each.filename, each.lineno] for each in warned]
    print(json.dumps(report))


asyncio.run(main())
