"""Two sessions side by side: where they part, what changed, and whether an expectation holds."""

from __future__ import annotations

import difflib

from agentlog.analysis.comparison.alignment import Pair, align
from agentlog.analysis.comparison.contents import Contents, Said, is_volatile, lacks_requests
from agentlog.analysis.comparison.replies import Judged, judged
from agentlog.analysis.comparison.unseen_effects import UNSEEN, unseen_effects
from agentlog.analysis.tasks.task_changes import TaskChanges
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import headline
from agentlog.short_text import clip
from agentlog.views.comparison import changes, samples, verdict
from agentlog.views.comparison.action_changes import action_changes
from agentlog.views.comparison.metrics import metrics_of_sides
from agentlog.views.comparison.sides import Load, last_call, sides
from agentlog.views.comparison.task_report import task_report
from agentlog.views.context.step_lines import reference
from agentlog.views.listing import Row, run_status

CHANGES = ("same", "changed", "volatile", "moved", "added", "removed", "not_compared")


def diff(a: Recording, b: Recording, expected: str | None = None, *, load: Load | None = None) -> Row:
    """`expected` outranks the expectation of a fork. `load` finds the forks that lie between the two."""
    chosen = sides(a, b, load)
    fork, a_steps, b_steps = chosen.fork, chosen.a.steps, chosen.b.steps
    expected = expected or chosen.expected
    ours, theirs = ([judged(call, expected) for call in side.calls] for side in (chosen.a, chosen.b))
    planned = chosen.a.samples, chosen.b.samples
    is_comparable = all(not calls or _mostly_sound(calls) for calls in (ours, theirs))
    counts = {"replies": {"a": samples.reply_counts(ours), "b": samples.reply_counts(theirs)}}

    tasks = TaskChanges(a, b)
    report = _Report(a, b, tasks)
    pairs = align(a_steps, b_steps, tasks.key_of)
    for pair in pairs:
        report.add(pair)
    return {
        **({"tasks": task_report(tasks)} if tasks.changes else {}),
        "actions": action_changes(report.tool_calls, a_steps, b_steps),
        "a": {"id": a.session.info.id, "status": run_status(a), "steps": len(a_steps)},
        "b": {"id": b.session.info.id, "status": run_status(b), "steps": len(b_steps)},
        "original": chosen.original,
        "fork": fork
        and {"step": fork.step, "notes": fork.notes, "continued": fork.continued, "ran": chosen.has_run},
        "metrics_delta": metrics_of_sides(chosen.a, chosen.b, is_comparable=is_comparable),
        "assertion_result": verdict.assertion(expected, ours, theirs, planned),
        "messages_diff": report.messages,
        "response_diff": _response_diff(_last_reply(ours), _last_reply(theirs)),
        **(counts if any(planned) else {}),
        "first_divergence": report.first_divergence(),
        "counts": report.counts,
        "steps": report.steps,
        "caveats": [
            *chosen.caveats,
            *_caveats(a, a_steps),
            *_caveats(b, b_steps),
            *(
                f"{clip(tasks.name(key), 100)} answered {old} in A, and {new} in B"
                for key, old, new in tasks.other_statuses()
            ),
            *_unlike_endings(pairs, a_steps, b_steps),
            *(f"{clip(step.name, 60)} {UNSEEN}" for step in unseen_effects(a, b)),
        ],
    }


