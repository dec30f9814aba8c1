"""Signs in an error that one value is what the program could not use."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from agentlog.analysis import exchanges
from agentlog.analysis.errors import (
    OF_THE_WRONG_TYPE,
    core_error,
    errors_in,
    is_of_parsing,
    is_own_check,
    leading_frame,
    quoted_words,
)
from agentlog.analysis.findings import Finding
from agentlog.analysis.frame_values import FrameValues, operands
from agentlog.analysis.origins.links import Origin
from agentlog.analysis.origins.sightings import leaves
from agentlog.analysis.origins.traced_values import telling_leaves
from agentlog.analysis.origins.unheld import fields_read
from agentlog.journal.recording import Step
from agentlog.journal.records import Error, Frame
from agentlog.values import plain
from agentlog.wire.loose import mapping

_NOT_SERIALISABLE = re.compile(r"(?i)seriali[sz]|pickle|surrogates not allowed")
_NUMPY_NUMBER = re.compile(r"(?:u?int|float)\d\d?|bool_?")
_JSON_TYPES = {"dict", "list", "tuple", "str", "int", "float", "nonetype", "object"}
_TWO_TYPES = re.compile(r"(?:type\(s\) for .{1,12}:|instances of) '(?:\w+\.)*(\w+)' and '(?:\w+\.)*(\w+)'")
_NUMBERS = {"int", "float", "Decimal"}
_DOUBT = "the record does not say whether the value or the code that uses it is wrong"
_MOST_LEAVES = 2_000
_LEAST_QUOTED = 8


def finding(step: Step, error: Error | None, *, is_sure: bool = False) -> Finding:
    text = f"{_gave(step)} the value that the program could not use" + (f" ({error.type})" if error else "")
    if is_sure and step.tag != "span":  # A graph's node is the program's own code, as the failing line is.
        return Finding(step, "value_rejected", text, party="model" if step.tag == "llm" else "tool")
    return Finding(step, "value_rejected", f"{text}; {_DOUBT}")


def quotes_result(error: Error, tool: Step) -> bool:
    said = " ".join(each.message for each in errors_in(error))
    texts = (leaf for leaf in telling_leaves(tool.result and tool.result.data) if type(leaf) is str)
    return any(len(text.strip()) >= _LEAST_QUOTED and text.strip() in said for text in texts)


def is_about(error: Error, tool: Step) -> bool:
    """The error has a part of the tool's result in quotes, or names a type in it that cannot be written."""
    texts = [leaf for leaf in telling_leaves(tool.result and tool.result.data) if type(leaf) is str]
    # A key that is missed, or that the program turns down, may be sought in the wrong collection.
    quoted = [] if error.type == "KeyError" or is_own_check(error) else quoted_words(error, _LEAST_QUOTED)
    is_quoted = any(word in text for word in quoted for text in texts)
    return is_quoted or cannot_be_serialised(tool, error)


def cannot_be_serialised(tool: Step, error: Error) -> bool:
    """The error is a serialiser's, and names a type or a character that the tool's result holds."""
    said = " ".join(each.message[:300] for each in errors_in(error))
    if tool.tag != "tool" or tool.result is None or not _NOT_SERIALISABLE.search(said):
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


def by_call(maker: Step, what: str, call: Step) -> Finding:
    return Finding(maker, "value_rejected", f"{_gave(maker)} {what}; {_DOUBT}", (call,))


def refusal_by(validator: Frame) -> str:
    at = f"{validator.function} at {validator.file}:{validator.line}"
    doubt = "the record does not say which of the two is wrong"
    return f"the program's validator {at} did not accept a value; {doubt}"


def _gave(step: Step) -> str:
    return "it wrote" if step.tag == "llm" else f"{step.name} returned"


def repeats(message: str, earlier: Error) -> bool:
    """Whether a message names an earlier error's type, or quotes its words."""
    words = earlier.message.strip()
    return f"'{earlier.type}'" in message or (len(words) >= 2 * _LEAST_QUOTED and words in message)


def quotes_failure(message: str, call: Step) -> bool:
    """The words of the call's exception, or of the error that it returned."""
    data = call.result and call.result.data
    said = call.failure.error.message if call.failure else data.get("error") if type(data) is dict else data
    return type(said) is str and len(words := said.strip()[:60]) >= _LEAST_QUOTED and words in message


def holds_failure(error: Error, call: Step) -> bool:
    """The failing expression read an exception that quotes the call's, or a parser got only its words."""
    said, frame = call.failure.error.message if call.failure else "", leading_frame(error)
    if frame is None or len(said) < 2 * _LEAST_QUOTED:
        return False
    values = FrameValues(error)
    errors = (
        one.d for one in operands(frame, values).values() if f"'{one.d.get('t')}' object" in error.message
    )
    ending = said.rpartition(" - ")[2][: 4 * _LEAST_QUOTED]
    if any(str(one.get("t")).endswith(("Error", "Exception")) and ending in str(one) for one in errors):
        return True
    given = (values.on_line(error.frames[0]) | values.others(error.frames[0])).values()
    texts = (one.data for one in given if type(one.data) is str and len(one.data) >= 2 * _LEAST_QUOTED)
    return is_of_parsing(error) and not error.frames[0].own and any(text in said for text in texts)


