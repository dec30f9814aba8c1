"""Runs one of the programs beside this file against a model that does what the prompt tells it."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from agentlog.values import plain
from tests.model_server import Call, ModelServer, Say
from tests.programs import LAUNCHER, Project

PROGRAMS = Path(__file__).parent / "programs"
NO_TELEMETRY = {
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
}


def obey(request):
    """Asks for each `<tool key=value>` of the prompt that is on offer and not yet answered."""
    body = request.json
    history = json.dumps(body.get("messages") or body.get("input"))
    offered = {tool.get("function", tool)["name"] for tool in body.get("tools") or []}
    asked = [
        Call(name, dict(pair.split("=") for pair in pairs.split()), f"call_{name}_{place}")
        for place, (name, pairs) in enumerate(re.findall(r"<(\w+)((?: \w+=[\w-]+)*)>", history))
        if name in offered and f"call_{name}_" not in history
    ]
    return Say(calls=asked) if asked else Say("Done.")


@dataclass
class Ran:
    steps: list
    outcomes: dict
    requests: list
    stderr: str

    def of(self, case):
        return [step for step in self.steps if step.session.info.agent == case]

    def one(self, case, name):
        (step,) = [step for step in self.of(case) if step.name == name]
        return step

    def tree(self, case):
        """Each step's path from the top, with its status unless that is ok. Sorted, as some run at once."""
        steps = [step for step in self.of(case) if step.tag in ("span", "tool", "llm")]
        return sorted(_path(step) + ("" if step.status == "ok" else f" {step.status}") for step in steps)

    def assert_unchanged(self):
        assert self.outcomes["traced"] == self.outcomes["untraced"]
        half = len(self.requests) // 2
        assert sorted(self.requests[:half]) == sorted(self.requests[half:])
        assert self.stderr == ""

    def assert_each_request_counts_once(self):
        on_the_wire = [step for step in self.steps if step.answer and step.answer.format != "gen_ai"]
        assert len(on_the_wire) == len(self.requests) // 2
        assert not [step.name for step in self.steps if step.fields.get("inferred")]


def _path(step):
    return (f"{_path(step.parent)}/" if step.parent else "") + ("llm" if step.tag == "llm" else step.name)


def args(step):
    return {key: plain(value.data) for key, value in step.args.items()}


def result(step):
    return plain(step.result.data)


def failing_locals(step):
    frame = next(frame for frame in step.failure.error.frames if frame.own)
    return {name: plain(value.data) for name, value in (frame.values | frame.locals).items()}


def _comparable(request):
    """Without the cache key that the Agents SDK draws for each run, and the server's count in item ids."""
    return re.sub(rb'"prompt_cache_key":"[^"]*"|"id":"item_[0-9_]+"', b"", request.body)


def run(folder, program, **variables):
    project = Project(folder)
    for name in ("cases.py", program):
        shutil.copy(PROGRAMS / name, folder)
    with ModelServer(default=obey) as model:
        done = project.run(
            LAUNCHER,
            "python",
            program,
            timeout=400,
            **model.environment,
            **NO_TELEMETRY,
            **variables,
        )
    assert done.returncode == 0, done.stderr
    outcomes = json.loads((folder / "outcomes.json").read_text())
    return Ran(project.steps, outcomes, [_comparable(request) for request in model.requests], done.stderr)
