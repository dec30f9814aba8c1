"""Every call style, traced and untraced: the program and the server see the same, and there is one step."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

from agentlog.wire.formats import read_reply
from tests.model_server import Fail, ModelServer, Say, Verbatim
from tests.programs import Project

TEXT = '{"score": 0.5}'
REPLIES = {
    "fine": Say(TEXT),
    "retried": Say(TEXT),
    "gzip": Say(TEXT, gzip=True),
    "cut": Say(TEXT[:5], cut=True),
    "slow": Say(TEXT, delay=60),
    "stalls": Say(TEXT, then="stall"),
    "errs": Say(TEXT, then="error"),
    "breaks": Say(TEXT, then="hang up"),
    "stops": Say(TEXT, then="end"),
    "torn": Verbatim('data: {"type": "ping", "choices": []}\n\ndata: {"id": "cha', "text/event-stream"),
    "refused": Fail(400, "bad request"),
    "gone": Fail(0),
    "page": Verbatim("<html>Sign in</html>", "text/html"),
    "gateway": Verbatim("<html>Bad gateway</html>", "text/html", 502, {"retry-after-ms": "1"}),
    "odd": Verbatim('{"choices": null, "output": null, "content": null, "usage": 3}'),
}
# The first row that has one of the case's words gives its status.
STATUSES = (
    ({"refused", "gone", "gateway", "errs", "breaks", "timeout"}, "error"),
    ({"stalls", "stops", "torn", "unread", "abandon"}, "cancelled"),
)
VARYING_HEADERS = ("x-amz-date", "authorization", "idempotency-key")


def case_of(request):
    return re.search(r"\w+-a?sync-\w+-\w+-\w+", f"{request.path} {request.body}")[0]


def words(case):
    return set(case.split("-"))


@dataclass
class Run:
    seen: dict
    requests: dict
    stderr: str


@pytest.fixture(scope="module")
def runs(tmp_path_factory, preloaded):
    project = Project(tmp_path_factory.mktemp("parity"))
    project.write("app.py", Path(__file__).with_name("call_styles.py").read_text())
    tries = Counter()

    def answer(request):
        case = case_of(request)
        tries[case] += 1
        if "slow" in words(case):
            server.requests.remove(request)  # It may or may not have left before the program gave up.
        return Fail(429) if "retried" in words(case) and tries[case] < 3 else REPLIES[case.split("-")[3]]

    def run(switch):
        tries.clear()
        server.requests.clear()
        done = project.run_in(preloaded, AGENTLOG=switch, **server.environment)
        requests = {}
        for request in server.requests:
            headers = {name: value for name, value in request.headers.items() if name not in VARYING_HEADERS}
            requests.setdefault(case_of(request), []).append((request.path, headers, request.body))
        return Run(json.loads(done.stdout), requests, done.stderr)

    with ModelServer(default=answer) as server:
        untraced, traced = run("false"), run("true")
    return untraced, traced, [step for step in project.steps if step.tag == "llm"]


def test_the_table_covers_every_client_and_style(runs):
    found = set().union(*map(words, runs[0].seen))
    assert found >= {
        "chat",
        "responses",
        "messages",
        "beta_chat",
        "beta_messages",
        "embeddings",
        "completions",
    }
    assert found >= {"azure", "bedrock", "vertex", "parse", "helper", "raw_stream", "lazy_stream", *REPLIES}
    failed = [
        case for case, seen in runs[0].seen.items() if "fine" in words(case) and "'raised'" in str(seen)
    ]
    assert failed == []


def test_the_program_sees_the_same_types_values_warnings_and_exceptions(runs):
    untraced, traced, _ = runs
    for case, seen in untraced.seen.items():
        assert traced.seen[case] == seen, case
    assert traced.stderr == untraced.stderr


def test_the_server_gets_the_same_requests(runs):
    untraced, traced, _ = runs
    for case in untraced.seen:
        assert traced.requests.get(case) == untraced.requests.get(case), case


def test_each_call_is_one_step_with_the_right_status(runs):
    _, traced, steps = runs
    assert [step.name for step in steps] == list(traced.seen)
    for step in steps:
        expected = next((status for marks, status in STATUSES if marks & words(step.name)), "ok")
        # A helper that parses inside the SDK's call fails that call; one that parses later does not.
        if {"cut", "page", "odd"} & words(step.name) and step.failure:
            assert "'raised'" in str(traced.seen[step.name]), step.name
            expected = "error"
        assert step.status == expected, step.name
        assert (step.failure is not None) == (expected == "error"), step.name


def test_each_step_holds_the_request_that_was_sent(runs):
    _, traced, steps = runs
    for step in steps:
        if "slow" not in words(step.name):
            assert json.loads(step.request_body()) == json.loads(traced.requests[step.name][-1][2]), step.name


def test_each_step_holds_as_much_of_the_reply_as_arrived(runs):
    for step in runs[2]:
        found, reply = words(step.name), read_reply(step.answer.format, step.answer.body)
        if found & {"unread", "embeddings"}:
            assert reply.vectors == ((2, 4) if found >= {"fine"} and "unread" not in found else None), (
                step.name
            )
        elif found & {"fine", "retried", "gzip", "errs", "breaks", "stops"}:
            assert reply.text == TEXT, step.name
        elif "stalls" in found:
            assert TEXT.startswith(reply.text), step.name
            assert reply.id, step.name
        elif found & {"page", "gateway"}:
            assert json.loads(bytes(step.answer.body)).startswith("<html>"), step.name


def test_a_retried_call_shows_its_attempts(runs):
    expected = {"retried": [429, 429, 200], "gateway": [502] * 3, "refused": [400], "fine": [200]}
    expected |= dict.fromkeys(("gone", "breaks"), ["RemoteProtocolError"])  # noqa: RUF024
    for step in runs[2]:
        for word in expected.keys() & words(step.name):
            assert step.answer.attempts == expected[word], step.name


def test_each_client_names_its_provider(runs):
    clouds = {"azure": "azure.ai.openai", "bedrock": "aws.bedrock", "vertex": "gcp.vertex_ai"}
    for step in runs[2]:
        api = step.name.partition("-")[0]
        assert step.answer.provider == clouds.get(api, "anthropic" if "messages" in api else "openai")
