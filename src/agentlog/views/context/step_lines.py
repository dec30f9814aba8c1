"""One step, session or diff as one line."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import msgspec

from agentlog.analysis import exchanges
from agentlog.analysis.failures import is_an_error_log
from agentlog.analysis.origins.pointers import SEARCHED_CHARS, pointed_in_request
from agentlog.journal.recording import SessionLog, Step
from agentlog.journal.records import Frame, Git
from agentlog.short_text import clip, clip_middle, clip_start, compact
from agentlog.values import Descriptor, Value
from agentlog.views.brevity import (
    LEAST_SHARE,
    brief_chat,
    brief_data,
    brief_descriptor,
    brief_each,
    brief_value,
    clip_name,
    shares,
)

if TYPE_CHECKING:
    from agentlog.analysis.origins.links import Origin

Line = dict[str, Any]
Row = tuple[int | str, Any, Any]
FirstWith = Callable[[str, Step], Step]
"""Gives the step whose line prints a text, so that other lines need not."""

USUAL_ROOM = 160
CELL_ROOM = 80

_LEAST_FOR_A_RESULT = 4
_MOST_MESSAGES = 40
_LONGEST_MESSAGE = 3_000
_WORTH_REPEATING = 40
_AS_IN = "(as in step"
_USUAL_FINISHES = {"stop", "end_turn", "tool_calls", "tool_call", "tool_use", "completed"}
_JSON_TYPES = ("NoneType", "bool", "int", "float", "str", "list", "dict")
_NAME_KEYS = {"tool": "tool", "llm": "model", "log": "msg", "error": "err"}
_FIELDS_SHOWN_APART = ("object", "how", "block", "inferred", "asked_by", "call_id", "outcome")


def step_line(
    step: Step,
    home: SessionLog,
    room: int = USUAL_ROOM,
    *,
    asked_by: Step | None = None,
    first_with: FirstWith = lambda _, step: step,
) -> Line:
    """`home` is the session being viewed; a step of another names its own."""
    line: Line = {"tag": step.tag, **reference(step, home)}
    if is_an_error_log(step):
        line["msg"] = clip_middle(step.name, 3 * room)  # As much as an exception's message has.
    elif step.tag != "vars":
        line[_NAME_KEYS.get(step.tag, "name")] = clip_name(step.name, room)
    if step.args:
        line["args"] = brief_each(step.args, room, _brief_state if _is_a_node(step) else brief_value)
    if step.tag == "llm":
        line |= _exchange(step, room, first_with)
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
    return [
        {"var": clip_name(origin.var, room), **reference(origin.step, home), "by": origin.by}
        | ({"path": clip_name(origin.path, room)} if origin.path else {})
        | ({"frame": clip_name(origin.frames[0].function, room)} if origin.is_outside(frame) else {})
        for origin, _ in zip(origins, shares(room // 3), strict=False)
    ]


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
        if room >= _LEAST_FOR_A_RESULT:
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


def _request(step: Step, room: int, first_with: FirstWith) -> Line:
    asked = exchanges.prompt(step, _MOST_MESSAGES)
    if asked is None:
        return {}

    def once(text: str, share: int) -> str:
        first = first_with(text, step) if len(text) > _WORTH_REPEATING else step
        return (
            clip_middle(text, min(5 * share, _LONGEST_MESSAGE))
            if first is step
            else f"{_AS_IN} {first.number})"
        )

    line: Line = {}
    earlier, new = exchanges.split(asked)
    if room >= USUAL_ROOM and earlier and len(asked.messages) < _MOST_MESSAGES:
        oldest = zip(earlier, shares(room // 12), strict=False)
        shown = [f"{clip(role, 12)}: {once(text, share)}" for (role, text), share in oldest]
        if not all(text.endswith(")") and f": {_AS_IN} " in text for text in shown):
            line["earlier"] = shown + ["…"] * (len(shown) < len(earlier))
    if room >= (USUAL_ROOM // 4 if step.status == "error" or _odd_finish(step) else USUAL_ROOM):
        if settings := _named_fields(step) | asked.settings:
            line["settings"] = brief_data(settings, room)
        if asked.tools and room >= USUAL_ROOM:
            line["offered"] = brief_data([tool.name for tool in asked.tools], room)
    if new:
        newest = zip(reversed(new), shares(room // 6), strict=False)
        texts = [once(text, share) for (_, text), share in newest][::-1]
        # A message that was sent twice may be the bug, but one reference does for several.
        line["in"] = "\n".join(
            text for last, text in pairwise(["", *texts]) if text != last or not text.startswith(_AS_IN)
        )
    return line


def _named_fields(step: Step) -> Line:
    """Of the request: `tool_choice`, `dimensions`, and any other short field that the error names."""
    body = step.request.body if step.request else {}
    said = re.findall(r"\w+", step.failure.error.message[:SEARCHED_CHARS]) if step.failure else []
    named = (key for key in (*said, "tool_choice", "dimensions") if key in body and key != "model")
    fields = {key: msgspec.json.decode(body[key]) for key in named if len(body[key]) <= USUAL_ROOM}
    return {
        key: item
        for key, item in fields.items()
        if item not in (None, [], "") and (item != "auto" or key in said)
    }


def _odd_finish(step: Step) -> str | None:
    return next(
        (one for one in (step.answer.finish if step.answer else ()) if one not in _USUAL_FINISHES), None
    )


def _exchange(step: Step, room: int, first_with: FirstWith) -> Line:
    line: Line = {}
    answer, finish = step.answer, _odd_finish(step)
    if answer and answer.usage and (room > CELL_ROOM or finish):
        counts = {"tokens_in": answer.usage.input, "tokens_out": answer.usage.output}
        line |= {key: count for key, count in counts.items() if count is not None}
    if finish:
        line["finish"] = clip_name(finish, room)
    if room >= USUAL_ROOM // 2 or answer is None:
        line |= _request(step, room, first_with)
    if step.failure and (found := pointed_in_request(step.failure.error.message, step)):
        line["refused"] = {clip_name(found.start, room): brief_data(found.way[0], 2 * room)}
    if answer is None:
        return line
    if answer.out and room >= _LEAST_FOR_A_RESULT:
        text = exchanges.reply_text(step) if "v" in answer.out else ""
        line["out"] = brief_descriptor(answer.out | ({"v": text} if text else {}), room)
        if len(text) > room + room // 3 and room >= 2 * LEAST_SHARE:
            line["out_end"] = clip_start(text, room // 3)  # Where a reply is cut or goes wrong.
    if room >= USUAL_ROOM // 2 and (said := exchanges.reply(step)) and said.reasoning:
        line["reasoning"] = clip_middle(said.reasoning, room)
    if answer.tool_calls and "settings" not in line and (choice := exchanges.forced_choice(step)):
        line["settings"] = {"tool_choice": brief_data(choice, room)}
    if answer.tool_calls:
        line["tool_calls"] = [
            {
                "name": clip_name(str(call.get("name")), room),
                "args": brief_descriptor(call.get("args") or {}, share),
            }
            for call, share in zip(answer.tool_calls, shares(room), strict=False)
        ]
    if len(answer.attempts) > 1 or (answer.attempts and step.status == "error"):
        line["attempts"] = brief_data(answer.attempts, room)
    return line
