"""usage: python -m benchmarks.calls [bugs [FILE...] | cost [PACKAGE==VERSION...]]

Downloads source releases with pip. Each FILE lists bugs as find_bugs.py prints them; the default is
held_out.jsonl. The ranking was designed on tuning.jsonl.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.calls import past_bugs, suite_cost
from benchmarks.calls.releases import Bug

HELD_OUT = Path(__file__).with_name("held_out.jsonl")
SUITES = ["sqlparse==0.6.1", "tomlkit==0.15.3", "parse==1.22.4"]


def report_bugs(path: Path) -> None:
    shown: dict[str, list[past_bugs.Shown]] = {"context": [], "traceback": [], "--showlocals": []}
    for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
        bug = Bug(**json.loads(line))
        with tempfile.TemporaryDirectory() as scratch:
            past_bugs.record(bug, folder := Path(scratch, bug.package))
            shown["context"].append(past_bugs.in_context(bug, folder))
            shown["traceback"].append(past_bugs.in_traceback(bug, folder))
            shown["--showlocals"].append(past_bugs.in_traceback(bug, folder, "--showlocals"))
        print(
            bug.package, bug.new, bug.function, *(each[-1].rank for each in shown.values()), file=sys.stderr
        )
    print(
        f"\n| {path.name}, {len(shown['context'])} bugs | Shown | In the first five | First | Median tokens |"
    )
    print("|---|---|---|---|---|")
    for name, results in shown.items():
        ranks = [each.rank for each in results if each.rank]
        counts = len(ranks), sum(rank <= 5 for rank in ranks), ranks.count(1)
        cells = " | ".join(f"{count} ({count / len(results):.0%})" for count in counts)
        print(f"| {name} | {cells} | {statistics.median(each.tokens for each in results):.0f} |", flush=True)


def report_cost(suites: list[str]) -> None:
    ways = [way for way in suite_cost.WAYS if way != "snoop" or sys.version_info < (3, 12)]
    print(f"\n| Python {sys.version.split()[0]} | Tests | {' | '.join(ways)} | Same results |")
    print("|---" * (len(ways) + 3) + "|")
    for suite in suites:
        costs = suite_cost.measure(*suite.split("=="), ways)
        plain, *others = costs.values()
        ratios = " | ".join(
            f"{'' if each.results else 'over '}{each.seconds / plain.seconds:.2f}x" for each in others
        )
        differing = {name for _, name in {*costs["--agentlog-calls"].results} ^ {*plain.results}}
        same = "yes" if plain.results and not differing else f"not {', '.join(sorted(differing)[:3])}"
        print(f"| {suite} | {len(plain.results)} | {plain.seconds:.1f} s | {ratios} | {same} |", flush=True)


part, *given = sys.argv[1:] or [""]
if part not in ("", "bugs", "cost"):
    raise SystemExit(__doc__)
if part != "cost":
    for each in map(Path, given or [HELD_OUT]):
        report_bugs(each)
if part != "bugs":
    report_cost(given or SUITES)
