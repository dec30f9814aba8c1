"""Calls and blocks that end somewhere else than they began."""

DECORATED = """
import asyncio, functools, gc, agentlog

def passing(function):
    return functools.wraps(function)(lambda *args: function(*args))

def as_task(function):
    return functools.wraps(function)(lambda *args: asyncio.ensure_future(function(*args)))

def blocking(function):
    return functools.wraps(function)(lambda *args: asyncio.run(function(*args)))

async def double(text):
    print("really ran")
    await asyncio.sleep(0)
    return int(text) * 2

async def stream(text):
    yield await double(text)

def letters(text):
    yield from text

tools = [
    agentlog.tool("passing")(passing(double)),
    agentlog.tool("bare")(lambda text: double(text)),
    agentlog.tool("task")(as_task(double)),
]

async def main():
    for tool in tools:
        print(await asyncio.gather(tool("4"), tool("x"), return_exceptions=True))
    print([each async for each in agentlog.tool(passing(stream))("4")])
    if CANCELS:
        asyncio.create_task(tools[0]("5")).cancel()

asyncio.run(main())
print(list(agentlog.tool(passing(letters))("ab")), agentlog.tool("blocking")(blocking(double))("4"))
gc.collect()
"""


def test_a_tool_under_a_plain_decorator_is_recorded_to_its_end(project):
    assert project.launch(f"CANCELS = True{DECORATED}").stderr == ""
    assert [(step.name, step.status, step.result and step.result.data) for step in project.steps] == [
        *((name, *end) for name in ("passing", "bare", "task") for end in (("ok", 8), ("error", None))),
        ("stream", "ok", [8]),
        ("passing", "cancelled", None),
        ("letters", "ok", ["a", "b"]),
        ("blocking", "ok", 8),
    ]
    assert project.steps[1].failure.error.frames[0].values["text"].data == "x"


def test_a_replay_answers_such_a_tool_in_the_same_form(project):
    recorded = project.launch(f"CANCELS = False{DECORATED}").stdout
    assert project.agentlog("replay").stdout.startswith(recorded.replace("really ran\n", ""))


def test_a_note_added_after_the_exception_left_its_tool_is_kept_and_redacted(project):
    source = """
        import agentlog

        @agentlog.tool
        def parse(text):
            return int(text)

        def load(row, password):
            try:
                parse("x")
            except ValueError as error:
                error.add_note(f"in row {row}, as {password}")
                raise

        load(7, "correct-" + "horse-9")
    """
    project.launch(source, exits=1)
    (error,) = project.lines("error")
    assert "'x'\nin row 7, as <redacted" in error["err_msg"]
    assert b"correct-horse-9" not in project.stored_bytes()
    assert project.agentlog("replay", exits=1).stderr.count("in row 7") == 1


def test_a_block_that_was_closed_from_elsewhere_is_no_longer_a_parent(project):
    source = """
        import asyncio, agentlog

        @agentlog.tool
        def after(): pass

        async def stream(block):
            with block:
                yield 1

        def lines():
            with agentlog.tool_call("lines"):
                yield 1

        @agentlog.tool
        def closer(generator):
            generator.close()
            after()

        @agentlog.trace
        async def agent():
            for block in (agentlog.tool_call("stream"), agentlog.llm_call("model")):
                generator = stream(block)
                await anext(generator)
                await asyncio.ensure_future(generator.aclose())
                after()
            generator = lines()
            next(generator)
            closer(generator)
            after()

        asyncio.run(agent())
    """
    assert project.launch(source).stderr == ""
    parents = [step.parent.name for step in project.steps if step.name == "after"]
    assert parents == ["agent", "agent", "closer", "agent"]
