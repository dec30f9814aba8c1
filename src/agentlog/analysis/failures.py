"""The distinct failures of a recording, the most telling first."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile

from msgspec import structs

from agentlog.analysis.retries import Retries, restarted
from agentlog.analysis.step_tree import lineage
from agentlog.journal import results, suites
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Error, Failure, Frame
from agentlog.short_text import clip, clip_middle
from agentlog.values import Value

Identity = tuple[str, ...]

OF_THE_WRONG_TYPE = ("TypeError", "AttributeError")
OUTAGE = re.compile(r"Connect|Timeout|OSError|RateLimit|InternalServer|Overloaded|Unavailable")
_OF_A_MISTAKE = (*OF_THE_WRONG_TYPE, "NameError", "UnboundLocalError")
_LAST_STEPS = 100
_LEAST_QUOTED = 20
_LOOKS_UP = re.compile("__get(?:item|attr)__$")
_OF_A_SCRIPT = ("uncaught", "in a thread", *suites.FAILED_IN.values())

# Quoted text, and any word with a digit in it: numbers, ids, addresses, times.
_VARYING = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|(?<![\w.+-])(?=[\w.+-]*\d)[\w.+-]+""")
_LIST_OF_VARYING = re.compile(r"\?(?:, ?\?)+")
_CANNOT_PARSE = re.compile(
    r"(?:Decode|Parser?|Syntax|Scanner)(?:Error|Exception)|InvalidOperation|json_invalid"
    r"|could not convert string|invalid literal|Invalid isoformat|does(?: not|n't) match format"
    r"|Could not convert '.*' to numeric|Unable to parse string"
)
_UNREAD_TEXT = re.compile(
    r"(?:could not convert string|invalid literal|Invalid isoformat|time data|Could not convert(?= ')"
    r"""|Unable to parse string)[^'"]*(['"])(.+?)\1"""
)
_FRAMEWORK_TYPE = re.compile(
    r"(?:Agent|Tool|Crew|Client|Graph|Chat|LLM|Runner|Executor|ModelBinding|RunnableBinding)$"
    r"|^(?:(?:Chat)?(?:OpenAI|Anthropic)|(?:OpenAI|Anthropic)Completion)$"
)
_BOILERPLATE = re.compile(
    r"\s*For (?:troubleshooting|(?:further|more) information),? (?:visit|check):? http\S+ ?"
    r"|\nDuring task with name '.*'"
    r"| You can increase the limit by setting the `recursion_limit` config key\."
    r"| Consider raising the (?:retry )?limit, or see the docs on [^:]*: http\S+"
    r"|\s*\(Background on this error at: \S+|(?s: You might want to try:\n +- passing `format`.*)"
    r"|(?s:\A<failed_attempts>.*<last_exception>\s*|\s*</last_exception>)"
)
# In these, the quoted word is a name in the program, and tells one bug from another.
_QUOTES_NAMES = ("AttributeError", "NameError", "TypeError", "ImportError", "ModuleNotFoundError")


