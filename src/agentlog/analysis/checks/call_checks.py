"""Calls that failed, and what can be seen of model calls without reading their conversations."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.analysis.checks import contrasts
from agentlog.analysis.errors import (
    OF_THE_WRONG_TYPE,
    OUTAGE,
    error_text,
    is_from_a_raise,
    is_own_check,
    leading_frame,
    plain_message,
    unread_text,
)
from agentlog.analysis.findings import Finding
from agentlog.analysis.frame_values import FrameValues, none_on_the_line, operands
from agentlog.analysis.origins.sightings import is_number, leaves, numbers_in
from agentlog.journal.recording import Step
from agentlog.short_text import clip
from agentlog.values import Value, plain
from agentlog.wire.loose import mapping

NEWEST_INPUTS = 60
NEWEST_RESULTS = 1_000
OF_A_SHARED_RESOURCE = re.compile(
    r"(?i)QueuePool limit|pool (?:is )?exhausted|too many (?:connections|clients|open files)"
    r"|(?:database|table) is locked|deadlock (?:detected|found)|lock wait timeout"
    r"|due to a previous exception|current transaction is aborted|error occurred in the current transaction"
)
"""A connection, lock or transaction that other code holds, or has left broken."""
_OF_AN_AMOUNT = re.compile(
    r"(?i)(?<![a-z])(?:amount|price|total|qty|quantity|count|days|percent|size|limit)$"
)
_REFUSED_REQUESTS = set(range(400, 499)) - {408, 409, 424, 425, 429}
"""All but those that say that the provider is busy or slow."""
_OF_THE_REPLY = re.compile(r"(?i)tool call validation failed|failed to call a function|tool_use_failed")
_UNPAID = re.compile(r"(?i)insufficient.quota|check your plan and billing")
_BAD_FINISHES = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens"), "cut by max_tokens"),
    "model_context_window_exceeded": "cut by the context window",
    "content_filter": "stopped by a content filter",
    "refusal": "refused",
    "error": "broken off by an error",
}
CODE_ARGUMENTS = ("code", "command", "cmd", "script", "sql", "expression", "expr", "pattern", "regex")
_INJECTED_CONTEXT = re.compile(
    r"^(?:c|\w*ctx|\w*context|\w*wrapper|runtime)\.(?:deps|context|store)(?:\.\w+)?$"
)
"""What a framework hands its tools beside their arguments."""
_AN_ID = re.compile(r"[A-Z\d-]+")
_TOO_LONG = re.compile(
    r"(?i)context.(?:length|window|size)|too (?:long|large|many tokens)|maximum.{0,30} tokens"
    r"|tokens.{0,60} (?:exceeds? the (?:\w+ )?window|must be <=)|reduce the length"
)
_BAD_CODE = re.compile(
    r"(?i)syntax ?error|no such (?:table|column)|^Undefined|^(?:Pattern)?error .* at position"
)
_FIRST_ARGUMENT = re.compile(r"\w\((\w+)[,)]")
_A_DEMAND = re.compile(r"(?i)\b(?:must|should|expected|use|one of|choose from)\b")
_CULPRIT = re.compile(r"""(?:["']|: )(\w+)""")
_TOLD_OF_OUTAGE = re.compile(
    r"(?i)connect(?:ion)? ?(?:error|refused|reset)|too many (?:connections|requests)"
    r"|(?:could not|couldn't|cannot|unable to) reach the .{0,30}(?:service|server|host|api)"
    r"|service unavailable|internal server error|rate.?limit|bad gateway"
    r"|(?:returned|status|http|error|code)\W{1,4}50[234]\b"
)
_UNKNOWN_NAME = re.compile(r"(?:No module named|local variable|name(?= '\w+' is not defined)) '([\w.]+)'")
_TOLD_OF_ERROR = (
    re.compile(r"\b[A-Z]\w*(?:Error|Exception): .+"),
    re.compile(r"(?m)^Error:\n((?:.+:\n)?.+)(?=(?s:.*)\bretry\b)"),
)
_LEAST_QUOTED = 16
_ACTION = re.compile(r"Action: (\w+)\s+Action Input:(.*)")
_WORD = re.compile(r"\w[\w.@/-]*\w")


def failed_call(step: Step, asker: Step | None) -> Finding:
    """`asker` is the model call that asked for this tool."""
    said = error_text(step.failure.error) if step.failure else "an error"
    if step.tag == "tool":
        if missing := asker and step.failure and none_on_the_line(step.failure.error, _INJECTED_CONTEXT):
            text = f"{step.name} got None for {missing}, which the agent's caller passes: {said}"
            return Finding(step, "tool_failed", text, party="undetermined")
        if asker and may_be_the_requests_fault(step):
            which = "the arguments that" if got_what_was_asked(step, asker) else "other arguments than"
            text = f"{step.name} failed, given {which} the model wrote at step {asker.number}: {said}"
            return Finding(step, "tool_failed", text, (asker,), party="undetermined")
        for shows, did in () if asker else _OF_THE_CALLER:
            if shows(step):
                return Finding(step, "tool_failed", f"{step.name} {did}: {said}", party="undetermined")
        return Finding(step, "tool_failed", f"{step.name} failed with {said}", (asker,) if asker else ())
    if cut := next(cut_replies([step]), None) if step.answer and "error" not in step.answer.finish else None:
        return replace(cut, text=f"{cut.text}, and the call failed with {said}")
    last = step.answer.attempts[-1] if step.answer and step.answer.attempts else None
    frame = next(iter(step.failure.error.frames), None) if step.failure else None
    if last == 200 and frame and frame.own:
        text = f"the program's {frame.function} at {frame.file}:{frame.line} failed on its reply with {said}"
        return Finding(step, "call_failed", text, party="undetermined")
    if last == 400 and _OF_THE_REPLY.search(said):
        return Finding(step, "call_failed", f"the provider refused the model's own tool call with {said}")
    if last in _REFUSED_REQUESTS or (last == 429 and _UNPAID.search(said)):
        return Finding(step, "request_refused", f"the provider refused the request with {said}")
    # With no HTTP status, it may as well be the network or the program's settings.
    party = None if type(last) is int else "undetermined"
    return Finding(step, "call_failed", f"the call failed with {said}", party=party)  # type: ignore[arg-type]


def was_given_the_wrong_type(tool: Step) -> bool:
    error = tool.failure.error if tool.failure else None
    if not (error and error.type in OF_THE_WRONG_TYPE and (frame := leading_frame(error))):
        return False
    read = operands(frame, FrameValues(error))
    given = (value for name, value in tool.args.items() if name in read and read[name].d == value.d)
    return error.parameters is not None or any(
        f"'{value.d.get('t')}' object" in error.message for value in given
    )


def _refused_an_argument(tool: Step) -> bool:
    """Its own check names the argument, and says what it should have been."""
    error = tool.failure.error if tool.failure else None
    if not (error and is_from_a_raise(error) and error.frames[0].own):
        return False
    words = set(_WORD.findall(error.message))
    is_named = any(words & {name, str(value.data)} for name, value in tool.args.items())
    return is_named and error.type in ("ValueError", "TypeError") and bool(_A_DEMAND.search(error.message))


def rejected_code(tool: Step) -> Value | None:
    """The argument that its failing line handed to a database or a compiler, which found fault with it."""
    error = tool.failure.error if tool.failure else None
    if not (error and _BAD_CODE.search(f"{error.type} {error.message}") and (frame := leading_frame(error))):
        return None
    read = map(operands(frame, FrameValues(error)).get, _FIRST_ARGUMENT.findall(frame.code))
    return next((value for value in read if value in tool.args.values()), None)


def _missed_the_named_file(tool: Step) -> bool:
    error = tool.failure.error if tool.failure else None
    if not (error and error.type in ("FileNotFoundError", "IsADirectoryError", "NotADirectoryError")):
        return False
    return any(error.message.endswith(f": {str(plain(value.data))!r}") for value in tool.args.values())


_OF_THE_CALLER = (
    (_missed_the_named_file, "found no file at the path that the program gave it"),
    (was_given_the_wrong_type, "failed on the type of an argument that it was given"),
    (_refused_an_argument, "refused an argument that the program gave it, and may be right to"),
    (rejected_code, "could not run the code that the program gave it"),
)


def got_what_was_asked(tool: Step, asker: Step) -> bool:
    """A hook can change the arguments on their way. Those that it adds, as defaults, do not count."""
    said = exchanges.reply(asker)
    if said and (action := _ACTION.search(said.text)) and action[1] == tool.name and len(tool.args) == 1:
        [given] = (plain(value.data) for value in tool.args.values())
        return type(given) is not str or given == action[2].strip("\"' ") or "{" in action[2]
    asked = [call.arguments for call in said.tool_calls if call.name == tool.name] if said else []
    is_whole = all(value.kept == "exact" for value in tool.args.values()) and "<redacted" not in str(asked)
    return not (asked and is_whole) or any(agrees(arguments, tool.args) for arguments in asked)


def agrees(asked: object, args: dict[str, Value]) -> bool:
    given = {name: plain(value.data) for name, value in args.items()}
    # `tool(arguments)` in place of `tool(**arguments)` also gives one parameter all of them.
    records = (name for name in args if name not in mapping(asked) or args[name].d.get("t") != "dict")
    return any(given[name] == asked for name in records) or _is_kept_in(asked, given)


def _is_kept_in(asked: object, given: object) -> bool:
    """At any depth, since a nested model has its defaults too."""
    if type(asked) is dict and type(given) is dict:
        return all(key in given and _is_kept_in(item, given[key]) for key, item in asked.items())
    if type(asked) is list and type(given) is list and len(asked) == len(given):
        return all(map(_is_kept_in, asked, given))
    return asked == given


def may_be_the_requests_fault(tool: Step) -> bool:
    """The tool was given code to run, its error names what it was given, or the error is not on record."""
    error = tool.failure.error if tool.failure else None
    # Of a tool that is known only from messages, the error's words are all there is.
    told = "" if error and error.frames else str(error.message if error else tool.result and tool.result.data)
    if met_an_outage(tool) or _TOLD_OF_OUTAGE.search(told[:300]):
        return False
    if was_given_code(tool):
        return True
    if not (error and error.frames):
        unknown = _UNKNOWN_NAME.search(told[:300])
        return bool(tool.args) and (
            not unknown or any(unknown[1] in str(one.data) for one in tool.args.values())
        )
    given = [str(leaf)[:2_000] for value in tool.args.values() for _, leaf in leaves(plain(value.data))]
    if "404" in _WORD.findall(error.message[:100]) or (error.type == "ZeroDivisionError" and "0" in given):
        return bool(given)
    named = {*_WORD.findall(plain_message(error))}
    is_named = any(0 < len(text) < 80 and named & {text, *tool.args} for text in given)
    is_named |= error.message in map(repr, given)
    # An interpreter's error, such as a database's, names one word of what it was given.
    if error.type not in (*OF_THE_WRONG_TYPE, "KeyError", "FileNotFoundError") and not is_from_a_raise(error):
        is_named |= not {*_WORD.findall(" ".join(given))}.isdisjoint(_CULPRIT.findall(error.message))
    if error.type == "ValueError" and (unread := unread_text(error.message)):
        return any(unread in text for text in given)
    return is_named or error.parameters is not None or error.type in ("ValueError", "ValidationError")


def refused_its_argument(tool: Step) -> bool:
    """Its check quotes an amount that it was given, or a parser quotes a whole text that it was given."""
    error = tool.failure.error if tool.failure else None
    if error is None or error.type != "ValueError":
        return False
    if is_own_check(error):
        amounts = (one.data for name, one in tool.args.items() if _OF_AN_AMOUNT.search(name))
        return any(numbers_in(error.message) == {one} for one in filter(is_number, amounts))
    texts = (one.data for one in tool.args.values() if type(one.data) is str)
    return any(repr(text) in error.message and not re.match(r"\d{4}-\d\d-\d\d", text) for text in texts)


def was_given_code(tool: Step) -> bool:
    code = (str(value.data) for name, value in tool.args.items() if name in CODE_ARGUMENTS)
    return not all(map(_AN_ID.fullmatch, code))


def met_an_outage(call: Step) -> bool:
    return call.failure is not None and OUTAGE.search(call.failure.error.type) is not None


def is_too_long(step: Step) -> bool:
    return step.tag == "llm" and bool(step.failure and _TOO_LONG.search(step.failure.error.message))


def told_of_error(call: Step, earlier: Step, tools: list[Step]) -> Iterator[Finding]:
    """An agent that runs the model's code has its error only in the next message. It called the `tools`."""
    for text in exchanges.new_input(call)[-1:]:
        for said in next(filter(None, (form.findall(text[-2_000:]) for form in _TOLD_OF_ERROR)), [])[-1:]:
            said = said.replace("\n", " ")
            if maker := next((tool for tool in tools if _is_quoted(tool, said)), None):
                told = (
                    f"{maker.name} returned the text that the model's code could not read: {clip(said, 200)}"
                )
                yield Finding(maker, "action_failed", told, (earlier, call))
            else:
                told = f"acting on its reply failed: {clip(said, 200)}"
                yield Finding(earlier, "action_failed", told, (call,))


def was_told_of_an_error(call: Step) -> bool:
    """In a later turn, as when a code agent's turns run out and it is made to answer."""
    newest = exchanges.new_input(call)[-2:] if exchanges.has_history(call) else []
    return any(re.search(r"(?m)^Error:$", text[-4_000:]) for text in newest)


def _is_quoted(tool: Step, error: str) -> bool:
    """As a text that was no number, or as all that it gave, which was text and not a record."""
    data, unread = tool.result and tool.result.data, unread_text(error)
    if type(data) is str and len(data) >= _LEAST_QUOTED and data in error and "attribute" in error:
        return True
    return bool(unread) and any(leaf == unread for _, leaf in islice(leaves(data), NEWEST_RESULTS))


def cut_replies(calls: list[Step]) -> Iterator[Finding]:
    stopped = [
        (step, _BAD_FINISHES[reason])
        for step in calls
        for reason in (step.answer.finish[:1] if step.answer else ())
        if reason in _BAD_FINISHES
    ]
    counts = Counter(text for _, text in stopped)
    for step, text in stopped:
        times = f" ({counts[text]} of {len(calls)} calls)" if counts[text] > 1 else ""
        yield Finding(step, "reply_cut", f"reply {text}{times}", count=counts[text])


def odd_inputs(calls: list[Step]) -> Iterator[Finding]:
    """Of turns whose newest messages differ only in their numbers, one with a number far from the rest."""
    turns = filter(exchanges.has_history, calls[-NEWEST_INPUTS:])
    newest = [(step, text) for step in turns for text in exchanges.new_input(step)[-1:]]
    column = contrasts.Column([text for _, text in newest], range(len(newest)), "turns")
    for odd in contrasts.far_numbers_in_texts(column):
        yield Finding(newest[odd.place][0], "odd_input", f"its newest message has {odd.text}")
