"""Judges a context's origin links by the steps that a case states to be true."""

from __future__ import annotations

from dataclasses import dataclass, field

from agentlog.analysis import exchanges
from agentlog.journal.recording import Recording, Step
from agentlog.values import plain
from benchmarks.evidence.cases import Case
from benchmarks.evidence.facts import holds, levelled
from tests.views.recordings import lines_of


@dataclass(slots=True)
class Links:
    right: int = 0
    wrong: list[str] = field(default_factory=list)


def judge(context: str, recording: Recording, case: Case) -> Links:
    """The links of the first failure and of the true steps. Those among the chores have no stated truth."""
    steps = steps_by_key(recording)
    true = [*case.faulty_steps, *case.feeds]

    def step_of(reference: dict) -> Step:
        return steps[reference.get("session", recording.session.info.id), reference["step"]]

    found = Links()
    lines = [line for line in lines_of(context) if "step" in line]
    first_failure = next((line for line in lines if line["tag"] == "error"), None)
    for line in lines:
        step = step_of(line)
        is_ours = line is first_failure and not line.get("at", "").startswith("chores.py")
        for link in line.get("origin", []) if is_ours or is_one_of(step, true) else ():
            if is_one_of(step_of(link), true):
                found.right += 1
            else:
                found.wrong.append(f"{link['var']} from step {link['step']} {step_of(link).name}")
    return found


def every_step(recording: Recording) -> list[Step]:
    """With those of an earlier run that this one resumes."""
    return [*recording.steps, *recording.steps_outside()]


def steps_by_key(recording: Recording) -> dict[tuple[str, int], Step]:
    return {(step.session.info.id, step.number): step for step in every_step(recording)}


def is_one_of(step: Step, patterns: list[str]) -> bool:
    """A pattern starts with the step's name. `!failed`, `!reasoned` and `!empty` tell like calls apart."""
    given = [f"{name}:{plain(value.data)}" for name, value in step.args.items()]
    said = exchanges.reply(step)
    produced = [said.text, *(f"{call.name},{call.arguments}" for call in said.tool_calls)] if said else []
    produced += [plain(step.result.data)] if step.result else []
    marks = {
        "!failed": step.status == "error",
        "!reasoned": said and said.reasoning,
        "!empty": said and not (said.text or said.tool_calls),
    }
    text = levelled(",".join(map(str, [step.name, *given, *produced, *filter(marks.get, marks)])))
    return any(step.name == pattern.split(" & ")[0] and holds(pattern, [text]) for pattern in patterns)


def steps_around_origin(recording: Recording, case: Case) -> tuple[int, int]:
    place = next(place for place, step in enumerate(recording.steps) if is_one_of(step, [case.origin]))
    return place, len(recording.steps) - place - 1
