"""Each client, untraced, traced and replayed: the program and the server see the same, in one step."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from agentlog.views.cost import cost_usd
from agentlog.wire.formats import read_reply
from tests.model_server import Fail, ModelServer, Say, Verbatim
from tests.programs import Project

pytestmark = pytest.mark.slow

TEXT = "Grüße from the model."
# Azure's first chunk has no choices, and some servers put empty and null fields in every delta.
AZURE = [
    {"choices": [], "prompt_filter_results": []},
    *(
        {"choices": [{"index": 0, "delta": {"content": text, "reasoning_content": None}}]}
        for text in ("", TEXT)
    ),
    {
        "choices": [{"delta": {}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 12, "completion_tokens": 5},
    },
]
REPLIES = {
    "gzip": Say(TEXT, gzip=True),
    "breaks": Say(TEXT, then="hang up", pace=0.01),
    "errs": Say(TEXT, then="error"),
    "left": Say(TEXT * 40, then="stall"),
    "refused": Fail(400, "too long"),
    "gone": Fail(0),
    "azure": Verbatim(
        "".join(f"data: {json.dumps(event)}\n\n" for event in AZURE),
        "text/event-stream",
        headers={
            "x-gateway-cost": "0.25",
            "set-cookie": "session=Zq7xLm39VbT0cWn5",
            "x-api-key": "Ry8KdF2hJs6u",
        },
    ),
}
STATUSES = {"refused": "error", "gone": "error", "breaks": "error", "errs": "error", "left": "cancelled"}
VARYING = re.compile("x-amz-date|authorization|amz-sdk-|x-litellm|.*idempotency")
VARIABLES = {
    "AWS_ACCESS_KEY_ID": "AKIDEXAMPLE",
    "AWS_SECRET_ACCESS_KEY": "made-up-for-signing-1",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "HF_HUB_OFFLINE": "1",
    "PYTHONHASHSEED": "0",  # boto3 lists a set in its user agent.
}
PROVIDERS = {
    "boto": "aws.bedrock",
    "gemini": "gcp.gemini",
    "mistral": "mistral_ai",
    "vertex": "gcp.vertex_ai",
}
PROVIDERS |= {"bedrock": "aws.bedrock", "generate": "ollama"} | {
    name: name for name in ("ollama", "groq", "cohere")
}


def behaviour(case):
    return case.rpartition("-")[2]


@pytest.fixture(
    scope="module",
    params=["http_clients", "sdks", pytest.param("other_clients", marks=pytest.mark.other_clients)],
)
def runs(request, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp(request.param))
    shutil.copy(Path(__file__).with_name("client_calls.py"), project.folder / "app.py")
    tries, sent = Counter(), {}

    def answer(received):
        if received.path.endswith("/api/show"):
            return Verbatim("{}")
        case = re.search(r"case:(\w+-\w+)", received.body.decode())[1]
        tries[case] += 1
        headers = {name: value for name, value in received.headers.items() if not VARYING.match(name)}
        sent.setdefault(case, []).append((received.path, headers, received.body))
        if behaviour(case) == "moved" and tries[case] == 1:
            return Verbatim("", status=307, headers={"location": "/moved/chat/completions"})
        if behaviour(case) == "retried" and tries[case] < 3:
            headers = {"retry-after-ms": "1", "retry-after": "0", "x-amzn-errortype": "ThrottlingException"}
            return Verbatim('{"error": {"message": "slow down"}}', status=429, headers=headers)
        return REPLIES.get(behaviour(case), Say(TEXT))

    def run(*command):
        tries.clear()
        sent.clear()
        model.requests.clear()
        done = project.run(*command, "python", "app.py", request.param, **variables)
        assert done.returncode == 0, done.stderr
        return SimpleNamespace(seen=json.loads(done.stdout), sent=dict(sent), stderr=done.stderr)

    with ModelServer(default=answer) as model:
        variables = model.environment | VARIABLES | {"MODEL_URL": model.url}
        untraced, traced = run(), run("agentlog", "run", "--")
    recording = project.recording
    steps = [step for step in recording.steps if step.tag == "llm"]
    replayed = project.agentlog("replay", **variables)
    return SimpleNamespace(
        untraced=untraced,
        traced=traced,
        replayed=replayed,
        steps=[(re.search(rb"case:(\w+-\w+)", step.request_body())[1].decode(), step) for step in steps],
        notices=recording.notices,
        stored=project.stored_bytes(),
    )


def test_the_program_and_the_server_see_the_same_as_untraced(runs):
    for case, seen in runs.untraced.seen.items():
        assert "raised" not in seen or behaviour(case) in STATUSES, (case, seen)
        assert runs.traced.seen[case] == seen, case
        assert runs.traced.sent[case] == runs.untraced.sent[case], case
    assert runs.notices == {}


def test_each_call_is_one_step_with_its_request_status_and_attempts(runs):
    assert [case for case, _ in runs.steps] == list(runs.traced.seen)
    for case, step in runs.steps:
        assert step.status == STATUSES.get(behaviour(case), "ok"), case
        assert (step.failure is not None) == (step.status == "error"), case
        assert json.loads(step.request_body()) == json.loads(runs.traced.sent[case][-1][2]), case
        assert len(step.answer.attempts) == len(runs.traced.sent[case]), case


def test_each_step_has_its_reply_tokens_and_provider(runs):
    for case, step in runs.steps:
        reply, usage = read_reply(step.answer.format, step.answer.body), step.answer.usage
        named = [name for word, name in PROVIDERS.items() if word in re.split("[_-]", case)]
        assert step.answer.provider == next(iter(named), "openai"), case
        if behaviour(case) == "vectors":
            assert (reply.vectors, usage.input) == ((1, 4), 12), case
        elif behaviour(case) in ("breaks", "errs", "uncounted"):
            assert reply.text == TEXT, case
        elif step.status == "ok":
            assert (reply.text, usage.input, usage.output) == (TEXT, 12, 5), case
            assert step.name == "unknown" or cost_usd(step) is not None, case


def test_a_replay_with_the_server_off_gives_the_program_the_same(runs):
    replayed = json.loads(runs.replayed.stdout)
    for case, seen in runs.traced.seen.items():
        assert replayed[case] == seen, case


def test_a_secret_header_is_not_kept(runs):
    assert [secret for secret in (b"Zq7xLm39", b"Ry8KdF2h") if secret in runs.stored] == []
