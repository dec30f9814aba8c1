"""What each peer wrote, as records with everything removed that cannot help: ids, times, hosts, versions."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_FOLDERS = re.compile(r"(?<=File \")[^\"]*/")
_CARETS = re.compile(r"(?m)^[ |]*[~^]+\n")
_WRAPPER_FRAME = re.compile(
    r'(?m)^[ |]*File "[^"]*/(?:agentlog\.py|logfire/_internal/[^"]*|contextlib\.py)".*\n.*\n'
)
_NOT_DATA = re.compile(r"<(?:module|function|class) ")
_SPAN_CLUTTER = re.compile(
    r"(?:code|langsmith|logfire|sentry|serialized|thread|process|server|gen_ai\.(?:usage|provider|operation))\."
    r"|gen_ai\.(?:system|response\.(?:id|model|streaming)|request\.model)$|async$|request_data$"
)


@dataclass(frozen=True, slots=True)
class Record:
    name: str
    text: str
    is_error: bool = False
    by_langsmith: bool = False


@dataclass(frozen=True, slots=True)
class Output:
    raw: str
    records: list[Record]
    """Oldest first."""


def traceback_in(runs: Callable[[str], Path]) -> Output:
    raw = (runs("nothing") / "stderr.txt").read_text()
    return Output(raw, [Record("", _tidy_traceback(raw), is_error=True)])


def sentry_event_in(runs: Callable[[str], Path]) -> Output:
    """The last event, which is the crash where there was one."""
    events = [item for item in _lines(runs("sentry") / "sentry.jsonl") if item["type"] == "event"][-1:]
    return Output("".join(map(_compact, events)), [_sentry_event(item["payload"]) for item in events])


def sentry_all_in(runs: Callable[[str], Path]) -> Output:
    items = _lines(runs("sentry") / "sentry.jsonl")
    spans = [span for item in items if item["type"] == "span" for span in item["payload"]["items"]]
    spans.sort(key=lambda span: span["end_timestamp"])
    records = [
        _span(span["name"], {key: typed["value"] for key, typed in span["attributes"].items()})
        for span in spans
    ]
    records += [_sentry_event(item["payload"]) for item in items if item["type"] == "event"]
    return Output("\n".join(map(_compact, items)), records)


def logfire_in(runs: Callable[[str], Path]) -> Output:
    spans = _lines(runs("logfire") / "logfire.jsonl")
    # OTLP sends the resource once for a batch, and not with each span.
    raw = "\n".join(_compact({key: span[key] for key in span if key != "resource"}) for span in spans)
    return Output(raw, list(map(_logfire_span, spans)))


PEERS = {
    "traceback": traceback_in,
    "Sentry event": sentry_event_in,
    "Sentry events and spans": sentry_all_in,
    "Logfire spans": logfire_in,
}


def _sentry_event(event: dict[str, Any]) -> Record:
    """The innermost frame comes first, since a cut takes from the end."""
    errors = [
        {
            "error": f"{error['type']}: {error['value']}",
            "frames": [
                _sentry_frame(frame)
                for frame in reversed(error.get("stacktrace", {}).get("frames", []))
                if frame.get("in_app") and frame["filename"] != "agentlog.py"
            ],
        }
        for error in event["exception"]["values"]
    ]
    return Record(event["exception"]["values"][-1]["type"], _compact(errors), is_error=True)


def _sentry_frame(frame: dict[str, Any]) -> dict[str, Any]:
    variables = {
        name: value
        for name, value in frame.get("vars", {}).items()
        if not name.startswith("__") and not _NOT_DATA.match(str(value))
    }
    around = [line.strip() for line in (*frame.get("pre_context", ()), *frame.get("post_context", ()))]
    place = {"at": f"{frame['filename']}:{frame['lineno']} {frame['function']}"}
    return place | {
        "code": (frame.get("context_line") or "").strip(),
        "vars": variables,
        "near": " ".join(around),
    }


def _logfire_span(span: dict[str, Any]) -> Record:
    attributes = span["attributes"]
    # Shapes and columns are kept in the schema.
    schema = json.loads(attributes.get("logfire.json_schema", "{}")).get("properties", {})
    shapes = {
        f"{name}.{key}": about[key]
        for name, about in schema.items()
        for key in ("x-shape", "x-columns")
        if key in about
    }
    raised = [event["attributes"] for event in span["events"] if event["name"] == "exception"]
    stacks = {"exception": _tidy_traceback(raised[-1]["exception.stacktrace"])} if raised else {}
    record = _span(attributes["logfire.msg"], shapes | attributes | stacks)
    name = raised[-1]["exception.type"] if raised else record.name
    return Record(name, record.text, is_error=bool(raised), by_langsmith="langsmith.span.kind" in attributes)


def _span(name: str, attributes: dict[str, Any]) -> Record:
    kept = {
        key.rpartition("gen_ai.")[2]: item for key, item in attributes.items() if not _SPAN_CLUTTER.match(key)
    }
    return Record(name, " ".join([name, *(f"{key}:{item}" for key, item in kept.items())]))


def _tidy_traceback(text: str) -> str:
    return _FOLDERS.sub("", _WRAPPER_FRAME.sub("", _CARETS.sub("", text)))


def _lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def _compact(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))
