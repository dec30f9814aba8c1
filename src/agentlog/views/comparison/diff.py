"""Two sessions side by side: where they part, what changed, and whether an expectation holds."""

from __future__ import annotations

import difflib

from agentlog.analysis.comparison.alignment import Pair, align, own_steps
from agentlog.analysis.comparison.contents import Contents, Said, lacks_requests, said_in_reply
from agentlog.analysis.tasks.task_changes import TaskChanges
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Fork
from agentlog.views.comparison import changes, samples
from agentlog.views.comparison.action_changes import action_changes
from agentlog.views.comparison.metrics import metrics_delta
from agentlog.views.comparison.task_report import task_report
from agentlog.views.context.step_lines import reference
from agentlog.views.cost import is_embedding
from agentlog.views.listing import Row, headline, session_status

VERDICTS = {
    (False, True): "improved",
    (True, False): "regressed",
    (True, True): "both_pass",
    (False, False): "neither_pass",
}
CHANGES = ("same", "changed", "volatile", "moved", "added", "removed", "not_compared")
WENT_LIVE = "went live"
"""A continued fork's fact: whether the program reached the call."""


def diff(a: Recording, b: Recording, expected: str | None = None) -> Row:
    """`expected` outranks the expectation of a fork."""
    a_steps, b_steps = own_steps(a, b), own_steps(b, a)
    fork = _fork_of(b, a)
    if fork and not fork.continued:
        a_steps, b_steps = _forked_call(fork, a_steps), _resent_call(fork, b_steps)
    elif (reverse := _fork_of(a, b)) and not reverse.continued:
        a_steps, b_steps = _resent_call(reverse, a_steps), _forked_call(reverse, b_steps)
    if not expected and fork:
        expected = fork.expected_output
    has_run = fork is None or bool(next(iter(b.facts(WENT_LIVE)), _has_run(fork, a_steps, b_steps)))
    replies = _last_reply(a_steps), _last_reply(b_steps) if has_run else None

    tasks = TaskChanges(a, b)
    report = _Report(a, b, tasks)
    pairs = align(a_steps, b_steps, tasks.key_of)
    for pair in pairs:
        report.add(pair)
    return {
        **({"tasks": task_report(tasks)} if tasks.changes else {}),
        "actions": action_changes(report.tool_calls, a_steps, b_steps),
        "a": {"id": a.session.info.id, "status": session_status(a.session, a.steps), "steps": len(a_steps)},
        "b": {"id": b.session.info.id, "status": session_status(b.session, b.steps), "steps": len(b_steps)},
        "fork": fork
        and {"step": fork.step, "notes": fork.notes, "continued": fork.continued, "ran": has_run},
        "metrics_delta": metrics_delta(a_steps, b_steps),
        "assertion_result": _sampled(expected or None, a, b) or assertion(expected or None, *replies),
        "messages_diff": report.messages,
        "response_diff": _response_diff(*replies),
        "first_divergence": report.first_divergence(),
        "counts": report.counts,
        "steps": report.steps,
        "caveats": [*_caveats(a, a_steps), *_caveats(b, b_steps), *_unlike_endings(pairs, a_steps, b_steps)],
    }


def assertion(expected: str | None, a_reply: str | None, b_reply: str | None) -> Row:
    in_a, in_b = (
        None if expected is None or reply is None else expected.casefold() in reply.casefold()
        for reply in (a_reply, b_reply)
    )
    verdict = "unknown" if in_a is None or in_b is None else VERDICTS[in_a, in_b]
    return {"expected_output": expected, "passed_in_a": in_a, "passed_in_b": in_b, "verdict": verdict}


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
            change = "same" if is_same else "volatile" if changes.is_volatile(a, b) else "changed"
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


def _fork_of(recording: Recording, parent: Recording) -> Fork | None:
    fork = recording.session.info.fork
    return fork if fork and fork.session in parent.sessions else None


def _forked_call(fork: Fork, steps: list[Step]) -> list[Step]:
    return [step for step in steps if step.first.span == fork.span]


def _resent_call(fork: Fork, steps: list[Step]) -> list[Step]:
    """Among samples, the last of the edited request that was answered."""
    calls = samples.of_arm(steps, samples.EDITED) if fork.samples else _model_calls(steps)
    return ([call for call in calls if call.status == "ok"] or calls)[-1:]


def _sampled(expected: str | None, a: Recording, b: Recording) -> Row | None:
    """A fork with samples holds the evidence for both sides."""
    arms = samples.ORIGINAL, samples.EDITED
    for child, parent, order in ((b, a, arms), (a, b, arms[::-1])):
        if (fork := _fork_of(child, parent)) and fork.samples:
            return samples.assertion(expected, *(samples.of_arm(child.steps, arm) for arm in order))
    return None


def _model_calls(steps: list[Step]) -> list[Step]:
    return [step for step in steps if step.tag == "llm"]


def _has_run(fork: Fork, a_steps: list[Step], b_steps: list[Step]) -> bool:
    """A continued fork that stopped short of its call holds only replies that were replayed."""
    spans = [step.first.span for step in _model_calls(a_steps)]
    return len(_model_calls(b_steps)) > (spans.index(fork.span) if fork.span in spans else 0)


def _last_call(steps: list[Step]) -> Step | None:
    return next((step for step in reversed(_model_calls(steps)) if not is_embedding(step)), None)


def _last_reply(steps: list[Step]) -> str | None:
    """None where the last call got no reply: an earlier one is not how the run turned out."""
    last = _last_call(steps)
    return said_in_reply(last) if last and last.status != "error" else None


def _response_diff(a: str | None, b: str | None) -> Row:
    if a is None or b is None:
        return {"a": a, "b": b, "changed": None, "diff": None}
    lines = difflib.unified_diff(a.splitlines(), b.splitlines(), "a", "b", lineterm="")
    return {"a": a, "b": b, "changed": a != b, "diff": "\n".join(lines)}


def _unlike_endings(pairs: list[Pair], a_steps: list[Step], b_steps: list[Step]) -> list[str]:
    """Among concurrent calls, which one comes last is chance."""
    b_of = {p.a.step: p.b.step for p in pairs if p.a and p.b and p.a.input_key == p.b.input_key}
    ours, theirs = _last_call(a_steps), _last_call(b_steps)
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
