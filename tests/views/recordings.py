"""Builds recordings by hand, for shapes and sizes that a program would be slow to produce."""

import json

import msgspec

from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Answer, Closed, End, Error, Failure, Frame, Session, Start, Usage
from agentlog.values import capture, describe
from agentlog.views.context.plan import render_context


def captured(named):
    return {name: capture(value) for name, value in named.items()}


def error(kind="ValueError", message="bad", *, values=(), others=(), code="use(value)", line=7, **rest):
    frame = Frame(file="app.py", line=line, function="main", code=code, own=True)
    frame.values, frame.locals = captured(dict(values)), captured(dict(others))
    return Error(type=kind, message=message, frames=[frame], **rest)


class Script:
    """Each step starts after the one before it has ended."""

    def __init__(self, id="sess_7c01e9d2", **session):
        info = Session(id=id, started=0, process="p", pid=1, root=True, **session)
        self.log = SessionLog(info, alive=False, closed=Closed(at=0))
        self.recording = Recording(self.log, {info.id: self.log}, [], {})

    def step(self, tag, name, args=(), *, is_finished=True, **ending):
        number = len(self.recording.steps) + 1
        names = {"step": number, "tag": tag, "name": name, "at": 10 * number}
        names |= {"trace": f"{number:032x}", "span": f"{number:016x}"}
        step = Step(self.log, Start(**names, args=captured(dict(args))))
        if is_finished:
            step.end = End(**names, ended=10 * number + 5, **{"status": "ok", **ending})
        self.recording.steps.append(step)
        return step

    def tool(self, name, result, /, **args):
        return self.step("tool", name, args, result=capture(result))

    def model(self, text, name="small-model", usage=(10, 5), finish="stop"):
        body = {"choices": [{"message": {"role": "assistant", "content": text}}]}
        answer = Answer(format="openai.chat", out=describe(text), finish=[finish])
        answer.body = msgspec.Raw(json.dumps(body).encode())
        answer.usage = Usage(input=usage[0], output=usage[1]) if usage else None
        return self.step("llm", name, answer=answer)

    def fail(self, error, how="uncaught"):
        step = self.step("error", error.type, status="error", fields={"how": how})
        step.failure = Failure(id=step.first.span, span=step.first.span, at=step.started, error=error)
        return step

    def context(self, max_tokens=4000):
        return render_context(self.recording, max_tokens)


TAGS = {"error", "tool", "llm", "log", "vars", "span", "session", "diff"}


def lines_of(context, tag=None):
    found = [json.loads(line) for line in context.split("\n") if line and line[0] != "#"]
    assert {line["tag"] for line in found} <= TAGS
    return [line for line in found if tag in (None, line["tag"])]
