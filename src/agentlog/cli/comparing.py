"""`diff` and `validate`."""

from __future__ import annotations

from collections.abc import Iterator

import click

from agentlog.cli.options import json_option, load
from agentlog.cli.printing import print_json, print_table, print_text
from agentlog.terminal import one_line
from agentlog.views.brevity import clip, compact
from agentlog.views.comparing import changes, samples, validation
from agentlog.views.comparing.diff import diff as diff_view
from agentlog.views.listing import Row

MAX_STEPS_SHOWN = 20
NOT_SAFE = 1

_NOTES = {
    "added": "only in B",
    "removed": "only in A",
    "moved": "in another order",
    "volatile": "ids or times",
}
_PASSED = {True: "passes", False: "fails", None: "no reply"}


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--expect", metavar="TEXT", help="What the last reply should contain. Default: a fork's own.")
@click.option("--all", "show_all", is_flag=True, help=f"List every change, not the first {MAX_STEPS_SHOWN}.")
@json_option
def diff(a: str, b: str, expect: str | None, show_all: bool, as_json: bool) -> None:
    """Compare two sessions step by step.

    \b
    Example:
      agentlog diff latest~1 latest --expect "refund issued"
    """
    found = diff_view(load(a), load(b), expect)
    if as_json:
        print_json(found)
        return
    print_text("\n".join(map(one_line, _diff_lines(found, None if show_all else MAX_STEPS_SHOWN))))
    rows = [_metric(name, delta) for name, delta in found["metrics_delta"].items()]
    if rows := [row for row in rows if {row["A"], row["B"]} - {"unknown", "0"}]:
        print_text("")
        print_table(rows, ("metric", "A", "B", "change"))


@click.command()
@click.argument("baseline")
@click.argument("new")
@json_option
def validate(baseline: str, new: str, as_json: bool) -> int:
    """Decide from two sessions whether a change is safe.

    Prints SAFE, CAUTION, REVIEW or UNSAFE with the reasons, and exits 1 unless it is SAFE.

    \b
    Example:
      agentlog validate latest~1 latest
    """
    found = validation.validate(load(baseline), load(new))
    if as_json:
        print_json(found)
    else:
        print_text("\n".join(map(one_line, _verdict_lines(found))))
    return 0 if found["safe_to_merge"] else NOT_SAFE


def _diff_lines(found: Row, limit: int | None) -> Iterator[str]:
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
    result = found["assertion_result"]
    if result["expected_output"] is not None and "samples" in result:
        yield from ("", *samples.verdict_lines(result))
    elif result["expected_output"] is not None:
        sides = f"A: {_PASSED[result['passed_in_a']]}, B: {_PASSED[result['passed_in_b']]}"
        yield from ("", f"Expected {compact(result['expected_output'])}: {result['verdict']} ({sides})")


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


def _metric(name: str, delta: Row) -> Row:
    digits = ".1f" if name.endswith("_ms") else ".6f" if name == "cost_usd" else "d"
    a, b = ("unknown" if delta[side] is None else format(delta[side], digits) for side in "ab")
    change = delta["pct_change"]
    return {"metric": name, "A": a, "B": b, "change": None if change is None else f"{change:+g}%"}


def _verdict_lines(found: Row) -> Iterator[str]:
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
