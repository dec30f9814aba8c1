"""Signs that a model's reply is what was asked for, or that the program misread it."""

from __future__ import annotations

import re
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.analysis.checks.code_faults import is_of_a_template, no_reply_would_do
from agentlog.analysis.checks.obedience import lacked_input
from agentlog.analysis.checks.relays import may_only_relay
from agentlog.analysis.conversations import Conversations
from agentlog.analysis.errors import is_of_parsing, is_own_check, leading_frame
from agentlog.analysis.frame_values import none_on_the_line
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.links import Origin
from agentlog.analysis.passages import unescaped
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.short_text import parsed

_NONE_AMONG_TEXTS = re.compile(r"""concatenate str \(not "NoneType|expected str instance, NoneType""")
_TYPED_ANSWER = re.compile(r"\.(?:pydantic|json_dict|parsed|output_parsed|structured_(?:output|response))$")
_MISSING_FIELD = re.compile(r"(?m)^(\w+)\n +Field required")
_AN_ID = re.compile(r"(?<![\w-])[A-Za-z]++[-_]?\d[\w-]*+")
_MOST_TURNS = 50
_KEY_OF_THE_FORMAT = re.compile(r'(?<=[{,]) ?"\w+": ?(?![ {])')
"""Such as a tool's `name`. A schema's property is followed by a brace."""
HINT_OF_JSON = re.compile(r"[{\[]")
_AND_ANOTHER = r""", ?(?:or\b|["'`]?[\w-]+(?: [\w-]+(?=["'`]?(?:,| or\b)))?["'`]?(?:[,.:;)\]\n]| or\b|$))"""


def is_sound_reply(call: Step, origins: list[Origin], error: Error, case: Investigation) -> bool:
    """`origins` are those of the failure that lead to this call."""
    was_misread = (
        no_reply_would_do(origins, error)
        or _was_sound_json(call, origins, error)
        or _was_never_parsed(call, error)
        or _only_had_an_empty_chunk(call, error)
        or _was_only_a_preamble(call, origins, error)
        or _was_misrouted(call, origins, case.trail.raised_in)
    )
    return (
        was_misread
        or _only_asked_for_a_tool(call, origins, error)
        or _gave_the_keys_asked_for(origins, error, case.conversations)
        or _kept_a_field(call, error)
        or any(_was_offered(one, error) for one in origins)
        or _may_truly_not_know(call, error)
        or _passed_on_the_users_id(call, origins, error, case)
        or may_only_relay(call, error, case)
    )


def _was_sound_json(call: Step, origins: list[Origin], error: Error) -> bool:
    """The line parsed something else of the reply's object than its text, as `str(reply)` is."""
    is_of_the_object = error.type == "JSONDecodeError" and {one.by for one in origins} == {"id"}
    return is_of_the_object and type(exchanges.reply_as_data(call)) in (dict, list)


def _was_never_parsed(call: Step, error: Error) -> bool:
    """The line met None where a library puts a typed answer, but the request had asked for no type."""
    asked = exchanges.prompt(call) if none_on_the_line(error, _TYPED_ANSWER) else None
    if asked is None or "output_type" in asked.settings:
        return False
    return type(exchanges.reply_as_data(call)) is dict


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
    return bool(said or call.answer.is_left) and not (call.answer.tool_calls or HINT_OF_JSON.search(said))


def _was_only_a_preamble(call: Step, origins: list[Origin], error: Error) -> bool:
    """The line parsed the words that came with a tool call, as if they were the answer."""
    texts = (one.value.data for one in origins if one.is_central and one.value)
    said = exchanges.reply_text(call)
    return bool(said) and is_of_parsing(error) and not exchanges.is_an_answer(call) and said in texts


