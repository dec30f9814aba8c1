"""The model's faults: a reply that breaks what its request laid down."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from agentlog.analysis.actions import data_of, has_failed
from agentlog.analysis.conversations import Conversations
from agentlog.analysis.exchanges import forced_choice, new_input
from agentlog.analysis.findings import Finding
from agentlog.analysis.origins.sightings import is_number, leaves, numbers_in
from agentlog.journal.recording import Step
from agentlog.short_text import clip, compact
from agentlog.wire.conversation import QUEUED, Reasoning, Text
from agentlog.wire.loose import parsed

_SHOWN = 160
_TURNS_BACK = 8
_MOST_TIMES = 20
_MOST_LEAVES = 300
_LARGEST = 1e18
_ASKS_FOR_NULL = re.compile(r"(?i)(?<!not )(?<!never )(?<!n't )\b(?:use|return|write|give) null\b")
_OUT_OF_BOUNDS = re.compile(r"(-?[\d.]+) is (greater|less) than (?:or equal to )?the m\w+ of (-?[\d.]+)$")
_A_RANGE = re.compile(r"\b(?:from|between|scale of) (\d{1,9}) ?(?:to|and|-) ?(\d{1,9})\b")
_CALL_AS_TEXT = re.compile(
    r"""(?:<function=|<invoke name=\""""
    r"""|(?:\A\s*(?:```\w*\s*)?\[?|<tool_call>\s*)\{[^{}]{0,80}?"name":\s*")([\w.-]+)"""
)


def reply_faults(step: Step, conversations: Conversations) -> Iterator[Finding]:
    prompt, reply = conversations.prompt(step), conversations.reply(step)
    if step.status != "ok" or reply.is_cut:
        return  # Of a reply that broke off, the break is the fault.
    offered = {tool.name: tool.parameters for tool in prompt.tools}
    has_content = not step.session.info.shapes_only
    for call in reply.tool_calls if offered else ():
        schema = offered.get(call.name)
        # A provider's own tools are declared by a longer name, and a namespace hides those within it.
        is_built_in = any(name.startswith(call.name) and offered[name] is None for name in offered)
        if (
            call.name not in offered
            and not is_built_in
            and b'"namespace"' not in (step.request_body() or b"")
        ):
            text = (
                f"it asked for {call.name}, which is not among the tools: {clip(', '.join(offered), _SHOWN)}"
            )
            if re.search(rf"\b{re.escape(call.name)}\b", prompt.system) and "_" in call.name:
                yield Finding(
                    step, "unknown_tool", f"{text}; the system prompt names it", party="undetermined"
                )
            else:
                yield Finding(step, "unknown_tool", text)
        elif has_content and type(schema) is dict and type(call.arguments) is str:
            text = f"its arguments for {call.name} are not JSON: {clip(call.arguments, _SHOWN)}"
            yield Finding(step, "bad_arguments", text)
        elif has_content and type(schema) is dict and (breach := _breach(call.arguments, schema)):
            text = f"its arguments for {call.name} break the schema: {breach}"
            doubt = _why_it_may_be_right(breach, step, conversations)
            yield Finding(step, "bad_arguments", text + doubt, party="undetermined" if doubt else None)
    ids = [call.id for call in reply.tool_calls if call.id]
    if len(set(ids)) < len(ids):
        yield Finding(step, "bad_arguments", f"it gave two tool calls one id, {max(ids, key=ids.count)}")
    if reply.refusal:
        yield Finding(step, "refused", f"it refused: {clip(reply.refusal, _SHOWN)}")
    yield from non_answers(step, conversations)
    wants_json = prompt.settings.get("output_type") == "json" and has_content and not reply.tool_calls
    if wants_json and reply.text and "<redacted:" not in reply.text and parsed(reply.text) == reply.text:
        text = f"JSON was required, and it replied {clip(compact(reply.text), _SHOWN)}"
        yield Finding(step, "not_json", text)


def non_answers(step: Step, conversations: Conversations) -> Iterator[Finding]:
    """Replies that end an agent's run quietly, with nothing done. These are quick to find."""
    reply = conversations.reply(step)
    if step.status != "ok" or reply.is_cut or step.session.info.shapes_only:
        return
    offered = [tool.name for tool in conversations.prompt(step).tools]
    parts = [part for choice in reply.choices for part in choice.parts if not isinstance(part, Reasoning)]
    is_silent = all(isinstance(part, Text) and not part.content.strip() for part in parts)
    if is_silent and set(reply.finish) - {QUEUED} and not reply.provider_calls:
        yield Finding(step, "reply_empty", "its reply has no text and no tool call")
    spelt = _CALL_AS_TEXT.search(reply.text) if offered and not reply.tool_calls else None
    if spelt and spelt[1] in offered and not conversations.tools_of(step):
        yield Finding(step, "call_as_text", f"it wrote its call of {spelt[1]} as text, so no tool ran")
    elif reply.text.strip() and not (reply.tool_calls or reply.provider_calls) and forced_choice(step):
        yield Finding(step, "call_missing", "tool_choice required a tool call, and it replied in words")


def _why_it_may_be_right(breach: str, call: Step, conversations: Conversations) -> str:
    if tool := _behind_a_number(breach, call, conversations):
        return f"; the number may stem from what {tool.name} gave at step {tool.number}"
    if "None is not of type" in breach and any(map(_ASKS_FOR_NULL.search, new_input(call))):
        return "; the prompt asks for null"
    if found := _OUT_OF_BOUNDS.search(breach):
        ranges = _A_RANGE.findall(" ".join([conversations.prompt(call).system, *new_input(call)]))
        if any(int(low) <= float(found[1]) <= int(high) for low, high in ranges):
            return "; the prompt gives a range that has the number"
    return ""


def _behind_a_number(breach: str, call: Step, conversations: Conversations) -> Step | None:
    """A tool that gave a number beyond the bound too, as one in cents is. The model's sum may be right."""
    if (found := _OUT_OF_BOUNDS.search(breach)) is None:
        return None
    wrote, bound, side = float(found[1]), float(found[3]), 1 if found[2] == "greater" else -1
    turns = islice(conversations.history(call), _TURNS_BACK)
    for tool in (tool for turn in turns for tool in conversations.tools_of(turn) if not has_failed(tool)):
        held = islice(leaves(data_of(tool.result)), _MOST_LEAVES) if tool.result else ()
        gave = [float(leaf) for _, leaf in held if is_number(leaf) and abs(leaf) < _LARGEST]
        beyond = [number for number in gave if side * (number - bound) >= 0]
        is_copied = wrote in numbers_in(str(tool.result and tool.result.data))
        if is_copied or any(
            _is_a_multiple(wrote, number) for number in beyond and (*beyond, sum(beyond), sum(gave))
        ):
            return tool
    return None


def _is_a_multiple(wrote: float, number: float) -> bool:
    """Or a whole fraction, such as half."""
    times = range(1, _MOST_TIMES + 1)
    return any(math.isclose(wrote, number * n) or math.isclose(wrote * n, number) for n in times)


def _breach(arguments: Any, schema: dict[str, Any]) -> str | None:
    """None too where the schema is not a valid one, or refers to one elsewhere."""
    import jsonschema
    from referencing import Registry

    try:
        kind = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
        kind.check_schema(schema)
        # With a registry of its own, a validator fetches nothing.
        errors = kind(schema, registry=Registry()).iter_errors(arguments)
        error = jsonschema.exceptions.best_match(each for each in errors if "<redacted:" not in each.message)
    except Exception:  # The schema is the program's data, and a bad one can raise anything.
        return None
    if error is None:
        return None
    place = ".".join(map(str, error.absolute_path))
    return clip(f"{place}: {error.message}" if place else error.message, _SHOWN)
