"""Prints the tables of the section "Scale" in docs/benchmarks.md."""

import argparse
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from agentlog.journal import store
from benchmarks.contenders import OURS, PEERS
from benchmarks.figures import print_table, ratio
from benchmarks.processes import Finished, run_python
from benchmarks.scale import dashboard, readers
from benchmarks.scale.full_store import HEADING, copy_run, full_store_rows

ROUNDS = 3
PEER_TURNS = 100


def program(folder: Path, *arguments: object, exit_code: int = 0) -> Finished:
    return run_python(folder, "-m", "benchmarks.scale.programs", *map(str, arguments), exit_code=exit_code)


def segments(folder: Path) -> list[Path]:
    return list((folder / ".agentlog").rglob("*.jsonl"))


def storage_rows(folder: Path, turns: int) -> Iterator[list[object]]:
    runs = [*((peer, PEER_TURNS) for peer in PEERS), (OURS, turns), (OURS, 10 * turns)]
    for number, (contender, count) in enumerate(runs):
        home = folder / str(number)
        unique, exported = map(int, program(home, "loop", contender, count).output.split()[-2:])
        lines = [line for path in segments(home) for line in path.read_bytes().splitlines(keepends=True)]
        requests = [len(line) for line in lines if line.startswith(b'{"r":"request"')]
        stored = [f"{sum(map(len, lines)) / unique:.2f}", max(requests)] if lines else ["", ""]
        yield [contender, f"{count:,}", f"{exported / unique:.1f}", *stored]


def long_run_rows(folder: Path, steps: int) -> Iterator[list[object]]:
    for count in (steps, 10 * steps):
        home = folder / str(count)
        run = program(home, "steps", count, exit_code=1)
        early, late, crashed_at = map(float, run.output.split()[:3])
        bare, ours = [], []
        for _ in range(ROUNDS):
            bare.append(float(program(home, "decode", home / ".agentlog").output))
            ours.append(run_python(home, "-m", "agentlog", "context"))
        for text in (ours[0].output, (home / ".agentlog" / store.CONTEXT_FILE).read_text()):
            if "TypeError" not in text or "the last kettle" not in text:
                raise RuntimeError(f"the context lacks the crash or its cause:\n{text}")
        yield [
            f"{count:,}",
            f"{sum(path.stat().st_size for path in segments(home)) / 1e6:.0f}",
            f"{early:.1f}, {late:.1f}",
            f"{run.cpu_seconds - crashed_at:.2f}",
            f"{statistics.median(each.cpu_seconds for each in ours):.2f}",
            ratio((each.cpu_seconds for each in ours), bare),
            f"{max(each.peak_megabytes for each in ours):.0f}",
        ]
        shutil.rmtree(home)


def many_sessions_rows(folder: Path, sessions: int) -> Iterator[list[object]]:
    program(folder / "one", "steps", 10, exit_code=1)
    homes = {count: folder / str(count) for count in (sessions, 10 * sessions)}
    for count, home in homes.items():
        copy_run(store.launches(folder / "one/.agentlog")[0], home / ".agentlog", count)
    for command in (("sessions", "--json"), ("search", "status=error", "--json")):
        seconds: dict[int, list[float]] = {count: [] for count in homes}
        for _ in range(ROUNDS):
            for count, home in homes.items():
                run = run_python(home, "-m", "agentlog", *command)
                if run.output.count("sess_") < count:
                    raise RuntimeError(f"{command[0]} missed some of {count} sessions")
                seconds[count].append(run.cpu_seconds)
        few, many = seconds.values()
        yield [
            f"`{command[0]}`",
            f"{sessions:,}",
            *(f"{statistics.median(each):.2f}" for each in (few, many)),
            ratio(many, few),
        ]


TABLES = {
    "turns": (
        300,
        storage_rows,
        ("Recorder", "Turns", "Spans ÷ unique text", "Journal ÷ unique text", "Longest request, bytes"),
    ),
    "steps": (
        100_000,
        long_run_rows,
        (
            "Steps", "Journal, MB", "Program's MB after a tenth, after all", "Crash to exit", "`context`",
            "÷ bare decode", "Its MB",
        ),
    ),
    "readers": (300, readers.reader_rows, readers.HEADING),
    "sessions": (1000, many_sessions_rows, ("Command", "Sessions", "Time", "Ten times as many", "Ratio")),
    "requests": (8000, full_store_rows, HEADING),
    "dashboard": (20_000, dashboard.dashboard_rows, dashboard.HEADING),
}  # fmt: skip

parser = argparse.ArgumentParser(description=__doc__ + " Giving any size leaves out the other tables.")
for name, (usual, _, _) in TABLES.items():
    parser.add_argument(f"--{name}", type=int, help=f"usually {usual}")
sizes = {name: size for name, size in vars(parser.parse_args()).items() if size}

print("\n## Scale\n\nTimes are CPU seconds.")
for name, (usual, rows, heading) in TABLES.items():
    if name in sizes or not sizes:
        with tempfile.TemporaryDirectory() as temporary:
            print_table(heading, rows(Path(temporary), sizes.get(name, usual)))
