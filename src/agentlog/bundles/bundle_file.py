"""The file: a heading, the lines of the run's segments, and a checksum. Pure."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import msgspec

from agentlog.journal.reader import UNDECODABLE, JournalError
from agentlog.trace_import.spans import LIMIT, MAX_BYTES
from agentlog.wire.loose import json_source

VERSION = 1
SIGN = b'"agentlog_bundle"'
SIGN_WITHIN = 200


class BundleRefused(JournalError):
    """The message says why."""


class Heading(msgspec.Struct, omit_defaults=True):
    agentlog_bundle: int
    session: str = ""
    """The one that was asked for."""
    dropped: bool = False
    """Older steps were gone from the store."""


class _Ending(msgspec.Struct):
    sha256: str


@dataclass(frozen=True, slots=True)
class Bundle:
    heading: Heading
    lines: list[bytes]
    """Without their line breaks."""


def is_bundle(start: bytes) -> bool:
    return SIGN in start[:SIGN_WITHIN].replace(b"\0", b"")


def written(bundle: Bundle) -> bytes:
    lines = [msgspec.json.encode(bundle.heading), *bundle.lines]
    data = b"\n".join([*lines, msgspec.json.encode(_Ending(_checksum(lines))), b""])
    if len(data) > MAX_BYTES:
        raise BundleRefused(f"the bundle would take {len(data) / 1e6:.0f} MB, over {LIMIT} for an import")
    return data


def read(saved: bytes, name: str) -> Bundle:
    """A shell or git may have changed the encoding and the line breaks. Any other change is damage."""
    try:
        lines = [line for each in json_source(saved).encode().splitlines() if (line := each.strip())]
        heading = msgspec.json.decode(lines[0], type=Heading)
    except UnicodeError:
        raise damaged(name, "it is not text throughout") from None
    except UNDECODABLE:
        raise damaged(name, "its first line is not a bundle's heading") from None
    if heading.agentlog_bundle > VERSION:
        raise BundleRefused(
            f"{name} has bundle format {heading.agentlog_bundle}; upgrade agentlog to read it"
        )
    try:
        ending = msgspec.json.decode(lines.pop(), type=_Ending)
    except UNDECODABLE:
        raise damaged(name, "it is cut short, or its last line is not its checksum") from None
    if ending.sha256 != _checksum(lines):
        raise damaged(name, "it has changed since it was exported")
    return Bundle(heading, lines[1:])


def damaged(name: str, cause: str) -> BundleRefused:
    return BundleRefused(f"{name} is a damaged bundle: {cause}; export it again")


def _checksum(lines: list[bytes]) -> str:
    digest = hashlib.sha256()
    for line in lines:
        digest.update(line + b"\n")
    return digest.hexdigest()
