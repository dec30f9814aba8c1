"""Whether a run got over a failed call by another way. A retry of the same call is in retries.py."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import filterfalse, islice

from agentlog.analysis import exchanges
from agentlog.analysis.actions import gave_nothing, said_by_name
from agentlog.analysis.checks.call_checks import is_too_long, met_an_outage
from agentlog.analysis.errors import is_own_check
from agentlog.analysis.groups import Jobs
from agentlog.analysis.origins.source_flow import last_name
from agentlog.analysis.second_tries import accepted_another_reply
from agentlog.journal.recording import Step
from agentlog.journal.records import Error

_NOT_FOUND = re.compile(r"LookupError|KeyError|NotFound|DoesNotExist|Http404|Miss$")
_EXPECTED = re.compile(r"^(?:Queue)?Empty$|^Stop(?:Async)?Iteration$|FileExistsError|AlreadyExists")
_JUDGES = re.compile("(?:check|validate|verify)(?![a-z])")
_OF_BAD_INPUT = re.compile("ValueError|Validation|Invalid")
_A_PERSON = "(?:user|human|reviewer|approver)"
_SAID_NO = "(?:declined|denied|rejected)"
_DECLINED = re.compile(
    rf"(?i)\b(?:{_A_PERSON}|operator) (?:has )?{_SAID_NO}|{_SAID_NO} by (?:the |a )?{_A_PERSON}"
)
_A_STAND_IN = re.compile(r"(?i)primary|secondary|backup|fallback|mirror|replica")
_OF_MANY_PROVIDERS = re.compile(r"(?:geocode|translate|transcribe|ocr|tts|embed|rerank|scrape|weather)_")
_A_SCRIPT_FAILED = re.compile(
    r"""\b(?:python[\d.]*|sh|bash|node|pytest)', '([^']+)'\]'? returned .* status 1\.$"""
)
_A_WAY = re.compile(r"_(?:by|from|via|with|using)_.+")
_CREATES = re.compile(r"(?:create|make|init|register)(?![a-z])")
_TOO_LARGE = re.compile(r"(?i)too.?(?:large|big|many (?!requests))|\b413\b")
_MEANS = (
    (r"unauthori[sz]ed|expired|\b401\b", r"headers|auth|cookies?|(?:access_)?token", "refresh|log_?in|token"),
    (r"conflict|stale|\b(?:409|412)\b", r"\w*(?:version|etag|revision)", "get|read|fetch|load"),
    ("UnicodeDecodeError", "encoding|errors", ""),
    ("connect|time.?out|unavailable", "mirror|proxy", ""),
)
"""An error, the arguments that say how a call is made and not what for, and the tool that renews them."""
_WORKED = ("tool", "ok")
_NEXT_FEW = 5
_MOST_OTHER_CHATS = 30
_SAME_START = 40
_WHOLE_CHAT = 50


def next_call_that_worked(
    failed: Step, jobs: Jobs, is_wrong: Callable[[Step], bool] = lambda _: False, *, same_tool: bool = False
) -> Step | None:
    """Another call, which shows that the model or the program found another way."""
    steps = jobs.by_name.get(failed.name, []) if same_tool else jobs.steps
    if failed.fields.get("by_provider"):
        within = (step for step in steps if step.parent is failed.parent and step.number > failed.number)
        return next(filterfalse(is_wrong, (one for one in within if (one.tag, one.status) == _WORKED)), None)
    if "asked_by" not in failed.fields:
        return next(filterfalse(is_wrong, _answered_elsewhere(failed, steps)), None)
    asker = jobs.asker(failed)
    since = steps[bisect_right(steps, asker.started, key=_start) :] if asker else steps
    tools = (step for step in since if step.tag == "tool" and step.session is failed.session)
    others = (step for step in tools if step.status == "ok" and _is_another_try(step, failed))
    if _was_an_action_cut_off(failed):
        others = (step for step in others if _subject(step) == _subject(failed))
    sound = islice(filterfalse(is_wrong, others), _MOST_OTHER_CHATS)
    return next((one for one in sound if not _is_another_chat(jobs.asker(one), asker, failed)), None)


def _start(step: Step) -> int:
    return step.started


def _is_another_chat(later: Step | None, first: Step | None, failed: Step) -> bool:
    """The same agent, at work on another question. Another agent may have taken over this one."""
    if not (later and first) or later is first or _was_told_of(failed, first, later):
        return False
    old = exchanges.prompt(first)
    if old is None or exchanges.offered_tools(first) != exchanges.offered_tools(later):
        return False
    asked = [one.text for one in old.messages if one.role == "user" and one.text][-1:]
    lines = (line for text in asked for line in text.splitlines()[-_WHOLE_CHAT:])
    return not all(exchanges.was_shown(later, line) for line in lines)


