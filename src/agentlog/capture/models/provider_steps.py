"""A tool that the provider ran while it wrote a reply is a step inside that model call."""

from __future__ import annotations

from agentlog.capture.own_step import OwnStep
from agentlog.capture.texts import kept_message
from agentlog.capture.tools import calls
from agentlog.values import capture, capture_all, step_result_name
from agentlog.wire.conversation import Reply


def record(model: OwnStep, reply: Reply, at: int) -> None:
    """`reply` is redacted. It does not say when each tool ran, so their steps take no time, at its end."""
    for ran in reply.provider_calls:
        asked = ran.call.arguments
        args = capture_all((asked if isinstance(asked, dict) else {"input": asked}).items())
        fields = {"by_provider": True, "call_id": ran.call.id}
        step = calls.begin("tool", ran.call.name, args, fields, within=model.context, at=at)
        end = step.ending("ok" if ran.error is None else "error", at)
        if ran.result is not None:
            end.result = capture(ran.result, step_result_name(ran.call.name, args))
        if ran.error is not None:
            step.report(end, "ToolError", kept_message(ran.error))
        calls.finish(step, end)
