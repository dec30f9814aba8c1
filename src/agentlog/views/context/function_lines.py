"""One suspect function as one line: its most telling call, and the line of it that decided."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agentlog.short_text import clip, clip_start
from agentlog.values import Descriptor
from agentlog.views.brevity import LEAST_SHARE, brief_descriptor, brief_each
from agentlog.views.context.line import Line

if TYPE_CHECKING:
    from agentlog.analysis.calls.suspects import Suspect

_MOST_ROOM = 200
_ROOM_OF_ANOTHER_CALL = 40
_ROOM_OF_A_REASON = 24


def function_line(suspect: Suspect, room: int) -> Line:
    from agentlog.analysis.calls.call_graph import names_in
    from agentlog.analysis.calls.suspects import WEIGHTS

    function, call, room = suspect.function, suspect.call, min(room, _MOST_ROOM)
    line: Line = {
        "tag": "function",
        "fn": function.name,
        "at": f"{clip_start(function.file, 80)}:{suspect.line}",
    }
    statement = function.statements.get(suspect.line)
    code = statement.code if statement else ""
    if code:
        line["code"] = clip(code, 40 + 2 * room)
    if call is not None:
        mentioned = names_in(code)
        args = dict(sorted(call.args.items(), key=lambda pair: pair[0] in ("self", "cls")))
        if room < 4 * LEAST_SHARE:
            args = {name: value for name, value in args.items() if name not in ("self", "cls")}
        variables = suspect.graph.variables(call, suspect.index)
        variables = dict(sorted(variables.items(), key=lambda pair: pair[0] not in mentioned))
        for key, named in (("args", args), ("locals", variables)):
            if named and (key == "args" or room >= LEAST_SHARE):
                line[key] = brief_each(named, room, brief_descriptor)
        line |= _outcome(call.result, call.error, call.yielded, room)
    if function.count > 1:
        line["calls"] = function.count
    if others := suspect.others[: max(0, room // _ROOM_OF_ANOTHER_CALL - 1)]:
        line["other_calls"] = [
            {
                "args": brief_each(
                    {k: v for k, v in each.args.items() if k != "self"}, room // 4, brief_descriptor
                )
            }
            | _outcome(each.result, each.error, each.yielded, room // 4)
            for each in others
        ]
    kinds = sorted(suspect.reasons, key=lambda kind: -WEIGHTS[kind] * suspect.evidence[kind])
    line["by"] = (
        "; ".join(suspect.reasons[kind] for kind in kinds[: 1 + room // _ROOM_OF_A_REASON]) or "it ran"
    )
    if function.is_earlier:
        line["by"] += "; ran before the test"
    return line


def _outcome(
    result: Descriptor | None, error: Descriptor | None, yielded: list[Descriptor], room: int
) -> Line:
    if error is not None and error.get("t") != "GeneratorExit":
        return {"raised": brief_descriptor(error, room)}
    if yielded:
        return {"yielded": [brief_descriptor(each, room // 2) for each in yielded[: 1 + room // 24]]}
    return {} if result is None else {"result": brief_descriptor(result, room)}
