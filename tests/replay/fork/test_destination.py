"""The rule is a pure function, so nothing here is sent."""

import pytest

from agentlog.replay.fork.destination import destination
from agentlog.replay.fork.fork_request import Call, ForkError
from agentlog.values import redact_text
from agentlog.wire.chat import CHAT
from agentlog.wire.messages import MESSAGES

KEYS = {"OPENAI_API_KEY": "o", "ANTHROPIC_API_KEY": "a", "AZURE_OPENAI_API_KEY": "z"}
OPENAI, ANTHROPIC = "https://api.openai.com/v1/chat/completions", "https://api.anthropic.com/v1/messages"
GATEWAY = "https://gateway.example/me/v1"


def where(url, provider=None, model="gpt-4o", **variables):
    form = MESSAGES if "messages" in (url or "") or model.startswith("claude") else CHAT
    return destination(Call(form, {"model": model}, url, provider), KEYS | variables)


def test_with_nothing_set_each_key_goes_to_its_providers_default():
    assert (where(OPENAI).url, where(OPENAI).headers) == (OPENAI, {"authorization": "Bearer o"})
    assert where(ANTHROPIC).headers == {"anthropic-version": "2023-06-01", "x-api-key": "a"}
    assert (where(None).url, where(None, model="claude-x").url) == (OPENAI, ANTHROPIC)


@pytest.mark.parametrize("spelling", [GATEWAY, f' "{GATEWAY}/" ', "HTTPS://Gateway.example:443/me/v1"])
def test_an_address_is_recognised_as_people_write_it(spelling):
    assert where(f"{GATEWAY}/responses", OPENAI_BASE_URL=spelling).url == f"{GATEWAY}/responses"


@pytest.mark.parametrize(
    ("url", "base"),
    [
        (f"{GATEWAY}/responses", ""),
        (OPENAI, GATEWAY),
        ("http://api.openai.com/v1/responses", ""),
        ("https://api.openai.com:8443/v1/responses", ""),
        ("https://api.openai.com.example/v1/responses", ""),
        ("https://api.openai.com@other.example/v1/responses", ""),
        ("https://gateway.example.example/responses", "https://gateway.example"),
        ("https://gateway.example/you/v1/responses", GATEWAY),
        (f"{GATEWAY}/../../you/v1/responses", GATEWAY),
        (f"{GATEWAY}/files", GATEWAY),
        (f"{GATEWAY}/v1/messages", GATEWAY),
    ],
)
def test_an_address_that_the_settings_do_not_name_is_refused(url, base):
    with pytest.raises(ForkError, match=r"no key is sent there.* set \w+_BASE_URL"):
        where(url, OPENAI_BASE_URL=base)


def test_a_google_token_goes_to_vertex_in_any_region_and_to_no_other_host():
    route = "/v1/projects/p/locations/europe-west1/publishers/anthropic/models/claude-x@1:rawPredict"
    given = {"model": "claude-x", "CLOUDSDK_AUTH_ACCESS_TOKEN": "g"}
    for host in ("aiplatform", "europe-west1-aiplatform", "aiplatform.eu.rep"):
        assert where(f"https://{host}.googleapis.com{route}", **given).headers == {
            "authorization": "Bearer g"
        }
    with pytest.raises(ForkError, match="no key is sent there"):
        where(f"https://aiplatform.googleapis.com.example{route}", **given)


def test_a_secret_in_the_address_comes_from_the_settings():
    base = "https://gateway.example/sk-ant-api03-" + "aB3dE6gH9" * 5
    recorded = redact_text(f"{base}/responses")
    assert "<redacted:" in recorded
    assert where(recorded, OPENAI_BASE_URL=base).url == f"{base}/responses"


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ({"url": None, "model": "llama3"}, "set OPENAI_BASE_URL"),
        ({"url": None, "provider": "groq"}, "set OPENAI_BASE_URL"),
        ({"url": "https://x.example/openai/responses?api-version=1"}, "set AZURE_OPENAI_ENDPOINT"),
        ({"url": "https://x.example/model/m/invoke"}, "set AWS_ENDPOINT_URL_BEDROCK_RUNTIME"),
        ({"url": "https://bedrock-runtime.x.example/model/m/invoke"}, "set AWS_ENDPOINT_URL_BEDROCK_RUNTIME"),
        ({"url": "https://x.example/models/m:rawPredict", "model": "claude-x"}, "set GOOGLE_VERTEX_BASE_URL"),
        ({"url": "file:///v1/responses"}, "not an http"),
        ({"url": OPENAI, "OPENAI_BASE_URL": "localhost:8000"}, "OPENAI_BASE_URL is not an http"),
        ({"url": OPENAI, "OPENAI_API_KEY": "a\nb"}, "OPENAI_API_KEY holds a character"),
    ],
)
def test_a_refusal_says_what_to_do(call, reason):
    with pytest.raises(ForkError, match=reason):
        where(**call)
