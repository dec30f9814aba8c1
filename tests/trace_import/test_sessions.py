import itertools
import json

import pytest

from agentlog.analysis.failures import incidents
from agentlog.journal import lookup, store
from agentlog.replay.fork.fork_session import add_note
from agentlog.trace_import.spans import ImportRefused
from agentlog.views.context.plan import render_context
from agentlog.views.failure_groups import failures_in
from agentlog.views.listing import session_rows
from agentlog.wire.content_blocks import wording
from agentlog.wire.formats import read_reply, read_request
from tests.trace_import.traces import TRACE, chat, files_in, lines, own, request, span, take, take_spans

KEY = "sk-ant-api03-" + "Qz7vN2pLx9" * 5
ASKED = json.dumps([{"role": "user", "parts": [{"type": "text", "content": "Where is it?"}]}])


def shape(recording):
    return [(s.number, s.tag, s.name, s.parent and s.parent.number) for s in recording.steps]


def tokens(recording):
    return sum(step.answer.usage.input for step in recording.steps if step.answer)


def test_spans_give_one_and_the_same_session_in_whatever_order_their_files_come(tmp_path):
    broke = {"type": "TypeError", "message": "no id"}
    spans = [
        span(1, "POST /chat", {"session.id": "conv-42"}, until=9, raised=broke),
        span(2, "wrapper", chat(7, **{"gen_ai.input.messages": ASKED}), parent=1, until=4),
        span(3, "chat", chat(7), parent=2),
        span(5, "execute_tool find", {"gen_ai.tool.name": "find"}, parent=1, raised=broke),
    ]
    for case, order in enumerate(itertools.permutations(spans)):
        folder = tmp_path / str(case)
        for each in (*order, order[0]):
            found = take_spans(folder, each)
        assert len(store.launches(folder)) == 1
        assert shape(found) == [
            (1, "span", "POST /chat", None),
            (2, "llm", "gpt-4o-mini", 1),
            (3, "tool", "find", 1),
        ]
        assert b"Where is it?" in found.steps[1].request_body()
        assert [(each.count, each.innermost.name) for each in incidents(found)] == [(1, "find")]
        assert (found.session.info.task, found.notices) == ("conv-42", {"recorded elsewhere": 1})


def test_gaps_in_our_numbers_are_reported_until_the_late_spans_come(tmp_path):
    child = own(2, "sess_51be07aa93c2f4", **{"agentlog.session.parent": "sess_7c01e9d2"})
    found = take_spans(
        tmp_path, span(7, "", own(7)), span(2, "", own(2)), span(3, "", own(3)), span(9, "", child)
    )
    assert [step.number for step in found.steps] == [2, 3, 7, 2]
    context = render_context(found, 4000)
    assert "# notice: 4 missing steps: 1, 4-6\n" in context
    assert "# notice: 1 missing step in sess_51be07aa93c2f4: 1\n" in context
    add_note(tmp_path, "latest", "seen in production")

    found = take_spans(tmp_path, *(span(number, "", own(number)) for number in (1, 4, 5, 6)))
    assert "missing steps" not in render_context(found, 4000)
    assert [(row["id"], row["parent"], row["status"]) for row in session_rows(found)] == [
        ("sess_7c01e9d2", None, "ok"),
        ("sess_51be07aa93c2f4", "sess_7c01e9d2", "ok"),
    ]
    assert [note["text"] for note in found.facts("note")] == ["seen in production"]


def test_a_child_takes_in_its_own_child_that_began_to_work_first(tmp_path):
    child, grandchild = "sess_51be07aa93c2f4", "sess_0b0b0b0b0b0b0b"
    take_spans(
        tmp_path,
        span(1, "", own(1, grandchild, **{"agentlog.session.parent": child})),
        span(
            2,
            "",
            own(1, child, **{"agentlog.session.parent": "sess_7c01e9d2", "agentlog.session.agent": "critic"}),
        ),
    )
    assert list(lookup.load(tmp_path, child).sessions) == [child, grandchild]
    assert lookup.load(tmp_path, "critic").session.info.id == child


