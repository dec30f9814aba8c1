"""Fresh processes, less what an empty one takes."""

from pathlib import Path

from benchmarks.figures import less, milliseconds, print_table, ratio
from benchmarks.processes import run_python

_SDK = """
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(SpanExporter()))
trace.set_tracer_provider(provider)
"""
_ON = "import agentlog\nagentlog.enable()\n"
_BEGIN = "import time\nbegan = time.process_time()\n"
_LEAVE = "import os\nprint(time.process_time() - began, flush=True)\nos._exit(0)\n"
PROGRAMS = {
    "empty": _LEAVE,
    "sdk": _SDK + _LEAVE,
    "libraries": _SDK + "import executing, msgspec, pure_eval, wrapt\n" + _LEAVE,
    "openai, sdk": "import openai\n" + _SDK + _LEAVE,
    "openai, on": _ON + "import openai\n" + _LEAVE,
    "on": _ON + _LEAVE,
    "off": "import agentlog\n" + _LEAVE,
    "off, tool": "import agentlog\nagentlog.tool(lambda: 1)()\n" + _LEAVE,
    "empty run": "",
    "sdk run": _SDK + "trace.get_tracer('app').start_span('step').end()",
    "run": _ON + "agentlog.tool(lambda: 1)()",
}
ROWS = (
    ("start-up, on", "on", "sdk", "empty"),
    ("of which the SDK and the other libraries that we use", "libraries", "sdk", "empty"),
    ("start-up of a program that imports openai", "openai, on", "openai, sdk", "empty"),
    ("start-up, one step and exit", "run", "sdk run", "empty run"),
    ("import, off", "off", "sdk", "empty"),
    ("import and `@tool`, off", "off, tool", "sdk", "empty"),
)


def report(folder: Path, rounds: int) -> None:
    seconds: dict[str, list[float]] = {name: [] for name in PROGRAMS}
    for _ in range(rounds):
        for name, program in PROGRAMS.items():
            run = run_python(folder, "-c", _BEGIN + program)
            seconds[name].append(float(run.output) if program.endswith(_LEAVE) else run.cpu_seconds)
    rows = []
    for case, *compared, empty in ROWS:
        ours, theirs = (less(seconds[name], seconds[empty]) for name in compared)
        rows.append([case, milliseconds(ours), milliseconds(theirs), ratio(ours, theirs)])
    print_table(("Case", "Ours, ms", "The bare SDK, ms", "Ratio"), rows)
