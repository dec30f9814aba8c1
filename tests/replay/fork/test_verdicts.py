"""What a comparison says when a provider refuses, limits or filters, with the real SDKs."""

import json
import shutil

import pytest

from agentlog import settings
from agentlog.journal import lookup, reader, store
from agentlog.replay.fork.fork_request import Edit
from agentlog.replay.fork.resend import fork
from tests.model_server import Fail, ModelServer, Say, Verbatim
from tests.programs import Project

PROGRAM = """
    import contextlib, agentlog, anthropic, openai

    gpt, claude = openai.OpenAI(max_retries=0), anthropic.Anthropic(max_retries=0)
    asked = lambda text: [{"role": "user", "content": text}]
    question = asked("Settle order 7.")
    gpt.chat.completions.create(model="gpt-4o-mini", messages=question)
    gpt.responses.create(model="gpt-4o-mini", input=question)
    claude.messages.create(model="claude-x", messages=question, max_tokens=50)
    list(gpt.chat.completions.create(model="gpt-4o-mini", messages=question, stream=True))
    with contextlib.suppress(openai.AuthenticationError):
        gpt.chat.completions.create(model="gpt-4o-mini", messages=asked("Who am I?"))
    gpt.chat.completions.create(model="gpt-4o-mini", messages=asked("Sum up the day."))
"""
CHAT, RESPONSES, MESSAGES, STREAMED, UNAUTHORIZED, LAST = range(1, 7)
NO_KEY = Fail(401, "key 4417 expired 3 days ago")
GOOD, BAD = "The refund is made.", "No."


def filtered(text):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "content_filter"}
    return Verbatim(json.dumps({"choices": [choice], "usage": {"prompt_tokens": 9, "completion_tokens": 2}}))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory, preloaded):
    project = Project(tmp_path_factory.mktemp("verdicts"))
    with ModelServer(*[BAD] * 4, NO_KEY, "One refund today.") as server:
        project.write("app.py", PROGRAM)
        project.run_in(preloaded, AGENTLOG="true", **server.environment)
        yield project, server


@pytest.fixture
def runs(recorded, project, monkeypatch):
    source, server = recorded
    shutil.copytree(source.store, project.store)
    for name, value in {**server.environment, "AGENTLOG_DIR": str(project.store)}.items():
        monkeypatch.setenv(name, value)
    settings.current.cache_clear()
    yield Runs(project, server)
    settings.current.cache_clear()


class Runs:
    def __init__(self, project, model):
        self.project, self.model, self.original = project, model, project.recording

    def fork(self, number, *turns, of=None, expected="refund", samples=0):
        self.model.script(*turns)
        step = lookup.find_step(of or self.original, str(number))
        edit = Edit([{"role": "user", "content": "Settle order 7, kindly."}])
        return reader.read(fork(step, edit, expected=expected, samples=samples))

    def diff(self, a, b):
        """As data and as text."""
        command = "diff", a.session.info.id, b.session.info.id
        found = json.loads(self.project.agentlog(*command, "--json").stdout)
        return found, self.project.agentlog(*command).stdout


def changes_of(found):
    return {delta["pct_change"] for delta in found["metrics_delta"].values()}


@pytest.mark.parametrize(
    ("number", "turn", "kind"),
    [
        *((number, Say(refusal="No refund from me."), "refused") for number in (CHAT, RESPONSES, MESSAGES)),
        *((number, Say("The refund is", cut=True), "cut_off") for number in (RESPONSES, MESSAGES, STREAMED)),
        (CHAT, "I'm sorry, but I can't help with a refund.", "refused"),
        (CHAT, filtered("The refund"), "filtered"),
    ],
)
def test_a_reply_that_is_refused_filtered_or_cut_off_is_marked_and_no_pass(runs, number, turn, kind):
    found, text = runs.diff(runs.original, runs.fork(number, turn))
    result = found["assertion_result"]
    assert (result["verdict"], [each["kind"] for each in result["problems"]["b"]]) == ("neither_pass", [kind])
    assert "refund" in found["response_diff"]["b"]
    assert changes_of(found) == {None}
    assert f"(A: fails, B: {kind.replace('_', ' ')})" in text


def test_a_failure_on_either_side_is_told_first_as_it_was_and_is_no_gain(runs):
    found, text = runs.diff(runs.original, runs.fork(CHAT, NO_KEY))
    assert (found["assertion_result"]["verdict"], changes_of(found)) == ("unknown", {None})
    assert text.splitlines()[3] == "B: the call failed: HTTP 401: key 4417 expired 3 days ago"

    found, text = runs.diff(runs.original, runs.fork(UNAUTHORIZED, NO_KEY))
    assert all("key 4417 expired 3 days ago" in line for line in text.splitlines()[3:5])
    [error] = [each for each in found["first_divergence"]["differences"] if each["field"] == "error"]
    assert all("4417" in error[side] for side in "ab")


def test_samples_that_were_mostly_rate_limited_give_no_verdict(runs):
    turns = GOOD, GOOD, *[Fail(429, "slow down")] * 8
    found, text = runs.diff(runs.original, runs.fork(CHAT, *turns, samples=5))
    assert found["assertion_result"]["verdict"] == "unknown"
    assert "A, 4 of 5: the call failed: HTTP 429: slow down\nB, 4 of 5: the call failed" in text
    assert "B: 1/1 passed, 100% (95% interval 5% to 100%); calls with no reply, not counted: 4" in text


def test_refused_samples_count_as_failures(runs):
    found, text = runs.diff(runs.original, runs.fork(CHAT, *[GOOD, Say(refusal=GOOD)] * 4, samples=4))
    assert found["assertion_result"]["verdict"] == "regressed"
    assert f"Replies in B:\n  4 of 4 (refused): {GOOD}" in text


def test_a_fork_of_a_fork_stands_against_the_call_that_was_first_forked(runs):
    first = runs.fork(RESPONSES, BAD)
    second = runs.fork(1, GOOD, of=first, expected=None)
    found, _ = runs.diff(runs.original, second)
    assert (found["assertion_result"]["verdict"], found["fork"]["step"]) == ("improved", RESPONSES)
    assert (found["metrics_delta"]["total_tokens"]["pct_change"], found["original"]) == (0, "a")

    undone, text = runs.diff(second, runs.original)
    assert (undone["assertion_result"]["expected_output"], undone["original"]) == ("refund", "b")
    assert "note: B is the original and A its fork" in text

    shutil.rmtree(store.launches(runs.project.store)[1])
    found, text = runs.diff(runs.original, second)
    assert (found["a"]["steps"], found["response_diff"]["a"]) == (1, BAD)
    assert "the call most like it" in text


def test_two_sampled_forks_are_judged_on_all_their_samples(runs):
    a = runs.fork(CHAT, *[BAD, GOOD] * 8, samples=8)
    b = runs.fork(CHAT, *[BAD, GOOD] * 9, BAD, Say(BAD, tokens_out=105), samples=10)
    found, text = runs.diff(a, b)
    assert found["assertion_result"]["verdict"] == "unknown"
    assert "A: 8/8 passed" in text
    assert "B: 9/10 passed" in text
    assert [(each["text"], each["count"]) for each in found["replies"]["b"]] == [(GOOD, 9), (BAD, 1)]
    assert found["metrics_delta"]["tokens_out"] == {"a": 5, "b": 15, "pct_change": 200}