def _was_told_of(failed: Step, asker: Step, later: Step) -> bool:
    """Its request has the failed call or the error, or may have: not all of it is on record."""
    new, said = exchanges.prompt(later), exchanges.reply(asker)
    if new is None or (said and any(one in new.tool_calls for one in said.tool_calls)):
        return True
    error = failed.failure.error.message if failed.failure else failed.result and failed.result.data
    has_the_error = type(error) is str and bool(error) and exchanges.was_shown(later, error[:_SAME_START])
    return has_the_error or not exchanges.is_whole(later)


def is_expected(call: Step) -> bool:
    """A person declined, a queue is drained, the work was done, or a miss or a 4xx was provided for."""
    said = call.failure.error.message if call.failure else str(call.result and call.result.data)
    if _DECLINED.search(said[:200]):
        return True
    if call.failure is None or call.tag != "tool":
        return False
    if "asked_by" in call.fields:
        return _ran_what_the_model_named(call, said)
    kind, closed = call.failure.error.type, call.session.closed
    is_a_cache = "cache" in call.name.lower() and said_by_name(call.name) == "reads"
    may_miss = is_a_cache or (closed is not None and closed.http_status == 404)
    status = "403" if kind == "PermissionDenied" else said[:3]
    was_its_answer = closed is not None and status == str(closed.http_status) and status[0] == "4"
    return was_its_answer or bool(_EXPECTED.search(kind) or (may_miss and _NOT_FOUND.search(kind)))


def only_said_no(call: Step, jobs: Jobs) -> bool:
    """A check that passes other input turned this down. It is no fault, but `validate` minds a new one."""
    if call.failure is None or call.tag != "tool" or not _JUDGES.match(last_name(call)):
        return False
    error, calls = call.failure.error, jobs.by_name.get(call.name, [])
    is_on_input = _OF_BAD_INPUT.search(error.type) and not re.search(r"\b5\d\d\b", error.message)
    return bool(is_on_input) and is_own_check(error) and any(one.status == "ok" for one in calls)


def _ran_what_the_model_named(tool: Step, said: str) -> bool:
    """The failure of a script that the model had it run is the tool's result, also if it is raised."""
    script = _A_SCRIPT_FAILED.search(said)
    return script is not None and any(value.data == script[1] for value in tool.args.values())


def _is_another_try(tool: Step, failed: Step) -> bool:
    """The model asked for it in a later turn, or as another lookup in the same one."""
    if tool.fields.get("asked_by") != failed.fields["asked_by"]:
        only_answers = exchanges.is_final(tool.name) and tool.name != failed.name
        return "asked_by" in tool.fields and tool.started > failed.started and not only_answers
    are_lookups = said_by_name(tool.name) == said_by_name(failed.name) == "reads"
    return are_lookups and tool.name != failed.name and not gave_nothing(tool)


def _answered_elsewhere(failed: Step, steps: list[Step]) -> Iterator[Step]:
    """The next call of its kind that did not fail too, if that was asked the same and answered."""
    start = bisect_right(steps, failed.end.ended, key=_start) if failed.end else len(steps)
    later = steps[start : start + _NEXT_FEW]
    for step in [one for one in later if one.tag == failed.tag and one.status != "error"][:1]:
        if _is_another_workers(step, failed):
            continue
        if step.status == "ok" and (_is_a_fallback if step.tag == "llm" else _stands_in)(step, failed):
            yield step
    if failed.tag == "tool" and failed.failure:
        yield from _done_otherwise(failed, failed.failure.error, [one for one in later if one.status == "ok"])
    if failed.tag == "tool" and not met_an_outage(failed):
        yield from accepted_another_reply(failed, steps)


def _is_another_workers(call: Step, failed: Step) -> bool:
    """The very same request, from another thread or task, is at most a retry."""
    is_elsewhere = call.tag == "llm" and call.name == failed.name and call.lane != failed.lane
    return is_elsewhere and call.request_body() == failed.request_body()


