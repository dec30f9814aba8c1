"""A server's steps, in stores that are at the default cap."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from agentlog.journal import segments, store
from agentlog.journal.quota import BLOCK_BYTES
from agentlog.settings import DEFAULT_MAX_MB
from benchmarks.processes import run_python

FULL_BYTES = int(0.86 * DEFAULT_MAX_MB * 1e6)
"""Just past the point where a sweep begins."""
FAILING = 500
HEADING = (
    "Store", "Sessions", "Start-up, ms", "First request", "Mean", "Slowest", "Slowest failing",
    "MB before, after", "`sessions --limit 1`, s", "`steps` of one request, s",
)  # fmt: skip

_CHILD_ID = re.compile(rb"sess_[0-9a-f]{3}(?=[0-9a-f]{11})")
_FORMAT_1 = Path(__file__).parents[2] / "tests/journal/formats/1/sessions"


def full_store_rows(folder: Path, requests: int) -> Iterator[list[object]]:
    fillers: dict[str, Callable[[Path], int]] = {
        "empty": lambda home: 0,
        "large requests": lambda home: _fill_with_a_server(home, 2000),
        "small requests": lambda home: _fill_with_a_server(home, 1),
        "small runs": _fill_with_runs,
        "format 1, a file a request": _fill_with_format_1,
    }
    for number, (name, fill) in enumerate(fillers.items()):
        home = folder / str(number)
        sessions, before = fill(home), _megabytes(home)
        reading = ["", ""]
        if name.endswith("requests"):
            commands = ("sessions", "--limit", "1"), ("steps", _a_request(home))
            reading = [f"{run_python(home, '-m', 'agentlog', *each).cpu_seconds:.1f}" for each in commands]
        times = _serve(home, requests, 100)
        sizes = f"{before}, {_megabytes(home)}"
        yield [name, f"{sessions:,}", *(f"{each:.1f}" for each in times), sizes, *reading]
        shutil.rmtree(home)


def copy_run(run: Path, folder: Path, count: int) -> None:
    """Each under an id of its own, since running so many programs would take an hour."""
    files, old_id = {path.name: path.read_bytes() for path in run.iterdir()}, store.root_id(run).encode()
    for number in range(count):
        new_id = f"sess_{number:08x}"
        copy = store.launch_folder(folder, new_id, 10**18 + 1000 * number)
        copy.mkdir(parents=True)
        for name, data in files.items():
            (copy / name).write_bytes(data.replace(old_id, new_id.encode()))


def _serve(home: Path, requests: int, words: int) -> list[float]:
    arguments = map(str, (requests, words, FAILING))
    return list(
        map(float, run_python(home, "-m", "benchmarks.scale.programs", "server", *arguments).output.split())
    )


def _fill_with_a_server(home: Path, words: int) -> int:
    """With copies of a real server's first segment, under new ids."""
    _serve(home, 4_400_000 // (800 + 4 * words), words)
    (run,) = store.launches(home / ".agentlog")
    _, first, *rest = segments.of(run)
    data, failures = first.read(), store.read_bytes(first.beside(segments.FAILED))
    count = FULL_BYTES // len(data)
    for number in range(len(rest) + 2, count + 1):
        copy, prefix = first._replace(number=number), b"sess_%03x" % number
        copy.path.write_bytes(_CHILD_ID.sub(prefix, data))
        if failures:
            copy.beside(segments.FAILED).write_bytes(_CHILD_ID.sub(prefix, failures))
    (home / ".agentlog" / store.USAGE_FILE).unlink()
    return count * data.count(b'{"r":"session"')


def _fill_with_runs(home: Path) -> int:
    _serve(home, 1, 1)
    (run,) = store.launches(home / ".agentlog")
    count = FULL_BYTES // sum(path.stat().st_blocks * 512 for path in (run, *run.iterdir()))
    copy_run(run, home / ".agentlog", count)
    (home / ".agentlog" / store.USAGE_FILE).unlink()
    return count


def _fill_with_format_1(home: Path) -> int:
    (released,) = _FORMAT_1.iterdir()
    run = Path(shutil.copytree(released, home / ".agentlog" / store.SESSIONS / released.name))
    child = max(run.iterdir(), key=lambda path: len(path.name))
    data, old_id = child.read_bytes(), child.name.partition(".")[0].encode()
    count = FULL_BYTES // BLOCK_BYTES
    for number in range(count):
        (run / f"sess_{number:014x}.1.jsonl").write_bytes(data.replace(old_id, b"sess_%014x" % number))
    return count


def _a_request(home: Path) -> str:
    found = segments.of(store.launches(home / ".agentlog")[0])
    return re.findall(r"sess_[0-9a-f]{14}", found[len(found) // 2].read().decode())[100]


def _megabytes(home: Path) -> int:
    paths = (
        os.path.join(top, name) for top, _, names in os.walk(home / ".agentlog") for name in ("", *names)
    )
    return round(sum(os.lstat(path).st_blocks for path in paths) * 512 / 1e6)
