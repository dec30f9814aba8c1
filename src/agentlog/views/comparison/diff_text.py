"""A diff and a validation, laid out to be read."""

from __future__ import annotations

from collections.abc import Iterator

from agentlog.short_text import clip, clip_start, compact, counted
from agentlog.views.brevity import brief_arguments
from agentlog.views.comparison import changes, verdict
from agentlog.views.comparison.action_changes import MINOR
from agentlog.views.comparison.task_report import MOST_NAMED, broken_lines, task_lines, telling_first
from agentlog.views.listing import Row

_NOTES = {
    "added": "only in B",
    "removed": "only in A",
    "moved": "in another order",
    "volatile": "ids or times",
}
_ACTIONS_ROOM = 1_500
"""What the first lines share, so that several of them are read in one look."""
_STEPS_OF_MANY_TASKS = 6
_LEAST_ROOM, _MOST_ROOM = 110, 600


def diff_lines(found: Row, limit: int | None) -> Iterator[str]:
    tasks = found.get("tasks")
    yield from task_lines(tasks, limit)
    yield from broken_lines(tasks, limit)
    yield from _action_lines(found | {"actions": telling_first(found["actions"], tasks)}, limit)
    for side in "ab":
        yield f"{side.upper()}: {found[side]['id']}, {found[side]['status']}, steps: {found[side]['steps']}"
    if fork := found["fork"]:
        state = "" if fork["ran"] else ", which never ran"
        yield f"B is a fork of A at step {fork['step']}{state}" + (
            f": {fork['notes']}" if fork["notes"] else ""
        )
    yield from verdict.problem_lines(found["assertion_result"])
    yield from (f"note: {caveat}" for caveat in found["caveats"])
    yield "steps: " + (
        ", ".join(f"{n} {change.replace('_', ' ')}" for change, n in found["counts"].items() if n) or "none"
    )
    first = found["first_divergence"]
    if first:
        yield from ("", "First divergence:", *_change_lines(first))
    elif unread := found["counts"]["not_compared"]:
        yield from (
            "",
            f"No divergence was seen, but {counted(unread, 'step')} could not be compared in full.",
        )
    else:
        yield from ("", "No divergence.")
    if rest := [step for step in found["steps"] if step is not first and step["tag"] != "tool"]:
        rest = telling_first(rest, tasks)
        limit = limit and (min(limit, _STEPS_OF_MANY_TASKS) if "task" in rest[0] else limit)
        yield from ("", "Other changes:")
        yield from (line for step in rest[:limit] for line in _change_lines(step))
        if limit and len(rest) > limit:
            yield f"  and {len(rest) - limit} more (--all lists them)"
    # Of many tasks, the last reply is that of whichever ran last.
    if "replies" in found:
        yield ""
        for side, replies in found["replies"].items():
            yield from verdict.reply_lines(f"Replies in {side.upper()}:", replies)
    elif found["response_diff"]["changed"] and not any("task" in step for step in found["steps"]):
        last = changes.difference("Last reply", found["response_diff"]["a"], found["response_diff"]["b"])
        yield from ("", changes.worded(last))
    if found["assertion_result"]["expected_output"] is not None:
        yield from ("", *verdict.verdict_lines(found["assertion_result"]))


