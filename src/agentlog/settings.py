"""The AGENTLOG_* variables, read at start-up into one frozen object. Later, they can only get stricter."""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from agentlog import checkouts, otel_variables
from agentlog.content_switches import CAPTURE_CONTENT as CAPTURE_CONTENT
from agentlog.content_switches import hidden_by_variables
from agentlog.env_flags import parse_switch, unquoted
from agentlog.originals import os
from agentlog.paths import Path

STORE_NAME = ".agentlog"
DEFAULT_MAX_TOKENS = 4000
MIN_TOKENS = 200
DEFAULT_MAX_MB = 1024
NO_CAP_BYTES = 10**15
SHAPES_FACT = "shapes only"

_TOKEN_UNITS = {"": 1, "k": 1000}
_SIZE_UNITS = {"": 10**6} | {
    letter + suffix: (1024 if "i" in suffix else 1000) ** power
    for power, letter in enumerate("kmgt", start=1)
    for suffix in ("", "b", "i", "ib")
}
# A point before exactly three digits may be a thousands separator, so "1.024" does not match.
_QUANTITY = re.compile(r"\+?(\d{1,3}(?:[,_ ]\d{3}){1,4}|\d{1,15}(?:\.\d{1,2})?)\s*([a-z]*)")

_STRICTER: dict[str, Callable[[Any, Any], Any]] = {
    "shapes_only": operator.or_,
    "redact": lambda old, new: tuple(dict.fromkeys((*old, *new))),
    "content_on_spans": operator.and_,
    "withheld": operator.or_,
}
"""For each privacy setting, the stricter of two values."""
_tightened: list[Settings] = []
_chosen_store: list[Path] = []


@dataclass(frozen=True, slots=True)
class Settings:
    store: Path
    max_tokens: int
    max_bytes: int
    tools: tuple[str, ...]
    redact: tuple[str, ...]
    shapes_only: bool
    strict: bool
    content_on_spans: bool
    withheld: frozenset[str]
    """What stays off spans altogether, such as inputs."""
    disabled_instrumentors: tuple[str, ...]
    fix_model: str
    problems: tuple[str, ...]
    """One line for each setting that could not be used."""
    token: str = field(default="", repr=False)
    """The dashboard's; empty for a new one at each start."""


@functools.cache
def current() -> Settings:
    found = _tightened[-1] if _tightened else read(os.environ)
    return replace(found, store=_chosen_store[0]) if _chosen_store else found


def use_store(store: Path | None) -> None:
    """For a command that has found its runs in another store. None goes back to the usual one."""
    _chosen_store[:] = [Path(store)] if store else []
    current.cache_clear()


def is_store_named(environ: Mapping[str, str]) -> bool:
    return bool(_text(environ, "AGENTLOG_DIR"))


def tighten(variable: str) -> list[str]:
    """Adopts what is stricter now that `variable` is set. If anything is, returns its problems."""
    old, new = current(), read(os.environ)
    merged = {name: pick(getattr(old, name), getattr(new, name)) for name, pick in _STRICTER.items()}
    if (stricter := replace(old, **merged)) == old:
        return []
    _tightened[:] = [stricter]
    current.cache_clear()
    return [problem for problem in new.problems if problem.startswith(f"{variable}=")]


