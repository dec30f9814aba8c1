"""The recording path, run in this process."""

import ast
from pathlib import Path

import pytest

import agentlog
from agentlog import capture
from agentlog.capture.same_call import CallSpan, Overlaps, is_same_call
from tests.in_process import recording_in_process


@agentlog.tool
def lookup(table, key):
    return table[key]


def outline(run):
    return [(step.number, step.tag, step.name, step.status) for step in run.steps()]


def test_a_tool_call_is_a_step_and_a_span(recorded):
    with agentlog.tool_call("outer"):
        assert lookup({"a": 1}, "a") == 1

    outer, inner = recorded.steps()
    assert outline(recorded) == [(1, "tool", "outer", "ok"), (2, "tool", "lookup", "ok")]
    assert (inner.parent, inner.result.data) == (outer, 1)
    spans = recorded.exported.get_finished_spans()
    assert [f"{span.context.span_id:016x}" for span in spans] == [inner.first.span, outer.first.span]


def test_an_exception_that_crosses_two_steps_is_one_failure(recorded):
    with pytest.raises(KeyError), agentlog.tool_call("outer"):
        lookup({"a": 1}, "b")

    outer, inner = recorded.steps()
    assert outer.failure.id == inner.failure.id
    assert inner.failure.error.frames[0].values["key"].data == "b"


def test_a_state_keeps_nothing_of_another(tmp_path):
    with recording_in_process(tmp_path / "first") as first:
        agentlog.start_session("never ended")
        agentlog.log("first")
        with recording_in_process(tmp_path / "second") as second:
            lookup({"a": 1}, "a")
        agentlog.log("again")

    assert [(step.session.info.agent, step.number, step.name) for step in first.steps()] == [
        ("never ended", 1, "first"),
        ("never ended", 2, "again"),
    ]
    assert [(step.session.info.root, step.number) for step in second.steps()] == [(True, 1)]
    assert not agentlog.is_enabled()


def test_another_instrumentations_spans_around_and_inside_our_tool_add_no_step(recorded):
    def span(library):
        attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "search"}
        return recorded.provider.get_tracer(library).start_as_current_span("search", attributes=attributes)

    with span("framework"), agentlog.tool_call("search") as call, span("client"):
        call["result"] = "found"

    assert outline(recorded) == [(1, "tool", "search", "ok")]
    assert recorded.steps()[0].result.data == "found"


@pytest.mark.parametrize(
    ("outer", "inner", "expected"),
    [
        (CallSpan("chat", ("a",)), CallSpan("chat", ("b",)), True),
        (CallSpan("chat", ("a",)), CallSpan("chat", ("a",)), True),
        (CallSpan("chat", ("a",), is_stored=True), CallSpan("chat", ("a",)), False),
        (CallSpan("chat", ("a",)), CallSpan("embeddings", ("b",)), False),
        (CallSpan("chat", ("a",), number=1), CallSpan("chat", ("b",), number=2), False),
        (CallSpan("tool f", ("a",)), CallSpan("tool f", ("b",)), True),
        (CallSpan("tool f", ("a", "b")), CallSpan("tool f", ("b",)), False),
        (CallSpan(None, ("a",)), CallSpan(None, ("b",)), False),
    ],
)
def test_when_two_spans_are_one_call(outer, inner, expected):
    assert is_same_call(outer, inner) is expected


@pytest.mark.parametrize(("first", "second"), [((1, None), (2, 1)), ((2, 1), (1, None))])
def test_finished_spans_of_one_call_are_matched_in_either_order(first, second):
    overlaps = Overlaps()
    overlaps.add(CallSpan("chat", ("a",)), *first)

    assert overlaps.repeats(CallSpan("chat", ("b",)), *second)
    assert not overlaps.repeats(CallSpan("chat", ("b",)), 3, None)


def test_no_module_keeps_state_in_a_global_statement():
    files = list(Path(capture.__file__).parent.rglob("*.py"))
    nodes = ((file.name, node) for file in files for node in ast.walk(ast.parse(file.read_text())))

    assert files
    assert [name for name, node in nodes if isinstance(node, ast.Global)] == []
