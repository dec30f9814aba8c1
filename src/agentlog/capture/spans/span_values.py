"""A span's arguments and result as recorded values, redacted. Pure."""

from __future__ import annotations

from typing import Any

from agentlog import attributes as names
from agentlog import settings
from agentlog.capture.spans.span_kinds import Attributes, first
from agentlog.values import Value, capture, capture_all, redact_data, redact_text

_CONTENT_KEYS = ("v", "preview", "odd", "range")
_SHAPE_KEYS = ("t", "n", "sh", "dt", "it")


def named_arguments(given: object) -> dict[str, Value]:
    named = given if type(given) is dict else {} if given is None else {"input": given}
    return capture_all((str(key), value) for key, value in named.items())


def described_values(descriptors: object, whole: dict[str, Any] | None = None) -> dict[str, Value]:
    """From an attribute that holds a descriptor for each name, and the values where those came too."""
    pairs = found.items() if type(found := _data(descriptors)) is dict else ()
    return {
        redact_text(key): travelled(each, key, (whole or {}).get(key))
        for key, each in pairs
        if type(each) is dict
    }


def arguments(attributes: Attributes) -> dict[str, Value]:
    given = _data(first(attributes, names.ARGUMENTS))
    if names.ARGS in attributes and (given is None or type(given) is dict):
        return described_values(attributes[names.ARGS], given) or named_arguments(given)
    given = _data(attributes.get(names.INPUT_VALUE)) if given is None else given
    if type(given) is dict and given.keys() == {"args", "kwargs"} and type(given["kwargs"]) is dict:
        given = ({"args": given["args"]} if given["args"] else {}) | given["kwargs"]
    return named_arguments(given)


def result(attributes: Attributes, name: str | None) -> Value | None:
    given = first(attributes, names.RESULTS)
    described = _data(attributes.get(names.RESULT))
    if given is None and names.TAG in attributes:
        return travelled(described, name) if type(described) is dict else None
    if type(given) is str and described is not None:
        whole = _decoded(given)  # Ours is always JSON, of a text too.
        return travelled(described, name, whole) if type(described) is dict else capture(whole, name)
    given = first(attributes, (names.OUTPUT_VALUE, "final_result")) if given is None else given
    if given is None:
        return None
    is_json = attributes.get(names.OUTPUT_MIME_TYPE) == "application/json" and type(given) is str
    return capture(_decoded(given) if is_json else _data(given), name)


def _data(value: object) -> Any:
    from agentlog.capture.spans.span_messages import data

    return None if value is None else data(value)


def _decoded(text: str) -> Any:
    from agentlog.wire.loose import parsed

    return parsed(text)


def travelled(descriptor: dict[str, Any], name: str | None, whole: object = None) -> Value:
    """A descriptor that travelled on a span. It gives the value back if it holds all of it."""
    descriptor = descriptor | {"t": str(descriptor.get("t", "object"))}
    if settings.current().shapes_only:
        shape = {key: descriptor[key] for key in _SHAPE_KEYS if key in descriptor}
        return Value(d=redact_data(shape), data=None, kept="opaque")
    if whole is None or whole == descriptor:
        held = descriptor.get("v")
        is_data = type(held) in (dict, list) or descriptor["t"] == type(held).__name__
        whole = held if is_data and "n" not in descriptor and _is_uncut(held) else None
    hidden = {key: redact_data(descriptor[key], name) for key in _CONTENT_KEYS if key in descriptor}
    shown = redact_data(descriptor | hidden)
    if whole is None:
        return capture(None) if shown["t"] == "NoneType" else Value(d=shown, data=None, kept="opaque")
    value = capture(whole, name)
    value.d = shown
    return value


def _is_uncut(data: object) -> bool:
    """A member that did not fit ends in an ellipsis, or stands as a descriptor."""
    if type(data) is dict:
        return "t" not in data and all(map(_is_uncut, (*data, *data.values())))
    return all(map(_is_uncut, data)) if type(data) is list else not str(data).endswith("…")
