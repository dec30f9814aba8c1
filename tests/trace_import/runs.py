"""An agent with a child session, a tool loop and a crash, to be recorded in one place and read in another."""

from agentlog.views.why import why
from tests.model_server import call
from tests.programs import Project

CONTENT = {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "true"}

AGENT = """
    import json, os
    import agentlog
    from openai import OpenAI

    @agentlog.tool
    def lookup(order):
        return {"order": order, "currency": "XTS-minor", "amount": 1250}

    @agentlog.trace
    def planner(question):
        client, messages = OpenAI(), [{"role": "user", "content": question}]
        asked = client.chat.completions.create(model="gpt-4o-mini", messages=messages).choices[0].message
        found = lookup(**json.loads(asked.tool_calls[0].function.arguments))
        answer = {"role": "tool", "tool_call_id": asked.tool_calls[0].id, "content": json.dumps(found)}
        messages += [asked.model_dump(exclude_none=True), answer]
        client.chat.completions.create(model="gpt-4o-mini", messages=messages)
        return found["currency"]

    @agentlog.trace
    def biller(currency):
        try:
            return {"EUR": 1.0}[currency]
        except KeyError as error:
            raise ValueError(f"no rate for {currency}") from error

    with agentlog.session("auditor", "check the books"):
        for number in range(2):
            agentlog.log("checked", page=number, lines=[*range(300)])
    for number in range(int(os.environ.get("TASKS", 0))):
        with agentlog.session("clerk", f"file page {number}"):
            agentlog.log("filed", page=number)
    biller(planner("Refund order A-1001."))
"""


def crash_the_agent(project, model, **variables):
    model.script(call("lookup", order="A-1001"), "It is in XTS-minor.")
    project.launch(AGENT, exits=1, **model.environment, **variables)
    return project.recording


def laptop_beside(project, name="laptop"):
    (project.folder / name).mkdir()
    return Project(project.folder / name)


def outline(recording):
    """What every way of carrying a run must keep."""
    return sorted(
        (
            step.session.info.id,
            step.session.info.parent or "",
            step.number,
            step.tag,
            step.name,
            step.status,
            step.parent and step.parent.number,
            {name: value.d for name, value in step.args.items()},
            step.result and step.result.d,
            step.answer and step.answer.usage,
            step.failure and _failure(step.failure),
        )
        for step in recording.steps
    )


def cause(recording):
    """All of `why` but the model calls on the way, some of which only their requests tie to the failure."""
    found = why(recording)
    return found | {
        key: [each for each in found[key] if each["tag"] != "llm"] for key in ("leads", "evidence")
    }


def _failure(failure):
    error = failure.error
    frames = [(each.file, each.line, {name: v.d for name, v in each.values.items()}) for each in error.frames]
    return failure.span, error.type, error.message, frames, error.cause and error.cause.type
