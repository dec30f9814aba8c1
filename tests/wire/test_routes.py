import json

import pytest

from agentlog.wire import routes


@pytest.mark.parametrize(
    ("path", "keys", "found"),
    [
        ("/openai/deployments/gpt/chat/completions?api-version=1", "messages", ("openai.chat", "gpt")),
        ("/v1/chat/completions/", "messages", ("openai.chat", None)),
        ("/model/a.b%3A0/invoke", "messages anthropic_version", ("anthropic.messages", "a.b:0")),
        ("/model/us.amazon.nova-lite/invoke", "messages", ("bedrock.converse", "us.amazon.nova-lite")),
        ("/model/openai.gpt-oss/invoke", "messages", ("openai.chat", "openai.gpt-oss")),
        ("/model/amazon.titan-text/invoke", "inputText", ("bedrock.invoke_titan", "amazon.titan-text")),
        ("/model/amazon.titan-embed/invoke", "inputText", ("bedrock.titan_embeddings", "amazon.titan-embed")),
        (
            "/v1/publishers/google/models/g-2.5:generateContent",
            "contents",
            ("gemini.generate_content", "g-2.5"),
        ),
        ("/api/embeddings", "model prompt", ("ollama.prompt_embeddings", None)),
        ("/v1/messages", "to text", None),
        ("/surveys/7/responses", "answers", None),
        ("/api/chat", "message", None),
        ("/v1/messages/count_tokens", "model messages", None),
    ],
)
def test_a_call_is_known_by_its_route_and_its_keys(path, keys, found):
    match = routes.find(f"https://host.example{path}", keys.split())
    assert (match and (match.form.name, match.model)) == found
    assert found is None or routes.may_be_model_call(path, b"")


@pytest.mark.parametrize(
    ("path", "keys", "is_like"),
    [
        ("/gateway/ask", "model messages", True),
        ("/generate", "inputs parameters", True),
        ("/v2/rerank", "model query documents", True),
        ("/v1/chat/completions", "turns", True),
        ("/model/new.family/invoke", "turns", True),
        ("/cars", "make model year", False),
        ("/chat", "message room", False),
        ("/v1/messages/count_tokens", "model messages", False),
    ],
)
def test_a_request_in_another_format_may_look_like_a_model_call(path, keys, is_like):
    body = json.dumps(dict.fromkeys(keys.split(), "x" * 300)).encode()
    assert (
        routes.may_be_model_call(path, body) and routes.looks_like_model_call(path, keys.split())
    ) == is_like
