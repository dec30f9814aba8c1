"""Signs in an error that one value is what the program could not use."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from agentlog.analysis import exchanges
from agentlog.analysis.failures import core_error, errors_in, leading_frame
from agentlog.analysis.findings import Finding
from agentlog.analysis.origins.finder import Origin
from agentlog.analysis.origins.sightings import leaves
from agentlog.analysis.origins.traced_values import telling_leaves
from agentlog.journal.recording import Step
from agentlog.journal.records import Error, Frame

_CANNOT_PARSE = re.compile(
    r"(?:Decode|Parser?|Syntax|Scanner)(?:Error|Exception)|InvalidOperation|json_invalid"
    r"|could not convert string|invalid literal|Invalid isoformat|does not match format"
)
_QUOTED = re.compile(r"(?<!\w)'([^']{3,80})'")
NOT_SERIALISABLE = re.compile(r"(?i)seriali[sz]|pickle|surrogates not allowed")
_ABOUT_DATA = re.compile(
    r"(?i)output|pars|validat|\binvalid\b|behavio|respon|tool|guardrail|json|schema|content|handoff|refus"
    r"|^(?:Type|Attribute|Key|Index)Error"
)
_NUMPY_NUMBER = re.compile(r"(?:u?int|float)\d\d?|bool_?")
_JSON_TYPES = {"dict", "list", "tuple", "str", "int", "float", "nonetype", "object"}
_DOUBT = "the record does not say whether the value or the code that uses it is wrong"
_MOST_LEAVES = 2_000
_LEAST_QUOTED = 8
_OF_THE_WRONG_TYPE = ("TypeError", "AttributeError")
_OF_NO_ITEMS = ("IndexError", "ZeroDivisionError", "StopIteration", "StatisticsError")


def finding(step: Step, error: Error | None, *, is_sure: bool = False) -> Finding:
    verb = "it wrote" if step.tag == "llm" else f"{step.name} returned"
    text = f"{verb} the value that the program could not use" + (f" ({error.type})" if error else "")
    if is_sure:
        return Finding(step, "value_rejected", text, party="model" if step.tag == "llm" else "tool")
    return Finding(step, "value_rejected", f"{text}; {_DOUBT}")


def quotes_result(error: Error, tool: Step) -> bool:
    said = " ".join(each.message for each in errors_in(error))
    texts = (leaf for leaf in telling_leaves(tool.result and tool.result.data) if type(leaf) is str)
    return any(len(text.strip()) >= _LEAST_QUOTED and text.strip() in said for text in texts)


def cannot_be_serialised(tool: Step, error: Error) -> bool:
    """The error is a serialiser's, and names a type or a character that the tool's result holds."""
    said = " ".join(each.message[:300] for each in errors_in(error))
    if tool.tag != "tool" or tool.result is None or not NOT_SERIALISABLE.search(said):
        return False
    held = [(path[-1:], str(leaf)) for path, leaf in islice(leaves(tool.result.data), _MOST_LEAVES)]
    types = {leaf.rpartition(":")[2] for key, leaf in held if key in (("$",), ("cls",))}
    types |= {leaf for key, leaf in held if key == ("v",) and "opaque" in types} | {
        str(tool.result.d.get("t"))
    }
    named = {"number" if _NUMPY_NUMBER.fullmatch(word) else word.lower() for word in re.findall(r"\w+", said)}
    if "surrogates" in named:
        return any("\\ud" in leaf for _, leaf in held)
    return not named.isdisjoint({str(name).lower() for name in types} - _JSON_TYPES)


def raised_on(turn: list[Step], error: Error) -> Finding | None:
    """A framework raised before it took another step, over something that a reply or result can cause."""
    said = f"{error.type}: {error.message[:300]}"
    named = [step for step in turn if step.name in re.findall(r"[\w.-]*\w", said)] or turn
    if len(named) != 1 or NOT_SERIALISABLE.search(said) or not _ABOUT_DATA.search(said):
        return None
    if error.type == "KeyError" and not _holds_the_key(named[0], error):
        return None
    what = "this reply" if named[0].tag == "llm" else f"the result of {named[0].name}"
    return Finding(named[0], "value_rejected", f"the framework raised {error.type} on {what}; {_DOUBT}")


def _holds_the_key(step: Step, error: Error) -> bool:
    """A tool's result may also lack the key. A key that a reply does not have is the code's own."""
    asked = step.answer.tool_calls if step.answer else []
    key = error.message.partition("\n")[0].strip("'")
    return step.tag != "llm" or key in f"{exchanges.reply_text(step)} {asked}"


def of_refused_part(part: str, maker: Step, call: Step) -> Finding:
    verb = "it wrote" if maker.tag == "llm" else f"{maker.name} returned"
    text = f"{verb} what the provider refused at step {call.number} ({part}); {_DOUBT}"
    return Finding(maker, "value_rejected", text, (call,))


def is_about_other_bytes(origins: list[Origin], error: Error) -> bool:
    """Only bytes can fail to decode, so a path or a command that led to them is not the bad value."""
    kinds = {origin.value.d.get("t") for origin in origins if origin.value}
    return error.type == "UnicodeDecodeError" and "bytes" not in kinds


def repeats(message: str, earlier: Error) -> bool:
    """Whether a message names an earlier error's type, or quotes its words."""
    words = earlier.message.strip()
    return f"'{earlier.type}'" in message or (len(words) >= 2 * _LEAST_QUOTED and words in message)


