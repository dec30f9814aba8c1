"""The demo's model client. It is plain HTTP, which is recorded as an SDK's calls are."""

from __future__ import annotations

import contextlib
import os

import httpx2

from agentlog.demo import demo_model

MODEL = "demo-model"


class Client:
    """Starts a stand-in of its own if it is told of none, so that the agent also runs by itself."""

    def __init__(self) -> None:
        self.api_key = demo_model.new_key()
        self._serving = contextlib.ExitStack()
        self._http = httpx2.Client(
            base_url=os.environ.get(demo_model.URL_VARIABLE)
            or self._serving.enter_context(demo_model.serving()),
            headers={"authorization": f"Bearer {self.api_key}"},
            timeout=60,
            trust_env=False,  # No proxy can reach loopback.
        )

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()
        self._serving.close()

    def ask(self, prompt: str) -> str:
        body = {"model": MODEL, "messages": [{"role": "user", "content": prompt}]}
        reply = self._http.post("chat/completions", json=body).raise_for_status().json()
        return str(reply["choices"][0]["message"]["content"])
