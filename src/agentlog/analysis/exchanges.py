"""What was said in a model call. The readers of requests and replies load only once there is one to read."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from msgspec import structs

from agentlog.journal.recording import Step
from agentlog.journal.records import Request, Run
from agentlog.short_text import parsed
from agentlog.values import plain
from agentlog.values.snapshot_reader import CUT_MARK

if TYPE_CHECKING:
    from agentlog.wire.conversation import Prompt, Reply, Tool

_NEWEST_MESSAGES = 8
_CUT_MARK = f'"{CUT_MARK}"'.encode()
_LAST_BYTES = 40
_ANSWER_IN_CODE = re.compile(r"""\bfinal_answer\((?:answer=)?(["'])([^\n\\]*?)\1\)""")
_NAME_OF_A_FORM = re.compile(r'"name": "([^"]*)"')
_MOST_CODE = 2_000
_APOLOGY = re.compile(
    r"(?i)\b(?:sorry|apologi[sz]e|unfortunately|(?:unable|not able) to|I (?:could ?n|can ?n?)\W?o?t)\b"
    r"|^\W*(?:unknown|n/a|unavailable|not available)\W*$"
    r"|\b(?:leider|tut mir leid|entschuldig|désolée?\b|malheureusement|lo siento|lamentablemente|desculpe"
    r"|infelizmente|mi dispiace|purtroppo|helaas|niestety|извините|к сожалению)|申し訳|抱歉|对不起|죄송"
)
_OF_ENGLISH = re.compile(r"(?i)\b(?:the|is|are|of|and|to|for|with|it|you|your|we|has|have|this|that|here)\b")
_A_SENTENCE = re.compile(r"[^{\[`<]{10,}?[^\W\d][.!?。\uff01\uff1f।](?:\s|$|(?<=[^.]))")

Said = tuple[str, str]
"""A role and its words."""


def reply(step: Step) -> Reply | None:
    if step.answer is None:
        return None
    from agentlog.wire.formats import read_reply

    return read_reply(step.answer.format, step.answer.body)


def reply_text(step: Step) -> str:
    """Whole where the reply was stored; else the start that its descriptor holds."""
    out = (step.answer.out or {}) if step.answer else {}
    described = out["v"] if type(out.get("v")) is str else ""
    if described and "n" not in out and not described.endswith("…"):
        return described
    said = reply(step)
    return (said.text if said else "") or described


def answer_text(step: Step) -> str:
    """The words that it passed to a call such as `final_answer` or `submit(answer=…)`; else its reply."""
    for call in step.answer.tool_calls if step.answer else ():
        args = (call.get("args") or {}).get("v")
        if type(args) is dict and (is_final(str(call.get("name"))) or [*args] == ["answer"]):
            return next((text for text in args.values() if type(text) is str), "") or reply_text(step)
    said = reply_text(step)
    return in_code[2] if (in_code := _ANSWER_IN_CODE.search(said[-_MOST_CODE:])) else said


def is_an_apology(call: Step) -> bool:
    return _APOLOGY.search(answer_text(call)[:200]) is not None


def may_be_an_apology(call: Step) -> bool:
    """Few apologies are known in other languages, so any sentence that is not English may be one."""
    said = answer_text(call)[:200].strip()
    return is_an_apology(call) or bool(_A_SENTENCE.match(said) and not _OF_ENGLISH.search(said))


def is_an_answer(step: Step) -> bool:
    """It asks for no tool, but for one that only gives its answer a form."""
    asked = step.answer.tool_calls if step.answer else []
    is_a_form = '"name"' in json.dumps(forced_choice(step))
    return is_a_form or all(is_final(str(call.get("name"))) for call in asked)


def is_final(tool: str) -> bool:
    """By calling it, an agent gives its answer."""
    return tool.startswith("final_")


def is_a_final_tool(step: Step) -> bool:
    return step.tag == "tool" and is_final(step.name)


def prompt(step: Step, newest: int = _NEWEST_MESSAGES) -> Prompt | None:
    """A history may be long, so only so many items are read from the end of each of its stretches."""
    request = step.request
    if request is None:
        return None
    ends = {
        key: [(last, min(length, newest)) for last, length in runs[-newest:]]
        for key, runs in request.lists.items()
    }
    return _read_with(step, request, ends)


def reply_as_data(step: Step) -> object:
    """A dict or a list if its text is JSON; else the text."""
    return parsed(reply_text(step).strip())


def typed_answer(step: Step) -> object:
    """The arguments of its one tool call, if that may be its answer; else its reply as data."""
    said = reply(step) if step.answer and len(step.answer.tool_calls) == 1 else None
    if not (said and said.tool_calls):
        return reply_as_data(step)
    call = said.tool_calls[0]
    return call.arguments if is_an_answer(step) or call.name == "submit" else None


def offered_tools(step: Step) -> set[str]:
    return {tool.name for tool in tool_definitions(step)}


def tool_definitions(step: Step) -> list[Tool]:
    """Read without the history."""
    if step.request is None:
        return []
    lists = {key: runs if key == "tools" else [] for key, runs in step.request.lists.items()}
    return _read_with(step, step.request, lists).tools


def _read_with(step: Step, request: Request, lists: dict[str, list[Run]]) -> Prompt:
    from agentlog.wire.formats import read_request

    body = structs.replace(step, request=structs.replace(request, lists=lists)).request_body()
    return read_request(request.format, body or b"")


def new_input(step: Step) -> list[str]:
    """The messages that the model was given since it last spoke; in a first turn, the system prompt too."""
    asked = prompt(step)
    return [text for _, text in split(asked)[1]] if asked else []


def new_result_ids(step: Step) -> set[str]:
    """Of the tool calls whose results the model was given since it last spoke."""
    asked = prompt(step)
    turns = [at for at, message in enumerate(asked.messages) if message.role == "assistant"] if asked else []
    new = structs.replace(asked, messages=asked.messages[turns[-1] + 1 if turns else 0 :]) if asked else None
    return {result.id for result in new.tool_results if result.id} if new else set()


def calls_in_code(call: Step, tool: Step) -> bool:
    """Some agents run the model's reply as code, or read an action from it, so no tool call is on record."""
    if tool.tag != "tool" or call.answer is None or call.answer.tool_calls or call.end is None:
        return False
    said = reply_text(call)
    return call.end.ended <= tool.started and (f"{tool.name}(" in said or f"Action: {tool.name}\n" in said)


def has_history(step: Step) -> bool:
    lists = step.request.lists if step.request else {}
    return any(sum(length for _, length in runs) > 2 for key, runs in lists.items() if key != "tools")


def is_cut(step: Step) -> bool:
    """The request passed the limit of a declared call, so its newest messages are not on record."""
    parts, runs = step.request_parts or {}, step.request.lists.get("messages") if step.request else None
    last = parts.get(runs[-1][0]) if runs else None
    last = last and parts.get(last.same, last)
    return last is not None and _CUT_MARK in bytes(memoryview(last.data)[-_LAST_BYTES:])


def is_whole(step: Step) -> bool:
    """The record has all that the model was told: nothing was cut, and the provider held no earlier turns."""
    asked = prompt(step, newest=1)
    return not (is_cut(step) or (asked and asked.continues))


def was_refused(step: Step) -> bool:
    """The provider found fault with its request."""
    return step.answer is not None and step.answer.attempts[-1:] in ([400], [422])


def forced_choice(step: Step) -> object:
    if step.request is None:
        return None
    from agentlog.wire.formats import format_named

    form = format_named(step.request.format)
    return form.forced_choice(_only(step, step.request, form.tool_choice[:1]))


def forms_asked_for(step: Step) -> list[str | None]:
    """The names of the answer's schema and of the tool that the model must call."""
    if step.request is None:
        return [None, None]
    from agentlog.wire.formats import format_named

    settings = format_named(step.request.format).settings
    keys = [way.partition(".")[0] for way, name in settings.items() if name == "output_type"]
    forms = (_only(step, step.request, keys), forced_choice(step))
    return [found[1] if (found := _NAME_OF_A_FORM.search(json.dumps(form))) else None for form in forms]


def _only(step: Step, request: Request, keys: Collection[str]) -> dict[str, Any]:
    """These fields of its request, which may be far larger."""
    if not (body := {key: request.body[key] for key in keys if key in request.body}):
        return {}
    shared = {key: request.parts[key] for key in body if key in request.parts}
    alone = structs.replace(request, body=body, parts=shared, lists={})
    return dict(json.loads(structs.replace(step, request=alone).request_body() or "{}"))


def is_a_chat(data: object) -> bool:
    """A snapshot of a list of messages, with nothing else in it."""
    if not (type(data) is list and data and type(data[0]) is dict and data[0].keys() & {"role", "cls"}):
        return False
    from agentlog.wire.formats import is_a_message

    newest = (plain(item) for item in data[-_NEWEST_MESSAGES:])
    are_sound = (
        type(one) is dict and (one.get("content", "") is not None or one.get("tool_calls")) for one in data
    )
    return all(are_sound) and all(map(is_a_message, newest))


def is_embedding(step: Step) -> bool:
    record, out = step.request or step.answer, step.answer and step.answer.out
    return bool(record and "embedding" in record.format) or bool(out and out.get("t") == "embeddings")


def split(asked: Prompt) -> tuple[list[Said], list[Said]]:
    """What was said up to the model's last turn, and since."""
    from agentlog.wire.content_blocks import wording

    said = [("system", wording(asked.instructions))]
    said += [(message.role, wording(message.parts)) for message in asked.messages]
    turns = [place for place, (role, _) in enumerate(said[:-1]) if role == "assistant"]
    new = turns[-1] + 1 if turns else 0
    return [one for one in said[:new] if one[1]], [one for one in said[new:] if one[1]]


def was_shown(step: Step, data: str | float) -> bool:
    """Whether the request holds this text or number, however it was escaped."""
    body = step.request_body() or b""
    if not isinstance(data, str):
        return bool(
            re.search(rb"(?<![\d.])%s(?!\d)" % re.escape(repr(data).removesuffix(".0").encode()), body)
        )
    # A tool's result is often JSON itself, within that of the request.
    texts = dict.fromkeys((data, json.dumps(data)[1:-1]))
    spellings = (json.dumps(text, ensure_ascii=flag)[1:-1] for text in texts for flag in (True, False))
    return any(spelt.encode(errors="replace") in body for spelt in dict.fromkeys(spellings))


def embedding_width(call: Step) -> int:
    shape = call.answer and call.answer.out and call.answer.out.get("sh")
    return int(found[1]) if (found := re.search(r"(\d+)\)$", str(shape))) else 0
