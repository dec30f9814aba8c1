"""The real SDKs over an in-memory transport, with replies that are made before the clock starts."""

import json
import random
from collections import deque
from collections.abc import AsyncIterator, Iterator
from typing import Any

import httpx2

MESSAGE_CHARS = 1000
BASE_URL = "http://127.0.0.1:9/v1"
API_KEY = "made-up-4f9a17c2e8b05d63a1f7"
MODELS = {"openai": "gpt-4o-mini", "anthropic": "claude-sonnet-4-5"}

_PHRASES = (
    "the order", "was shipped", "to the customer", "on 12 March,", "but the invoice", "shows a total of",
    "149.50 euros.", "Please check", "whether the refund", "has been approved", "by the warehouse team",
    "and tell me", "the next step:", '"pending review"', "before Friday.", "I looked at", "the account",
    "which has", "three open items", "that need an answer.\n",
)  # fmt: skip
_random = random.Random(0)


def prose() -> str:
    """Never the same twice, so that nobody gains from a cache."""
    return " ".join(_random.choices(_PHRASES, k=100))[:MESSAGE_CHARS]


class Body(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, content_type: str, chunks: list[bytes]) -> None:
        self.content_type, self.chunks = content_type, chunks

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.chunks)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for chunk in self.chunks:
            yield chunk


def client(sdk: str, replies: deque[Body], *, is_async: bool = False) -> Any:
    def answer(_: httpx2.Request) -> httpx2.Response:
        body = replies.popleft()
        headers = {"content-type": body.content_type, "x-request-id": "req_0123456789abcdef0123"}
        return httpx2.Response(200, headers=headers, stream=body)

    name = "Async" * is_async + {"openai": "OpenAI", "anthropic": "Anthropic"}[sdk]
    http = (httpx2.AsyncClient if is_async else httpx2.Client)(transport=httpx2.MockTransport(answer))
    return getattr(__import__(sdk), name)(api_key=API_KEY, base_url=BASE_URL, http_client=http)


def reply(sdk: str, text: str, chunks: int = 0) -> Body:
    """Streamed if `chunks` says in how many pieces the text comes."""
    serial = f"{_random.getrandbits(96):024x}"
    if not chunks:
        whole = _completion(serial, text) if sdk == "openai" else _message(serial, text)
        return Body("application/json", [_json(whole)])
    pieces = [text[len(text) * at // chunks : len(text) * (at + 1) // chunks] for at in range(chunks)]
    events = _completion_events if sdk == "openai" else _message_events
    return Body("text/event-stream", list(events(serial, pieces)))


def _json(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()


def _completion(serial: str, text: str) -> dict[str, Any]:
    message = {"role": "assistant", "content": text, "refusal": None, "annotations": []}
    return {
        "id": f"chatcmpl-{serial}",
        "object": "chat.completion",
        "created": 1_790_000_000,
        "model": MODELS["openai"],
        "system_fingerprint": "fp_560af6e559",
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 500, "completion_tokens": 200, "total_tokens": 700},
    }


def _completion_events(serial: str, pieces: list[str]) -> Iterator[bytes]:
    whole = _completion(serial, "") | {"object": "chat.completion.chunk"}
    deltas = [{"role": "assistant", "content": ""}, *({"content": piece} for piece in pieces), {}]
    for delta in deltas:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": None if delta else "stop"}
        yield b"data: %b\n\n" % _json(whole | {"choices": [choice], "usage": None})
    yield b"data: %b\n\n" % _json(whole | {"choices": []})
    yield b"data: [DONE]\n\n"


def _message(serial: str, text: str) -> dict[str, Any]:
    return {
        "id": f"msg_{serial}",
        "type": "message",
        "role": "assistant",
        "model": MODELS["anthropic"],
        "content": [{"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 500, "output_tokens": 200},
    }


def _message_events(serial: str, pieces: list[str]) -> Iterator[bytes]:
    def event(kind: str, **fields: object) -> bytes:
        return b"event: %b\ndata: %b\n\n" % (kind.encode(), _json({"type": kind, **fields}))

    yield event("message_start", message=_message(serial, "") | {"content": [], "stop_reason": None})
    yield event("content_block_start", index=0, content_block={"type": "text", "text": ""})
    for piece in pieces:
        yield event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})
    yield event("content_block_stop", index=0)
    ending = {"stop_reason": "end_turn", "stop_sequence": None}
    yield event("message_delta", delta=ending, usage={"output_tokens": 200})
    yield event("message_stop")
