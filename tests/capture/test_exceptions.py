import json

import pytest

from agentlog.values import plain


def values(frame):
    return {name: plain(value.data) for name, value in frame.values.items()}


def test_values_on_the_failing_line_come_first(project):
    project.launch(
        """
        class Cart:
            def total(self, row, unused="x"):
                return (self.count
                        / row["qty"])
        cart = Cart()
        cart.count = 7
        cart.total({"qty": 0})
        """,
        exits=1,
    )
    frame = project.steps[0].failure.error.frames[0]
    assert (frame.file, frame.function) == ("app.py", "Cart.total")
    assert frame.code == 'return (self.count / row["qty"])'
    assert values(frame)["self.count"] == 7
    assert values(frame)['row["qty"]'] == 0
    assert list(frame.locals) == ["unused"]


def test_a_raise_shows_what_its_guard_tested(project):
    project.launch(
        """
        LIMIT = 3
        def check(order):
            if order["qty"] > LIMIT:
                raise ValueError("too many")
        check({"qty": 4})
        """,
        exits=1,
    )
    assert values(project.steps[0].failure.error.frames[0]) == {
        'order["qty"]': 4,
        "order": {"qty": 4},
        "LIMIT": 3,
    }


@pytest.mark.parametrize(
    "body",
    [
        "for _ in range(3):\n        if report['passed']: return\n    print()\n    raise OSError",
        "for _ in range(3):\n        if report['passed']: break\n    else:\n        raise OSError",
        "while report['passed']:\n        pass\n    raise OSError",
        "if report['passed']:\n        return\n    raise OSError",
    ],
)
def test_a_raise_shows_the_test_that_could_have_left_before_it(project, body):
    project.launch(f"def run(report, other=1):\n    {body}\nrun({{'passed': False}})", exits=1)
    shown = values(project.steps[0].failure.error.frames[0])
    assert shown == {"report['passed']": False, "report": {"passed": False}}


def test_a_next_that_finds_nothing_is_a_failure_but_the_end_of_an_iterator_is_not(project):
    project.launch(
        """
        import threading, agentlog

        class Pages:
            def __iter__(self): return self
            @agentlog.tool
            def __next__(self): raise StopIteration

        def first(names): return next(iter(names))

        list(Pages())
        (thread := threading.Thread(target=first, args=[()])).start()
        thread.join()
        agentlog.tool(first)([])
        """,
        exits=1,
    )
    assert [(step.name, step.status, step.fields.get("how")) for step in project.steps] == [
        ("Pages.__next__", "ok", None),
        ("StopIteration", "error", "in a thread"),
        ("first", "error", None),
        ("StopIteration", "error", "uncaught"),
    ]


def test_a_cancellation_that_ends_the_process_is_recorded(project):
    project.launch(
        """
        import asyncio
        async def main():
            (task := asyncio.create_task(asyncio.sleep(9))).cancel()
            await task
        asyncio.run(main())
        """,
        exits=1,
    )
    assert [(step.name, step.fields["how"]) for step in project.steps] == [("CancelledError", "uncaught")]


def test_no_code_of_the_programs_runs_and_a_shared_value_is_shown_once(project):
    done = project.launch(
        """
        import collections

        class Order:
            def __init__(self): self.sku = "A-77"
            def __repr__(self): print("query"); return ""
            def __getattr__(self, name): print("query"); raise AttributeError(name)
            @property
            def total(self): print("query")

        def five(order, counts): return 1 / 0 + order.total + order.lazy + counts["new"]
        def four(order, counts): five(order, counts)
        def three(order, counts): four(order, counts)
        def two(order, counts): three(order, counts)
        def one(): two(Order(), collections.defaultdict(lambda: print("query")))
        one()
        """,
        exits=1,
    )
    assert done.stdout == ""
    described = [frame.values["order"].d for frame in project.steps[0].failure.error.frames[:4]]
    assert "A-77" in json.dumps(described[0])
    assert described[1:] == [{"t": "Order", "same": "order in five"}] * 3


def test_an_exception_is_captured_once_and_is_on_every_span_it_crosses(project, otlp):
    done = project.launch(
        """
        import agentlog
        from opentelemetry import trace

        @agentlog.tool
        def fetch(page):
            api_key = "sk-proj-" + "Qz7" * 16
            raise LookupError(f"no page {page} for {api_key}")

        try:
            with trace.get_tracer("program").start_as_current_span("theirs"):
                fetch(3)
        except LookupError as error:
            print(vars(error))
            raise
        """,
        exits=1,
        OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url,
    )
    assert done.stdout == "{}\n"
    assert project.stored_bytes().count(b'"r":"failure"') == 1
    assert len({id(step.failure) for step in project.steps}) == 1
    assert len(project.lines("error")) == 1
    assert len({span["trace"] for span in otlp.spans}) == 1
    assert [json.loads(span["events"][0]["agentlog.locals"])["page"]["v"] for span in otlp.spans] == [3] * 3
    assert b"Qz7Qz" not in b"".join(otlp.bodies) + project.stored_bytes()