def is_on_purpose(error: Error) -> bool:
    """The program's own `raise` or `assert` may have any reason."""
    return any(frame.own and frame.code.startswith(("raise", "assert")) for frame in error.frames[:1])


def quotes_a_value(error: Error, origins: list[Origin]) -> bool:
    held = (leaf for one in origins if one.value for leaf in telling_leaves(one.value.data))
    return any(str(leaf).removesuffix(".0") in error.message for leaf in held)


def pointed_to(origins: list[Origin], error: Error) -> Iterator[tuple[set[Step], bool]]:
    """For each sign, the surest first: the steps that show it, and whether it proves their value wrong."""
    members = [core_error(each) for each in core_error(error).members or [error]]
    for sign in _SIGNS:
        steps = {one.step for one in origins if sign(one, _met_with(one, members))}
        yield steps, sign is _is_unusable


def _met_with(origin: Origin, errors: list[Error]) -> Error:
    """Of the errors of several tasks, the one whose frames held the value."""
    held = (one for one in errors if any(frame is own for frame in origin.frames for own in one.frames))
    return next(held, errors[0])


def _is_unusable(origin: Origin, error: Error) -> bool:
    """The step's own text could not be parsed, or it gave None where something was needed."""
    if origin.by in ("asked", "part", "computed", "id") or origin.value is None:
        return False
    if not any(frame is own for frame in origin.frames for own in _raising_frames(error)):
        return False
    if origin.value.d.get("t") == "NoneType":
        return "NoneType" in error.message
    return origin.value.d.get("t") != "list" and _is_of_parsing(error)


def _raising_frames(error: Error) -> Iterator[Frame]:
    """The program's innermost frames and the libraries' below them. A caller's local was not in hand."""
    for each in errors_in(error):
        yield from takewhile(lambda frame: not frame.own, each.frames)
        yield from filter(None, [leading_frame(each)])


def _is_of_parsing(error: Error) -> bool:
    return any(_CANNOT_PARSE.search(f"{each.type}: {each.message}") for each in errors_in(error))


def _is_an_unparsed_reply(origin: Origin, error: Error) -> bool:
    """The line reads a part of this reply, though it may be parsing something else."""
    return origin.by == "id" and _is_of_parsing(error)


def _was_invented(origin: Origin, error: Error) -> bool:
    """The error quotes a word that this model call wrote, and had not been shown."""
    said = exchanges.reply_text(origin.step)
    code = frame.code if (frame := leading_frame(error)) else ""
    words = [word for word in _QUOTED.findall(error.message[:300]) if word in said and word not in code]
    return any(not exchanges.was_shown(origin.step, word) for word in words)


def _is_a_chosen_key(origin: Origin, error: Error) -> bool:
    """The missing key is just what this model call wrote."""
    is_traced = origin.step.tag == "llm" and origin.value is not None and origin.by != "computed"
    return (
        is_traced and error.type == "KeyError" and repr(origin.value and origin.value.data) == error.message
    )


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
    named = re.findall(r"'(\w+)' object|\btype '?(\w+)", error.message[:200])
    return error.type in _OF_THE_WRONG_TYPE and any(origin.value.d.get("t") in pair for pair in named)


def _is_empty(origin: Origin, error: Error) -> bool:
    """The step gave nothing, and the error is one of those that nothing leads to."""
    result = origin.step.result
    needs_items = error.type in _OF_NO_ITEMS or "empty" in error.message
    return needs_items and origin.is_central and result is not None and result.data in ([], {}, "")


def _is_a_bad_index(origin: Origin, error: Error) -> bool:
    frame = leading_frame(error)
    return error.type == "IndexError" and bool(frame and f"[{origin.var}]" in frame.code)


_SIGNS = (
    _is_unusable,
    _was_invented,
    _is_a_chosen_key,
    _lacks_the_key,
    _has_the_wrong_type,
    _is_empty,
    _is_a_bad_index,
    _is_an_unparsed_reply,
)
