"""A call in each provider's own format is forked with a plain message and another model."""

import json

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from agentlog import settings
from agentlog.journal import reader
from agentlog.replay.fork import resend
from agentlog.replay.fork.fork_request import Edit
from agentlog.wire.formats import read_request
from tests.model_server import Say, Verbatim

HI = {"role": "user", "content": "Hi"}
AWS_KEYS = {"AWS_ACCESS_KEY_ID": "AKIDEXAMPLE", "AWS_SECRET_ACCESS_KEY": "made-up-for-signing-1"}
AWS = AWS_KEYS | {"AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}
ON_VERTEX = "/v1/projects/p/locations/us-central1/publishers"
# A path and its body, and the header that carries the user's key.
CALLS = [
    ("/v1beta/models/old:generateContent?key=test-key", {"contents": []}, "x-goog-api-key"),
    ("/v1beta/models/old:streamGenerateContent?alt=sse", {"contents": []}, "x-goog-api-key"),
    (f"{ON_VERTEX}/google/models/old:generateContent", {"contents": []}, "authorization"),
    (
        f"{ON_VERTEX}/anthropic/models/old:rawPredict",
        {"anthropic_version": "1", "messages": []},
        "authorization",
    ),
    ("/v1/publishers/google/models/old:generateContent", {"contents": []}, "x-goog-api-key"),
    ("/model/old/converse-stream", {"messages": []}, "authorization"),
    ("/model/old/invoke", {"anthropic_version": "1", "messages": []}, "authorization"),
    ("/model/meta.llama-old/invoke", {"prompt": "Old"}, "authorization"),
    ("/api/chat", {"model": "old", "messages": []}, None),
    ("/api/generate", {"model": "old", "prompt": "Old"}, None),
    ("/v2/chat", {"model": "old", "messages": []}, "authorization"),
    ("/openai/v1/chat/completions", {"model": "old", "messages": []}, "authorization"),
]


def is_signed_rightly(request, url):
    names = request.headers["authorization"].partition("SignedHeaders=")[2].partition(",")[0].split(";")
    copy = AWSRequest(
        "POST", url + request.path, {name: request.headers[name] for name in names}, request.body
    )
    copy.context["timestamp"] = request.headers["x-amz-date"]
    signer = SigV4Auth(Credentials(*AWS_KEYS.values()), "bedrock", "us-east-1")
    signature = signer.signature(signer.string_to_sign(copy, signer.canonical_request(copy)), copy)
    return request.headers["authorization"].endswith(signature)


def service_account(project, token_address):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()
    )
    account = {"type": "service_account", "project_id": "p", "client_email": "me@p.example"}
    project.write(
        "account.json", json.dumps(account | {"private_key": key.decode(), "token_uri": token_address})
    )
    return str(project.folder / "account.json")


def test_each_format_is_resent_with_the_edit_and_the_users_own_key(project, model, monkeypatch):
    source = f"""
        import httpx2
        for path, body, _ in {CALLS}:
            httpx2.post("{model.url}" + path, json=body)
    """
    project.launch(source, **model.environment)
    bases = dict.fromkeys(
        (
            "GOOGLE_GEMINI_BASE_URL",
            "GOOGLE_VERTEX_BASE_URL",
            "AWS_ENDPOINT_URL",
            "CO_API_URL",
            "GROQ_BASE_URL",
        ),
        model.url,
    )
    keys = dict.fromkeys(("GEMINI_API_KEY", "CO_API_KEY", "GROQ_API_KEY"), "own-key")
    more = {"OLLAMA_HOST": f"127.0.0.1:{model.server_port}", "AGENTLOG_DIR": str(project.store)}
    more["GOOGLE_APPLICATION_CREDENTIALS"] = service_account(project, f"{model.url}/token")
    for name, value in (model.environment | bases | keys | AWS | more).items():
        monkeypatch.setenv(name, value)
    settings.current.cache_clear()
    token = Verbatim('{"access_token": "own-key", "expires_in": 3600}')
    model.default = lambda request: token if request.path == "/token" else Say("Forked.")
    try:
        for step, (path, _, header) in zip(project.steps, CALLS, strict=True):
            name = step.name.replace("old", "new")
            edit = Edit([{"role": "system", "content": "Be brief."}, HI], settings={"model": name})
            [forked] = reader.read(resend.fork(step, edit)).steps
            sent, prompt = model.requests[-1], read_request(step.request.format, model.requests[-1].body)
            assert (forked.status, forked.name, forked.answer.out["v"]) == ("ok", name, "Forked."), path
            assert sent.path == path.replace("old", "new").replace("?key=test-key", "")
            assert ("model" in sent.json) == ("old" not in path)
            assert "\n".join(filter(None, (prompt.system, prompt.messages[-1].text))) == "Be brief.\nHi", path
            if path.startswith("/model/"):
                assert is_signed_rightly(sent, model.url)
            else:
                assert (
                    sent.headers[header].endswith("own-key")
                    if header
                    else "authorization" not in sent.headers
                )
    finally:
        settings.current.cache_clear()


@pytest.mark.slow
def test_an_edit_that_the_program_sends_through_boto3_is_signed_anew(project, model):
    source = f"""
        import boto3
        client = boto3.client("bedrock-runtime", endpoint_url="{model.url}")
        client.converse(modelId="m", messages=[{{"role": "user", "content": [{{"text": "Old"}}]}}])
    """
    project.write("app.py", source)
    project.write("edit.json", json.dumps([HI]))
    project.agentlog("run", "--", "python", "app.py", **model.environment, **AWS)
    project.agentlog("fork", "latest", 1, "--messages", "edit.json", "--continue", **model.environment, **AWS)
    assert model.requests[-1].json == {"messages": [{"role": "user", "content": [{"text": "Hi"}]}]}
    assert is_signed_rightly(model.requests[-1], model.url)
