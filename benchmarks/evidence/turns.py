"""Turns of the scripted model that several sets of bugs use."""

from collections.abc import Callable
from typing import Any


def by_request(text: str, with_it: object, without_it: object) -> Callable[[Any], object]:
    """A turn that depends on whether the request holds a text, so that a mended program gets further."""

    def turn(request: Any) -> object:
        chosen = with_it if text.encode() in request.body else without_it
        return chosen(request) if callable(chosen) else chosen

    return turn
