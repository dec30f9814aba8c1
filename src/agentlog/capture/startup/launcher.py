"""Start-up under `opentelemetry-instrument` and `agentlog run`, and how it reaches child processes."""

from __future__ import annotations

import importlib
import os
import re
import sys
import traceback
from collections.abc import Iterator, Mapping

from agentlog import settings
from agentlog.capture.startup import otel_setup
from agentlog.startup_hook import agentlog_standby

HOOK_FOLDER = os.path.dirname(os.path.abspath(agentlog_standby.__file__))
OTEL_HOOK = os.path.join("opentelemetry", "instrumentation", "auto_instrumentation")

# These instrumentors make no spans by themselves, and nearly every script imports their modules.
_STDLIB_TARGETS = {"asyncio": "", "logging": "", "threading": "", "urllib": "urllib.request"}
_REQUIREMENT = re.compile(r"[\w.-]+(?=.*extra == .instruments)")


def load_other_instrumentations() -> None:
    # `initialize` moves OpenTelemetry's hook to the front of PYTHONPATH, so that is put back too.
    path = os.environ.get("PYTHONPATH")
    unasked = {} if OTEL_HOOK in (path or "") else dict.fromkeys(_unnamed_exporters(os.environ), "none")
    with otel_setup.guarded(), otel_setup.variables({"PYTHONPATH": path, **unasked}):
        from opentelemetry.instrumentation.auto_instrumentation import initialize

        initialize()


def _unnamed_exporters(environ: Mapping[str, str]) -> Iterator[str]:
    """A distro would set these variables to OTLP, and send to its default port."""
    for signal in ("TRACES", "METRICS", "LOGS"):
        exporter = f"OTEL_{signal}_EXPORTER"
        naming = (exporter, f"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")
        if not any(environ.get(name, "").strip() for name in naming):
            yield exporter


def environment_with_hook(environ: Mapping[str, str], *after: str) -> dict[str, str]:
    """The variables that put our hook in every Python that inherits them."""
    given = environ["PYTHONPATH"].split(os.pathsep) if environ.get("PYTHONPATH") else []
    return {
        "PYTHONPATH": os.pathsep.join(dict.fromkeys((HOOK_FOLDER, *after, *given))),
        agentlog_standby.OTHER_LIBRARIES_VARIABLE: ",".join(sorted(set(_instrumented_by_others(environ)))),
    }


def replace_otel_hook() -> None:
    """OpenTelemetry's hook hides the program's `sitecustomize`, is slow, and fails in other virtualenvs."""
    folder = os.path.dirname(getattr(sys.modules.get("sitecustomize"), "__file__", None) or "")
    if not folder.endswith(OTEL_HOOK):
        return
    # Its folder stays on the path, behind ours, or the launcher would put it back in front.
    os.environ.update(environment_with_hook(os.environ, folder))
    sys.path[:] = [each for each in sys.path if each not in (folder, HOOK_FOLDER)]
    launchers = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except Exception as error:
        if not isinstance(error, ImportError) or error.name != "sitecustomize":
            print("Error in sitecustomize:", *traceback.format_exception_only(error), end="", file=sys.stderr)
    finally:
        sys.modules.setdefault("sitecustomize", launchers)


def _instrumented_by_others(environ: Mapping[str, str]) -> Iterator[str]:
    """Likely module names: an instrumentor declares only its own name and the distributions that it needs."""
    from importlib.metadata import entry_points

    disabled = settings.read(environ).disabled_instrumentors
    for entry in entry_points(group="opentelemetry_instrumentor"):
        if entry.name in disabled or "*" in disabled:
            continue
        required = filter(None, map(_REQUIREMENT.match, (entry.dist and entry.dist.requires) or ()))
        for name in (entry.name, *(match[0] for match in required)):
            words = re.split(r"[-_.]", name.lower())
            yield from filter(None, (_STDLIB_TARGETS.get(each, each) for each in (words[0], "_".join(words))))
