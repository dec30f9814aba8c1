"""Signs that the value on which the program failed is sound, so that its step is not named."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.analysis.actions import said_by_name
from agentlog.analysis.checks.code_faults import (
    any_reply_would_fail,
    is_misspelt,
    keys_of,
    only_filled_a_template,
)
from agentlog.analysis.checks.obedience import allows_null, did_as_asked
from agentlog.analysis.checks.rejections import cannot_be_serialised, is_the_missing_key, unusable_values
from agentlog.analysis.checks.sound_replies import HINT_OF_JSON, is_sound_reply
from agentlog.analysis.errors import errors_in, leading_frame, unread_text
from agentlog.analysis.frame_values import FrameValues, operands
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.links import Origin
from agentlog.analysis.origins.sightings import leaves, numbers_in
from agentlog.analysis.origins.source_flow import names_in
from agentlog.analysis.trail import Trail
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.short_text import parsed
from agentlog.values import Value
from agentlog.wire.loose import mapping

_WELL_FORMED = re.compile(
    r"-?\d+(?:\.\d+)?|\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?|\w{3}, \d\d? \w{3} \d{4} [\d:]+ (?:GMT|[+-]\d{4})"
)
_OF_TEXT = re.compile(
    r"(?:name|title|(?<![a-z])(?<!per_)(?:currency|unit|sku|email|city|country|category|description))$"
)
_NO_JSON = re.compile(rb"\b(?:never|no|not|without) (?:\w+ )?json")
NO_NUMBER = re.compile("could not convert string to float|invalid literal for int")
_A_NUMBER = re.compile(r"(?<!\w)(?<!\w-)\d")
_IN_WORDS = re.compile(r"(?i)\b(?:write|answer|reply|respond)\b.{0,20}\b(?:plain.text|in prose)")
_LOOP_OVER_PAIRS = re.compile(r"\bfor \w+, ?\w+ in [\w.]+(?<!\.items)(?<!\.values)(?:\([^()]*\))?[:\]})]")
_DIGIT = re.compile(r"\d")
_MOST_CELLS = 300
_RUN_DRY = ("filter", "generator")


def seems_sound(step: Step, case: Investigation) -> bool:
    """What the step gave is proper of its kind, or is not what the line failed on."""
    if case.incident is None:
        return False
    error = case.incident.root_error
    own = [one for one in case.trail.origins if one.step is step]
    return (
        any(_is_proper(one, error, case) for one in unusable_values(own, error))
        or (step.tag == "llm" and is_sound_reply(step, own, error, case))
        or any_reply_would_fail(error, case.trail)
        or _found_nothing_for_a_models_words(step, case.trail, error)
        or _was_only_counted(own, error)
        or _was_filtered_out(step, own)
        or _had_its_keys_unpacked(step, error)
        or (error.message.startswith("Object of type ") and not cannot_be_serialised(step, error))
        or _gave_no_wrong_key(step, own, error)
    )


def _gave_no_wrong_key(step: Step, origins: list[Origin], error: Error) -> bool:
    """It had the key that the line missed, or the program would have missed any."""
    return (
        _had_the_missing_key(step, error)
        or only_filled_a_template(origins, error)
        or _was_folded_in_one_place(origins, error)
        or any(_was_sought_in_nothing(one, error) or _is_like_the_keys(one, error) for one in origins)
        or _sought_text_among_numbers(error)
        or is_misspelt(error)
    )


def _is_proper(origin: Origin, error: Error, case: Investigation) -> bool:
    """A number or a date as programs write them, text that was never to be JSON, or a None that is due."""
    step, data = origin.step, origin.value and origin.value.data
    unread = unread_text(error.message) if NO_NUMBER.match(error.message) else None
    if unread and step.result and _is_of_a_text_field(unread, step.result):
        return True
    if data is None and step.tag == "llm":
        return bool(origin.path) and allows_null(step, origin.path.rpartition(".")[2])
    if type(data) is not str:
        results = (call.result for call in case.jobs.by_name.get(step.name, ()))
        is_a_procedure = said_by_name(step.name) == "writes" and not any(one and one.data for one in results)
        return data is None and (is_a_procedure or "cache" in step.name.lower())
    if _WELL_FORMED.fullmatch(data.strip()):
        return True
    if step.tag == "llm" and did_as_asked(step, data):
        return True
    is_of_json = any(each.type == "JSONDecodeError" for each in errors_in(error))
    is_whole_json = not origin.path and parsed(data.strip()) != data.strip()
    if is_of_json and (is_whole_json or _was_cut_by_the_program(step, error)):
        return True
    if step.tag != "llm" or not is_of_json or HINT_OF_JSON.search(data):
        return False
    if _IN_WORDS.search(newest := "".join(exchanges.new_input(step)[-1:])) and "json" not in newest.lower():
        return True
    is_asked_for = b"json" in _NO_JSON.sub(b"", (step.request_body() or b"json").lower())
    return not (is_asked_for or HINT_OF_JSON.search(" ".join(exchanges.new_input(step))))


def _was_cut_by_the_program(step: Step, error: Error) -> bool:
    """What the step gave holds sound JSON, and the parser got a piece of it without all of that."""
    whole = exchanges.reply_text(step) or (step.result and step.result.data)
    values = FrameValues(error)
    held = (values.on_line(frame) | values.others(frame) for frame in error.frames[:1] if not frame.own)
    pieces = [value.data.strip() for each in held for value in each.values() if type(value.data) is str]
    if type(whole) is not str or (start := HINT_OF_JSON.search(whole)) is None:
        return False
    with suppress(ValueError, RecursionError):
        sound = whole[start.start() : json.JSONDecoder().raw_decode(whole, start.start())[1]]
        return any(text in whole and sound not in text for text in pieces)
    return False


def _is_of_a_text_field(text: str, result: Value) -> bool:
    """It stands under a key such as `name`, beside the number that it shows, or in a column of only words."""
    cells = dict(islice(leaves(result.data or result.d), _MOST_CELLS))
    path = next((path for path, cell in cells.items() if cell == text), ())
    for at in (at for at, key in enumerate(path) if type(key) is int):
        column = {
            str(cell)
            for own, cell in cells.items()
            if (own[:at], own[at + 1 :]) == (path[:at], path[at + 1 :])
        }
        if len(column) > 1 and not any(map(_A_NUMBER.search, column)):
            return True
    beside = (cell for own, cell in cells.items() if path and own[:-1] == path[:-1] and type(own[-1]) is str)
    if (figures := numbers_in(text)) and any(type(cell) is float and {cell} == figures for cell in beside):
        return True
    return bool(path and _OF_TEXT.search(str(path[-1]).lower())) and not text[0].isdigit()


def _found_nothing_for_a_models_words(step: Step, trail: Trail, error: Error) -> bool:
    """The line met its None or its empty list. It should have found an id that the model had been shown."""
    is_met = step.result is not None and step.result.d.get("t") == "NoneType" and "NoneType" in error.message
    is_met |= step.result is not None and step.result.data == [] and error.type == "IndexError"
    written = (one for one in trail.links.get(step, ()) if one.step.tag == "llm")
    texts = ((one.step, str(one.value and one.value.data)) for one in written)
    return is_met and any(
        not (_DIGIT.search(text) and exchanges.was_shown(call, text)) for call, text in texts
    )


def _was_only_counted(origins: list[Origin], error: Error) -> bool:
    """It gave one item of a list whose length was asserted."""
    code = frame.code if error.type == "AssertionError" and (frame := leading_frame(error)) else ""
    items = [re.fullmatch(r"(.+)\[\d+\]", one.var) for one in origins if one.is_central]
    return bool(items) and all(item and f"len({item[1]})" in code for item in items)


def _was_filtered_out(step: Step, origins: list[Origin]) -> bool:
    """It gave some items, and the program kept none of them, or has used them up."""
    kept = [one.value if one.by == "computed" else None for one in origins if one.is_central]
    has_items = step.result is not None and type(step.result.data) is list and bool(step.result.data)
    return (
        has_items and bool(kept) and all(one and (one.data == [] or one.d["t"] in _RUN_DRY) for one in kept)
    )


def _had_its_keys_unpacked(step: Step, error: Error) -> bool:
    """It gave a dict, and a loop wanted pairs without asking for its items."""
    frame = leading_frame(error) if "values to unpack" in error.message else None
    is_a_dict = step.result is not None and step.result.d.get("t") == "dict"
    return is_a_dict and frame is not None and _LOOP_OVER_PAIRS.search(frame.code) is not None


def _had_the_missing_key(step: Step, error: Error) -> bool:
    if error.type != "KeyError":
        return False
    keys = keys_of(step.result) if step.result else mapping(exchanges.reply_as_data(step))
    return error.message in map(repr, keys)


def _was_folded_in_one_place(origins: list[Origin], error: Error) -> bool:
    """The program built the dict from this step's words in another letter case, and sought one as it was."""
    frame = leading_frame(error)
    if frame is None or error.type != "KeyError":
        return False
    calls = {name: set(names_in(flow)) for name, flow in frame.flows.items()}
    own = {call for one in origins if one.is_central for call in calls.get(one.var, ())}
    built = (
        value for name, value in operands(frame, FrameValues(error)).items() if own & calls.get(name, set())
    )
    keys = {repr(key) for value in built for key in keys_of(value)}
    return error.message not in keys and error.message.casefold() in map(str.casefold, keys)


