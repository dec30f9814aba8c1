"""Signs that the failing code is wrong, whatever it was given."""

from __future__ import annotations

import builtins
import difflib
import re

from agentlog.analysis.checks.relevance import OF_A_CLASS
from agentlog.analysis.errors import is_from_a_raise, is_of_parsing, is_own_check, leading_frame
from agentlog.analysis.frame_values import FrameValues, operands
from agentlog.analysis.origins.links import Origin
from agentlog.analysis.origins.source_flow import UNKNOWN, names_in
from agentlog.analysis.trail import Trail
from agentlog.journal.records import Error, Frame
from agentlog.values import Value, plain

_OF_NAMES = ("NameError", "ImportError", "ModuleNotFoundError")
_MISFIT_CALL = re.compile(r"\(\) (?:takes |missing \d+ required|got (?:an unexpected|multiple values))")
_OF_NO_STEP = re.compile(
    r"coroutine'? object|object is not callable|changed size during iteration|is missing variables"
)
_ONE_PAST_THE_END = re.compile(r"\[\w+ ?\+ ?1\]|(\w+)\[len\(\1\)\]")
_NO_ATTRIBUTE = re.compile(r"'(?!NoneType)\w+' object has no attribute '(\w+)'")
_LITERAL_ARGUMENT = re.compile(r"""[(,]\s*(\w+)=["']?((?<=["'])[^"']*(?=["'])|[\d.]+|True|False)""")
_NOT_A_TEXT = re.compile(r'can only concatenate str \(not "(\w+)"')
_MOST_KEYS = 300
_LEAST_LIKENESS = 0.8


def is_about_the_code(error: Error) -> bool:
    """No value on the line can cause a missing name, an off-by-one, or a misfit call of plain arguments."""
    frame = leading_frame(error)
    is_unpacked = frame is not None and re.search(r"[(,]\s*\*", frame.code) is not None
    is_a_misfit = error.type == "TypeError" and _MISFIT_CALL.search(error.message) is not None
    return (
        error.type in _OF_NAMES
        or (is_a_misfit and not is_unpacked)
        or bool(_OF_NO_STEP.search(error.message))
        or (frame is not None and error.type == "IndexError" and _is_one_past_the_end(frame))
    )


def _is_one_past_the_end(frame: Frame) -> bool:
    return bool(_ONE_PAST_THE_END.search(frame.code)) and all(one.data != [] for one in frame.values.values())


def quotes_its_line(error: Error) -> bool:
    """A library refused an argument that the line spells out: its message has that name and that text."""
    frame = leading_frame(error)
    given = _LITERAL_ARGUMENT.findall(frame.code) if frame and not error.frames[0].own else []
    return any(f"{name}={text}" in error.message or f"'{name}'" in error.message for name, text in given)


def is_a_librarys_refusal(error: Error) -> bool:
    """Such as a database's, which may be about anything that the line gave it. A parser has one text."""
    if not error.frames or is_of_parsing(error) or is_own_check(error) or "Validation" in error.type:
        return False
    return is_from_a_raise(error) or not hasattr(builtins, error.type)


def any_reply_would_fail(error: Error, trail: Trail) -> bool:
    """The line had a model's text in hand, and failed on something that no other text would change."""
    own = [one for one in trail.origins if one.is_central]
    texts = [one.value and one.value.data for one in own if one.step.tag == "llm"]
    frame = leading_frame(error)
    if trail.raised_in or not (frame and own) or [type(text) for text in texts] != [str] * len(own):
        return False
    if error.message.startswith("[Errno "):
        path = "".join(error.message.split("'")[-2:-1])
        return bool(path) and any(f"{quote}{path}{quote}" in frame.code for quote in "\"'")
    held = operands(frame, FrameValues(error)).items()
    if other := _NOT_A_TEXT.match(error.message):
        return any(
            value.d.get("t") == other[1] and not _may_be_from_a_call(frame, name) for name, value in held
        )
    is_of_a_text = error.message.startswith("'str' object has no attribute")
    field = "{" + error.message.strip("'")
    has_the_field = field in frame.code or any(field in str(value.data) for _, value in held)
    is_a_stray_field = has_the_field and only_filled_a_template(own, error)
    return is_a_stray_field or (is_of_a_text and no_reply_would_do(own, error))


def _may_be_from_a_call(frame: Frame, name: str) -> bool:
    flow = frame.flows.get(name, UNKNOWN)
    return bool(flow.unread or names_in(flow))


def no_reply_would_do(origins: list[Origin], error: Error) -> bool:
    """The code misuses the SDK's own object, or asks for an attribute that no JSON value has."""
    if error.message.startswith("the JSON object must be") and error.message.endswith(("dict", "list")):
        return True  # The SDK had parsed it already.
    if missing := _NO_ATTRIBUTE.match(error.message):
        return not any(hasattr(kind, missing[1]) for kind in (dict, list, str, int, float))
    if not OF_A_CLASS.match(error.message):
        return False
    # A typed answer is an object because the program asked for one.
    held = (one.value.d.get("t") for one in origins if one.value and one.is_central)
    return any(one.by == "id" for one in origins) or error.message.split("'")[1] in held


def is_of_a_template(error: Error) -> bool:
    frame = leading_frame(error)
    return error.type == "KeyError" and frame is not None and ".format(" in frame.code


def only_filled_a_template(origins: list[Origin], error: Error) -> bool:
    """`str.format` met a field that it has no value for, and none of these values holds that field."""
    if not (is_of_a_template(error) and origins):
        return False
    field = "{" + error.message.strip("'")
    texts = [one.value and one.value.data for one in origins]
    return all(type(text) is str and field not in text and repr(text) != error.message for text in texts)


def is_misspelt(error: Error) -> bool:
    """The line spells out a key or an attribute, and the value has one much like it."""
    frame, quoted = leading_frame(error), error.message.partition("\n")[0].split("'")[-2:-1]
    if not (frame and quoted and error.type in ("KeyError", "AttributeError")) or quoted[0] not in frame.code:
        return False
    held = operands(frame, FrameValues(error)).values()
    names = [
        str(name).lower() for name in (*error.candidates, *(key for one in held for key in keys_of(one)))
    ]
    # No one could have typed a name with a byte order mark.
    return bool(
        difflib.get_close_matches(quoted[0].lower(), [*filter(str.isprintable, names)], 1, _LEAST_LIKENESS)
    )


def misuses_a_reply(error: Error, trail: Trail) -> bool:
    """The line asks the object that a model call or an agent gave for an attribute that its class lacks."""
    if error.type != "AttributeError" or not _NO_ATTRIBUTE.match(error.message):
        return False
    kind = error.message.split("'")[1]
    is_a_reply = any(step.tag != "tool" and not step.failure for step in trail.makers)
    return is_a_reply and not (hasattr(builtins, kind) or kind.endswith(("Error", "Exception")))


def keys_of(value: Value) -> list[object]:
    data = plain(value.data)
    return list(data if type(data) is dict else value.d.get("k") or ())[:_MOST_KEYS]