def _action_lines(found: Row, limit: int | None) -> Iterator[str]:
    major = [action for action in found["actions"] if action["kind"] not in MINOR]
    minor = [action for action in found["actions"] if action["kind"] in MINOR]
    effects = sum(action["kind"] == "effect" for action in major)
    room = min(_MOST_ROOM, max(_LEAST_ROOM, _ACTIONS_ROOM // (effects or 1) - 60))
    for heading, actions in (("Actions that differ", major), ("Lookups and wording that differ", minor)):
        if actions:
            yield f"{heading} (A → B):"
            for action in actions[:limit]:
                yield _action_line(action, room if action["kind"] == "effect" else 2 * _LEAST_ROOM)
            if limit and len(actions) > limit:
                yield f"  and {len(actions) - limit} more (--all lists them)"
            yield ""


def _action_line(action: Row, room: int) -> str:
    differences = action["differences"]
    share = max(_LEAST_ROOM, room // (2 * len(differences) or 1))
    facts = [changes.worded(each, share).removeprefix("args.") for each in differences]
    a, b = action["args"].get("a"), action["args"].get("b")
    is_pair = a is not None and b is not None
    if same := {name: data for name, data in a.items() if b.get(name) == data} if is_pair else a or b:
        left = max(_LEAST_ROOM // 2, room - sum(map(len, facts)))
        given = ", ".join(f"{name}={compact(data)}" for name, data in brief_arguments(same, left).items())
        facts.append(f"both with {clip(given, left)}" if is_pair else clip(given, 2 * left))
    facts += [f"failed in {side.upper()}: {clip(text, 80)}" for side, text in action["errors"].items()]
    facts += [f"{field} not compared" for field in action["not_compared"]]
    return f"  {clip(action['name'], 80)} {_places(action)}" + (
        f"{',' if action['change'] in _NOTES else ':'} {'; '.join(facts)}" if facts else ""
    )


def _places(step: Row) -> str:
    places = [
        " ".join(filter(None, (side.upper(), step[side].get("session"), f"step {step[side]['step']}")))
        for side in "ab"
        if step[side]
    ]
    if "task" in step:
        places = [
            clip_start(step["task"], 100),
            *(f"{side.upper()} step {step[side]['step']}" for side in "ab" if step[side]),
        ]
    return f"({', '.join(places)})" + (f": {_NOTES[step['change']]}" if step["change"] in _NOTES else "")


def _change_lines(step: Row) -> Iterator[str]:
    yield f"  {step['tag']} {clip(step['name'], 80)} {_places(step)}"
    yield from (
        f"    {field}: not compared, since it was not kept whole" for field in step.get("not_compared", ())
    )
    yield from (f"    {changes.worded(each)}" for each in step["differences"])
    if step.get("error"):
        yield f"    {clip(step['error'], 200)}"
    if step["change"] == "changed" and not step["differences"]:
        yield "    its messages differ further back"


def metric_rows(found: Row) -> list[Row]:
    """Those of which something is known."""
    note = " (mean)" if "replies" in found else ""
    rows = [_metric(name, delta, note) for name, delta in found["metrics_delta"].items()]
    return [row for row in rows if {row["A"], row["B"]} - {"unknown", "0"}]


def _metric(name: str, delta: Row, note: str) -> Row:
    digits = ".1f" if name.endswith("_ms") else ".6f" if name == "cost_usd" else "d"
    a, b = ("unknown" if delta[side] is None else format(delta[side], digits) for side in "ab")
    change = delta["pct_change"]
    return {"metric": name + note, "A": a, "B": b, "change": None if change is None else f"{change:+g}%"}


def validation_lines(found: Row) -> Iterator[str]:
    score, evidence = found["confidence_score"], found["evidence"]
    yield found["decision"] + ("" if score is None else f" (score {score} of 100)")
    yield from filter(None, task_lines(found.get("tasks"), MOST_NAMED))
    yield (
        f"{found['baseline']} → {found['new']}: steps {evidence['baseline_steps']} → {evidence['new_steps']},"
        f" {evidence['compared']} compared on equal input, {evidence['unchanged']} of them unchanged"
    )
    if found["decision"] == "SAFE":
        yield "This covers the recorded steps, and not what the program printed or sent outside them."
        if volatile := evidence["volatile"]:
            steps = counted(volatile, "step")
            yield f"The input of {steps} has other ids or times, taken as made for each run; see diff."
        if inferred := evidence["inferred"]:
            calls = counted(inferred, "tool call")
            yield f"For {calls}, only what the model asked and was told is known. Wrap tools to see them run."
    lists = {
        "Blocking": found["blocking_issues"],
        "Fixed": found["failures"]["fixed"],
        "Of that fix": found["notes"],
        "New or changed since the fix, so not compared": found["unchecked"],
        "Next": found["recommendations"],
    }
    for heading, items in lists.items():
        if items:
            yield from ("", f"{heading}:", *(f"  - {item}" for item in items))
