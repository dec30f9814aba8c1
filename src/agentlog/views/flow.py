"""Which agent handed what to which, down to the error."""

from __future__ import annotations

from agentlog.analysis.agents import Agent
from agentlog.analysis.errors import core_error, leading_frame, plain_message
from agentlog.analysis.failures import Incident
from agentlog.analysis.handovers import Edge, Handovers
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.retries import Retries
from agentlog.journal.recording import Recording, Step
from agentlog.short_text import clip
from agentlog.views.context.step_lines import reference
from agentlog.views.listing import Row
from agentlog.views.value_text import short_value

_ROOM = 80


def flow(recording: Recording) -> Row:
    """`agents` in the order they started, the `edges` between them, and the `path` that led to the error."""
    case = Investigation(recording)
    found = Handovers(case)
    ids = {agent: f"a{number}" for number, agent in enumerate(found.agents, 1)}
    failed_at = (found.failed and found.failed.failed_at) or (case.incident and case.incident.step) or None
    error = failed_at and {"agent": found.failed and ids[found.failed], **_error(failed_at, recording)}
    was_retried = Retries(recording.steps).was_retried
    overcome = {step for one in case.all_failures if one.was_retried for step in one.all_steps}
    failed = (one for one in found.agents if one.status == "error")
    retried = {one for one in failed if (was_retried(one.step) if one.step else one.failed_at in overcome)}
    return {
        "session": recording.session.info.id,
        "agents": [
            _row(agent, ids, recording) | ({"retried": "ok"} if agent in retried else {})
            for agent in found.agents
        ],
        "edges": [
            {"from": ids[edge.source], "to": ids[agent], "kind": edge.kind, "value": _passed(edge, agent)}
            for agent in found.agents
            for edge in found.incoming[agent]
        ],
        "path": [ids[agent] for agent in found.path()],
        "error": error and error | ({"caught": True} if case.was_survived else {}),
    }


def _passed(edge: Edge, receiver: Agent) -> str | None:
    if edge.passed is None:
        return None if edge.kind == "next" else _given(receiver)
    name, value, is_one_of_many = edge.passed
    return f"{name}{' holds ' if is_one_of_many else '='}{short_value(value, _ROOM)}"


def _given(agent: Agent) -> str | None:
    given = ", ".join(f"{name}={short_value(value, _ROOM)}" for name, value in agent.args.items())
    return clip(given, 2 * _ROOM) or None


def _row(agent: Agent, ids: dict[Agent, str], recording: Recording) -> Row:
    row: Row = {"id": ids[agent], "name": agent.name, "session": agent.session.info.id}
    row |= {"step": agent.step and agent.step.number, "parent": agent.owner and ids[agent.owner]}
    row |= {"status": agent.status, "task": agent.task, "given": _given(agent)}
    row["result"] = agent.result and short_value(agent.result, _ROOM)
    row["error"] = _error(agent.failed_at, recording) if agent.raised and agent.failed_at else None
    return row


def _error(step: Step, recording: Recording) -> Row:
    assert step.failure is not None
    error = core_error(step.failure.error)
    frame = leading_frame(error)
    at = f"{frame.file}:{frame.line}" if frame else None
    said = Incident(step.failure, [step]).bare_status or plain_message(error)
    return {**reference(step, recording.session), "err": error.type, "err_msg": said, "at": at}
