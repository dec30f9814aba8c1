"""Calls wrapped tools of every kind, and prints what each case saw. Tools note in a file that they ran."""

import asyncio
import dataclasses
import datetime
import json
import random
import subprocess
import sys

import numpy

import agentlog


def ran(name):
    with open("ran", "a") as file:
        print(name, file=file)


@dataclasses.dataclass
class Order:
    placed: datetime.date
    sizes: tuple


class QuotaError(Exception):
    def __init__(self, limit, *, connection):
        super().__init__(f"over {limit}")
        self.limit, self.connection = limit, connection

    def __str__(self):
        return f"over {self.limit} on {self.connection.__name__}"


@agentlog.tool
def plain(tags):
    ran("plain")
    return Order(datetime.date(2024, 2, 29), (1, b"2"))


@agentlog.tool
async def coroutine(seconds):
    ran("coroutine")
    await asyncio.sleep(seconds)
    return seconds


@agentlog.tool
def generator():
    ran("generator")
    yield from "ab"
    return "done"


@agentlog.tool
async def async_generator():
    ran("async_generator")
    yield 1
    raise KeyError("second")


@agentlog.tool
def fail(how):
    ran("fail")
    if how == "own":
        raise QuotaError(3, connection=sys) from TimeoutError("slow")
    if how == "group":
        raise ExceptionGroup("several", [ValueError(1), OSError(5, "disk")])
    if how == "late import":
        import configparser

        raise configparser.NoSectionError("db")
    return json.loads("{") if how == "json" else open("no such file").read()


@agentlog.trace
def stage():
    ran("stage")
    return repr(plain({"x", "y", "z"}))


def delegate():
    returned = yield from generator()
    yield returned


async def items(seen):
    try:
        async for item in async_generator():
            seen.append(item)
    except KeyError as error:
        return [*seen, repr(error)]


async def gives_up():
    try:
        await asyncio.wait_for(coroutine(60), 0.01)
    except TimeoutError:
        return "timed out"


def caught(how):
    try:
        fail(how)
    except Exception as error:
        facts = [getattr(error, name, None) for name in ("limit", "errno", "filename", "pos", "exceptions")]
        kinds = (QuotaError, ValueError, OSError, ExceptionGroup)
        is_a = [isinstance(error, kind) for kind in kinds]
        return [type(error).__name__, str(error), repr(error.__cause__), repr(facts), is_a]


if sys.argv[1:]:
    sys.exit(print(asyncio.run(coroutine(0.001))))

with agentlog.tool_call("block"):
    ran("block")
seen = {
    "plain": stage(),
    "coroutine": asyncio.run(coroutine(0)),
    "generator": list(delegate()),
    "async generator": asyncio.run(items([])),
    "cancelled": asyncio.run(gives_up()),
    **{f"{how} exception": caught(how) for how in ("own", "group", "late import", "json", "file")},
    "child": subprocess.run([sys.executable, __file__, "child"], capture_output=True, text=True).stdout,
    "random": [random.random(), numpy.random.rand()],
}
print(json.dumps(seen))
fail("json")
