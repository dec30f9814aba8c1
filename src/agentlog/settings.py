"""The AGENTLOG_* variables, read once into one frozen object."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from agentlog.truth import parse_switch

DEFAULT_MAX_TOKENS = 4000
MIN_TOKENS = 200
DEFAULT_MAX_MB = 1024
CAPTURE_CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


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
    disabled_instrumentors: tuple[str, ...]
    fix_model: str
    problems: tuple[str, ...]
    """One line for each setting that could not be used."""
    token: str = field(default="", repr=False)
    """The dashboard's; empty for a new one at each start."""


@functools.cache
def current() -> Settings:
    return read(os.environ)


def read(environ: Mapping[str, str]) -> Settings:
    problems: list[str] = []

    def text(name: str) -> str:
        # Env files and Windows shells leave spaces and quotes in the value.
        return environ.get(name, "").strip().strip("\"'").strip()

    def names(name: str) -> tuple[str, ...]:
        return tuple(filter(None, (item.strip() for item in text(name).split(","))))

    def number(name: str, default: int, least: int) -> int:
        given = text(name)
        try:
            value = int(given or default)
        except ValueError:
            problems.append(f"{name}={given!r} is not a whole number; using {default}")
            return default
        if value < least:
            problems.append(f"{name}={given!r} is below the minimum; using {least}")
        return max(value, least)

    def switch(name: str) -> bool:
        value = parse_switch(text(name))
        if value is None and text(name):
            problems.append(f"{name}={text(name)!r} is neither true nor false; ignoring it")
        return bool(value)

    switch("AGENTLOG")
    values = text("AGENTLOG_VALUES").lower() or "full"
    if values not in ("full", "shapes"):
        # Whoever set this wanted less recorded, so a typo must not record everything.
        problems.append(f"AGENTLOG_VALUES={values!r} is neither full nor shapes; using shapes")
    wants_content = text(CAPTURE_CONTENT).lower() in ("true", "span_only", "span_and_event")
    token = text("AGENTLOG_TOKEN")
    if not (token.isascii() and token.isprintable()):
        problems.append("AGENTLOG_TOKEN is not printable ASCII, so no header can carry it; using a new token")
        token = ""
    return Settings(
        store=Path(os.path.abspath(os.path.expanduser(text("AGENTLOG_DIR") or ".agentlog"))),
        max_tokens=number("AGENTLOG_MAX_TOKENS", DEFAULT_MAX_TOKENS, MIN_TOKENS),
        max_bytes=number("AGENTLOG_MAX_MB", DEFAULT_MAX_MB, 1) * 1_000_000,
        tools=names("AGENTLOG_TOOLS"),
        redact=names("AGENTLOG_REDACT"),
        shapes_only=values != "full",
        strict=switch("AGENTLOG_STRICT"),
        content_on_spans=wants_content and values == "full",
        disabled_instrumentors=names("OTEL_PYTHON_DISABLED_INSTRUMENTATIONS"),
        fix_model=text("AGENTLOG_FIX_MODEL"),
        problems=tuple(problems),
        token=token,
    )
