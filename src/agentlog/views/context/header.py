"""The lines of the context that start with `#`."""

from __future__ import annotations

from dataclasses import dataclass

from agentlog.analysis.symptoms import bad_ending
from agentlog.journal import suites
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Git
from agentlog.short_text import clip, counted
from agentlog.terminal import one_line
from agentlog.views.brevity import clip_name, shares


@dataclass(slots=True)
class ModelUse:
    input: int = 0
    output: int = 0
    calls: int = 0
    unknown: int = 0
    """Calls for which one count or both were not reported."""
    is_partial: bool = False


def comment(text: str) -> str:
    return f"# {one_line(text)}\n"


def git_state(git: Git, room: int) -> str:
    branch = clip_name(git.branch or "(detached)", room)
    return f"git: {branch}@{(git.commit or 'unborn')[:7]}" + (" (dirty)" if git.dirty else "")


def use_by_model(recording: Recording, steps: list[Step]) -> dict[str, ModelUse]:
    """The most used first."""
    models: dict[str, ModelUse] = {}
    partial = recording.is_partial
    for step in steps:
        if step.tag == "llm":
            use = models.get(step.name) or models.setdefault(step.name, ModelUse(is_partial=partial))
            usage = step.answer.usage if step.answer else None
            use.calls += 1
            use.unknown += usage is None or usage.input is None or usage.output is None
            if usage is not None:
                use.input += usage.input or 0
                use.output += usage.output or 0
    return dict(sorted(models.items(), key=lambda item: -item[1].input - item[1].output))


def token_use(models: dict[str, ModelUse], least: int, room: int) -> str:
    """With less room than `least`, it has only the total."""
    total = sum(use.input + use.output for use in models.values())
    unknown = sum(use.unknown + use.is_partial for use in models.values())
    text = "tokens: unknown" if unknown and not total else f"tokens: {total}{'+' if unknown else ''} total"
    if not models or room < least:
        return text
    shown = zip(models.items(), shares(max(5, room * 2 // 3)), strict=False)
    parts = [f"{clip_name(name, room)}: {_use(use)}" for (name, use), _ in shown]
    if len(parts) < len(models):
        parts.append(f"{len(models) - len(parts)} more")
    return f"{text} ({', '.join(parts)})"


def _use(use: ModelUse) -> str:
    if use.unknown and not use.input + use.output:
        return "unknown"
    return f"{use.input}in/{use.output}out" + (
        f" + {counted(use.unknown, 'call')} unknown" if use.unknown else ""
    )


def ending(log: SessionLog) -> str | None:
    """How the run ended, unless it ended well or has not."""
    return (how := bad_ending(log)) and f"ended: {how}"


def notices(recording: Recording) -> list[str]:
    found = [f"AGENTLOG_TOOLS matched nothing: {pattern}" for pattern in recording.unmatched_tool_patterns()]
    if suites.failed_unrecorded(recording):
        found.append("no test was recorded: run pytest with --agentlog")
    if (folder := recording.session.info.folder) not in (None, "."):
        found.append(f"it ran in {clip(str(folder), 80)}/, and its files are named from there")
    found += [
        f"resumes thread {clip(thread, 80)} of {earlier}" for thread, earlier in recording.resumes().items()
    ]
    return found + [
        text + (f" ({count} times)" if count > 1 else "") for text, count in recording.notices.items()
    ]


def left_out(session_id: str, steps: int, others: list[str]) -> str:
    """`others` names what else is missing."""
    if not steps and not others:
        return f"0 steps left out; whole values: agentlog show {session_id} STEP"
    also = f" (also {', '.join(others)})" if others else ""
    return f"{counted(steps, 'step')} left out{also}: agentlog steps {session_id}"
