"""Asks the interceptors about a request, and carries out what they say."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING

from agentlog.capture.models import interception, pauses
from agentlog.capture.models.interception import Outgoing, Replace, Respond, Wait
from agentlog.capture.models.model_calls import ModelCall

if TYPE_CHECKING:
    from agentlog_instrumentors.clients.attempts import Attempt
    from agentlog_instrumentors.clients.exchanges import Exchange

Asking = Generator[Wait, Replace | Respond | None, Respond | None]
"""Yields whenever it must wait. Returns the response, or None if the request is to be sent."""


def decide(exchange: Exchange, attempt: Attempt, call: ModelCall) -> Respond | None:
    return None if is_direct() else run(_ask_about(exchange, attempt, call))


async def async_decide(exchange: Exchange, attempt: Attempt, call: ModelCall) -> Respond | None:
    return None if is_direct() else await async_run(_ask_about(exchange, attempt, call))


def is_direct() -> bool:
    return not interception.model_calls and not pauses.is_asked()


def run(asking: Asking) -> Respond | None:
    try:
        wait = next(asking)
        while True:
            wait = asking.send(wait.blocking())
    except StopIteration as stop:
        respond: Respond | None = stop.value
        return respond


async def async_run(asking: Asking) -> Respond | None:
    try:
        wait = next(asking)
        while True:
            wait = asking.send(await wait.awaiting())
    except StopIteration as stop:
        respond: Respond | None = stop.value
        return respond


def ask(outgoing: Outgoing, hold: Callable[[Outgoing], Wait], replaced: Callable[[bytes], None]) -> Asking:
    def pause(outgoing: Outgoing) -> Wait | None:
        """A retry belongs to a call that is under way."""
        return None if outgoing.call.model.answer.attempts or not pauses.is_asked() else hold(outgoing)

    for interceptor in (*interception.model_calls, pause):
        verdict = interceptor(outgoing)
        if isinstance(verdict, Wait):
            verdict = yield verdict
        if isinstance(verdict, Respond):
            return verdict
        if isinstance(verdict, Replace):
            outgoing.body = verdict.body
            replaced(verdict.body)
            outgoing.call.model.replaced(verdict.body)
            outgoing.call.sending(outgoing.url, verdict.body)
    return None


def _ask_about(exchange: Exchange, attempt: Attempt, call: ModelCall) -> Asking:
    def replaced(body: bytes) -> None:
        from agentlog.capture.models import aws_signing

        credentials = getattr(exchange.signer, "_credentials", None)
        signed = aws_signing.signed_again(attempt.url, attempt.named_headers(), body, credentials)
        attempt.replace(body, {"content-length": str(len(body)), **signed})

    outgoing = Outgoing(call, attempt.url, attempt.body or b"", exchange.sdk)
    respond = yield from ask(outgoing, attempt.hold, replaced)
    if respond is not None and respond.failure and not respond.status:
        raise attempt.error(respond.failure)
    return respond