def _done_otherwise(failed: Step, error: Error, later: list[Step]) -> Iterator[Step]:
    """What was missing was created, or the call worked with other means, such as a new token, or in parts."""
    said, again = f"{error.type}: {error.message[:200]}", [one for one in later if one.name == failed.name]
    if _NOT_FOUND.search(error.type) and said_by_name(failed.name) == "reads" and failed.args:
        thing = last_name(failed).rpartition("_")[2]
        makers = (one for one in later[:1] if _CREATES.match(last_name(one)) and one.name.endswith(thing))
        yield from (one for one in makers if _subject(one) == _subject(failed))
    for call in again[:1]:
        changed = [name for name in call.args | failed.args if call.args.get(name) != failed.args.get(name)]
        first = later[0].name if later[0] is not call else ""
        means = [
            names
            for errors, names, renews in _MEANS
            if re.search(errors, said, re.IGNORECASE) and re.search(renews, first)
        ]
        if changed and all(any(re.fullmatch(one, name) for one in means) for name in changed):
            yield call
        elif len(changed) == 1 and _TOO_LARGE.search(said):
            whole, *parts = (_given(one, *changed) for one in (failed, *again))
            items = [item for part in parts if type(part) is list for item in part]
            yield from [call] if type(whole) is list and items[: len(whole)] == whole else ()


def _given(call: Step, name: str) -> object:
    return call.args[name].data if name in call.args else None


def _is_a_fallback(call: Step, failed: Step) -> bool:
    asked = exchanges.new_input(failed) if failed.status == "error" else []
    again = exchanges.new_input(call)
    old, new = "".join(asked[-1:]), "".join(again[-1:])
    is_shortened = is_too_long(failed) and len(new) < len(old) and new[:_SAME_START] == old[:_SAME_START]
    # In place of a `response_format` that the model does not take.
    was_refused = failed.answer is not None and 400 in failed.answer.attempts
    is_added_to = was_refused and new.startswith(old) and "json" in new[len(old) :].lower()
    # Some formats put the results of a turn's calls in one message.
    ends_alike = f"\n{old}".endswith(f"\n{new}") or f"\n{new}".endswith(f"\n{old}")
    return bool(old) and (is_shortened or is_added_to or (ends_alike and _is_the_same_job(call, failed)))


def _is_the_same_job(call: Step, failed: Step) -> bool:
    """History may have been dropped, and a library may write its schema anew for another model."""

    def lines(texts: Iterable[str]) -> set[str]:
        return {line for text in texts for line in text.split("\n")}

    system = own.system if (own := exchanges.prompt(call)) else ""

    @cache
    def newest(step: Step) -> set[str]:
        texts = [*exchanges.new_input(step), system if step is call else ""]
        return lines(texts if call.name == failed.name else map(_without_json, texts))

    def asked_earlier(step: Step) -> set[str]:
        asked = exchanges.prompt(step, _WHOLE_CHAT)
        earlier = asked.messages[:-1] if asked else []
        return lines(one.text for one in earlier if one.role == "user") - newest(step)

    fewer, more = sorted(map(asked_earlier, (call, failed)), key=len)
    # Another model may be given a sentence more.
    return all(line in system for line in newest(failed) - newest(call)) and fewer <= more


def _without_json(text: str) -> str:
    return text.partition("{")[0] + text.rpartition("}")[2] if "{" in text else text


def _stands_in(call: Step, failed: Step) -> bool:
    """It found what the other missed, or is named as its stand-in. A cache has keys of its own."""
    data = call.result and call.result.data
    given, sought = ([value.data for value in one.args.values()] for one in (call, failed))
    if not (sought and data):
        return False
    if given == sought and (_A_STAND_IN.search(f"{failed.name} {call.name}") or _is_a_rival(call, failed)):
        return True
    has_missed = failed.failure is not None and bool(_NOT_FOUND.search(failed.failure.error.type))
    is_another_way = call.name != failed.name and _job(call.name) == _job(failed.name)
    is_same_search = given == sought or is_another_way or "cache" in failed.name.lower()
    return has_missed and is_same_search and type(data) in (dict, list, int, float)


def _is_a_rival(call: Step, failed: Step) -> bool:
    """The first was down, and they are named as `geocode_osm` and `geocode_google` are."""
    jobs = {job[0] if (job := _OF_MANY_PROVIDERS.match(one.name)) else one.name for one in (call, failed)}
    return len(jobs) == 1 and call.name != failed.name and met_an_outage(failed)


def _job(name: str) -> str:
    """`find_customer_by_phone` and `find_customer_by_email` do one job in two ways."""
    return _A_WAY.sub("", name)


def _subject(call: Step) -> object:
    """Its first argument, which says whom or what it is for."""
    return next((value.data for value in call.args.values()), call.name)


def _was_an_action_cut_off(failed: Step) -> bool:
    """It may have been meant to change something, and met an outage. An unrelated call is no way round."""
    return met_an_outage(failed) and said_by_name(failed.name) != "reads"
