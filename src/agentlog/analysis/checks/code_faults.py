"""Signs that the failing code is wrong, and the value that it was given is sound."""

from __future__ import annotations

import difflib
import json
import re
from contextlib import suppress
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.analysis.actions import said_by_name
from agentlog.analysis.checks.obedience import allows_null, did_as_asked, lacked_input
from agentlog.analysis.checks.rejections import cannot_be_serialised, unusable_values
from agentlog.analysis.checks.relays import may_only_relay
from agentlog.analysis.checks.relevance import OF_A_CLASS
from agentlog.analysis.failures import (
    FrameValues,
    errors_in,
    is_of_parsing,
    is_own_check,
    leading_frame,
    none_on_the_line,
    operands,
    unread_text,
)
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.links import Origin
from agentlog.analysis.origins.sightings import leaves
from agentlog.analysis.origins.source_flow import UNKNOWN, names_in
from agentlog.analysis.passages import unescaped
from agentlog.analysis.step_tree import lineage
from agentlog.analysis.trail import Trail
from agentlog.journal.recording import Step
from agentlog.journal.records import Error, Frame
from agentlog.short_text import parsed
from agentlog.values import Value, plain

_OF_NAMES = ("NameError", "ImportError", "ModuleNotFoundError")
_MISFIT_CALL = re.compile(r"\(\) (?:takes |missing \d+ required|got (?:an unexpected|multiple values))")
_OF_NO_STEP = re.compile(r"coroutine'? object|object is not callable|changed size during iteration")
_ONE_PAST_THE_END = re.compile(r"\[\w+ ?\+ ?1\]|(\w+)\[len\(\1\)\]")
_WELL_FORMED = re.compile(
    r"-?\d+(?:\.\d+)?|\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?|\w{3}, \d\d? \w{3} \d{4} [\d:]+ (?:GMT|[+-]\d{4})"
)
_OF_TEXT = re.compile(
    r"(?:name|title|(?<![a-z])(?<!per_)(?:currency|unit|sku|email|city|country|category|description))$"
)
_NO_JSON = re.compile(rb"\b(?:never|no|not|without) (?:\w+ )?json")
_OF_NUMBERS = re.compile("could not convert string to float|invalid literal for int")
_A_NUMBER = re.compile(r"(?<!\w)(?<!\w-)\d")
_NO_ATTRIBUTE = re.compile(r"'(?!NoneType)\w+' object has no attribute '(\w+)'")
_NONE_AMONG_TEXTS = re.compile(r"""concatenate str \(not "NoneType|expected str instance, NoneType""")
_LITERAL_ARGUMENT = re.compile(r"""[(,]\s*(\w+)=["']?((?<=["'])[^"']*(?=["'])|[\d.]+|True|False)""")
_TYPED_ANSWER = re.compile(r"\.(?:pydantic|json_dict|parsed|output_parsed|structured_(?:output|response))$")
_IN_WORDS = re.compile(r"(?i)\b(?:write|answer|reply|respond)\b.{0,20}\b(?:plain.text|in prose)")
_NOT_A_TEXT = re.compile(r'can only concatenate str \(not "(\w+)"')
_HINT_OF_JSON = re.compile(r"[{\[]")
_AND_ANOTHER = r""", ?(?:or\b|["'`]?[\w-]+(?: [\w-]+(?=["'`]?(?:,| or\b)))?["'`]?(?:[,.:;)\]\n]| or\b|$))"""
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
    is_a_stray_field = has_the_field and _only_filled_a_template(own, error)
    return is_a_stray_field or (is_of_a_text and _no_reply_would_do(own, error))


def _may_be_from_a_call(frame: Frame, name: str) -> bool:
    flow = frame.flows.get(name, UNKNOWN)
    return bool(flow.unread or names_in(flow))


def seems_sound(step: Step, case: Investigation) -> bool:
    """What the step gave is proper of its kind, was put to it, or has the key in another spelling."""
    if case.incident is None:
        return False
    error = case.incident.root_error
    own = [one for one in case.trail.origins if one.step is step]
    return (
        any(_is_proper(one, error, case) for one in unusable_values(own, error))
        or (step.tag == "llm" and _no_reply_would_do(own, error))
        or _only_asked_for_a_tool(step, own, error)
        or any_reply_would_fail(error, case.trail)
        or _was_sound_json(step, own, error)
        or _was_misrouted(step, own, case.trail.raised_in)
        or _gave_the_keys_asked_for(own, error)
        or may_only_relay(step, error, case)
        or _only_filled_a_template(own, error)
        or _was_only_counted(own, error)
        or _was_folded_in_one_place(own, error)
        or (error.message.startswith("Object of type ") and not cannot_be_serialised(step, error))
        or any(_was_offered(one, error) or _was_sought_in_nothing(one, error) for one in own)
        or _had_the_missing_key(step, error)
        or _sought_text_among_numbers(error)
        or _may_truly_not_know(step, error)
        or _only_had_an_empty_chunk(step, error)
        or _was_never_parsed(step, error)
        or is_misspelt(error)
    )