def unusable_values(origins: list[Origin], error: Error) -> list[Origin]:
    return [one for one in origins if _is_unusable(one, _met_with(one, error))]


def pointed_at(origins: list[Origin], error: Error) -> Step | None:
    """By the surest sign that only one step shows."""
    each = ({one.step for one in origins if sign(one, _met_with(one, error))} for sign in _SIGNS)
    return next((steps.pop() for steps in each if len(steps) == 1), None)


def _met_with(origin: Origin, error: Error) -> Error:
    """Of the errors of several tasks, the one whose frames held the value."""
    errors = [core_error(each) for each in core_error(error).members or [error]]
    held = (one for one in errors if any(frame is own for frame in origin.frames for own in one.frames))
    return next(held, errors[0])


def _is_unusable(origin: Origin, error: Error) -> bool:
    """The step's own text could not be parsed, or it gave None where something was needed."""
    if origin.by in ("asked", "part", "computed", "id") or origin.value is None:
        return False
    holders = [own for own in _raising_frames(error) if any(frame is own for frame in origin.frames)]
    is_in_hand = any(origin.is_central or not frame.own for frame in holders)
    if not (is_in_hand or (origin.is_unnamed and origin.by == "equal")):
        return False
    if origin.value.d.get("t") == "NoneType":
        return "NoneType" in error.message
    if error.type == "UnicodeDecodeError":
        return origin.value.d.get("t") == "bytes"  # And not the path or command that led to them.
    if f"({origin.value.data}, line " in error.message:
        return False  # It is only the name that the compiler was given for the text.
    # A JSON parser holds the sound value that it had read before the text went wrong.
    was_read = error.type == "JSONDecodeError" and origin.value.d.get("t") == "dict"
    return origin.value.d.get("t") != "list" and is_of_parsing(error) and not was_read


def _raising_frames(error: Error) -> Iterator[Frame]:
    """The program's innermost frames and the libraries' below them. A caller's local was not in hand."""
    for each in errors_in(error):
        yield from takewhile(lambda frame: not frame.own, each.frames)
        yield from filter(None, [leading_frame(each)])


def _is_an_unparsed_reply(origin: Origin, error: Error) -> bool:
    """The line reads a part of this reply, though it may be parsing something else."""
    return origin.by == "id" and is_of_parsing(error)


def _was_invented(origin: Origin, error: Error) -> bool:
    """The error quotes a word that this model call wrote, and had not been shown."""
    said = exchanges.reply_text(origin.step)
    code = frame.code if (frame := leading_frame(error)) else ""
    words = [word for word in quoted_words(error) if word in said and word not in code]
    return any(not exchanges.was_shown(origin.step, word) for word in words)


def is_a_chosen_key(origin: Origin, error: Error) -> bool:
    """The missing key is just what this model call wrote."""
    is_traced = origin.step.tag == "llm" and origin.value is not None and origin.by != "computed"
    return is_traced and is_the_missing_key(origin, error)


def is_the_missing_key(origin: Origin, error: Error) -> bool:
    return error.type == "KeyError" and repr(origin.value and origin.value.data) == error.message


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
    if error.type not in OF_THE_WRONG_TYPE:
        return False
    odd, frame = origin.value.d.get("odd"), leading_frame(error)
    is_named = any(origin.var in (one.values | one.locals) for one in origin.frames)
    if frame and not is_named and (record := _item_of(origin.var, origin.value.data)):
        read, records = fields_read(frame.code), (record, *map(mapping, record.values()))
        types = {type(each[name]).__name__ for each in records for name in read & each.keys()}
        return not types.isdisjoint(_types_at_fault(error.message[:200]))
    if type(odd) is dict and origin.var.endswith(f"[{odd.get('i')!r}]"):
        return f"'{odd.get('t')}'" in error.message
    is_an_item = origin.frames and origin.var.endswith("]") and not is_named
    return not is_an_item and origin.value.d.get("t") in _types_at_fault(error.message[:200])


def _item_of(var: str, whole: object) -> dict[str, object]:
    """The record that `var` names, as `rows[3]` does. `whole` is the list, or that record alone."""
    place, items = re.search(r"\[(\d+)\]$", var), plain(whole)
    if type(items) is dict and re.search(r"\[\d+\]", var):
        return items
    is_an_item = place and type(items) is list and int(place[1]) < len(items)
    return mapping(items[int(place[1])]) if place and is_an_item else {}


def _types_at_fault(message: str) -> set[str]:
    """Where a number met a text or None in a sum or a comparison, it is not the number's."""
    if message.startswith("can't multiply sequence"):
        return {"str"}
    if (met := _TWO_TYPES.search(message)) and (others := set(met.groups()) - _NUMBERS) in (
        {"str"},
        {"NoneType"},
    ):
        return others
    return {name for pair in re.findall(r"'(\w+)' object|\btype '?(\w+)", message) for name in pair}


_SIGNS = (_was_invented, is_a_chosen_key, _lacks_the_key, _has_the_wrong_type, _is_an_unparsed_reply)
