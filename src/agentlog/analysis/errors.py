"""What one recorded exception says: its causes, its words, and whether it was meant."""

from __future__ import annotations

import functools
import re
from itertools import takewhile

from agentlog.journal.records import Error, Frame
from agentlog.short_text import clip, clip_middle

Identity = tuple[str, ...]
OF_THE_WRONG_TYPE = ("TypeError", "AttributeError")
OUTAGE = re.compile(r"Connect|Timeout|OSError|RateLimit|InternalServer|Overloaded|Unavailable")
_OF_A_MISTAKE = (*OF_THE_WRONG_TYPE, "NameError", "UnboundLocalError")
_LEAST_QUOTED = 20
_LOOKS_UP = re.compile("__get(?:item|attr)__$")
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


def unwrapped(error: Error) -> Error:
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


def texts_asserted(error: Error) -> list[str]:
    """As "45 days" is in `assert "45 days" in answer`."""
    frame = leading_frame(error) if error.type == "AssertionError" else None
    return [
        text for _, text in re.findall(r"""(["'])([^"']{3,})\1 (?:not )?in """, frame.code if frame else "")
    ]


def error_text(error: Error) -> str:
    return ": ".join(filter(None, (clip(error.type, 100), clip_middle(plain_message(error), 240))))


def plain_message(error: Error) -> str:
    """Without the links, task names, earlier attempts and tracebacks that libraries add."""
    said, _, traceback = error.message.partition("\nTraceback:\nTraceback (most recent")
    is_said_again = traceback.rstrip().endswith(said.rstrip(": \n"))
    return without_boilerplate(said.rstrip(": \n") if is_said_again else error.message)


def without_boilerplate(message: str) -> str:
    return _BOILERPLATE.sub("", message)


@functools.lru_cache(maxsize=256)
def _pattern(kind: str, message: str) -> str:
    def masked(match: re.Match[str]) -> str:
        return match[0] if kind in _QUOTES_NAMES and match[0].strip("'").isidentifier() else "?"

    return _LIST_OF_VARYING.sub("?", _VARYING.sub(masked, message.partition("\n")[0][:300]))
