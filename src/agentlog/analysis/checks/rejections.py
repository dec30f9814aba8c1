"""Signs in an error that one value is what the program could not use."""

from __future__ import annotations

import re

from agentlog.analysis import exchanges
from agentlog.analysis.failures import errors_in, leading_frame
from agentlog.analysis.findings import Finding
from agentlog.analysis.origins.finder import Origin
from agentlog.analysis.origins.traced_values import telling_leaves
from agentlog.journal.recording import Step
from agentlog.journal.records import Error

_CANNOT_PARSE = re.compile(
    r"(?:Decode|Parser?|Syntax|Scanner)(?:Error|Exception)|InvalidOperation|json_invalid"
    r"|could not convert string|invalid literal|Invalid isoformat|does not match format"
)
_QUOTED = re.compile(r"(?<!\w)'([^']{3,80})'")
_LEAST_QUOTED = 8
_OF_THE_WRONG_TYPE = ("TypeError", "AttributeError")
_OF_NO_ITEMS = ("IndexError", "ZeroDivisionError", "StopIteration", "StatisticsError")


def finding(step: Step, error: Error | None, *, is_sure: bool = False) -> Finding:
    verb = "it wrote" if step.tag == "llm" else f"{step.name} returned"
    text = f"{verb} the value that the program could not use" + (f" ({error.type})" if error else "")
    if is_sure:
        return Finding(step, "value_rejected", text, party="model" if step.tag == "llm" else "tool")
    doubt = "the record does not say whether the value or the code that uses it is wrong"
    return Finding(step, "value_rejected", f"{text}; {doubt}")


def quotes_result(error: Error, tool: Step) -> bool:
    said = " ".join(each.message for each in errors_in(error))
    texts = (leaf for leaf in telling_leaves(tool.result and tool.result.data) if type(leaf) is str)
    return any(len(text.strip()) >= _LEAST_QUOTED and text.strip() in said for text in texts)


def is_unusable(origin: Origin, error: Error) -> bool:
    """The step's own text could not be parsed, or it gave None where something was needed."""
    if origin.by in ("asked", "part", "computed") or origin.value is None:
        return False
    if origin.value.d.get("t") == "NoneType":
        return "NoneType" in error.message
    return origin.value.d.get("t") != "list" and any(
        _CANNOT_PARSE.search(f"{each.type}: {each.message}") for each in errors_in(error)
    )


def _was_invented(origin: Origin, error: Error) -> bool:
    """The error quotes a word that this model call wrote, and had not been shown."""
    said = exchanges.reply_text(origin.step)
    code = frame.code if (frame := leading_frame(error)) else ""
    words = [word for word in _QUOTED.findall(error.message[:300]) if word in said and word not in code]
    return any(not exchanges.was_shown(origin.step, word) for word in words)


def _lacks_the_key(origin: Origin, error: Error) -> bool:
    """The line spells out a key that the step's record does not have."""
    frame, data = leading_frame(error), origin.value.data if origin.value else None
    if error.type != "KeyError" or frame is None or type(data) is not dict or origin.by == "computed":
        return False
    key = error.message.strip("'")
    is_read = re.search(rf"""{re.escape(origin.var)}\[["']{re.escape(key)}["']\]""", frame.code)
    is_held_there = any(one is frame for one in origin.frames)
    return bool(is_read) and is_held_there and key not in data and "asked_by" not in origin.step.fields


def _has_the_wrong_type(origin: Origin, error: Error) -> bool:
    """The error names the type of a value that is just as the step gave it."""
    if origin.value is None or not origin.is_central or origin.by in ("computed", "text", "part"):
        return False
    return error.type in _OF_THE_WRONG_TYPE and error.message.startswith(
        f"'{origin.value.d.get('t')}' object"
    )


def _is_empty(origin: Origin, error: Error) -> bool:
    """The step gave nothing, and the error is one of those that nothing leads to."""
    result = origin.step.result
    needs_items = error.type in _OF_NO_ITEMS or "empty" in error.message
    return needs_items and origin.is_central and result is not None and result.data in ([], {}, "")


SIGNS = (is_unusable, _was_invented, _lacks_the_key, _has_the_wrong_type, _is_empty)
"""The surest first."""
