import logging

import httpx2

from agentlog.replay.fork.fork_request import Call
from agentlog.replay.fork.transport import send
from agentlog.wire.chat import CHAT
from tests.model_server import ModelServer


def test_a_request_of_ours_stays_out_of_the_programs_log(monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    request = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        assert send(Call(CHAT, request, provider="openai")).status == 200
        assert caplog.messages == []
        httpx2.post(f"{server.url}/v1/chat/completions", json=request)
    assert "HTTP Request: POST" in caplog.text
