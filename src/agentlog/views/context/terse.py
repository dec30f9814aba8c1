"""Lines for a budget that is too small for the run: bare values, and nothing that other lines show."""

from __future__ import annotations

import re
from typing import Any

from agentlog.analysis.errors import leading_frame
from agentlog.analysis.frame_values import FrameValues
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.short_text import compact
from agentlog.views.context.line import Line
from agentlog.views.context.step_lines import bare

_IMPLIED = ("success", "asked_by", "inferred")
_USAGE = ("tokens_in", "tokens_out")
_OF_FRAMES = ("code", "locals", "locals_left_out", "raised_locals", "callers", "while_handling", "origin")
_OF_A_FRAMEWORK = ("framework", "kind")


def without_usage(line: Line) -> Line:
    """A call's token counts are evidence only where its reply ended oddly."""
    return {key: item for key, item in line.items() if key not in _USAGE or "finish" in line}


def terse(line: Line) -> Line:
    short: Line = {}
    for key, item in line.items():
        if key == "args":
            short["given"] = {name: each if name == "…" else bare(each) for name, each in item.items()}
        elif key in ("result", "out"):
            short["gave"] = bare(item)
        elif key == "tool_calls":
            short["asked_for"] = [{call["name"]: bare(call["args"])} for call in item]
        elif kept := _what_is_news(key, item):
            short[key] = kept
    return short


def _what_is_news(key: str, item: Any) -> Any:
    if key == "fields":
        return {name: each for name, each in item.items() if name not in _OF_A_FRAMEWORK}
    if key == "origin":
        return [link for link in item if link["by"] != "request"]
    return None if key in _IMPLIED else item


def terse_error(line: Line) -> Line:
    """The program's own frames stay. Where a library raised or wrapped the error tells little."""
    short = {key: item for key, item in line.items() if key not in ("raised_at", "callers")}
    if "err_msg" in line and line.get("code", "").startswith(f'raise {line["err"]}(f"'):
        del short["code"]  # It only words the message.
    for key in (key for key in ("cause", "while_handling") if key in line):
        is_bare = line[key].keys() <= {"err", "at", "locals_left_out"}
        short[key] = {"err": line[key]["err"]} if is_bare else _without_count(terse_error(line[key]))
    callers = line.get("callers", [])
    telling = [frame for frame in callers if "locals" in frame]
    if callers and callers[0] not in telling and _is_worth_its_line(callers[0], line):
        telling.insert(0, callers[0])
    if telling:
        short["callers"] = list(map(_without_count, telling))
    return short


def without_values(line: Line) -> Line:
    """An error's line with only what happened, where and how often."""
    return {key: item for key, item in line.items() if key not in _OF_FRAMES}


def without_arguments(line: Line, call: str) -> Line:
    """An error's line, less the locals that the line of its failed `call` has as arguments."""
    held = line.get("locals", {})
    new = {name: value for name, value in held.items() if compact({name: value})[1:-1] not in call}
    return {key: new if key == "locals" else item for key, item in line.items() if new or key != "locals"}


def is_told_by(call: Step, error: Error, error_line: str) -> bool:
    """The error's line names the tool and shows all its arguments, so the call's own adds nothing."""
    frame = leading_frame(error)
    if call.tag != "tool" or frame is None or frame.function != call.name or any(call.printed.values()):
        return False
    values = FrameValues(error)
    held = values.others(frame) | values.on_line(frame)
    return all(held.get(name) == value and f'"{name}":{{' in error_line for name, value in call.args.items())


def _is_worth_its_line(caller: Line, line: Line) -> bool:
    """It is in another file, or shows which arguments the function was given."""
    function = re.escape(re.split(r"[ .]", str(line.get("at")))[-1])
    return _file(caller) != _file(line) or bool(re.search(rf"\b{function}\([^)]", caller.get("code", "")))


def _file(frame: Line) -> str:
    return str(frame.get("at")).partition(":")[0]


def _without_count(frame: Line) -> Line:
    return {key: item for key, item in frame.items() if key != "locals_left_out"}
