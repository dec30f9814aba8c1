"""Finds the places where a new call and a recorded one differ only as a secret differs from its marker."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from agentlog.replay.call_index import MARKER, VARYING
from agentlog.short_text import shared_start
from agentlog.values import is_secret_name, plain, redact_known, redact_text
from agentlog.values.redaction.documents import BY_NAME
from agentlog.values.redaction.text import marker
from agentlog.values.tagged import TAG

_KNOWN = marker("known")
_ANY_SECRET = "Wq4zKx7Vb2Jm9Tc5"
_BEFORE_MORE_WORDS = re.compile(rf"{BY_NAME}(?=[,;]? )")
_IN_URL = re.compile(r"%3Credacted(?:%3A|:)([\w-]+)%3E")
_QUOTED = re.compile(rf"(\\*+[\"'])({MARKER.pattern})\1")
_NUMBER = re.compile(rf"\d++|{MARKER.pattern}")
_REST_OF_WORD = re.compile(r"(?:(?!<redacted:)[^\s\"'])*+[\s\"']?")


class Place(NamedTuple):
    word: str
    """What one side has in place of the other's marker."""
    is_hidden: bool
    """The record has the marker, and the program the word. Otherwise it is the reverse."""
    line: str
    """The text just before it, which decides whether a plain password is hidden."""


def places_in(recorded: Any, new: Any, name: str = "") -> list[Place] | None:
    """None if the two differ in any other way. Both are redacted JSON data."""
    if type(recorded) is dict and type(new) is dict and recorded.keys() == new.keys():
        if recorded.get(TAG) == new.get(TAG) == "bytes":
            return places_in(plain(recorded), plain(new), name)
        members = [(recorded[key], new[key], key) for key in recorded]
    elif type(recorded) is list and type(new) is list and len(recorded) == len(new):
        members = [(old, now, name) for old, now in zip(recorded, new, strict=True)]
    elif type(recorded) is type(new) and recorded == new:
        return []
    elif type(recorded) is type(new) is str:
        found = next((each for each in _readings(recorded, new) if each is not None), None)
        # Under such a name the marker is this replay's own work, and not one that the program was given.
        return None if found and is_secret_name(name) else found
    elif type(recorded) is type(new) and type(new) in (int, float):
        return [] if VARYING.fullmatch(str(recorded)) and VARYING.fullmatch(str(new)) else None
    else:
        return None
    places: list[Place] = []
    for member in members:
        if (found := places_in(*member)) is None:
            return None
        places += found
    return places


def _readings(recorded: str, new: str) -> Iterator[list[Place] | None]:
    new = _IN_URL.sub(r"<redacted:\1>", new)
    yield _aligned(recorded, new)
    # A message is stored once, so the record may still show a secret that has been learned since.
    for old in dict.fromkeys((recorded, redact_known(recorded))):
        for now in dict.fromkeys((new, _redacted_with_a_secret(new))):
            yield _aligned(VARYING.sub("?", old), VARYING.sub("?", now))


def _redacted_with_a_secret(text: str) -> str:
    """After `password:` a rule hides the rest of the line with a secret, but not with a marker."""
    filled = _BEFORE_MORE_WORDS.sub(_ANY_SECRET, text)
    return text if filled == text else redact_text(filled).replace(_ANY_SECRET, BY_NAME)


def _aligned(recorded: str, new: str) -> list[Place] | None:
    old, now = f"{recorded}\n", f"{new}\n"
    places: list[Place] = []
    at = to = 0
    while True:
        same = shared_start(old[at:], now[to:])
        if same and (opened := old.rfind("<redacted:", at, at + same)) > old.rfind(">", at, at + same):
            same = opened - at  # Two markers differ in their rule.
        at, to = at + same, to + same
        if at == len(old) or to == len(now):
            return places if at == len(old) and to == len(now) else None
        if (one := MARKER.match(old, at)) and (other := MARKER.match(now, to)):
            at, to = one.end(), other.end()
            continue
        if hidden := _word_for_marker(old, at, now, to, _KNOWN):
            place = Place(hidden[0], True, now[max(to - 100, 0) : to])
            _, at, to = hidden
        elif shown := _word_for_marker(now, to, old, at, BY_NAME):
            place = Place(shown[0], False, old[max(at - 100, 0) : at])
            _, to, at = shown
        else:
            return None
        if place.word:
            places.append(place)


def _word_for_marker(marked: str, at: int, other: str, to: int, wanted: str) -> tuple[str, int, int] | None:
    """The word that `other` has for the marker here, and where each text goes on."""
    # A marker is text, so it stands in quotes where a number has none.
    if (quoted := _QUOTED.match(marked, at)) and (number := _NUMBER.match(other, to)):
        if not number[0].isdigit():
            return "", quoted.end(), number.end()
        return (number[0], quoted.end(), number.end()) if quoted[2] == wanted else None
    if not marked.startswith(wanted, at):
        return None
    at += len(wanted)
    rest = _REST_OF_WORD.match(marked, at)
    end = other.find(rest[0] if rest else "", to + 1)
    is_word = end > to and not re.search(r"[\s\"']|<redacted:", other[to:end])
    return (other[to:end], at, end) if is_word else None
