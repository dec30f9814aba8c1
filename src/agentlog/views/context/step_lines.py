"""One step, session or diff as one line."""

from __future__ import annotations

import os
import shlex
from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from agentlog.analysis import exchanges
from agentlog.analysis.errors import without_boilerplate
from agentlog.analysis.failures import is_an_error_log
from agentlog.journal.recording import SessionLog, Step
from agentlog.journal.records import Frame, Git
from agentlog.short_text import clip, clip_middle, clip_start, compact
from agentlog.values import Descriptor, Value
from agentlog.views.brevity import (
    LEAST_SHARE,
    brief_chat,
    brief_data,
    brief_each,
    brief_value,
    clip_name,
    shares,
)
from agentlog.views.context.line import CELL_ROOM, LEAST_FOR_A_RESULT, USUAL_ROOM, Line
from agentlog.views.context.model_lines import FirstWith, exchange

if TYPE_CHECKING:
    from agentlog.analysis.origins.links import Origin

Row = tuple[int | str, Any, Any]

_JSON_TYPES = ("NoneType", "bool", "int", "float", "str", "list", "dict")
_NAME_KEYS = {"tool": "tool", "llm": "model", "log": "msg", "error": "err"}
_FIELDS_SHOWN_APART = ("object", "how", "block", "inferred", "asked_by", "call_id", "outcome")


