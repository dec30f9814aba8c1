"""One thing that speaks against a change, and the words for it."""

from __future__ import annotations

from typing import Literal, NamedTuple

from agentlog.analysis.comparison.contents import CALLS, Contents
from agentlog.analysis.failures import Incident
from agentlog.short_text import clip, compact

Decision = Literal["SAFE", "CAUTION", "REVIEW", "UNSAFE"]


class Objection(NamedTuple):
    decision: Decision
    rule: str
    subject: str
    """Those of one rule about one subject are told once, with a count."""
    text: str


def about(one: Contents, decision: Decision, rule: str, text: str) -> Objection:
    step = one.step
    subject = f"{step.tag} {clip(step.name, 60)}"
    return Objection(decision, rule, " ".join(one.kind), f"{subject} (step {step.number}) {text}")


def with_input(one: Contents) -> str:
    return f", with {clip(compact(one.given), 120)}" if one.step.args and one.step.tag in CALLS else ""


def describe_failure(incident: Incident) -> str:
    error = incident.failure.error
    message = clip(error.message.partition("\n")[0], 160)
    return f"{error.type}{': ' if message else ''}{message} at step {incident.innermost.number}"