@dataclass(slots=True, eq=False)
class Incident:
    """One exception, standing for all that have its identity."""

    failure: Failure
    crossed: list[Step]
    """The steps that it ended or was recorded on, outermost first."""
    how: str | None = None
    """Where it surfaced, if outside every step; "uncaught" ended a process."""
    count: int = 1
    ended_run: bool = False
    """It ended the session that is being viewed."""
    was_retried: bool = False
    """It was caught, and the same call was then made again and worked; or its test passed on a rerun."""
    gravity: int = 0
    """Of the caught failures of one session, the gravest is the likeliest to matter."""
    is_a_result: bool = False
    """It ended a script that an agent ran, or a thread or test of it, and so is what the agent got back."""
    tests: list[str] = field(default_factory=list)
    """The tests that it was met in, its own first, unless the recording is of just that test."""
    wrapped: list[Step] = field(default_factory=list)
    """The steps that its causes ended."""

    @property
    def all_steps(self) -> list[Step]:
        """Those that it or one of its causes ended."""
        return self.crossed + self.wrapped

    @property
    def step(self) -> Step:
        """The step that its line is numbered by."""
        return next((step for step in self.crossed if step.tag == "error"), self.crossed[-1])

    @property
    def innermost(self) -> Step:
        """The step in which it was raised."""
        return next((step for step in self.crossed if step.first.span == self.failure.span), self.crossed[0])

    @property
    def root_error(self) -> Error:
        """What went wrong: the program's `raise AppError(…) from error` only says that something did.

        A wrapper's frames come last, as callers, since a value that both hold is recorded only there.
        """
        error, callers = self.failure.error, list[Frame]()
        while (inner := _unwrapped(error)) is not error:
            error, callers = inner, [*error.frames, *callers]
        return structs.replace(error, frames=[*error.frames, *callers]) if error.frames and callers else error

    @property
    def is_wrapped(self) -> bool:
        """The program raised an error of its own in place of the root error."""
        return gist(self.root_error) != gist(core_error(self.failure.error))

    @property
    def raiser(self) -> tuple[Step, Failure]:
        """The step in which the root error was raised, and the record of that."""
        root = gist(self.root_error)
        for step in reversed(self.wrapped) if self.is_wrapped else ():
            if step.failure and step.failure.span == step.first.span and gist(step.failure.error) == root:
                return step, step.failure
        return self.innermost, self.failure

    @property
    def bare_status(self) -> str | None:
        """What there is to say of a step that has only a status to show that it failed."""
        error, span = self.failure.error, self.innermost
        has_a_type = error.message and (error.type, span.tag) != ("Error", "span")
        if error.frames or has_a_type or span.tag == "error":
            return None
        codes = (
            (key, item) for key, item in span.fields.items() if key.endswith(("status_code", "error.type"))
        )
        status = "".join(f", {key} {item}" for key, item in codes)
        kind = "Error" if f"error.type {error.type}" in status else error.type
        said = error.message and f": {error.message}"
        return f"{clip(span.name, 100)} ended with status {kind}{clip(status, 100)}{said}"

    @property
    def was_handled(self) -> bool:
        """The program caught it. Others ended a process, a thread, a session or a test."""
        return self.how in (None, "logged") and not self.ended_run


def _unwrapped(error: Error) -> Error:
    return error.cause if error.cause and _only_wraps(error) else core_error(error)


def _only_wraps(error: Error) -> bool:
    return is_from_a_raise(error) and error.frames[0].own and stems_from_its_cause(error)


def is_from_a_raise(error: Error) -> bool:
    """In `if row["id"]: raise Full()`, the test may have failed, so there the type must be that one."""
    code = error.frames[0].code if error.frames else ""
    return bool(re.search(rf"^raise\b|: *raise (?:\w+\.)*{re.escape(error.type.rpartition('.')[2])}\b", code))


def is_on_purpose(error: Error) -> bool:
    """A library's mapping raises as a dict does, for a key that the program's line got wrong."""
    if any(_LOOKS_UP.search(one.function) for one in takewhile(lambda one: not one.own, error.frames)):
        return False
    return not error.frames or is_from_a_raise(error) or error.type in ("AssertionError", "ErrorResponse")


def is_a_mistake(error: Error) -> bool:
    """No program means to raise it."""
    return error.type in _OF_A_MISTAKE and not is_on_purpose(error)


def is_own_check(error: Error) -> bool:
    """The program's own `raise` or `assert`."""
    return bool(error.frames) and error.frames[0].own and is_on_purpose(error)


def stems_from_its_cause(error: Error) -> bool:
    """One that a handler raised without `from` may have a reason of its own, unless it quotes the other."""
    if error.cause is None or error.replaces_cause or not error.implicit_cause:
        return _has_a_named_cause(error) or error.replaces_cause
    ending = error.cause.message[-2 * _LEAST_QUOTED :]
    is_more_than_a_value = len(ending) >= _LEAST_QUOTED and error.cause.type != "KeyError"
    return is_more_than_a_value and ending in error.message