def _was_sound_json(call: Step, origins: list[Origin], error: Error) -> bool:
    """The line parsed something else of the reply's object than its text, as `str(reply)` is."""
    is_of_the_object = error.type == "JSONDecodeError" and {one.by for one in origins} == {"id"}
    return is_of_the_object and type(exchanges.reply_as_data(call)) in (dict, list)


def _was_misrouted(step: Step, origins: list[Origin], tool: Step | None) -> bool:
    """The program ran another tool than the model asked for, or passed one argument's field as another."""
    if tool is None or tool.tag != "tool" or any(one.tag == "tool" for one in lineage(tool.parent)):
        return False
    asked = {one.get("name") for one in step.answer.tool_calls} if step.answer else set()
    fields = ((one.var, one.path.rpartition(".")[2]) for one in origins if one.var in tool.args)
    is_swapped = any(key != name and key in tool.args for name, key in fields)
    is_another_tool = bool(asked) and tool.name in exchanges.offered_tools(step) - asked
    return is_another_tool or (is_swapped and step.tag == "llm")


def _gave_the_keys_asked_for(origins: list[Origin], error: Error) -> bool:
    """The line reads a key that the request never names, from a reply whose keys it does name."""
    key = error.message.partition("\n")[0].strip("'")
    for one in (one for one in origins if one.step.tag == "llm" and one.is_as_given and one.value):
        data = one.value and one.value.data
        if error.type == "KeyError" and type(data) is dict and data and not exchanges.is_cut(one.step):
            said = set(
                re.findall(r"\w+", unescaped((one.step.request_body() or b"").decode(errors="replace")))
            )
            return said.issuperset(data) and key.isidentifier() and key not in said
    return False


def _had_the_missing_key(step: Step, error: Error) -> bool:
    return error.type == "KeyError" and error.message in map(repr, _keys(step.result) if step.result else ())


def _sought_text_among_numbers(error: Error) -> bool:
    """The dict has the key, as another type."""
    frame = leading_frame(error) if error.type == "KeyError" else None
    tables = (one.d for one in operands(frame, FrameValues(error)).values() if "kt" in one.d) if frame else ()
    return any(error.message in map(repr, one.get("v") or one.get("preview") or ()) for one in tables)


def _may_truly_not_know(call: Step, error: Error) -> bool:
    """The reply that was refused says that the prompt lacked what it needed."""
    is_refused = call.tag == "llm" and (is_own_check(error) or is_of_parsing(error))
    return is_refused and lacked_input(exchanges.answer_text(call)[:300])


def _only_had_an_empty_chunk(call: Step, error: Error) -> bool:
    """Its stream had text, and the code met a chunk without any."""
    if not (call.answer and call.answer.streamed):
        return False
    frame = leading_frame(error) if error.type == "IndexError" else None
    if frame and any(name.endswith(".choices") and one.data == [] for name, one in frame.values.items()):
        return True  # That of its usage, or of Azure's filters.
    if not _NONE_AMONG_TEXTS.search(error.message):
        return False
    said = exchanges.reply_text(call)
    return bool(said or call.answer.is_left) and not (call.answer.tool_calls or _HINT_OF_JSON.search(said))


def _was_never_parsed(call: Step, error: Error) -> bool:
    """The line met None where a library puts a typed answer, but the request had asked for no type."""
    asked = exchanges.prompt(call) if none_on_the_line(error, _TYPED_ANSWER) else None
    if asked is None or "output_type" in asked.settings:
        return False
    return type(exchanges.reply_as_data(call)) is dict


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
    keys = {repr(key) for value in built for key in _keys(value)}
    return error.message not in keys and error.message.casefold() in map(str.casefold, keys)


def _was_only_counted(origins: list[Origin], error: Error) -> bool:
    """It gave one item of a list whose length was asserted."""
    code = frame.code if error.type == "AssertionError" and (frame := leading_frame(error)) else ""
    items = [re.fullmatch(r"(.+)\[\d+\]", one.var) for one in origins if one.is_central]
    return bool(items) and all(item and f"len({item[1]})" in code for item in items)


def _is_proper(origin: Origin, error: Error, case: Investigation) -> bool:
    """A number or a date as programs write them, text that was never to be JSON, or a None that is due."""
    step, data = origin.step, origin.value and origin.value.data
    unread = unread_text(error.message) if _OF_NUMBERS.match(error.message) else None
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
    if step.tag != "llm" or not is_of_json or _HINT_OF_JSON.search(data):
        return False
    if _IN_WORDS.search(newest := "".join(exchanges.new_input(step)[-1:])) and "json" not in newest.lower():
        return True
    is_asked_for = b"json" in _NO_JSON.sub(b"", (step.request_body() or b"json").lower())
    return not (is_asked_for or _HINT_OF_JSON.search(" ".join(exchanges.new_input(step))))


