"""Runs a program once under each tool, in a folder that keeps what the tool wrote."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from agentlog.journal import reader, store
from agentlog.journal.recording import Recording
from benchmarks.evidence.cases import PROGRAMS, Case
from tests.model_server import ModelServer

PEERS = Path(__file__).parent / "peers"
PEER_TOOLS = ("nothing", "sentry", "logfire")
_SETTINGS = ("AGENTLOG", "OTEL_", "SENTRY_", "LOGFIRE_", "OPENAI_", "ANTHROPIC_", "LANGSMITH_", "LANGCHAIN_")


def record(name: str, case: Case, tool: str, folder: Path) -> None:
    """A folder that holds a finished run is left as it is."""
    if (folder / "stderr.txt").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for file in ("chores.py", f"{name}.py"):
        shutil.copy(PROGRAMS / file, folder)
    if tool != "agentlog":
        shutil.copy(PEERS / f"with_{tool}.py", folder / "agentlog.py")
    done = python([f"{name}.py"], case, folder, AGENTLOG=str(tool == "agentlog"))
    (folder / "stderr.txt").write_text(done.stderr)


def python(
    arguments: list[str], case: Case, folder: Path, **variables: str
) -> subprocess.CompletedProcess[str]:
    with ModelServer(*case.turns) as model:
        variables |= model.environment | {"SENTRY_DSN": model.url.replace("//", "//key@") + "/1"}
        variables["LANGSMITH_ENDPOINT"] = model.url
        variables["NO_CHORES"] = "" if case.has_chores else "1"
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=clean_environment() | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )


def clean_environment() -> dict[str, str]:
    """Without the caller's settings and keys. The Agents SDK would send its traces to OpenAI."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_SETTINGS)}
    # Or every program that uses pydantic would load Logfire.
    return inherited | {"OPENAI_AGENTS_DISABLE_TRACING": "1", "PYDANTIC_DISABLE_PLUGINS": "__all__"}


def recording_in(folder: Path) -> Recording:
    return reader.read(store.launches(folder / ".agentlog")[0])
