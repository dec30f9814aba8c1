"""Forks of one run of the real SDKs, resent to a scripted model."""

import json
import shutil

import pytest

from agentlog import settings
from agentlog.journal import lookup, reader, store
from agentlog.replay.fork.fork_request import Edit, ForkError
from agentlog.replay.fork.fork_session import add_note
from agentlog.replay.fork.resend import fork
from agentlog.replay.fork.transport import Response
from agentlog.views.comparison.diff import diff
from agentlog.views.comparison.fork_report import fork_report
from agentlog.views.lineage import lineage
from tests.model_server import Fail, ModelServer, Verbatim
from tests.programs import Project

PROGRAM = """
    import os, agentlog, anthropic, openai

    asked = [{"role": "user", "content": "Capital of France?"}]
    gpt, claude = openai.OpenAI(), anthropic.Anthropic()
    for stream in (False, True):
        for reply in (
            lambda: gpt.chat.completions.create(model="gpt-4o-mini", messages=asked, seed=7, stream=stream),
            lambda: gpt.responses.create(model="gpt-4o-mini", input=asked, top_p=0.5, stream=stream),
            lambda: claude.messages.create(
                model="claude-x", system="Be brief.", messages=asked, max_tokens=50, stream=stream
            ),
        ):
            list(reply())
    for name in ("gpt-4o-mini", "claude-x"):
        with agentlog.llm_call(name, [{"role": "system", "content": "Be brief."}, *asked]) as call:
            call["response"] = "Lyon"
    leak = [{"role": "user", "content": "My key is " + os.environ["OPENAI_API_KEY"]}]
    gpt.chat.completions.create(model="gpt-4o-mini", messages=leak)
    azure = openai.AzureOpenAI(api_version="2024-10-21", api_key="k", azure_endpoint=os.environ["ENDPOINT"])
    azure.chat.completions.create(model="small", messages=asked)
    agentlog.log("done")
    claude.beta.messages.create(model="claude-x", messages=asked, max_tokens=50, betas=["new-2030-01-01"])
"""
CHAT, STREAMED_CHAT, DECLARED_GPT, DECLARED_CLAUDE, WITH_SECRET, AZURE, LOG, BETA = 1, 4, 7, 8, 9, 10, 11, 12
BETTER = [{"role": "user", "content": "Think. Capital of France?"}]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory, preloaded):
    project = Project(tmp_path_factory.mktemp("forked"))
    with ModelServer(default="Lyon") as server:
        variables = server.environment | {"OPENAI_API_KEY": "r3c0rded-9f8e7d6c5b4a", "ENDPOINT": server.url}
        project.write("app.py", PROGRAM)
        project.run_in(preloaded, AGENTLOG="true", **variables)
        yield project, server, list(server.requests)


@pytest.fixture
def model(recorded, project, monkeypatch):
    """The recorded run's server, with a copy of that run in the store of this process and of `project`."""
    source, server, _ = recorded
    shutil.copytree(source.store, project.store)
    server.requests.clear()
    server.turns.clear()
    for name, value in {**server.environment, "AGENTLOG_DIR": str(project.store)}.items():
        monkeypatch.setenv(name, value)
    settings.current.cache_clear()
    yield server
    settings.current.cache_clear()


@pytest.fixture
def parent(model, project):
    return project.recording


def forked(parent, number, edit=None, **options):
    step = lookup.find_step(parent, str(number))
    return reader.read(fork(step, edit or Edit(messages=BETTER), **options))


def test_a_fork_of_anthropics_call_says_that_a_beta_header_is_not_resent(model, parent):
    assert "anthropic-beta header is not resent" in "".join(forked(parent, BETA).notices)
    assert "anthropic-beta" not in model.requests[0].headers
    assert not forked(parent, CHAT).notices


@pytest.mark.parametrize("number", range(1, 7))
def test_only_the_one_call_is_resent_and_only_the_edit_differs(recorded, model, parent, number):
    model.script("Paris")
    new = forked(parent, number, expected="PARIS")

    [sent], original = model.requests, recorded[2][number - 1]
    history = "input" if "input" in original.json else "messages"
    assert (sent.path, sent.json) == (original.path, original.json | {history: BETTER})
    assert sent.headers.get("x-api-key", sent.headers.get("authorization")).endswith("test-key")
    [step] = new.steps
    assert (step.tag, step.status, step.answer.streamed) == ("llm", "ok", number > 3)
    assert json.loads(step.request_body()) == sent.json
    compared = diff(parent, new)
    assert (compared["assertion_result"]["verdict"], compared["response_diff"]["b"]) == ("improved", "Paris")