def _was_sought_in_nothing(origin: Origin, error: Error) -> bool:
    """It is the key that the line missed in an empty dict, where no other would have been found."""
    frame = leading_frame(error)
    if frame is None or not is_the_missing_key(origin, error):
        return False
    held = operands(frame, FrameValues(error)).items()
    return any(value.data == {} and f"{name}[" in frame.code for name, value in held)


def _is_like_the_keys(origin: Origin, error: Error) -> bool:
    """A tool gave an id of the same form as those in the dict, so the dict may be what lacks one."""
    frame, key = leading_frame(error), origin.value and origin.value.data
    if frame is None or origin.step.tag != "tool" or not is_the_missing_key(origin, error):
        return False
    form = _DIGIT.sub("0", str(key))
    keys = (one for value in operands(frame, FrameValues(error)).values() for one in keys_of(value))
    return "0" in form and any(_DIGIT.sub("0", str(one)) == form for one in keys)


def _sought_text_among_numbers(error: Error) -> bool:
    """The dict has the key, as another type."""
    frame = leading_frame(error) if error.type == "KeyError" else None
    tables = (one.d for one in operands(frame, FrameValues(error)).values() if "kt" in one.d) if frame else ()
    return any(error.message in map(repr, one.get("v") or one.get("preview") or ()) for one in tables)
