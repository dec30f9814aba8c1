"""One contender's process, since patches are global. It times a round whenever it is asked to."""

import functools
import gc
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import contenders, processes
from benchmarks.cost.workloads import WORKLOADS, ModelCalls, Workload


class Worker:
    def __init__(self, contender: str, folder: Path) -> None:
        folder.mkdir()
        self._contender = contender
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, contender],
            cwd=folder,
            env=processes.environment(folder, AGENTLOG_STRICT="true"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def seconds_each(self, workload: tuple[str, ...], count: int) -> float:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps([count, *workload]), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise RuntimeError(f"{self._contender} failed on {workload}")
        return float(answer)

    def close(self) -> None:
        self._process.communicate()


def serve(contender: str) -> None:
    outbox = contenders.set_up(contender)

    @functools.cache
    def warmed(name: str, *options: str) -> Workload:
        workload = WORKLOADS[name](*options)
        for _ in range(3):
            workload(1)()
            outbox.flush()
        if isinstance(workload, ModelCalls) and contender != contenders.UNTRACED:
            _check_recorded(contender, workload.newest_texts, outbox.last)
        elif name == "crash":
            _check_recorded(contender, ("customer 1", "customer 9"), outbox.last)
        gc.freeze()  # A full collection over the imported SDKs would swamp the round that it fell in.
        return workload

    for line in sys.stdin:
        count, *named = json.loads(line)
        workload = warmed(*named)
        # The other processes have had the processor's caches since the last round.
        workload(1)()
        outbox.flush()
        run = workload(count)
        began = time.process_time()
        run()
        outbox.flush()
        print((time.process_time() - began) / count, flush=True)


def _check_recorded(contender: str, texts: tuple[str, ...], exported: bytes) -> None:
    """A contender that recorded nothing would win."""
    record = exported
    if exported and contender == contenders.OURS:
        record = b"".join(path.read_bytes() for path in Path(os.environ["AGENTLOG_DIR"]).rglob("*.jsonl"))
    for text in texts:
        unescaped = max(text.replace("\n", '"').split('"'), key=len)
        if unescaped.encode() not in record:
            raise SystemExit(f"{contender} did not record {unescaped!r}")


if __name__ == "__main__":
    serve(sys.argv[1])
