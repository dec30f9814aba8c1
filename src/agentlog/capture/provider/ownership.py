"""Who set the global tracer provider, and for whom.

A library may set one because the user asked for a backend, or to report its own use to its vendor. The second
kind must get nothing of ours. We tell them apart by what the provider holds, and by who was running.
"""

from __future__ import annotations

import contextlib
import gc
import re
import sys
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from opentelemetry.sdk.trace import TracerProvider

from agentlog import attributes as names
from agentlog.capture.sources import is_ours, locate
from agentlog.originals import open, os
from agentlog.values import is_secret_name
from agentlog.values.kinds import fields, kind_of

NOTICE = "tracer provider: "

_LEADS_TO_EXPORTER = re.compile("processor|exporter|client|transport|session|header|endpoint|store")
_USAGE_WORDS = re.compile("telemetry|analytics|usage|stats")
_LOCAL_BACKEND = re.compile(r"(localhost|127\.0\.0\.1):(4317|4318|6006)|")
_SERVICE_VARIABLES = ("OTEL_SERVICE_NAME", "OTEL_RESOURCE_ATTRIBUTES")
_LAUNCHER = "opentelemetry.instrumentation.auto_instrumentation"
_MAX_PARTS = 500
_MAX_SOURCE_BYTES = 20_000_000


class Owner(NamedTuple):
    library: str
    is_vendor: bool

    def notice(self) -> str:
        if self.is_vendor:
            return f"{NOTICE}{self.library} set it for its own telemetry, so it gets no span from agentlog"
        return f"{NOTICE}{self.library} set it, and its exporters get agentlog's spans"


class _Contents(NamedTuple):
    libraries: list[str]
    """Those that define its classes."""
    addresses: list[str]
    has_credentials: bool


def owner_of(provider: TracerProvider, setter: FrameType | None) -> Owner | None:
    """None if the program set it. `setter` is the running frame, if the provider is being set just now."""
    library, how = _caller(setter) if setter else (None, "unknown")
    if how == "program":
        return None
    if how == "launcher":
        return Owner(library or "OpenTelemetry's launcher", False)
    contents = _contents(provider)
    service = str(provider.resource.attributes.get(names.SERVICE_NAME, ""))
    holders = [library] if library else list(_holders(provider))
    libraries = list(dict.fromkeys(filter(None, (library, *contents.libraries, *holders))))
    if not _goes_where_the_user_said(contents.addresses):
        is_unasked = how == "import" and bool(contents.addresses) and not contents.has_credentials
        for each in [library] if library else dict.fromkeys((*libraries, *_named_in(service))):
            if _reports_on_itself(each, service, contents) or (is_unasked and not _is_the_program(each)):
                return Owner(each, True)
    # The program may have made it, and handed it to the library that holds it.
    is_programs = None in holders and not _library(kind_of(provider).path.partition(":")[0])
    if not libraries or is_programs or _is_the_program(libraries[0]):
        return None
    return Owner(libraries[0], False)


def _caller(frame: FrameType | None) -> tuple[str | None, str]:
    """The innermost library on the stack, and why it runs: "import", "call", "launcher" or "program"."""
    library = None
    while frame is not None:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(_LAUNCHER):
            return library, "launcher"
        if not is_ours(frame):
            if locate(frame.f_code.co_filename)[1]:
                return library, "call" if library else "program"
            library = library or _library(module)
            if library and frame.f_code.co_name == "<module>":
                return library, "import"
        frame = frame.f_back
    return library, "call"


def _library(module: str) -> str | None:
    """The installed package that a module belongs to."""
    package, file = module.partition(".")[0], _file_of(module)
    if package in (*sys.stdlib_module_names, "__main__") or package.startswith(("opentelemetry", "agentlog")):
        return None
    return package if file and not locate(file)[1] else None


def _file_of(module: str) -> str:
    file = fields(sys.modules.get(module)).get("__file__")
    return file if type(file) is str else ""


def _is_own(module: str) -> bool:
    return bool(file := _file_of(module)) and locate(file)[1] and not module.startswith("agentlog")