def _was_misrouted(call: Step, origins: list[Origin], tool: Step | None) -> bool:
    """The program ran another tool than the model asked for, or passed one argument's field as another."""
    if tool is None or tool.tag != "tool" or any(one.tag == "tool" for one in lineage(tool.parent)):
        return False
    asked = {one.get("name") for one in call.answer.tool_calls} if call.answer else set()
    fields = ((one.var, one.path.rpartition(".")[2]) for one in origins if one.var in tool.args)
    is_swapped = any(key != name and key in tool.args for name, key in fields)
    is_another_tool = bool(asked) and tool.name in exchanges.offered_tools(call) - asked
    return is_another_tool or is_swapped


def _only_asked_for_a_tool(call: Step, origins: list[Origin], error: Error) -> bool:
    """The program offered that tool, but has no function for it, or expected words in the reply."""
    asked = {str(one.get("name")) for one in call.answer.tool_calls} if call.answer else set()
    if not asked or not asked <= exchanges.offered_tools(call):
        return False
    frame = leading_frame(error)
    has_no_words = "NoneType" in error.message and frame is not None and ".content" in frame.code
    is_unknown = error.type == "KeyError" and error.message.strip("'") in asked
    is_none = any(one.is_central and one.value and one.value.d.get("t") == "NoneType" for one in origins)
    is_none &= "NoneType" in error.message or error.message == "None"
    is_none &= all(one.by == "computed" for one in origins if one.is_central)
    is_wordless = is_none and not exchanges.reply_text(call)
    return is_unknown or is_wordless or (has_no_words and any(one.by == "id" for one in origins))


def _gave_the_keys_asked_for(origins: list[Origin], error: Error, talks: Conversations) -> bool:
    """The line needs keys that the request never names, from a reply whose keys it does name."""
    first = error.message.partition("\n")[0].strip("'")
    missed = [first] if error.type == "KeyError" else _MISSING_FIELD.findall(error.message)
    for one in (one for one in origins if one.is_as_given and one.value and missed):
        data = one.value and one.value.data
        data = data if error.type == "KeyError" else parsed(data)
        if type(data) is dict and data and (body := talks.all_told(one.step)) is not None:
            named = set(re.findall(r"\w+", unescaped(_KEY_OF_THE_FORMAT.sub("", body))))
            return named.issuperset(data) and all(key.isidentifier() and key not in named for key in missed)
    return False


def _kept_a_field(call: Step, error: Error) -> bool:
    """`str.format` had no value for a field that the reply only carried over from its prompt."""
    field = "{" + error.message.strip("'") + "}"
    return (
        is_of_a_template(error) and field in exchanges.reply_text(call) and exchanges.was_shown(call, field)
    )


def _was_offered(origin: Origin, error: Error) -> bool:
    """The missing key, or the value that an enum lacks, is one of the choices that the prompt lists."""
    key = origin.value and origin.value.data
    is_unknown = error.message == repr(key) or error.message.startswith(f"{key!r} is not a valid ")
    if type(key) is not str or not is_unknown:
        return False
    listed = (
        rf"""(?:\bor|\|) ?["'`]?{re.escape(key)}\b|\b{re.escape(key)}["'`]?(?:{_AND_ANOTHER}| or\b| ?\|)"""
    )
    return re.search(listed, " ".join(exchanges.new_input(origin.step))) is not None


def _passed_on_the_users_id(call: Step, origins: list[Origin], error: Error, case: Investigation) -> bool:
    """A tool's error names an argument with a digit in it, which the model took whole from the user."""
    given = (one.value.data for one in origins if one.by == "asked" and one.is_central and one.value)
    named = [text for text in given if type(text) is str and _AN_ID.fullmatch(text) and text in error.message]
    talks = case.conversations
    if not named or call not in talks:
        return False
    turns = [call, *islice(talks.history(call), _MOST_TURNS if talks.prompt(call).continues else 0)]
    said = (one.text for turn in turns for one in talks.prompt(turn).messages if one.role == "user")
    return set(named) <= {word for text in said for word in _AN_ID.findall(text)}


def _may_truly_not_know(call: Step, error: Error) -> bool:
    """The reply that was refused says that the prompt lacked what it needed."""
    is_refused = is_own_check(error) or is_of_parsing(error)
    return is_refused and lacked_input(exchanges.answer_text(call)[:300])