def test_the_command_prints_the_reply_and_verdict_and_sessions_shows_the_lineage(project, model, parent):
    request = project.agentlog("show", "latest", "3", "--request").stdout.replace("brief", "right")
    (project.folder / "edited.json").write_text(request, encoding="utf-16", newline="\r\n")
    model.script("Paris\x1b[2J")
    done = project.agentlog(
        *("fork", "latest", "3", "--messages", "edited.json", "--model", "claude-y"),
        *("--set", "temperature=.2", "--notes", "ask for care", "--expect", "paris"),
    )

    sent = model.requests[0].json
    assert [sent[key] for key in ("system", "model", "temperature")] == ["Be right.", "claude-y", 0.2]
    old, new = parent.session.info.id, project.recording.session.info.id
    assert "\x1b" not in done.stdout
    assert [line[:7] if "Paris" in line else line for line in done.stdout.splitlines()] == [
        f"{new}: fork of {old} at step 3",
        "Reply:",
        "  Paris",
        'Expected "paris": improved (original: fails, fork: passes)',
        f"Compare: agentlog diff {old} {new}",
    ]
    assert f"fork of {old} at step 3  ask for care" in project.agentlog("sessions").stdout


def test_a_reported_call_is_sent_in_its_providers_format(model, parent):
    for number in (DECLARED_GPT, DECLARED_CLAUDE):
        assert diff(parent, forked(parent, number, Edit()))["messages_diff"] == []
    asked = {"role": "user", "content": "Capital of France?"}
    assert [(each.path, each.json) for each in model.requests] == [
        (
            "/v1/chat/completions",
            {"model": "gpt-4o-mini", "messages": [{"role": "system", "content": "Be brief."}, asked]},
        ),
        (
            "/v1/messages",
            {"model": "claude-x", "system": "Be brief.", "messages": [asked], "max_tokens": 4096},
        ),
    ]


def test_azure_gets_its_own_key_and_the_new_model_as_the_deployment(model, parent, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model.url + "/")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
    forked(parent, AZURE, Edit(settings={"model": "large"}))
    [sent] = model.requests
    assert sent.path == "/openai/deployments/large/chat/completions?api-version=2024-10-21"
    assert (sent.headers["api-key"], sent.headers.get("authorization")) == ("azure-key", None)


def test_redacted_text_is_said_so(model, parent):
    [caveat] = fork_report(parent, forked(parent, WITH_SECRET, Edit()))["caveats"]
    assert "holds redacted text" in caveat
    assert fork_report(parent, forked(parent, WITH_SECRET))["caveats"] == []


def test_a_refusal_sends_nothing_and_leaves_no_session(project, model, parent):
    with pytest.raises(reader.JournalError, match="only a model call"):
        forked(parent, LOG)
    with ModelServer() as other:
        done = project.agentlog("fork", "latest", "1", exits=2, **other.environment)
    assert done.stderr == (
        f"agentlog: the call went to {model.url}/v1, which your settings do not name, so no key is sent"
        " there; if you trust that address, set OPENAI_BASE_URL to it\n"
    )
    assert (model.requests, other.requests, len(store.launches(project.store))) == ([], [], 1)


def test_a_redirect_is_not_followed(model, parent):
    with ModelServer() as other:
        for status in (301, 302, 303, 307, 308):
            model.script(Verbatim("", status=status, headers={"location": f"{other.url}/v1/responses"}))
            assert forked(parent, CHAT).steps[0].failure.error.type == f"HTTP {status}"
    assert other.requests == []


