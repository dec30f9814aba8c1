"""The command, folder and variables that a replayed program gets."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from agentlog import checkouts, settings
from agentlog.capture import switch
from agentlog.capture.startup import conditions
from agentlog.journal.recording import Recording
from agentlog.journal.records import Conditions
from agentlog.replay import harmless_commands
from agentlog.replay.call_index import MARKER
from agentlog.replay.placement import Placement
from agentlog.replay.script import ModelEntry, Plan, Refusal, Script
from agentlog.replay.shared_state import Divergence, SharedState
from agentlog.values import restore
from agentlog.wire.formats import FORMATS, format_named
from agentlog.wire.loose import mapping, string

PLACEHOLDER = "agentlog-replay-placeholder-0"
GIVE_COMMAND = "give the command after --"
LANGSMITH_SWITCHES = ("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2")
NEEDED_INSTRUMENTORS = (
    "*",
    *(f"agentlog_{name}" for name in ("http", "openai", "anthropic", "litellm", "tools", "runtime")),
)
_SERVICES = [service for form in FORMATS.values() for service in form.services]


def recorded_command(recording: Recording, place: Placement) -> tuple[list[str], Path]:
    """The command and its folder, in this checkout. Refuses one that cannot be trusted, or that is gone."""
    info = recording.session.info
    if info.fork is not None and not info.fork.continued:
        raise Refusal(f"{info.id} is a single resent call, not a program; replay {info.fork.session} instead")
    if place.is_foreign:
        raise Refusal(
            f"{info.id} was recorded elsewhere, so its command is not run automatically; {GIVE_COMMAND}"
        )
    outer = mapping(next(iter(recording.facts("started by")), None))
    command = list(map(string, outer.get("command") or info.command))
    cwd = string(outer.get("cwd")) or info.cwd or ""
    if MARKER.search(" ".join([*command, cwd])):
        raise Refusal(f"a word of the recorded command was redacted; {GIVE_COMMAND}")
    command, cwd = list(map(place.word, command)), cwd and str(place.folder(cwd))
    if not os.path.isdir(cwd):
        raise Refusal(f"the program's folder {cwd} is missing; {GIVE_COMMAND}")
    if not outer and (len(command) < 2 or command[1] == "-"):
        raise Refusal(f"the program was typed or piped into Python, and is not on record; {GIVE_COMMAND}")
    command = _with_present_python(command, Path(cwd))
    require_program(command, Path(cwd))
    return command, Path(cwd)


def _with_present_python(command: list[str], cwd: Path) -> list[str]:
    """An environment that is gone, such as one of `uv run --with`, gives way to agentlog's own."""
    gone = os.path.dirname(command[0])
    if not gone or (cwd / command[0]).exists():
        return command

    def present(word: str) -> str:
        if os.path.dirname(word) != gone:
            return word
        own = Path(sys.executable).with_name(os.path.basename(word))
        return sys.executable if harmless_commands.is_python(word) else str(own) if own.exists() else word

    return list(map(present, command))


@contextlib.contextmanager
def standard_input(plan: Plan) -> Iterator[IO[bytes] | None]:
    """None leaves the program the replay's own."""
    if (given := plan.script.stdin) is None or given.kept == "opaque":
        yield None
        return
    with tempfile.TemporaryFile() as file:
        data = restore(given.data)
        file.write(data if isinstance(data, bytes) else str(data).encode())
        file.seek(0)
        yield file


def require_program(command: Sequence[str], cwd: Path) -> None:
    if not shutil.which(cwd / command[0] if os.sep in command[0] else command[0]):
        raise Refusal(f"the program {command[0]} is missing; {GIVE_COMMAND}")
    if os.path.basename(command[0]).startswith("python") and not {"-m", "-c"} & set(command[1:3]):
        script = next((word for word in command[1:] if not word.startswith("-")), "")
        if (script.endswith(".py") or script == "".join(command[1:2])) and not (cwd / script).exists():
            raise Refusal(f"the program {script} is missing from {cwd}")


def variables(plan: Plan, shared: SharedState, cwd: Path, blocking_server: str) -> dict[str, str | None]:
    script = plan.script
    recorded = script.conditions or Conditions(variables=[*filter(os.getenv, conditions.ADDRESS_VARIABLES)])
    disabled = [
        name for name in settings.current().disabled_instrumentors if name not in NEEDED_INSTRUMENTORS
    ]
    project, named = checkouts.project_of(cwd), (os.path.normpath(cwd / each) for each in recorded.path)
    path = [*plan.python_path, *(each for each in named if Path(each).is_relative_to(project))]
    found: dict[str, str | None] = {
        switch.REPLAY_VARIABLE: str(shared.folder),
        "AGENTLOG": None,
        "AGENTLOG_VALUES": None,
        "AGENTLOG_TOOLS": ",".join(script.tool_patterns),
        "AGENTLOG_REDACT": ",".join(dict.fromkeys((*recorded.redact, *settings.current().redact))),
        "OTEL_SDK_DISABLED": None,
        "OTEL_PYTHON_DISABLED_INSTRUMENTATIONS": ",".join(disabled),
        "PYTHONPATH": os.pathsep.join(filter(None, (*path, os.environ.get("PYTHONPATH")))),
        "PWD": str(cwd),
        "PYTEST_DEBUG_TEMPROOT": str(shared.folder),  # There, `tmp_path` needs no scratch copy.
    }
    if plan.may_go_live:
        return found
    found |= _placeholder_keys(script, recorded)
    for name in conditions.ADDRESS_VARIABLES:
        found[name] = blocking_server + _usual_path(name) if name in recorded.variables else None
    if not plan.allow_effects:
        found |= {name: "false" for name in LANGSMITH_SWITCHES if os.environ.get(name)}
    found["OPENAI_AGENTS_DISABLE_TRACING"] = "1"  # Its upload would go out with the placeholder.
    return found


def _placeholder_keys(script: Script, recorded: Conditions) -> dict[str, str]:
    """A live tool may need a key of its own, but nothing needs a model's."""
    names = [name for name in recorded.variables if conditions.KEY_VARIABLE.fullmatch(name)]
    used = {format_named(each.format) for each in script.calls if isinstance(each, ModelEntry)}
    # Spans do not say which API was called, and a client may refuse to start with no key.
    for form in FORMATS.values() if script.is_from_spans else used:
        for service in form.services[:1]:
            if service.default and not any(key in names or os.environ.get(key) for key in service.keys):
                names.append(next(iter(service.keys)))
    # The keys of the other services open more than models, such as a search.
    for_models = [key for service in _SERVICES if service.route for key in service.keys]
    return dict.fromkeys(
        [*(name for name in names if not os.environ.get(name)), *filter(os.getenv, for_models)], PLACEHOLDER
    )


def _usual_path(variable: str) -> str:
    """What the address in this variable ends with."""
    return next((urlsplit(each.default or "").path for each in _SERVICES if variable in each.bases), "")


@contextlib.contextmanager
def blocking_server(shared: SharedState) -> Iterator[str]:
    """An address for the model's, where only a process that agentlog is not in can arrive."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            reason = "a request reached the model's address from code that agentlog does not trace"
            shared.stop(Divergence(reason=reason))
            self.send_error(400, "agentlog replay calls no model")

        do_GET = do_POST

        def log_message(self, *_: object, **__: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
