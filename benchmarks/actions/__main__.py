"""Prints the table of the section "Runs that raise nothing" in docs/benchmarks.md."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from agentlog.journal import lookup
from agentlog.journal.recording import Recording
from agentlog.views.comparison.diff import diff
from agentlog.views.comparison.diff_text import diff_lines
from agentlog.views.context.plan import render_context
from agentlog.views.why import why
from benchmarks.actions.trajectories import Call, Run, leaves, read, record
from benchmarks.figures import print_table

DIFF_CHARS = 2000
TOKENS = 1000
TARGETS = {
    "`diff` has the wrong action and value in its first 2,000 characters": 90,
    "`--about` has the action and the tool that supplied the value in 1,000 tokens": 90,
    "the plain context has the wrong action and value in 1,000 tokens": 90,
    "`why` blames no step of a good run": 95,
}
DIFF, ABOUT, CONTEXT, WHY = TARGETS


def has_line(text: str, call: Call, value: object) -> bool:
    return any(call.name in line and str(value) in line for line in text.splitlines())


def supplier(run: Run) -> Call | None:
    """The first tool before the wrong action that returned the wrong value without being given it."""
    for call in run.calls:
        if call is run.wrong:
            break
        is_given = run.wrong_value in leaves(call.args).values()
        if run.wrong_value in leaves(call.data).values() and not is_given:
            return call
    return None


def checks(runs: list[tuple[Run, Recording]]) -> Iterator[tuple[str, Run, bool, str]]:
    """Each with its target, its run, whether it holds, and the text that was judged."""
    for run, recording in runs:
        if run.is_good:
            verdict = why(recording)
            yield WHY, run, verdict["step"] is None, str(verdict)
        elif run.wrong:
            for good in (other for its, other in runs if its.task == run.task and its.is_good):
                text = "\n".join(diff_lines(diff(good, recording), 20))[:DIFF_CHARS]
                yield DIFF, run, has_line(text, run.wrong, run.wrong_value), text
            text = render_context(recording, TOKENS, about=str(run.wrong_value))
            expected = filter(None, (run.wrong, supplier(run)))
            yield ABOUT, run, all(has_line(text, call, run.wrong_value) for call in expected), text
            text = render_context(recording, TOKENS)
            yield CONTEXT, run, has_line(text, run.wrong, run.wrong_value), text


def scores(path: Path, *, hide_names: bool, tasks: slice, show_misses: bool) -> list[str]:
    runs = list(read(path, hide_names=hide_names))
    chosen = sorted({run.task for run in runs})[tasks]
    recorded = []
    with tempfile.TemporaryDirectory() as folder:
        for number, run in enumerate(run for run in runs if run.task in chosen):
            record(run, Path(folder, str(number)))
            recorded.append((run, lookup.load(Path(folder, str(number)))))
    held: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for target, run, holds, text in checks(recorded):
        held[target] += holds
        total[target] += 1
        if show_misses and not holds:
            print(f"\nMissed, task {run.task}, value {run.wrong_value!r}: {target}\n{text}")
    return [f"{held[each]} of {total[each]}" for each in TARGETS]


HALVES = {"all": slice(None), "design": slice(0, None, 2), "held-out": slice(1, None, 2)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="a file of tau-bench's historical_trajectories")
parser.add_argument("--tasks", choices=HALVES, default="all", help="the halves take every other task")
parser.add_argument("--misses", action="store_true", help="print the output that missed a target")
options = parser.parse_args()
if not options.data.is_file():
    parser.error(f"no file {options.data}")

columns = [
    scores(options.data, hide_names=hidden, tasks=HALVES[options.tasks], show_misses=options.misses)
    for hidden in (False, True)
]
print("\n## Runs that raise nothing")
print_table(
    ("Check", "Target", "Result", "With the tools' names hidden"),
    ([name, f"{target}%", *cells] for (name, target), *cells in zip(TARGETS.items(), *columns, strict=True)),
)
