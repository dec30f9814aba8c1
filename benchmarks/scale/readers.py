"""How the time and memory of each reading command grow with a conversation."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import run_python

HEADING = (
    "Message",
    "Command",
    "Turns",
    "Journal, MB",
    "Time",
    "Memory, MB",
    "Time grew",
    "Memory grew",
    "Journal grew",
)
COMMANDS = (
    "context", "context --about W-7", "why", "diff latest~1 latest", "validate latest~1 latest", "flow",
    "steps", "search W-7", "stats", "export",
)  # fmt: skip


def record(home: Path, turns: int, chars: int) -> float:
    """Two runs that are worded differently, of which the second crashes. Gives the megabytes of one."""
    for crashes in (0, 1):
        arguments = map(str, ("agent", turns, chars, crashes))
        run_python(home, "-m", "benchmarks.scale.programs", *arguments, exit_code=crashes)
    return sum(path.stat().st_size for path in (home / ".agentlog").rglob("*.jsonl")) / 2e6


def reader_rows(folder: Path, turns: int) -> Iterator[list[object]]:
    """The growth is from the first size to the last."""
    # The small ones first: a child's peak memory starts at ours, which grows with the outputs that we read.
    for chars, counts in ((300, (turns // 2, 5 * turns)), (30_000, (turns // 10, turns, 2 * turns))):
        homes = [folder / f"{chars}-{count}" for count in counts]
        sizes = [record(home, count, chars) for home, count in zip(homes, counts, strict=True)]
        for command in COMMANDS:
            exit_code = int(command.startswith("validate"))
            runs = [
                run_python(home, "-m", "agentlog", *command.split(), exit_code=exit_code) for home in homes
            ]
            times, memory = [run.cpu_seconds for run in runs], [run.peak_megabytes for run in runs]
            yield [
                f"{chars:,} characters",
                f"`{command.removesuffix(' latest~1 latest').removesuffix(' W-7')}`",
                ", ".join(map(str, counts)),
                ", ".join(f"{size:.1f}" for size in sizes),
                ", ".join(f"{each:.2f}" for each in times),
                ", ".join(f"{each:.0f}" for each in memory),
                *(f"{each[-1] / each[0]:.1f}" for each in (times, memory, sizes)),
            ]
