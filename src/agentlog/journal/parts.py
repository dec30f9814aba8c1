"""Stores each message of a request once, and a whole history as a few numbers.

Every part names the part that came before it, so a history is a handful of runs, each given by its
last part and its length. A history that grows, slides or gets a new system prompt stays that small.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping

import msgspec
from msgspec import Raw

from agentlog.journal.records import NOTHING, Part, Request, Run
from agentlog.values import settled

INLINE_BYTES = 120
_LF, _CR = b"\n\r"
_NO_BREAKS = bytes.maketrans(b"\n\r", b"  ")

Redactor = Callable[[str, bytes], bytes]
"""Given a body's key and the JSON of its value, or of one item of it, returns what may be stored."""
Screen = Callable[[str, list[bytes]], bool]
"""Is shown a key's new items at once. True spares the redactor: it would leave each as it is."""
Split = Mapping[str, list[Raw]]
"""The items of those arrays of a body that the caller has already taken apart."""

_split_array = msgspec.json.Decoder(list[Raw]).decode


class PartTable:
    """What one segment holds. Only digests are kept, so no message stays in memory."""

    def __init__(self, ids: Iterator[int] | None = None, before: PartTable | None = None) -> None:
        """Tables of one segment share `ids`. `before` is the table of the segment before."""
        self._ids = ids or itertools.count(1)
        self._stored_before = before._first if before else {}
        self.repeated_bytes = 0
        """Of the parts that the segment before holds too."""
        self._first: dict[int, int] = {}
        self._latest: dict[int, int] = {}
        self._next: dict[tuple[int, int], int] = {}

    def store(
        self,
        request: Request,
        body: Mapping[str, Raw],
        redact: Redactor,
        split: Split | None = None,
        screen: Screen | None = None,
    ) -> list[Part]:
        """Fills in `request`, and returns the parts that must be written before it."""
        new: list[Part] = []
        unstored: dict[str, dict[int, bytes]] = {}
        """By key, the JSON of each part that is no repeat, by its place in `new`."""
        inline = {}
        for key, raw in body.items():
            request.body[key] = NOTHING
            if len(raw) <= INLINE_BYTES and key not in (split or ("messages", "input")):
                inline[key] = raw
            elif memoryview(raw)[0] == ord("["):
                items = split[key] if split and key in split else _split_array(raw)
                request.lists[key] = self._runs(items, new, unstored.setdefault(key, {}))
            else:
                request.parts[key] = self._runs([raw], new, unstored.setdefault(key, {}))[0][0]

        def fill() -> None:
            for key, raw in inline.items():
                request.body[key] = _on_one_line(redact(key, bytes(raw)))
            for key, texts in unstored.items():
                is_clean = screen is not None and screen(key, list(texts.values()))
                for place, text in texts.items():
                    new[place].data = _on_one_line(text if is_clean else redact(key, text))

        settled(fill)
        return new

    def _runs(self, items: list[Raw], new: list[Part], unstored: dict[int, bytes]) -> list[Run]:
        digests = list(map(hash, map(bytes, items)))
        following = self._next
        runs: list[Run] = []
        last = length = 0
        for index, digest in enumerate(digests):
            part = following.get((last, digest))
            if part is None:
                latest = self._latest.get(digest)
                if latest and (not length or (latest, *digests[index + 1 : index + 2]) in following):
                    # The history goes on along a chain that is already stored.
                    if length:
                        runs.append((last, length))
                    part, length = latest, 0
                else:
                    part = following[last, digest] = self._latest[digest] = next(self._ids)
                    if (first := self._first.setdefault(digest, part)) == part:
                        first, unstored[len(new)] = 0, bytes(items[index])
                        if digest in self._stored_before:
                            self.repeated_bytes += len(items[index])
                    new.append(Part(id=part, after=last, same=first))
            last, length = part, length + 1
        return [*runs, (last, length)] if length else runs


def wanted_by(request: Request, wanted: dict[int, int]) -> None:
    """Adds to `wanted`, which holds for a part's id the longest run that ends with it."""
    runs = [run for runs in request.lists.values() for run in runs]
    for last, length in (*runs, *((part, 1) for part in request.parts.values())):
        wanted[last] = max(length, wanted.get(last, 0))


def take_wanted(part: Part, wanted: dict[int, int]) -> None:
    """Replaces the part in `wanted` with those that it leads to, all of which were written before it."""
    length = wanted.pop(part.id, 1)
    for earlier, rest in ((part.after, length - 1), (part.same, 1)):
        if 0 < earlier < part.id and rest:
            wanted[earlier] = max(rest, wanted.get(earlier, 0))


def rebuild(request: Request, parts: Mapping[int, Part]) -> bytes:
    """The body as sent. Raises KeyError when a part of it was lost."""

    def data(part: Part) -> Raw:
        return parts[part.same].data if part.same else part.data

    def items(last: int, length: int) -> list[Raw]:
        found = []
        for _ in range(min(length, len(parts) + 1)):
            found.append(data(parts[last]))
            last = parts[last].after
        return found[::-1]

    body: dict[str, Raw | list[Raw]] = dict(request.body)
    body.update((key, data(parts[part])) for key, part in request.parts.items())
    body.update((key, [item for run in runs for item in items(*run)]) for key, runs in request.lists.items())
    return msgspec.json.encode(body)


def _on_one_line(json: bytes) -> Raw:
    # In JSON a raw line break can only be white space.
    return Raw(json.translate(_NO_BREAKS) if _LF in json or _CR in json else json)
