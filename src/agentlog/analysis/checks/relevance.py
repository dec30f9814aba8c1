"""Whether what is odd about a result can account for the error that Python raised."""

from __future__ import annotations

import re

from agentlog.analysis import exchanges
from agentlog.analysis.checks.pairing import OF_UNPAIRED_CALLS
from agentlog.analysis.errors import OF_THE_WRONG_TYPE, is_from_a_raise, leading_frame
from agentlog.analysis.findings import Finding
from agentlog.analysis.frame_values import FrameValues, operands
from agentlog.analysis.origins.links import Origin
from agentlog.journal.records import Error
from agentlog.short_text import parsed
from agentlog.values import plain

_OF_OPERATIONS = ("KeyError", "IndexError", "TypeError", "AttributeError", "ZeroDivisionError")
_OF_TOO_LITTLE = "IndexError|ZeroDivisionError|KeyError|NoneType"
OF_A_CLASS = re.compile(r"'(?!NoneType)[A-Z]\w+' object (?:is not|has no)")
"""No wording of a request changes what a library's class can do."""
_OF_A_COUNT = re.compile(r"assert len\(\w+\) [=<>]=? \w+(?:,.*)?")
_LEADS_TO = {
    "odd_nan": r"\bnan\b|float",
    "odd_size": r"IndexError|ZeroDivisionError|KeyError: -?\d",
    "odd_keys": "KeyError|AttributeError|NoneType|argument",
    "reply_cut": _OF_TOO_LITTLE + "|argument",
    "odd_empty": _OF_TOO_LITTLE,
    "odd_shape": _OF_TOO_LITTLE + "|argument|scalar",
}
"""By the kind of finding, a pattern for the type and message. Other kinds can lead to any error."""

_IN_WORDS = {
    "odd_nan": r"\bnan\b",
    "result_missing": OF_UNPAIRED_CALLS,
    "tool_call_missing": OF_UNPAIRED_CALLS,
    "reply_cut": r"max_(?:\w+_)?tokens|length limit|token limit",
    "not_json": r"\bjson\b",
    "reply_empty": r"empty ?(?:\w+ ){0,2}(?:response|reply|content|output)"
    r"|\bno (?:content|generation)|json output:\s*$",
}
"""By the kind of finding, how an error says that it is about just that."""


def can_account_for(finding: Finding, error: Error, origins: list[Origin]) -> bool:
    """An error that the program raised on purpose can have any reason."""
    frame, pattern = leading_frame(error), _LEADS_TO.get(finding.kind)
    if finding.fault == "harness" and not finding.step.failure and OF_A_CLASS.match(error.message):
        return False
    if (
        finding.kind == "odd_type"
        and finding.path
        and error.type == "KeyError"
        and not is_from_a_raise(error)
    ):
        odd = _odd_value(finding)
        return type(odd) not in (str, int, float) or str(odd).strip().casefold() in error.message.casefold()
    if finding.kind in ("odd_size", "odd_nan") and frame and _OF_A_COUNT.fullmatch(frame.code):
        return False
    if not (frame and pattern and error.type in _OF_OPERATIONS):
        return True
    if frame is error.frames[0] and is_from_a_raise(error):
        return True
    if not re.search(pattern, f"{error.type}: {error.message[:300]}"):
        return False
    if finding.kind not in ("odd_empty", "odd_shape"):
        return True
    # One short result does no harm to a list that many calls have filled.
    held = operands(frame, FrameValues(error)).values()
    is_as_given = any(one.step is finding.step and one.is_as_given for one in origins)
    return is_as_given or not held or any(_is_little(value.d) for value in held)


def is_named_by(error: Error, finding: Finding) -> bool:
    """The error speaks of this very fault, or of the type that sets this result apart."""
    said = error.message.partition("\n")[0]
    if words := _IN_WORDS.get(finding.kind):
        return re.search(words, said, re.IGNORECASE) is not None
    if finding.kind == "other_embedding_model":
        return (
            re.search(rf"(?i)(?:shape|dim).*\b{exchanges.embedding_width(finding.step)}\b", said) is not None
        )
    if finding.kind == "unknown_tool":
        return finding.subject in re.findall(r"[\w-]+", said)
    if finding.breach:
        return error.type == "KeyError" and finding.breach.message == f"{said} is a required property"
    if finding.kind != "odd_type" or error.type not in OF_THE_WRONG_TYPE:
        return False
    return re.search(rf"\b{type(_odd_value(finding)).__name__}\b", said) is not None


def _odd_value(finding: Finding) -> object:
    data = finding.step.result and finding.step.result.data
    for key in finding.path or ():
        record = plain(parsed(data))
        data = record.get(key) if type(record) is dict else ...
    return data


def _is_little(described: dict[str, object]) -> bool:
    shape = described.get("sh")
    is_empty = described.get("n") == 0 or (type(shape) is list and 0 in shape)
    return is_empty or described.get("t") == "NoneType" or not described.get("v", True)