def _has_a_named_cause(error: Error) -> bool:
    """One that the line only took for a value is a failure of its own."""
    is_of_a_line = error.type in OF_THE_WRONG_TYPE and any(frame.own for frame in error.frames[:1])
    took_it = is_of_a_line and bool(error.frames[0].code) and not is_from_a_raise(error)
    return error.cause is not None and not (error.implicit_cause or took_it)


def failure_identity(error: Error) -> Identity:
    """Equal for the same failure met again, on another line or with other values in its message."""
    # Whether it reaches those that wait depends on who catches it.
    frame = _leading([one for one in error.frames if not one.waited])
    place = (frame.file, frame.function, frame.code) if frame else ("", "", "")
    inner = [*error.members, *([error.cause] if error.cause and _has_a_named_cause(error) else [])]
    within = sorted({"\n".join(failure_identity(other)) for other in inner})
    is_raise = place[2].startswith("raise ") and "{" in place[2]
    # The text of a formatted `raise` already is its message without the values.
    return (error.type, *place, "" if is_raise else _pattern(error.type, error.message), *within)


def gist(error: Error) -> tuple[str, str]:
    """Equal for an exception and its copies, in another process or another's chain."""
    return error.type, error.message


def leading_frame(error: Error) -> Frame | None:
    """The program's innermost own frame; failing that, the one that raised."""
    return _leading(error.frames)


def _leading(frames: list[Frame]) -> Frame | None:
    return next((frame for frame in frames if frame.own), next(iter(frames), None))


def errors_in(error: Error) -> list[Error]:
    """The error, its causes and its members, the nearest first."""
    errors = [error]
    for each in errors:
        errors += [*([each.cause] if each.cause else []), *each.members]
    return errors


def core_error(error: Error) -> Error:
    """These say nothing, and stand for the one within: a task group's, tenacity's, click's, a bare one."""
    if len(error.members) == 1:
        return core_error(error.members[0])
    is_tenacitys = error.type == "RetryError" and error.message.startswith("RetryError[")
    is_mute = error.type == "RuntimeError" and not plain_message(error)
    is_bare = (is_tenacitys or is_mute) and not error.implicit_cause
    is_bare |= error.type == "Exit" and error.message.isdigit()
    return core_error(error.cause) if error.cause and is_bare else error


def is_of_parsing(error: Error) -> bool:
    return any(_CANNOT_PARSE.search(f"{each.type}: {each.message}") for each in errors_in(error))


def unread_text(message: str) -> str | None:
    """What the message quotes as being no number or date."""
    return found[2] if (found := _UNREAD_TEXT.search(message[:500])) else None


def quoted_words(error: Error, least: int = 3) -> list[str]:
    return re.findall(rf"(?<!\w)'([^']{{{least},}})'", error.message[:300])


def is_input(value: Value) -> bool:
    """Of a library's local: it is what the library was given, and none of its own flags and names."""
    return value.d.get("t") in ("str", "dict", "list") and len(str(value.d.get("v", value.d))) >= 16


def is_of_a_framework(value: Value) -> bool:
    """An agent, a tool or a client: what makes calls, and is no data."""
    return value.kept == "opaque" and _FRAMEWORK_TYPE.search(str(value.d.get("t"))) is not None


class FrameValues:
    """A value that several frames hold is recorded once. This gives each of them that one object."""

    def __init__(self, error: Error) -> None:
        self._recorded = {
            f"{name} in {frame.function}": value
            for frame in reversed(list(_frames_as_recorded(error)))
            for name, value in (frame.values | frame.locals).items()
            if "same" not in value.d
        }

    def on_line(self, frame: Frame) -> dict[str, Value]:
        return self._resolved(frame.values)

    def others(self, frame: Frame) -> dict[str, Value]:
        return self._resolved(frame.locals)

    def _resolved(self, named: dict[str, Value]) -> dict[str, Value]:
        return {name: self._recorded.get(str(value.d.get("same")), value) for name, value in named.items()}