SAME_AS_2 = {"agentlog.same_as": f"{2:016x}"}
OUR_CALL = chat(7) | own(1, **{"agentlog.tag": "llm"})
OVERLAPS = {
    "a peer around ours": ([span(1, "a", chat(7) | SAME_AS_2), span(2, "b", OUR_CALL, parent=1)], 1, 7),
    "a peer's span beside ours": ([span(2, "b", OUR_CALL), span(3, "a", chat(7) | SAME_AS_2)], 1, 7),
    "two repeats of a span that was lost": ([span(n, "a", chat(7) | SAME_AS_2) for n in (3, 4)], 1, 7),
    "a gateway's spans inside ours": ([span(2, "b", OUR_CALL), span(3, "a", chat(7), parent=2)], 1, 7),
    "three deep": ([span(n, "a", chat(7), parent=n - 1, until=9) for n in (1, 2, 3)], 1, 7),
    "with a plain span between": (
        [span(1, "a", chat(7)), span(2, "POST", parent=1), span(3, "b", chat(7), parent=2)], 1, 7
    ),
    "a span that sums two calls": (
        [span(1, "a", chat(12)), span(2, "b", chat(7), parent=1), span(3, "b", chat(5), parent=1)], 2, 12
    ),
    "two calls side by side": ([span(1, "a", chat(7)), span(2, "a", chat(7))], 2, 14),
    "a loop of parents": ([span(1, "a", chat(7), parent=2), span(2, "a", chat(7), parent=1)], 1, 7),
}  # fmt: skip


@pytest.mark.parametrize(("spans", "calls", "used"), OVERLAPS.values(), ids=OVERLAPS)
def test_one_model_call_counts_once(tmp_path, spans, calls, used):
    found = take_spans(tmp_path, *spans)
    assert (sum(step.tag == "llm" for step in found.steps), tokens(found)) == (calls, used)


@pytest.mark.parametrize(
    ("given", "came"),
    [({"args": {"city": "Oslo"}}, {"result": 21}), ({"input": {"city": "Oslo"}}, {"output": {"value": 21}})],
)
def test_the_messages_of_javascripts_ai_sdk_are_read(tmp_path, given, came):
    named = {"toolCallId": "c1", "toolName": "weather"}
    prompt = [
        {"role": "system", "content": "Be brief"},
        {"role": "assistant", "content": [{"type": "tool-call", **named, **given}]},
        {"role": "tool", "content": [{"type": "tool-result", **named, **came}]},
    ]
    attributes = {
        "ai.operationId": "ai.generateText.doGenerate",
        "ai.prompt.messages": json.dumps(prompt),
        "ai.prompt.tools": json.dumps([json.dumps({"name": "weather", "inputSchema": {"type": "object"}})]),
        "ai.response.text": f"It is {KEY}",
        "ai.response.toolCalls": json.dumps([{**named, "input": '{"city": "Rome"}'}]),
    }
    (step,) = take_spans(tmp_path, span(1, "ai.generateText.doGenerate", chat(7, **attributes))).steps
    asked, said = (
        read_request("gen_ai", step.request_body()),
        read_reply("gen_ai", step.answer.body),
    )
    assert [wording(each.parts) for each in asked.messages] == [
        "Be brief",
        'weather({"city":"Oslo"})',
        "21",
    ]
    assert [(tool.name, tool.parameters) for tool in asked.tools] == [("weather", {"type": "object"})]
    assert (said.text, said.tool_calls[0].arguments) == ("It is <redacted:anthropic-key>", {"city": "Rome"})


def test_traces_without_a_session_id_are_a_session_each_found_by_the_trace_id(tmp_path):
    take_spans(tmp_path, span(1, "first"), span(2, "inner", parent=1), span(3, "second", trace="ab" * 16))
    assert [step.name for step in lookup.load(tmp_path, TRACE).steps] == ["first", "inner"]
    assert [step.name for step in lookup.load(tmp_path).steps] == ["second"]


def test_ids_from_a_file_do_not_become_paths(tmp_path):
    ids = dict.fromkeys(("session.id", "agentlog.session.parent", "agentlog.journal"), "../../out/sess_1")
    found = take_spans(tmp_path / "store", span(1, "a", ids), span(2, "b", trace="../../out"))
    assert [step.name for step in found.steps] == ["a"]
    assert [path.name for path in tmp_path.iterdir()] == ["store"]
    assert all(store.is_own_file(path.name) for path in store.launches(tmp_path / "store")[0].iterdir())


