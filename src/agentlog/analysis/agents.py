"""The agents of a recording: traced functions, frameworks' agents and named sessions."""

from __future__ import annotations

from dataclasses import dataclass, field

from agentlog.analysis import exchanges
from agentlog.analysis.actions import has_failed
from agentlog.analysis.step_tree import lineage
from agentlog.journal import results
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Failure
from agentlog.values import Value

MAX_INPUT_STEPS = 3

_KINDS = ("agent", "workflow", "chain", "node")


@dataclass(slots=True, eq=False)
class Agent:
    name: str
    session: SessionLog
    started: int
    owner: Agent | None
    """The agent that it ran inside, or that its session names as parent."""
    step: Step | None = None
    """None for a session."""
    task: str | None = None
    ended: int | None = None
    status: str = "ok"
    args: dict[str, Value] = field(default_factory=dict)
    inputs: list[tuple[str, Value]] = field(default_factory=list)
    """Its arguments; for a session, its task and what its first steps were given."""
    result: Value | None = None
    failed_at: Step | None = None
    handed_by: object = None
    """The name of the agent that it took over from."""
    raised: bool = False
    """The failure began here, and not in an agent that it called."""
    test: str | None = field(init=False)
    """The session of the test that it ran in. Tests hand each other nothing."""

    def __post_init__(self) -> None:
        inherited = self.owner.test if self.owner else None
        self.test = self.session.info.id if self.session.info.is_test else inherited

    @property
    def failure(self) -> Failure | None:
        return self.failed_at.failure if self.failed_at else None

    @property
    def kind(self) -> object:
        return self.step.fields.get("kind") if self.step else None


def agents(recording: Recording) -> list[Agent]:
    """In the order they started, so each comes after its owner."""
    found: list[Agent] = []
    within: dict[object, Agent | None] = {}
    """The innermost agent of each session's id and each step's span."""
    members: dict[Agent, list[Step]] = {}
    last_calls: dict[Agent, Step] = {}
    givers: dict[str, str] = {}
    """By a tool's name, the agent that last called it. AutoGen hands over only by such a call."""
    callers = {_caller_of(step) for step in recording.steps if step.tag == "llm"}
    events: list[tuple[int, SessionLog | Step]] = [
        (log.info.started, log) for log in recording.sessions.values()
    ]
    events += [(step.started, step) for step in recording.steps]
    for _, event in sorted(events, key=lambda pair: pair[0]):
        if isinstance(event, SessionLog):
            info = event.info
            agent = owner = _inner(within.get(info.parent), within.get(info.parent_span))
            if info.agent and not info.is_request:
                agent = Agent(info.agent, event, info.started, owner, task=info.task or None)
            within[info.id] = agent
        else:
            around = within.get(event.parent.first.span) if event.parent else None
            own = within.get(event.session.info.id)
            # A worker's session outlives the agent that happened to start it.
            is_past = own is not None and own.ended is not None and own.ended < event.started
            agent = owner = _inner(around, None if is_past else own)
            if owner is not None and owner.step is None:
                members.setdefault(owner, []).append(event)
            if owner is not None and event.tag == "llm":
                last_calls[owner] = event
            is_its_session = owner is not None and owner.step is None and owner.name == event.name
            if _is_agent(event, owner, event in callers) and not is_its_session:
                agent = _of_step(event, owner)
                agent.handed_by = event.fields.get("handed_by") or givers.pop(
                    f"transfer_to_{event.name}", None
                )
            elif owner is not None and event.tag == "tool" and not has_failed(event):
                givers[event.name] = owner.name
            within[event.first.span] = agent
        if agent is not None and agent is not owner:
            found.append(agent)
    for agent in found:
        if agent.step is None:
            _fill_session(agent, members.get(agent, []))
        elif agent.result is None and agent.status == "ok" and agent in last_calls:
            # A framework's own span may not hold the agent's answer.
            agent.result = _answer_in(last_calls[agent])
    _place_failures(found, recording)
    return found


def _caller_of(call: Step) -> Step | None:
    """A framework's own span for the call is none. Its agent is the nearest with no attributes."""
    span = call.parent
    if span is None or span.name.partition(" ")[0] != "chat" or span.args or span.result:
        return span
    return next((one for one in lineage(span.parent) if one.is_a_traced_function), span)


def _inner(one: Agent | None, other: Agent | None) -> Agent | None:
    return max(filter(None, (one, other)), key=lambda agent: agent.started, default=None)


def _is_agent(step: Step, owner: Agent | None, calls_a_model: bool) -> bool:
    if step.tag != "span" or step.first.tag != "span":
        return False
    fields = step.fields
    if "framework" in fields and "kind" in fields:
        # The nodes of a ready-made agent are its plumbing.
        is_plumbing = fields["kind"] == "node" and owner and owner.kind == "agent"
        return fields["kind"] in _KINDS and not is_plumbing
    # Another tracer's spans are mostly plumbing, which is cancelled as a matter of course.
    is_routine = step.status == "ok" or (step.status == "cancelled" and step.session.info.imported)
    is_telling = calls_a_model or not is_routine
    return bool(step.args or step.result) or (step.is_a_traced_function and is_telling)


def _of_step(step: Step, owner: Agent | None) -> Agent:
    agent = Agent(step.name, step.session, step.started, owner, step, status=step.status, result=step.result)
    agent.args, agent.inputs = step.args, list(step.args.items())
    agent.ended = step.end.ended if step.end else None
    agent.failed_at = step if step.status == "error" and step.failure else None
    return agent


def _fill_session(agent: Agent, steps: list[Step]) -> None:
    """A session has no arguments or result, so those of its first and last steps stand in."""
    inside = set(steps)
    outermost = [step for step in steps if step.parent not in inside and step.tag not in ("log", "vars")]
    agent.inputs = [("task", _text(agent.task))] if agent.task else []
    for step in outermost[:MAX_INPUT_STEPS]:
        agent.inputs += [*step.args.items(), *(("prompt", _text(text)) for text in exchanges.new_input(step))]
    closed, last = agent.session.closed, outermost[-1] if outermost else None
    agent.ended = closed.at if closed else None
    if agent.session.outcome and not agent.session.outcome.passed:
        agent.status = "error"
    if last is None:
        return
    agent.result = last.result or _answer_in(last)
    if closed and results.has_passed(agent.session, steps):
        return
    if last.failure and last.status == "error" and last.fields.get("how") != "logged":
        agent.status, agent.failed_at = "error", last
    elif last.end is None:
        agent.status = last.status


def _place_failures(found: list[Agent], recording: Recording) -> None:
    """Gives each failure to the innermost agent that it ended, at the step that raised it."""
    by_span = {step.first.span: step for step in recording.steps if step.failure}
    relayed = {(agent.owner, agent.failure.error.type) for agent in found if agent.failure}
    for agent in found:
        if failure := agent.failure:
            agent.raised = (agent, failure.error.type) not in relayed
            agent.failed_at = by_span.get(failure.span, agent.failed_at)


def _answer_in(call: Step) -> Value | None:
    """Its text; else the arguments of a call such as `final_result`, which is how a typed answer is given."""
    if said := exchanges.reply_text(call):
        return _text(said)
    asked = reply.tool_calls if (reply := exchanges.reply(call)) else []
    answers = (one.arguments for one in asked if exchanges.is_final(one.name))
    return next((Value({"t": "dict", "v": answer}, answer) for answer in answers), None)


def _text(text: str) -> Value:
    return Value({"t": "str", "v": text}, text)