def test_equal_failures_in_a_loop_are_each_their_own(project):
    project.launch(
        """
        import contextlib, agentlog
        @agentlog.tool
        def fail(n): raise ValueError("same")
        for n in range(20):
            with contextlib.suppress(ValueError):
                fail(n)
        """
    )
    assert [step.failure.error.frames[0].locals["n"].data for step in project.steps] == list(range(20))


def test_causes_and_groups_are_followed(project):
    project.launch(
        """
        import asyncio, json

        async def parse(text):
            try:
                return json.loads(text)
            except ValueError as error:
                raise RuntimeError("bad reply") from error

        async def divide(n):
            return 1 / n

        async def main():
            async with asyncio.TaskGroup() as group:
                group.create_task(parse("{oops"))
                group.create_task(divide(0))

        asyncio.run(main())
        """,
        exits=1,
    )
    parse, divide = project.steps[0].failure.error.members
    assert (parse.type, parse.cause.type, divide.type) == (
        "RuntimeError",
        "JSONDecodeError",
        "ZeroDivisionError",
    )
    assert [(frame.file, frame.own) for frame in parse.cause.frames] == [
        ("json/decoder.py", False),
        ("app.py", True),
    ]
    assert values(parse.cause.frames[1]) == {"text": "{oops"}
    assert values(divide.frames[0]) == {"n": 0}


def test_the_processor_alone_adds_locals_and_redacts_without_a_store(project):
    project.write(
        "app.py",
        """
        import json, agentlog
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

        provider = TracerProvider()
        provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter()))
        provider.add_span_processor(agentlog.ExceptionSpanProcessor())

        def work(depth, text):
            with provider.get_tracer("program").start_as_current_span("theirs") as span:
                span.add_event("exception", {"exception.message": text})
                raise OSError(text)
        text = "denied for sk-proj-" + "Qz7" * 16
        try:
            work(41, text)
        except OSError:
            pass
        """,
    )
    done = project.run("python", "app.py")
    assert (
        json.loads(json.loads(done.stdout)["events"][1]["attributes"]["agentlog.locals"])["depth"]["v"] == 41
    )
    assert "Qz7" not in done.stdout
    assert not project.store.exists()


def test_the_exporter_behind_a_batch_gets_other_spans_with_their_locals(project):
    project.write(
        "app.py",
        """
        import contextlib, agentlog, agentlog_exporters
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        provider = TracerProvider()
        provider.add_span_processor(agentlog.ExceptionSpanProcessor())
        provider.add_span_processor(BatchSpanProcessor(agentlog_exporters.ContextSpanExporter()))
        tracer = provider.get_tracer("program")

        def work(divisor):
            with tracer.start_as_current_span("outer"), tracer.start_as_current_span("inner"):
                1 / divisor
        work(0)
        """,
    )
    assert project.run("python", "app.py").returncode == 1
    assert [(step.name, step.parent and step.parent.name) for step in project.steps][:2] == [
        ("outer", None),
        ("inner", "outer"),
    ]
    (error,) = project.lines("error")
    assert error["locals"]["divisor"] == {"t": "int", "v": 0}


def test_the_programs_own_hook_still_runs(project):
    project.write(
        "app.py",
        """
        import sys, agentlog
        sys.excepthook = lambda *error: print("theirs")
        agentlog.enable()
        1 / 0
        """,
    )
    assert project.run("python", "app.py").stdout == "theirs\n"
    assert project.lines("error")[0]["err"] == "ZeroDivisionError"


def test_a_failure_is_recorded_while_finalizers_parse_source(project):
    source = """
        import ast, gc, agentlog

        class Litter:
            def __init__(self):
                self.me = self

            def __del__(self):
                ast.parse("1")
                littering and Litter()

        @agentlog.tool
        def divide(n):
            try: return int("x")
            except ValueError: return 1 / n

        littering = Litter()
        Litter()
        gc.set_threshold(5, 1, 1000)
        try:
            divide(0)
        except ZeroDivisionError:
            littering = None
    """
    project.write("app.py", source)
    done = project.run("python", "app.py", AGENTLOG="true")
    [step] = project.steps
    frame = step.failure.error.frames[0]
    assert (done.returncode, frame.code) == (0, "except ValueError: return 1 / n")
    assert (frame.values | frame.locals)["n"].data == 0


def test_a_lookup_is_named_as_written_after_wide_characters_and_across_lines(project):
    source = """
        städte = {"Zürich": {"größe": 1}}
        print("Größe", städte["Zürich"], städte[
            "Zürich"]["höhe"])
    """
    project.launch(source, exits=1)
    names = list(project.steps[-1].failure.error.frames[0].values)
    assert 'städte["Zürich"]' in names
    assert 'städte[\n    "Zürich"]' in names