def test_secrets_are_redacted_wherever_they_stand(tmp_path):
    word = "hunter2-Qz7-hunter2"
    said = json.dumps([{"role": "user", "parts": [{"type": "text", "content": f"{KEY} {word}"}]}])
    messages = {"gen_ai.input.messages": said, "gen_ai.output.messages": said}
    stack = f"Error: {KEY}\n    at {KEY} (/{KEY}.js:1:2)\nCaused by: Other: {word}"
    found = take_spans(
        tmp_path,
        span(
            1, KEY, {"session.id": KEY, KEY: KEY, "note": word}, raised={"message": KEY, "stacktrace": stack}
        ),
        span(2, "repeated", chat(7, **messages), parent=1, until=4),
        span(3, "chat", chat(7, **messages), parent=2),
        span(
            4, "tool", {"gen_ai.tool.name": KEY, "gen_ai.tool.call.arguments": json.dumps({"password": word})}
        ),
    )
    assert b"<redacted:" in found.steps[1].request_body()
    assert b"Qz7" not in b"".join(files_in(tmp_path).values())


STACKS = {
    "java": (
        "java.lang.IllegalStateException: no order\n"
        "\tat java.base/java.util.Optional.orElseThrow(Optional.java:403)\n"
        "\tat com.shop.Orders.find(Orders.java:42)\n"
        "\tat java.base/jdk.internal.reflect.Accessor.invoke0(Native Method)\n"
        "Caused by: java.io.IOException: closed\n\tat com.shop.Db.read(Db.java:7)\n\t... 3 more\n",
        "Orders.java:42 com.shop.Orders.find",
        "IOException",
    ),
    "javascript": (
        "TypeError: no order\n    at parse (/app/node_modules/zod/index.js:9:3)\n"
        "    at async Orders.find (file:///app/orders.js:42:11)\n    at node:internal/main:1:1",
        "file:///app/orders.js:42 Orders.find",
        None,
    ),
    "python": (
        'Traceback (most recent call last):\n  File "/app/db.py", line 7, in read\n    rows[0]\n'
        "IndexError: out of range\n\nThe above exception was the direct cause of the following exception:\n\n"
        'Traceback (most recent call last):\n  File "/app/orders.py", line 42, in find\n    check(x)\n'
        '    ^^^^\n  File "/v/site-packages/lib.py", line 3, in check\n    raise Gone\nGone: no order\n',
        "/app/orders.py:42 find",
        "IndexError",
    ),
    "go": (
        "goroutine 1 [running]:\nmain.(*Orders).find(0x1)\n\t/app/orders.go:42 +0x1d\n",
        "/app/orders.go:42 main.(*Orders).find",
        None,
    ),
    ".net": (
        "System.Exception: no order\r\n   at Shop.Orders.Find(String id) in C:\\app\\Orders.cs:line 42\r\n",
        "C:\\app\\Orders.cs:42 Shop.Orders.Find",
        None,
    ),
    "ruby": (
        "/app/orders.rb:42:in 'find': no order (Gone)\n\tfrom /app/a.rb:1:in '<main>'",
        "/app/orders.rb:42 find",
        None,
    ),
}


@pytest.mark.parametrize(("stack", "place", "cause"), STACKS.values(), ids=STACKS)
def test_another_languages_exception_is_a_failure_with_its_stack(tmp_path, stack, place, cause):
    raised = {"type": "com.shop.Gone", "message": "no order", "stacktrace": stack}
    context = render_context(take_spans(tmp_path, span(1, "find", raised=raised)), 4000)
    line = json.loads(next(line for line in context.splitlines() if line.startswith('{"tag":"error"')))
    assert (line["err"], line["err_msg"], line["at"]) == ("Gone", "no order", place)
    assert line.get("cause", {}).get("err") == cause


def test_what_would_crowd_out_the_store_is_refused_and_the_store_is_left_whole(tmp_path):
    take_spans(tmp_path, span(1, "first"))
    before = files_in(tmp_path)
    with pytest.raises(ImportRefused, match="more than half of AGENTLOG_MAX_MB"):
        take(tmp_path, lines(request(*(span(n, "more") for n in range(2, 99)))), max_bytes=50_000)
    assert files_in(tmp_path) == before


def test_a_lone_404_is_no_failed_trace(tmp_path):
    asked = span(1, "HEAD", {"http.response.status_code": 404}) | {"status": {"code": 2}}
    found = take_spans(tmp_path, asked)

    assert (found.steps[0].status, failures_in(found)["failed"]) == ("error", 0)


@pytest.mark.parametrize("has_failed", [True, False])
def test_a_trace_has_failed_if_its_root_span_has(tmp_path, has_failed):
    broke = {"type": "TypeError", "message": "no id"}
    found = take_spans(
        tmp_path,
        span(1, "nightly report", until=9, raised=broke if has_failed else None),
        span(2, "execute_tool find", {"gen_ai.tool.name": "find"}, parent=1, raised=broke),
    )

    assert failures_in(found)["failed"] == has_failed