@pytest.mark.parametrize(
    ("number", "turn", "kind"),
    [
        (CHAT, Fail(500), "HTTP 500"),
        (CHAT, Fail(0), "RemoteProtocolError"),
        (CHAT, Verbatim("<h1>Paris</h1>", "text/html"), "NoReply"),
        (
            STREAMED_CHAT,
            Verbatim('data: {"choices":[{"delta":{"content":"Paris"}}]}\n\n', "text/event-stream"),
            "IncompleteReply",
        ),
    ],
)
def test_a_failed_call_is_recorded_and_has_no_verdict(model, parent, number, turn, kind):
    model.script(turn)
    new = forked(parent, number, expected="paris")
    assert (new.steps[0].status, new.steps[0].failure.error.type) == ("error", kind)
    assert diff(parent, new)["assertion_result"]["verdict"] == "unknown"


def test_a_failure_is_one_line_and_a_quoted_key_is_kept_nowhere(project, model):
    key = "f0rking-1a2b3c4d5e6f"
    model.script(Fail(401, f"bad key\n{key}"))
    done = project.agentlog("fork", "latest", "1", "--notes", f"with {key}", exits=1, OPENAI_API_KEY=key)
    [line] = done.stderr.splitlines()
    assert line.startswith("agentlog: the call failed: HTTP 401: bad key")
    assert key.encode() not in project.stored_bytes() + line.encode()


def test_diff_gives_no_verdict_on_a_fork_that_never_ran(model, parent):
    def interrupted(call):
        raise KeyboardInterrupt

    for samples in (0, 3):
        with pytest.raises(KeyboardInterrupt):
            forked(parent, CHAT, expected="paris", send=interrupted, samples=samples)
        new = lookup.load(settings.current().store)
        compared = diff(parent, new)
        assert [step.status for step in new.steps] == ["cancelled"]
        result, tokens = compared["assertion_result"], compared["metrics_delta"]["total_tokens"]
        assert (result["verdict"], result["passed_in_b"], tokens["b"]) == ("unknown", None, None)


def test_samples_run_both_arms_and_diff_agrees(project, model, parent):
    model.script(*["Lyon", "Paris"] * 7, "Paris", Fail(503))
    done = project.agentlog(
        "fork", "latest", "2", "--set", "top_p=1", "--samples", "8", "--expect", "paris", "--json"
    )
    report, new = json.loads(done.stdout), project.recording

    assert [each.json["top_p"] for each in model.requests] == [0.5, 1] * 8
    assert len(new.steps) == 16
    assert done.stderr == "agentlog: 1 of 16 calls failed; the first: HTTP 503: the server is unwell\n"
    assert report["assertion_result"] == diff(parent, new)["assertion_result"]
    assert diff(new, parent, "paris")["assertion_result"]["verdict"] == "regressed"
    assert (
        'Expected "paris": improved\n'
        "  A: 1/8 passed, 12% (95% interval 1% to 53%)\n"
        "  B: 7/7 passed, 100% (95% interval 56% to 100%); calls with no reply, not counted: 1\n"
    ) in project.agentlog("diff", "latest~1", "latest").stdout


def test_a_lent_sender_needs_no_key(model, parent, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    reply = json.dumps({"choices": [{"message": {"content": "Paris"}}]}).encode()
    with pytest.raises(ForkError, match="set OPENAI_API_KEY"):
        forked(parent, CHAT)
    new = forked(parent, CHAT, send=lambda call: Response(200, body=reply))
    assert (fork_report(parent, new)["reply"], model.requests) == ("Paris", [])


def test_lineage_lists_the_forks_with_notes_added_later(project, model, parent):
    model.script("Nice", "Paris")
    first = forked(parent, CHAT, notes="one")
    second = forked(first, 1, notes="two")
    ids = [each.session.info.id for each in (parent, first, second)]
    for session, text in ((ids[0], "the bug"), (ids[1], "no better"), (ids[1], "worse")):
        add_note(project.store, session, text)

    def told():
        rows = lineage(second, lambda name: lookup.load(project.store, name))
        return [(row["id"], row["notes"], row["missing"]) for row in rows]

    assert told() == [
        (ids[0], ["the bug"], False),
        (ids[1], ["one", "no better", "worse"], False),
        (ids[2], ["two"], False),
    ]
    again = lookup.load(project.store, ids[0])
    assert (len(again.steps), again.is_partial, again.session.alive) == (len(parent.steps), False, False)
    shutil.rmtree(store.launches(project.store)[-1])
    assert told()[0] == (ids[0], [], True)