class _Report:
    def __init__(self, a: Recording, b: Recording, tasks: TaskChanges) -> None:
        self._tasks = tasks
        self._homes = a.session, b.session
        self._told: set[tuple[Said | None, Said | None]] = set()
        self._began: list[tuple[int, Row]] = []
        self._clock = 0
        self.steps: list[Row] = []
        self.tool_calls: list[tuple[Pair, Row]] = []
        self.messages: list[Row] = []
        self.counts = dict.fromkeys(CHANGES, 0)

    def add(self, pair: Pair) -> None:
        a, b = pair.a, pair.b
        either = a or b
        assert either is not None
        where = {
            side: one and reference(one.step, home)
            for side, one, home in zip("ab", (a, b), self._homes, strict=True)
        }
        self._clock = when = a.step.started if a else self._clock + 1
        if a and b:
            found = changes.input_differences(a, b) + self._new_message_changes(a, b, where)
            is_same_input = not found and a.sent.exact_key == b.sent.exact_key
            found += changes.outcome_differences(a, b)
            is_same = is_same_input and not found
            unread = changes.not_compared(a, b)
            change = "same" if is_same else "volatile" if is_volatile(a, b) else "changed"
            if unread and change != "changed":
                change = "not_compared"
            if pair.is_moved and change != "changed":
                change = "moved"
            elif a.input_key == b.input_key and a.step.end:
                # A result differs from when it is returned, which is after the steps inside the call.
                when = a.step.end.ended
            detail: Row = {"differences": found} | ({"not_compared": unread} if unread else {})
        else:
            change = "removed" if a else "added"
            failure = either.step.failure
            detail = {"differences": [], "error": failure and headline(failure.error)}
        self.counts[change] += 1
        if change != "same":
            self.steps.append({"change": change, "tag": either.step.tag, "name": either.step.name})
            self.steps[-1] |= where | detail
            if len(self._tasks.changes) > 1 and (key := self._tasks.key_of.get(either.step)):
                self.steps[-1]["task"] = self._tasks.name(key)
            self._began.append((when, self.steps[-1]))
            if either.step.tag == "tool":
                self.tool_calls.append((pair, self.steps[-1]))

    def first_divergence(self) -> Row | None:
        real = [(when, row) for when, row in self._began if row["change"] not in ("volatile", "not_compared")]
        return min(real, key=lambda each: each[0])[1] if real else None

    def _new_message_changes(self, a: Contents, b: Contents, where: Row) -> list[Row]:
        """A changed message stays in the history, and is told only at the first call that has it."""
        found = []
        for index, old, new in changes.message_changes(a, b):
            if (old, new) not in self._told:
                self._told.add((old, new))
                found.append(changes.message_difference(index, old, new))
                self.messages.append(
                    {
                        "change": "changed" if old and new else "added" if new else "removed",
                        "index": index,
                        "role": next(said.role for said in (new, old) if said),
                        "a": old and old.text,
                        "b": new and new.text,
                        "call": where,
                    }
                )
        return found


def _mostly_sound(calls: list[Judged]) -> bool:
    """Samples that got no reply are in no mean, so only the others count."""
    answered = [call for call in calls if call.is_answered] or calls
    return 2 * sum(call.problem is None for call in answered) > len(answered)


def _last_reply(calls: list[Judged]) -> str | None:
    replies = samples.replies(calls) or [call.reply for call in calls if call.reply is not None]
    return replies[-1] if replies else None


def _response_diff(a: str | None, b: str | None) -> Row:
    if a is None or b is None:
        return {"a": a, "b": b, "changed": None, "diff": None}
    lines = difflib.unified_diff(a.splitlines(), b.splitlines(), "a", "b", lineterm="")
    return {"a": a, "b": b, "changed": a != b, "diff": "\n".join(lines)}


def _unlike_endings(pairs: list[Pair], a_steps: list[Step], b_steps: list[Step]) -> list[str]:
    """Among concurrent calls, which one comes last is chance."""
    b_of = {p.a.step: p.b.step for p in pairs if p.a and p.b and p.a.input_key == p.b.input_key}
    ours, theirs = last_call(a_steps), last_call(b_steps)
    if ours in b_of and theirs in b_of.values() and b_of[ours] is not theirs:
        return ["the model calls ran in another order, so the two last replies answer different requests"]
    return []


def _caveats(recording: Recording, steps: list[Step]) -> list[str]:
    applies = {
        "has no steps to compare": not steps,
        "has lost some of its steps, so the comparison is partial": recording.is_partial,
        "was exported without its messages, so they cannot be compared": lacks_requests(steps),
        "was recorded as shapes only, so its values cannot be compared": recording.session.info.shapes_only,
    }
    return [f"{recording.session.info.id} {text}" for text, holds in applies.items() if holds]
