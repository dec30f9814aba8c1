"""What a model call's line says of its request and its reply."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise, takewhile

import msgspec

from agentlog.analysis import exchanges
from agentlog.analysis.origins.pointers import SEARCHED_CHARS, pointed_in_request
from agentlog.journal.recording import Step
from agentlog.short_text import clip, clip_middle, clip_start, compact
from agentlog.views.brevity import LEAST_SHARE, brief_data, brief_descriptor, clip_name, shares
from agentlog.views.context.line import CELL_ROOM, LEAST_FOR_A_RESULT, USUAL_ROOM, Line

FirstWith = Callable[[str, Step, str], Step]
"""Gives the step whose line prints a text, so that other lines need not. The last is how it starts there."""

_MOST_MESSAGES = 40
_LONGEST_MESSAGE = 3_000
_WORTH_REPEATING = 40
_NEVER_CUT = 12
_LEAST_OF_A_PROMPT = 6
_AS_IN = "(as in step"
_USUAL_FINISHES = {"stop", "end_turn", "tool_calls", "tool_call", "tool_use", "completed"}
_CHAT = "openai.chat"
_ALWAYS_NAMED = ("tool_choice", "dimensions", "stream_options")


def start_of(text: str) -> str:
    """As any line that prints it has it."""
    return compact(text[:_NEVER_CUT])[1:-1]


def _request(step: Step, room: int, first_with: FirstWith) -> Line:
    asked = exchanges.prompt(step, _MOST_MESSAGES)
    if asked is None:
        return {}

    def once(text: str, share: int) -> str:
        first = first_with(text, step, start_of(text)) if len(text) > _WORTH_REPEATING else step
        return (
            clip_middle(text, min(5 * share, _LONGEST_MESSAGE))
            if first is step
            else f"{_AS_IN} {first.number})"
        )

    line: Line = {}
    earlier, new = exchanges.split(asked)
    if room >= USUAL_ROOM and earlier and len(asked.messages) < _MOST_MESSAGES:
        first = first_with(f"earlier {earlier[0]}", step, '"earlier":[')
        shared = _messages_shared(earlier, first) if first is not step else 0
        oldest = zip(earlier[shared:], shares(room // 12), strict=False)
        shown = [f"{clip(role, 12)}: {once(text, share)}" for (role, text), share in oldest]
        if not all(text.endswith(")") and f": {_AS_IN} " in text for text in shown):
            opening = [f"({shared} as in step {first.number})"] * bool(shared)
            line["earlier"] = [*opening, *shown] + ["…"] * (shared + len(shown) < len(earlier))
    if room >= (USUAL_ROOM // 4 if step.status == "error" or _odd_finish(step) else USUAL_ROOM):
        if settings := _named_fields(step) | asked.settings:
            line["settings"] = brief_data(settings, room)
        if asked.tools and room >= USUAL_ROOM:
            names = [tool.name for tool in asked.tools]
            is_long = len(listed := compact(names)) > _WORTH_REPEATING
            first = first_with(listed, step, '"offered":[') if is_long else step
            line["offered"] = brief_data(names, room) if first is step else f"{_AS_IN} {first.number})"
    if new:
        newest = zip(reversed(new), shares(room // 6), strict=False)
        texts = [once(text, _share_of(role, text, share)) for (role, text), share in newest][::-1]
        # A message that was sent twice may be the bug, but one reference does for several.
        line["in"] = "\n".join(
            text for last, text in pairwise(["", *texts]) if text != last or not text.startswith(_AS_IN)
        )
    return line


def _share_of(role: str, text: str, share: int) -> int:
    """The ends of a long system prompt tell little."""
    is_far_too_long = role == "system" and len(text) > 20 * share
    return min(share, max(share // 3, _LEAST_OF_A_PROMPT)) if is_far_too_long else share


def _messages_shared(earlier: list[exchanges.Said], other: Step) -> int:
    """At their start, with the other call's earlier messages."""
    asked = exchanges.prompt(other, _MOST_MESSAGES)
    pairs = zip(earlier, exchanges.split(asked)[0] if asked else (), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _named_fields(step: Step) -> Line:
    """Of the request: a few that change the reply's form, and any other short one that the error names."""
    body = step.request.body if step.request else {}
    said = re.findall(r"\w+", step.failure.error.message[:SEARCHED_CHARS]) if step.failure else []
    named = (key for key in (*said, *_ALWAYS_NAMED) if key in body and key != "model")
    fields = {key: msgspec.json.decode(body[key]) for key in named if len(body[key]) <= USUAL_ROOM}
    return {
        key: item
        for key, item in fields.items()
        if item not in (None, [], "") and (item != "auto" or key in said)
    }


def _odd_finish(step: Step) -> str | None:
    answer = step.answer
    if answer is None:
        return None
    # A loop that goes by this reason ends early. Other APIs, and a forced call, always say "stop".
    may_mislead = answer.format == _CHAT and answer.tool_calls and answer.finish == ["stop"]
    if may_mislead and not exchanges.forced_choice(step):
        return "stop"
    return next((one for one in answer.finish if one not in _USUAL_FINISHES), None)


def exchange(step: Step, room: int, first_with: FirstWith) -> Line:
    line: Line = {}
    answer, finish = step.answer, _odd_finish(step)
    if answer and answer.usage and (room > CELL_ROOM or finish):
        counts = {"tokens_in": answer.usage.input, "tokens_out": answer.usage.output}
        line |= {key: count for key, count in counts.items() if count is not None}
        line |= {"tokens_reasoning": answer.usage.reasoning} if finish and answer.usage.reasoning else {}
    if finish:
        line["finish"] = clip_name(finish, room)
    if room >= USUAL_ROOM // 2 or answer is None:
        line |= _request(step, room, first_with)
    if step.failure and (found := pointed_in_request(step.failure.error.message, step)):
        line["refused"] = {clip_name(found.start, room): brief_data(found.way[0], 2 * room)}
    if answer is None:
        return line
    if answer.out and room >= LEAST_FOR_A_RESULT:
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
