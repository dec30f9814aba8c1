import json
import sys

import pytest

from tests.programs import LAUNCHER

KINDS = """
import asyncio, functools, inspect, multiprocessing, pickle, sys
from agentlog import tool, trace, tool_call

@tool
def plain(a, b=2, *rest, flag=False):
    "Adds."
    print("out"); print("err", file=sys.stderr)
    return a + b

@tool("renamed")
async def coroutine(x):
    await asyncio.sleep(0)
    return plain(x)

@tool(name="count")
def generator(n):
    try:
        for i in range(n):
            sent = yield i
            if sent:
                yield plain(sent)
    except KeyError:
        yield "caught"
    return "done"

@trace
async def inner():
    try:
        for i in range(3):
            try:
                print("got", (yield i))
            except KeyError:
                yield "caught"
    finally:
        await asyncio.sleep(0)
        print("inner closed")

@trace()
async def outer():
    async for item in inner():
        yield item

class Client:
    @tool
    def method(self, q): return q
    @tool
    @staticmethod
    def static(q): return q
    @tool
    @classmethod
    def of_class(cls, q): return cls.__name__

def delegate():
    print((yield from generator(1)))

async def main():
    print(await coroutine(1), [item async for item in outer()])
    items = inner()
    print(await anext(items), await items.asend("x"), await items.athrow(KeyError()))
    await asyncio.create_task(items.aclose())
    global left_open
    left_open = inner()
    await asyncio.create_task(anext(left_open))

if __name__ == "__main__":
    print(plain(1, 2, 3, flag=True), plain.__doc__, inspect.signature(plain))
    print(pickle.loads(pickle.dumps(plain)) is plain)
    print(inspect.iscoroutinefunction(coroutine), inspect.isgeneratorfunction(generator))
    print(inspect.isasyncgenfunction(inner))
    items = generator(3)
    print(next(items), items.send(5), items.throw(KeyError()), items.close(), list(delegate()))
    print(Client().method(1), Client().static(2), Client.of_class(3))
    asyncio.run(main())
"""


def outline(steps):
    return [(step.name, step.status, step.parent and step.parent.name) for step in steps]


def test_every_kind_of_function_behaves_as_untraced_and_is_one_step(project):
    traced = project.launch(KINDS)
    untraced = project.run("python", "app.py")
    assert (traced.stdout, traced.stderr) == (untraced.stdout, untraced.stderr)
    assert traced.stdout.count("inner closed") == 3
    assert outline(project.steps) == [
        ("plain", "ok", None),
        ("count", "cancelled", None),
        ("plain", "ok", "count"),
        ("count", "ok", None),
        ("Client.method", "ok", None),
        ("Client.static", "ok", None),
        ("Client.of_class", "ok", None),
        ("renamed", "ok", None),
        ("plain", "ok", "renamed"),
        ("outer", "ok", None),
        ("inner", "ok", "outer"),
        ("inner", "cancelled", None),
        ("inner", "cancelled", None),
    ]
    first, count, _, finished, method = project.steps[:5]
    assert list(first.args) == ["a", "b", "rest", "flag"]
    assert (first.result.data, first.end.stdout, first.end.stderr) == (3, "out\n", "err\n")
    assert count.result.data == [0, 7, "caught"]
    assert finished.end.returned.data == "done"
    assert list(method.args) == ["q"]


def test_overlapping_blocks_keep_their_own_output_and_leave_stdout_alone(project):
    done = project.launch(
        """
        import asyncio, sys
        from agentlog import tool_call

        async def work(name, fails):
            with tool_call(name, {"fails": fails}) as call:
                for turn in range(2):
                    assert sys.stdout is sys.__stdout__
                    print(name, turn)
                    await asyncio.sleep(0)
                call["result"] = 1 / (not fails)

        async def main():
            await asyncio.gather(work("a", True), work("b", False), return_exceptions=True)

        asyncio.run(main())
        assert sys.stdout is sys.__stdout__ and "write" not in vars(sys.stdout)
        """
    )
    assert done.stdout == "a 0\nb 0\na 1\nb 1\n"
    assert [(step.status, step.end.stdout) for step in project.steps] == [
        ("error", "a 0\na 1\n"),
        ("ok", "b 0\nb 1\n"),
    ]


def test_long_output_keeps_both_ends_and_no_half_of_a_secret(project):
    project.launch(
        """
        from agentlog import tool
        @tool
        def noisy(offset):
            print("first", "x " * offset, "sk-proj-" + "Q_7" * 16, "y " * 100_000, "last")
        for offset in range(11_975, 12_000, 4):
            noisy(offset)
        """
    )
    for step in project.steps:
        assert step.end.stdout.startswith("first")
        assert step.end.stdout.endswith("last\n")
        assert "cut;" in step.end.stdout
        assert len(step.end.stdout) < 40_000
    assert b"Q_7" not in project.stored_bytes()


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_tool_can_be_mapped_over_a_pool(project, method):
    done = project.launch(
        f"""
        import multiprocessing
        def square(n):
            return n * n
        if __name__ == "__main__":
            with multiprocessing.get_context({method!r}).Pool(2) as pool:
                print(pool.map(square, [1, 2, 3]))
        """,
        AGENTLOG_TOOLS="app:square",
    )
    assert (done.stdout, done.stderr) == ("[1, 4, 9]\n", "")
    assert sorted(step.result.data for step in project.steps) == [1, 4, 9]
    assert all(not step.session.info.root for step in project.steps)


def test_control_flow_is_no_failure(project):
    project.write(
        "app.py",
        """
        import sys
        from agentlog import tool
        from opentelemetry import trace

        def items():
            with trace.get_tracer("program").start_span("theirs"):
                yield
        next(items())

        @tool
        def leave():
            secret_plan = 1
            sys.exit(0)
        leave()
        """,
    )
    assert project.run(LAUNCHER, "python", "app.py").returncode == 0
    assert outline(project.steps) == [("theirs", "cancelled", None), ("leave", "ok", None)]
    assert project.lines("error") == []
    assert b"secret_plan" not in project.stored_bytes()


def test_arguments_are_recorded_as_they_were_at_the_call(project):
    done = project.launch(
        """
        import json
        from agentlog import tool
        body = {"user": "ann", "password": "hunter2-" + "hunter2", "items": [1]}
        tool(lambda body: body["items"].append(2))(body)
        print(json.dumps(body))
        """
    )
    assert json.loads(done.stdout) == {"user": "ann", "password": "hunter2-hunter2", "items": [1, 2]}
    recorded = project.steps[0].args["body"].data
    assert recorded["items"] == [1]
    assert recorded["password"].startswith("<redacted:")


def test_a_password_by_position_is_redacted_and_no_annotation_is_evaluated(project):
    # From 3.14 on, an annotation needs no quotes to be evaluated lazily.
    hint = str if sys.version_info >= (3, 14) else repr
    done = project.launch(
        f"""
        from typing import TYPE_CHECKING
        import agentlog

        if TYPE_CHECKING:
            from db import Connection

        @agentlog.tool
        def log_in(connection: {hint("Connection")}, password: {hint("print('evaluated')")}):
            return True

        log_in(None, "hunter2")
        """
    )
    assert project.steps[0].args["password"].data == "<redacted:name>"
    assert done.stdout == ""