def _frames_as_recorded(error: Error) -> Iterator[Frame]:
    yield from error.frames
    for inner in filter(None, (*error.members, error.cause)):
        yield from _frames_as_recorded(inner)


def operands(frame: Frame, values: FrameValues) -> dict[str, Value]:
    """Of the values on the frame's line, those that the failing expression reads."""
    return dict(islice(values.on_line(frame).items(), max(0, len(frame.values) - frame.beside)))


def none_on_the_line(error: Error, spelling: re.Pattern[str]) -> str | None:
    """The expression of that spelling which was None on the line, if the error is about a None."""
    frame = leading_frame(error) if "NoneType" in error.message else None
    unset = (name for name, value in frame.values.items() if value.d.get("t") == "NoneType") if frame else ()
    return next(filter(spelling.search, unset), None)


def incidents(recording: Recording) -> list[Incident]:
    each: dict[str, Incident] = {}
    for step in recording.steps:
        if step.failure is not None and not is_an_attempt(step):
            incident = each.get(step.failure.id) or each.setdefault(
                step.failure.id, Incident(step.failure, [])
            )
            incident.crossed.append(step)
            # A framework that runs a tool's function in a pool gets its error, as the tool's.
            is_collected = step.fields.get("how") == "in a pool" and any(
                one is step.parent or one.tag == "tool" for one in incident.crossed
            )
            if step.tag == "error" and incident.how != "uncaught" and not is_collected:
                incident.how = str(step.fields.get("how", "logged"))
    retries, flaky = Retries(recording.steps), results.flaky_sessions(recording) if each else set()
    scripts, begun_again = _AgentsScripts(recording), restarted(recording) if each else set()
    alike: dict[Identity, list[Incident]] = {}
    last = results.last_call(recording.steps[-_LAST_STEPS:]) if each else None
    is_one_job = len({incident.step.session for incident in each.values()}) == 1
    for incident in each.values():
        test = suites.enclosing_test(recording, incident.step.session)
        if test is not None and test is not recording.session:
            incident.tests = [test.info.task or ""]
        if all(suites.was_expected(recording, step) for step in incident.crossed):
            continue
        was_mended = incident.how == "uncaught" and any(map(results.was_mended, incident.crossed))
        incident.ended_run = not was_mended and _ended_run(incident, recording)
        incident.gravity = _gravity(incident, last) if is_one_job and incident.was_handled else 0
        incident.is_a_result = incident.how in _OF_A_SCRIPT and incident in scripts
        calls = (step for step in incident.crossed if step.tag != "error")
        may_go_on = incident.was_handled or incident.step.session in begun_again
        incident.was_retried = may_go_on and any(map(retries.was_retried, calls))
        incident.was_retried |= was_mended or (test is not None and test.info.id in flaky)
        alike.setdefault(failure_identity(incident.failure.error), []).append(incident)
    distinct = []
    for group in alike.values():
        distinct.append(max(group, key=lambda one: (_weight(one), one.failure.at)))
        copies = _copies_of(distinct[-1], group)
        distinct[-1].wrapped = [step for one in copies for step in one.crossed]
        distinct[-1].count = len(group) - len(copies)
        distinct[-1].tests = list(dict.fromkeys(test for one in (distinct[-1], *group) for test in one.tests))
    return sorted(distinct, key=lambda one: (_weight(one), one.count == 1, one.failure.at), reverse=True)


def _copies_of(incident: Incident, alike: list[Incident]) -> list[Incident]:
    """A framework that raises an exception again with a new traceback has it recorded anew at each level."""
    said = incident.failure.error.message
    same = [one for one in alike if one.how is None and one.failure.error.message == said]
    if not same or incident.crossed[0].tag != "error":
        return []
    spans = [step for step in lineage(same[-1].crossed[0]) if step.tag == "span" and step.failure]
    return [one for one in same if spans and spans[-1] in lineage(one.crossed[0])]