def _contents(provider: TracerProvider) -> _Contents:
    """Follows fields by what their names contain, since the exact names are private and change."""
    libraries, addresses, has_credentials = [], [], False
    parts: list[Any] = [provider]
    for part in parts:
        kind = kind_of(part)
        if kind.cls is str:
            addresses += [part] * part.startswith(("http://", "https://"))
        elif len(parts) > _MAX_PARTS:
            continue
        elif kind.family == "dict":
            has_credentials |= any(type(key) is str and is_secret_name(key) for key in list(dict.keys(part)))
        elif kind.cls in (tuple, list):
            has_credentials |= len(part) == 2 and type(part[0]) is str and is_secret_name(part[0])
            parts += part[:_MAX_PARTS]
        else:
            if kind.name.endswith(("Provider", "Processor", "Exporter")):
                libraries.append(_library(kind.path.partition(":")[0]))
            for name, held in fields(part).items():
                if name.endswith("endpoint") and type(held) is str:
                    addresses.append(held if "://" in held else f"//{held}")
                elif _LEADS_TO_EXPORTER.search(name):
                    parts.append(held)
    return _Contents(list(filter(None, libraries)), addresses, has_credentials)


def _holders(provider: TracerProvider) -> Iterator[str | None]:
    """The libraries that keep it in a module or an object, and None if the program does."""
    holders = gc.get_referrers(provider)
    namespaces = [each for each in holders if type(each) is dict and "__name__" not in each]
    for holder in (*holders, *(gc.get_referrers(*namespaces) if namespaces else ())):
        module = holder.get("__name__") if type(holder) is dict else kind_of(holder).path.partition(":")[0]
        if type(module) is str and (_library(module) or _is_own(module)):
            yield _library(module)


def _named_in(service: str) -> Iterator[str]:
    words = re.findall(r"[a-z0-9]+", service.lower())
    candidates = {"_".join(words[:end]) for end in range(len(words) + 1)} | set(words)
    return filter(None, map(_library, sorted(candidates)))


def _goes_where_the_user_said(addresses: list[str]) -> bool:
    variables = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    named = {_host(os.environ.get(name, "").strip()) for name in variables}
    return bool(addresses) and all(_host(address) in named for address in addresses)


def _host(address: str) -> str:
    return urlsplit("//" + address.rpartition("//")[2]).netloc


def _reports_on_itself(library: str, service: str, contents: _Contents) -> bool:
    """Its source, and not the program's, names the service or a destination that takes no key."""
    says_usage = bool(_USAGE_WORDS.search(service.lower()))
    if _is_the_program(library) and not says_usage:
        return False
    clues = []
    is_named_by_user = any(service in os.environ.get(name, "") for name in _SERVICE_VARIABLES)
    if (says_usage or _letters(library) in _letters(service)) and not is_named_by_user:
        clues.append(f'"{service}"')
    if not contents.has_credentials:
        clues += [host for host in map(_host, contents.addresses) if not _LOCAL_BACKEND.fullmatch(host)]
    if not clues:
        return False
    modules = list(sys.modules.copy())
    theirs = _found_in(clues, (name for name in modules if name.partition(".")[0] == library))
    return bool(theirs) and not _found_in(clues, filter(_is_own, modules)) >= theirs


def _letters(text: str) -> str:
    return re.sub("[^a-z0-9]", "", text.lower())


def _is_the_program(package: str) -> bool:
    """A program may itself be installed, and be started by its name."""
    words = (re.split(r"[.:]", os.path.basename(word))[0] for word in sys.orig_argv[1:])
    return _letters(package) in map(_letters, words)


def _found_in(clues: list[str], modules: Iterable[str]) -> set[str]:
    found: set[str] = set()
    room = _MAX_SOURCE_BYTES
    for module in modules:
        with contextlib.suppress(OSError), open(_file_of(module), encoding="utf-8", errors="replace") as file:
            source = file.read(room).replace("'", '"')
            room -= len(source)
            found.update(clue for clue in clues if clue in source)
    return found
