"""One program that calls models in many ways is recorded, and replayed with no key."""

import itertools
import json
import re
import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.model_server import Call, Fail, ModelServer, Say, Verbatim, call
from tests.programs import Project

KEY = "sk-proj-" + "Qz7" * 16
TEXT = "Grüße from the model."
REPLIES = {
    "rich": Say(TEXT, reasoning="Let me see.", calls=[Call("look", {"id": 1}), Call("add", {"n": [2]})]),
    "stalls": Say(TEXT, then="stall"),
    "errs": Say(TEXT, then="error"),
    "breaks": Say(TEXT, then="hang up"),
    "refused": Fail(400, "too long"),
    "hangs": Say(TEXT, delay=60),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("models"))
    shutil.copy(Path(__file__).parent / "programs/model_calls.py", project.folder / "app.py")
    count, flaky = itertools.count(1), iter([Fail(429), Verbatim("down", "text/plain", 503), "At last."])
    hangs, last_came = threading.Event(), {"tasks": threading.Event(), "threads": threading.Event()}

    def answer(request):
        name = request.json.get("model", "rich")
        if name in ("first", "last"):
            group = request.json["messages"][0]["content"]
            (last_came[group].set if name == "last" else last_came[group].wait)()
            while name == "last" and not (project.folder / f"{group}.go").exists():
                model.stopping.wait(0.01)
        if name.endswith("hangs"):
            (hangs.set if name == "hangs" else hangs.wait)()
        if name == "agent" and len(request.json["messages"]) == 1:
            return call("price", item="tea")
        if name == "count":
            return f"Reply {next(count)}"
        return next(flaky) if name == "flaky" else REPLIES.get(name, name)

    with ModelServer(default=answer) as model:
        variables = model.environment | {"OPENAI_API_KEY": KEY, "OPENAI_API_BASE": None, "timeout": 600}
        recorded = project.agentlog("run", "--", "python", "app.py", **variables)
        waited = float((project.folder / "longest_wait").read_text())
        pid = project.recording.session.info.pid
        model.requests.clear()
        replayed = project.agentlog(
            "replay", "--allow-effects", **variables | {"OPENAI_API_KEY": None, "ANTHROPIC_API_KEY": None}
        )
    return SimpleNamespace(
        recorded=json.loads(recorded.stdout),
        replayed=json.loads(replayed.stdout),
        pid=pid,
        said=replayed.stderr,
        requests=model.requests,
        waits=(waited, float((project.folder / "longest_wait").read_text())),
    )


def test_the_program_sees_all_that_it_saw_and_no_model_is_called(runs):
    assert runs.replayed == runs.recorded
    assert runs.requests == []
    assert "never made" not in runs.said
    assert {name: seen["raised"] for name, seen in runs.replayed.items() if "raised" in seen} == {
        "stream_with_error": "APIStatusError",
        "broken_stream": runs.recorded["broken_stream"]["raised"],
        "refused": "BadRequestError",
    }


def test_a_request_that_was_sent_again_gets_its_replies_in_order(runs):
    assert runs.replayed["equal_requests"] == ["Reply 1", "Reply 2", "Reply 3"]
    assert len(set(runs.replayed["children"])) == 4


@pytest.mark.parametrize("api", ["chat", "responses", "messages", "bedrock"])
def test_a_stream_comes_in_its_recorded_pieces_through_the_sdks_helper(runs, api):
    pieces, final = runs.replayed[f"{api}_stream"]
    assert pieces == Say().pieces(TEXT)
    assert all(word in json.dumps(final) for word in ("Let me see.", "look", "add"))


def test_a_stream_that_never_ends_passes_as_it_comes(runs):
    assert runs.recorded["endless_stream"] == runs.replayed["endless_stream"] == TEXT[:4]


def test_retries_happen_again_without_the_wait(runs):
    assert runs.replayed["retried"][:2] == [2, "At last."]
    assert runs.waits[0] > 0.5
    assert runs.waits[1] < 0.01


def test_concurrent_calls_end_in_their_recorded_order(runs):
    for case in ("tasks_as_they_end", "threads_as_they_end"):
        assert runs.replayed[case] == ["first", ["last", "first"]]
    assert runs.replayed["timed_out"] == ["CancelledError"]


def test_a_call_inside_a_skipped_tool_is_skipped_with_it(runs):
    inner, outer = runs.replayed["inside_a_tool"]
    assert inner != outer


def test_a_frameworks_tool_is_answered_from_the_record_when_it_is_wrapped(runs):
    assert runs.replayed["framework"] == ["Tea?", "", str(runs.pid), "agent"]


def test_only_the_request_with_a_uuid_and_a_time_is_reported_as_loose(runs):
    assert re.search(r"loose match.*: step \d+ \(count\)\n", runs.said)