def _was_cut_by_the_program(step: Step, error: Error) -> bool:
    """What the step gave holds sound JSON, and the parser got a piece of it without all of that."""
    whole = exchanges.reply_text(step) or (step.result and step.result.data)
    values = FrameValues(error)
    held = (values.on_line(frame) | values.others(frame) for frame in error.frames[:1] if not frame.own)
    pieces = [value.data.strip() for each in held for value in each.values() if type(value.data) is str]
    if type(whole) is not str or (start := _HINT_OF_JSON.search(whole)) is None:
        return False
    with suppress(ValueError, RecursionError):
        sound = whole[start.start() : json.JSONDecoder().raw_decode(whole, start.start())[1]]
        return any(text in whole and sound not in text for text in pieces)
    return False


def _is_of_a_text_field(text: str, result: Value) -> bool:
    """It stands under a key such as `name`, or in a column of several words and no number."""
    cells = dict(islice(leaves(result.data or result.d), _MOST_KEYS))
    path = next((path for path, cell in cells.items() if cell == text), ())
    for at in (at for at, key in enumerate(path) if type(key) is int):
        column = {
            str(cell)
            for own, cell in cells.items()
            if (own[:at], own[at + 1 :]) == (path[:at], path[at + 1 :])
        }
        if len(column) > 1 and not any(map(_A_NUMBER.search, column)):
            return True
    return bool(path and _OF_TEXT.search(str(path[-1]).lower())) and not text[0].isdigit()


def _no_reply_would_do(origins: list[Origin], error: Error) -> bool:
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


def _only_asked_for_a_tool(call: Step, origins: list[Origin], error: Error) -> bool:
    """The program offered that tool, but has no function for it, or expected words in the reply."""
    asked = {str(one.get("name")) for one in call.answer.tool_calls} if call.answer else set()
    if not asked or not asked <= exchanges.offered_tools(call):
        return False
    frame = leading_frame(error)
    has_no_words = "NoneType" in error.message and frame is not None and ".content" in frame.code
    is_unknown = error.type == "KeyError" and error.message.strip("'") in asked
    is_none = any(one.is_central and one.value and one.value.d.get("t") == "NoneType" for one in origins)
    is_none &= "NoneType" in error.message and all(one.by == "computed" for one in origins)
    is_wordless = is_none and not exchanges.reply_text(call)
    return is_unknown or is_wordless or (has_no_words and any(one.by == "id" for one in origins))


def _only_filled_a_template(origins: list[Origin], error: Error) -> bool:
    """`str.format` met a field that it has no value for, and none of these values holds that field."""
    frame, field = leading_frame(error), "{" + error.message.strip("'")
    if error.type != "KeyError" or frame is None or ".format(" not in frame.code or not origins:
        return False
    texts = [one.value and one.value.data for one in origins]
    return all(type(text) is str and field not in text and repr(text) != error.message for text in texts)


def _was_offered(origin: Origin, error: Error) -> bool:
    """The missing key, or the value that an enum lacks, is one of the choices that the prompt lists."""
    key = origin.value and origin.value.data
    is_unknown = error.message == repr(key) or error.message.startswith(f"{key!r} is not a valid ")
    if type(key) is not str or not is_unknown or origin.step.tag != "llm":
        return False
    listed = (
        rf"""(?:\bor|\|) ?["'`]?{re.escape(key)}\b|\b{re.escape(key)}["'`]?(?:{_AND_ANOTHER}| or\b| ?\|)"""
    )
    return re.search(listed, " ".join(exchanges.new_input(origin.step))) is not None


def is_misspelt(error: Error) -> bool:
    """The line spells out a key or an attribute, and the value has one much like it."""
    frame, quoted = leading_frame(error), error.message.partition("\n")[0].split("'")[-2:-1]
    if not (frame and quoted and error.type in ("KeyError", "AttributeError")) or quoted[0] not in frame.code:
        return False
    held = operands(frame, FrameValues(error)).values()
    names = [str(name).lower() for name in (*error.candidates, *(key for one in held for key in _keys(one)))]
    return bool(difflib.get_close_matches(quoted[0].lower(), names, 1, _LEAST_LIKENESS))


def _was_sought_in_nothing(origin: Origin, error: Error) -> bool:
    """It is the key that the line missed in an empty dict, where no other would have been found."""
    frame, key = leading_frame(error), origin.value and origin.value.data
    if frame is None or (error.type, error.message) != ("KeyError", repr(key)):
        return False
    held = operands(frame, FrameValues(error)).items()
    return any(value.data == {} and f"{name}[" in frame.code for name, value in held)


def _keys(value: Value) -> list[object]:
    data = plain(value.data)
    return list(data if type(data) is dict else value.d.get("k") or ())[:_MOST_KEYS]
