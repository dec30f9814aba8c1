"""The demo's model client. Its calls are recorded at the wire as an SDK's are, so they replay and fork."""

from __future__ import annotations

import contextlib
import os
from typing import Any

import httpx2
from opentelemetry import context

from agentlog.capture import switch
from agentlog.capture.models.model_calls import ModelCall
from agentlog.demo import demo_model
from agentlog.wire.formats import CHAT
from agentlog_instrumentors.sdk import sdk_integration, tap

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
        request = self._http.build_request("POST", "chat/completions", json=body)
        reply = self._recorded(request) if switch.on else self._send(request)
        return str(reply["choices"][0]["message"]["content"])

    def _recorded(self, request: httpx2.Request) -> Any:
        for patches in sdk_integration.TAPS:
            patches.attach()
        exchange = tap.Exchange(ModelCall(CHAT, MODEL, "demo"))
        exchange.mark(request)
        token = context.attach(exchange.call.model.step.context)
        try:
            reply = self._send(request)
        except BaseException as error:
            exchange.end(error)
            raise
        finally:
            context.detach(token)
        exchange.end(None)
        return reply

    def _send(self, request: httpx2.Request) -> Any:
        return self._http.send(request).raise_for_status().json()
