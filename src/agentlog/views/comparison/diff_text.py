"""A diff and a validation, laid out to be read."""

from __future__ import annotations

from collections.abc import Iterator

from agentlog.short_text import clip
from agentlog.views.comparison import changes, samples
from agentlog.views.listing import Row

_NOTES = {
    "added": "only in B",
    "removed": "only in A",
    "moved": "in another order",
    "volatile": "ids or times",
}


def diff_lines(found: Row, limit: int | None) -> Iterator[str]:
    for side in "ab":
        yield f"{side.upper()}: {found[side]['id']}, {found[side]['status']}, steps: {found[side]['steps']}"
    if fork := found["fork"]:
        state = "" if fork["ran"] else ", which never ran"
        yield f"B is a fork of A at step {fork['step']}{state}" + (
            f": {fork['notes']}" if fork["notes"] else ""
        )
    yield from (f"note: {caveat}" for caveat in found["caveats"])
    yield "steps: " + (", ".join(f"{n} {change}" for change, n in found["counts"].items() if n) or "none")
    first = found["first_divergence"]
    yield from ("", "First divergence:", *_change_lines(first)) if first else ("", "No divergence.")
    if rest := [step for step in found["steps"] if step is not first]:
        yield from ("", "Other changes:")
        yield from (line for step in rest[:limit] for line in _change_lines(step))
        if limit and len(rest) > limit:
            yield f"  and {len(rest) - limit} more (--all lists them)"
    if found["response_diff"]["changed"]:
        last = changes.difference("Last reply", found["response_diff"]["a"], found["response_diff"]["b"])
        yield from ("", changes.worded(last))
    if found["assertion_result"]["expected_output"] is not None:
        yield from ("", *samples.verdict_lines(found["assertion_result"]))


def _change_lines(step: Row) -> Iterator[str]:
    places = [
        " ".join(filter(None, (side.upper(), step[side].get("session"), f"step {step[side]['step']}")))
        for side in "ab"
        if step[side]
    ]
    note = f": {_NOTES[step['change']]}" if step["change"] in _NOTES else ""
    yield f"  {step['tag']} {clip(step['name'], 80)} ({', '.join(places)}){note}"
    yield from (f"    {changes.worded(each)}" for each in step["differences"])
    if step.get("error"):
        yield f"    {clip(step['error'], 200)}"
    if step["change"] == "changed" and not step["differences"]:
        yield "    its history holds a change shown above"


def metric_rows(found: Row) -> list[Row]:
    """Those of which something is known."""
    rows = [_metric(name, delta) for name, delta in found["metrics_delta"].items()]
    return [row for row in rows if {row["A"], row["B"]} - {"unknown", "0"}]


def _metric(name: str, delta: Row) -> Row:
    digits = ".1f" if name.endswith("_ms") else ".6f" if name == "cost_usd" else "d"
    a, b = ("unknown" if delta[side] is None else format(delta[side], digits) for side in "ab")
    change = delta["pct_change"]
    return {"metric": name, "A": a, "B": b, "change": None if change is None else f"{change:+g}%"}


def validation_lines(found: Row) -> Iterator[str]:
    score, evidence = found["confidence_score"], found["evidence"]
    yield found["decision"] + ("" if score is None else f" (score {score} of 100)")
    yield (
        f"{found['baseline']} → {found['new']}: steps {evidence['baseline_steps']} → {evidence['new_steps']},"
        f" {evidence['compared']} compared on equal input, {evidence['unchanged']} of them unchanged"
    )
    lists = {
        "Blocking": found["blocking_issues"],
        "Fixed": found["failures"]["fixed"],
        "Next": found["recommendations"],
    }
    for heading, items in lists.items():
        if items:
            yield from ("", f"{heading}:", *(f"  - {item}" for item in items))