def read(environ: Mapping[str, str]) -> Settings:
    problems: list[str] = []

    text = functools.partial(_text, environ)

    def word(name: str) -> str:
        return unquoted(environ.get(name, ""))

    def token_budget(name: str) -> int:
        value = _quantity(word(name), _TOKEN_UNITS) if word(name) else DEFAULT_MAX_TOKENS
        if value is None:
            problems.append(f"{name}={word(name)!r} is not a whole number; using {DEFAULT_MAX_TOKENS}")
            return DEFAULT_MAX_TOKENS
        if value < MIN_TOKENS:
            problems.append(f"{name}={word(name)!r} is below the minimum; using {MIN_TOKENS}")
        return max(value, MIN_TOKENS)

    def cap(name: str) -> int:
        value = _quantity(word(name) or str(DEFAULT_MAX_MB), _SIZE_UNITS)
        if value is None or value < _SIZE_UNITS["mb"]:
            # Not the default: whoever set this may have meant more, and what is deleted is gone.
            problems.append(f"{name}={word(name)!r} is not a size from 1 MB up; deleting nothing")
            return NO_CAP_BYTES
        return min(value, NO_CAP_BYTES)

    def switch(name: str) -> bool:
        value = parse_switch(text(name))
        if value is None and text(name):
            problems.append(f"{name}={text(name)!r} is neither true nor false; ignoring it")
        return bool(value)

    switch("AGENTLOG")
    values = word("AGENTLOG_VALUES").lower() or "full"
    if values not in ("full", "shapes"):
        # Whoever set this wanted less recorded, so a typo must not record everything.
        problems.append(f"AGENTLOG_VALUES={values!r} is neither full nor shapes; using shapes")
    wants_content = word(CAPTURE_CONTENT).lower() in ("true", "span_only", "span_and_event")
    token = text("AGENTLOG_TOKEN")
    if not (token.isascii() and token.isprintable()):
        problems.append("AGENTLOG_TOKEN is not printable ASCII, so no header can carry it; using a new token")
        token = ""
    for name, reason in otel_variables.unusable(environ).items():
        problems.append(f"{name}={environ[name]!r} {reason}; ignoring it")
    return Settings(
        store=Path(os.path.abspath(os.path.expanduser(text("AGENTLOG_DIR")) or _default_store())),
        max_tokens=token_budget("AGENTLOG_MAX_TOKENS"),
        max_bytes=cap("AGENTLOG_MAX_MB"),
        tools=_words(word("AGENTLOG_TOOLS")),
        redact=_names_to_redact(word("AGENTLOG_REDACT")),
        shapes_only=values != "full",
        strict=switch("AGENTLOG_STRICT"),
        content_on_spans=wants_content and values == "full",
        withheld=hidden_by_variables(environ),
        disabled_instrumentors=_words(word("OTEL_PYTHON_DISABLED_INSTRUMENTATIONS")),
        fix_model=text("AGENTLOG_FIX_MODEL"),
        problems=tuple(problems),
        token=token,
    )


def _text(environ: Mapping[str, str], name: str) -> str:
    return environ.get(name, "").strip().strip("\"'").strip()


def _default_store() -> Path:
    """The nearest one within the project. A new one goes at its top, unless that is read-only."""
    here = Path(os.getcwd())
    project = checkouts.project_of(here)
    upwards = (each / STORE_NAME for each in (here, *here.parents) if each.is_relative_to(project))
    existing = (each for each in upwards if os.access(each, os.F_OK if each.parent == here else os.W_OK))
    is_free = os.access(project, os.W_OK) and not os.access(project / STORE_NAME, os.F_OK)
    return next(existing, (project if is_free else here) / STORE_NAME)


def _quantity(text: str, units: Mapping[str, int]) -> int | None:
    found = _QUANTITY.fullmatch(text.lower())
    if found is None or found[2] not in units:
        return None
    return round(float(re.sub("[,_ ]", "", found[1])) * units[found[2]])


def _items(text: str) -> list[str]:
    """Those of a list with any usual separator but the space, which may be written as in JSON or Python."""
    if text[:1] + text[-1:] in ("[]", "()", "{}"):
        text = text[1:-1]
    return list(filter(None, map(unquoted, re.split(r"[,;|\n]", text))))


def _words(text: str) -> tuple[str, ...]:
    items = _items(re.sub(r" *: *", ":", text))
    return tuple(filter(None, (unquoted(word) for item in items for word in item.split())))


def _names_to_redact(text: str) -> tuple[str, ...]:
    """With a space, "ssn iban" is two names and "home address" is one, so both readings count."""
    return tuple(dict.fromkeys((*_words(text.replace(":", ",")), *_items(text.replace(":", ",")))))