def step_line(
    step: Step,
    home: SessionLog,
    room: int = USUAL_ROOM,
    *,
    asked_by: Step | None = None,
    first_with: FirstWith = lambda _text, step, _start: step,
) -> Line:
    """`home` is the session being viewed; a step of another names its own."""
    line: Line = {"tag": step.tag, **reference(step, home)}
    if is_an_error_log(step):
        line["msg"] = clip_middle(without_boilerplate(step.name), 3 * room)  # As an exception's message is.
    elif step.tag != "vars":
        line[_NAME_KEYS.get(step.tag, "name")] = clip_name(step.name, room)
    if step.args:
        line["args"] = brief_each(step.args, room, _brief_state if _is_a_node(step) else brief_value)
    if step.tag == "llm":
        line |= exchange(step, room, first_with)
    line |= _outcome(step, room)
    fields = step.fields
    if asked_by is not None:
        line["asked_by"] = asked_by.number if asked_by.session is step.session else reference(asked_by, home)
    if fields.get("inferred"):
        line["inferred"] = True
    others = {key: item for key, item in fields.items() if key not in _FIELDS_SHOWN_APART}
    if others and room >= USUAL_ROOM // 4 and (room > USUAL_ROOM or others.keys() != {"framework"}):
        line["fields"] = brief_each(others, room // 4, brief_data)
    return line


def step_row(step: Step, home: SessionLog) -> Row:
    """For the line of another step of its job, in far fewer tokens than a line of its own."""
    number = step.number if step.session is home else f"{step.session.info.id}:{step.number}"
    return number, *_given_and_outcome(step)


def _given_and_outcome(step: Step) -> tuple[Any, Any]:
    if step.tag == "llm":
        given: Any = clip_middle("\n".join(exchanges.new_input(step)), CELL_ROOM)
    else:
        given = brief_each(step.args, CELL_ROOM, _bare)
    if step.status != "ok":
        return given, {"err": clip_name(step.failure.error.type, CELL_ROOM) if step.failure else step.status}
    if step.answer is None:
        return given, step.result and _bare(step.result, CELL_ROOM)
    asked = [
        {
            clip_name(str(call.get("name")), CELL_ROOM): brief_data(
                (call.get("args") or {}).get("v"), CELL_ROOM
            )
        }
        for call, _ in zip(step.answer.tool_calls, shares(LEAST_SHARE), strict=False)
    ]
    return given, asked or clip_middle(exchanges.reply_text(step), CELL_ROOM)


def _bare(value: Value, room: int) -> Any:
    return bare(brief_value(value, room))


def bare(d: Descriptor) -> Any:
    """The value itself, where JSON shows its type. The ellipsis in a text says that it was cut."""
    is_json = d.get("t") in _JSON_TYPES and d.keys() <= {"t", "v", "n"} and ("v" in d or d["t"] == "NoneType")
    return d.get("v") if is_json else d


def reference(step: Step, home: SessionLog) -> Line:
    return {"step": step.number} | ({} if step.session is home else {"session": step.session.info.id})


def origin_items(
    origins: Sequence[Origin], home: SessionLog, room: int, frame: Frame | None = None
) -> list[Line]:
    """An origin names its frame, unless that is `frame`, whose locals the line shows."""
    if room <= USUAL_ROOM:
        central = [origin for origin in origins if origin.is_central or origin.by == "changed"] or origins
        origins = [
            one for at, one in enumerate(central) if all(one.step is not other.step for other in central[:at])
        ]
    origins = [one for one in origins if not any(_only_holds(one, other) for other in origins)]
    return [
        {"var": clip_name(origin.var, room), **reference(origin.step, home), "by": origin.by}
        | ({"path": clip_name(origin.path, room)} if origin.path else {})
        | ({"frame": clip_name(origin.frames[0].function, room)} if origin.is_outside(frame) else {})
        for origin, _ in zip(origins, shares(room // 3), strict=False)
    ]


def _only_holds(origin: Origin, other: Origin) -> bool:
    """As `reply` does `reply.choices[0].text`, where both are from one step."""
    is_within = other.var.startswith((f"{origin.var}.", f"{origin.var}["))
    return is_within and origin.step is other.step and origin.by in ("computed", "id")


def session_line(log: SessionLog, room: int) -> Line:
    info = log.info
    command = shlex.join([os.path.basename(info.command[0]), *info.command[1:]]) if info.command else None
    texts = {"parent": info.parent, "agent": info.agent, "task": info.task, "command": command}
    line: Line = {"tag": "session", "session": info.id}
    line |= {key: clip(text, 2 * room) for key, text in texts.items() if text}
    if info.root and info.python:
        line["python"] = clip(info.python, 12)
    if seeds := {fact.value["call"]: fact.value["seed"] for fact in log.facts if fact.name == "seed"}:
        line["seeds"] = brief_data(seeds, 2 * room)
    if log.closed and not info.root:
        endings = {"exit_code": log.closed.exit_code, "signal": log.closed.signal}
        line |= {key: ending for key, ending in endings.items() if ending}
    return line


def diff_line(git: Git, room: int) -> Line:
    kept = [
        line for line in git.diff.splitlines() if not line.startswith(("diff --git ", "index ", "--- a/"))
    ]
    text = "\n".join(kept)
    line: Line = {"tag": "diff", "diff": clip(text, 4 * room)}
    return line | ({"cut": True} if git.diff_cut or line["diff"] != text else {})


def _is_a_node(step: Step) -> bool:
    return step.tag == "span" and "framework" in step.fields


def _brief_state(value: Value, room: int, given: Collection[Value] = ()) -> Descriptor:
    """Each node of a graph holds the whole chat. Its line has the end of it, and what the node added."""
    talk = brief_chat(value, room, given) if given else brief_chat(value, room, most=1)
    return talk if talk and len(compact(value.data)) > USUAL_ROOM else brief_value(value, room)


def _outcome(step: Step, room: int) -> Line:
    line: Line = {}
    end = step.end
    if end is not None:
        values = {"result": end.result, "returned": end.returned}
        if room >= LEAST_FOR_A_RESULT:
            write = partial(_brief_state, given=step.args.values()) if _is_a_node(step) else brief_value
            line |= {key: write(value, room) for key, value in values.items() if value is not None}
        if step.tag == "tool":
            line["success"] = end.status == "ok"
    if step.status != "ok" and not (step.tag == "tool" and step.status == "error"):
        line["status"] = step.status
    if step.failure:
        line["err"] = clip_name(step.failure.error.type, room)
    if room >= LEAST_SHARE:
        printed = step.printed | {"reply_so_far": step.reply_so_far}
        line |= {key: clip_start(text, room) for key, text in printed.items() if text}
    return line
