"""What may be shown of a dict under a secret name: the names of its fields, and the error that it reports."""

from typing import Any

from agentlog.values.kinds import kind_of, pairs
from agentlog.values.redaction.appearance import compiled, looks_generated, looks_random, word_set
from agentlog.values.redaction.documents import BY_NAME, holds_only_secrets, is_stock
from agentlog.values.redaction.names import is_about, strength
from agentlog.values.redaction.text import redact_text

_MAX_FIELDS = 24
_MAX_MESSAGE = 300
_FIELD = r"(?=.{,40}\Z)(?:[A-Z]?[a-z]{1,14}+|[A-Z]{2,14}+|[_.-](?!\Z)){1,9}"
_ERRORS = word_set("error error_description error_message error_code errorcode errormessage")
_REPORTS = _ERRORS | word_set("message msg detail reason status status_code")
_USUAL = _REPORTS | word_set("user username login email role sub iss aud exp password token secret apikey")
"""Plain words may be secrets too, so one key at least must be a name that records are known to have."""
_WORD = r"(<redacted:[\w-]+>|\b40[13] (?:Unauthorized|Forbidden)\b)|[^\s'\"]+"
_REFUSAL = r"(?i)\b(?:invalid|incorrect|expired|revoked|denied|failed|unauthorized|bad credentials)\b"


def outline(value: Any, name: str) -> Any:
    """What stands for a value that its name hides. For all but a record, that is a marker."""
    if kind_of(value).family != "dict" or holds_only_secrets(name) or strength(name) == "personal":
        return BY_NAME
    return _fields(value, is_error=False)


def reported(shown: Any) -> dict[str, Any]:
    """The members of an outline that tell of an error."""
    members = shown.items() if type(shown) is dict else ()
    return {key: item for key, item in members if key.lower() in _REPORTS and item and item != BY_NAME}


def _fields(value: Any, *, is_error: bool) -> Any:
    size, entries = pairs(value, _MAX_FIELDS)
    # With any other key it is a table, whose keys may be the secrets.
    if size > _MAX_FIELDS or not all(_is_field(key) for key, _ in entries):
        return BY_NAME
    if not any(_is_usual(key) for key, _ in entries):
        return BY_NAME
    has_failed = is_error or any(key.lower() in _ERRORS and _is_filled(item) for key, item in entries)
    shown: dict[str, object] = {}
    for key, item in entries:
        field = key.lower()
        if item is None or type(item) is bool or (type(item) is str and not item):
            shown[key] = item
        elif field == "error" and type(item) is dict and not is_error:
            shown[key] = _fields(item, is_error=True)
        elif field in _REPORTS:
            shown[key] = _report(item, has_failed=has_failed)
        else:
            shown[key] = BY_NAME
    return shown


def _is_usual(key: str) -> bool:
    """`access_token` is a field, while `mypassword` may be a password."""
    is_named = strength(key) and not compiled(r"[a-z-]+").fullmatch(key)
    return bool(is_named) or is_about(key) or key.lower() in _USUAL


def _is_filled(item: object) -> bool:
    return type(item) in (str, dict, bool) and bool(item)


def _is_field(key: object) -> bool:
    if type(key) is not str or not compiled(_FIELD).fullmatch(key):
        return False
    return not (looks_generated(key) or any(map(looks_random, key.split("_")))) and redact_text(key) == key


def _report(item: object, *, has_failed: bool) -> object:
    if type(item) is int:
        return item if has_failed and 400 <= item < 600 else BY_NAME
    if type(item) is not str or len(item) > _MAX_MESSAGE:
        return BY_NAME
    if not (has_failed or compiled(_REFUSAL).search(item)):
        return BY_NAME
    # A server may quote what it refuses, and we may not know that secret.
    text = redact_text(item)
    return compiled(_WORD).sub(lambda word: word[0] if word[1] or is_stock(word[0]) else BY_NAME, text)