def error_text(error: Error) -> str:
    return ": ".join(filter(None, (clip(error.type, 100), clip_middle(plain_message(error), 240))))


def plain_message(error: Error) -> str:
    """Without the links, task names, earlier attempts and tracebacks that libraries add."""
    said, _, traceback = error.message.partition("\nTraceback:\nTraceback (most recent")
    is_said_again = traceback.rstrip().endswith(said.rstrip(": \n"))
    return without_boilerplate(said.rstrip(": \n") if is_said_again else error.message)


def without_boilerplate(message: str) -> str:
    return _BOILERPLATE.sub("", message)


def is_an_error_log(step: Step) -> bool:
    return step.tag == "log" and step.fields.get("level") in ("ERROR", "CRITICAL")


def is_an_attempt(step: Step) -> bool:
    """An HTTP client's own span within a model call, whose step says how the call went."""
    return step.tag == "span" and step.parent is not None and step.parent.tag == "llm"


def _ended_run(incident: Incident, recording: Recording) -> bool:
    """A crash may be recorded in a child session that the program never got to end."""
    session = incident.step.session
    if incident.how == "uncaught":
        return session.info.process == recording.session.info.process
    if incident.failure.id in results.left_by(recording.session):
        return True
    return session is recording.session and incident.how in ("left its session", *suites.FAILED_IN.values())


class _AgentsScripts:
    """Holds the failures of another program, which a tool started or after whose end a model was called."""

    def __init__(self, recording: Recording) -> None:
        self._home, self._steps, self._sessions = recording.session.info, recording.steps, recording.sessions

    def __contains__(self, incident: Incident) -> bool:
        own = incident.step.session.info
        # Only the outermost session of a process says what started it.
        while (outer := self._sessions.get(own.parent or "")) and (
            own.is_test or outer.info.process == own.process
        ):
            own = outer.info
        if own.process == self._home.process or own.command in ([], self._home.command):
            return False
        return own.parent_span in self._in_tools or self._last_calls.get(own.parent, 0) > incident.failure.at

    @functools.cached_property
    def _in_tools(self) -> set[str]:
        return {step.first.span for step in self._steps if any(one.tag == "tool" for one in lineage(step))}

    @functools.cached_property
    def _last_calls(self) -> dict[str | None, int]:
        return {step.session.info.id: step.started for step in self._steps if step.tag == "llm"}


def _weight(incident: Incident) -> tuple[int, ...]:
    return (
        incident.ended_run,
        incident.failure.at if incident.ended_run and incident.how == "uncaught" else 0,  # A notebook's last.
        incident.how in suites.FAILED_IN.values(),
        incident.how != suites.FAILED_IN["teardown"],
        not (incident.was_retried or incident.is_a_result),
        incident.how != "unraisable",  # A finalizer fails in whatever code the collector interrupts.
        not incident.was_handled,
        incident.how is not None,
        incident.gravity,
        incident.crossed[0].parent is None and len(incident.crossed) > 1,
    )


def _gravity(caught: Incident, last_call: Step | None) -> int:
    """Programs also use a tool's exception to say no, and most allow for an outage."""
    if (last_call in caught.crossed and caught.how == "logged") or is_a_mistake(caught.root_error):
        return 2
    return int(caught.innermost.tag == "llm" or OUTAGE.search(caught.failure.error.type) is not None)


@functools.lru_cache(maxsize=256)
def _pattern(kind: str, message: str) -> str:
    def masked(match: re.Match[str]) -> str:
        return match[0] if kind in _QUOTES_NAMES and match[0].strip("'").isidentifier() else "?"

    return _LIST_OF_VARYING.sub("?", _VARYING.sub(masked, message.partition("\n")[0][:300]))
