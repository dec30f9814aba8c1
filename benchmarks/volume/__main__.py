"""Runs a typical agent many times in one process, and weighs what it stores and what it exports."""

import os
import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path

from benchmarks import canned
from benchmarks.figures import print_table
from tests.otlp_receiver import receiving

RUNS = 50
TURNS = 10
STEPS = 2 * TURNS + 1
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


def work() -> None:
    import agentlog

    agentlog.enable()
    replies: deque[canned.Body] = deque()
    client = canned.client("openai", replies)

    @agentlog.tool
    def lookup(order: int) -> dict[str, object]:
        return {"order": order, "notes": canned.prose()}

    @agentlog.trace
    def agent() -> None:
        history = [{"role": "system", "content": canned.prose()}]
        for turn in range(TURNS):
            history.append({"role": "user", "content": lookup(turn)["notes"]})
            replies.append(canned.reply("openai", canned.prose()))
            reply = client.chat.completions.create(model=canned.MODELS["openai"], messages=history)
            history.append({"role": "assistant", "content": reply.choices[0].message.content})

    for _ in range(RUNS):
        agent()


def weigh(settings: dict[str, str]) -> tuple[int, int]:
    """The bytes in the journal, and over OTLP."""
    with tempfile.TemporaryDirectory() as store, receiving() as receiver:
        variables = {"AGENTLOG_DIR": store, "OTEL_EXPORTER_OTLP_ENDPOINT": receiver.url, **settings}
        subprocess.run([sys.executable, "-m", __package__, "work"], env=os.environ | variables, check=True)
        assert len(receiver.spans) == RUNS * STEPS
        journal = sum(path.stat().st_size for path in Path(store).rglob("*.jsonl"))
        return journal, sum(map(len, receiver.bodies))


def main() -> None:
    journal, plain = weigh({})
    sizes = {"journal": journal, "OTLP": plain, "OTLP with whole messages": weigh({CAPTURE: "true"})[1]}
    print_table(
        ("Where", "Bytes a step", "KB a run"),
        ((where, size // (RUNS * STEPS), round(size / RUNS / 1e3)) for where, size in sizes.items()),
    )


work() if sys.argv[1:] == ["work"] else main()
