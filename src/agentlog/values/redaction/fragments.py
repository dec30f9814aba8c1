"""Finds parts of known secrets in text, at a cost that does not depend on how many are known."""

import re
from collections.abc import Collection, Iterator
from itertools import compress, count

LENGTH = 8
"""The shortest part that is looked for."""
_LONG = 12
_WORD = r"(?![A-Za-z]*?(?i:[^aeiouy\W\d_]{5}))(?:[A-Z]?[a-z]++|[A-Z]++)"
_ORDINARY = rf"\d++|[-_ ./:\"',{{}}]*+(?:{_WORD}(?:[-_ ./:\"',{{}}]++|\Z))*+"
_ELLIPSES = ("...", "…")


class Fragments:
    """Any 8 characters in a row hold a block of 4 that starts at a multiple of 4.

    So one set lookup for each 4 characters, all of it in C, rules out nearly every text.
    """

    __slots__ = ("blocks", "short", "windows")

    def __init__(self, secret: str = "") -> None:
        raw = _one_byte_each(secret)
        self.windows = {secret[at : at + LENGTH] for at in range(len(secret) - LENGTH + 1)}
        self.blocks = {*_blocks(raw), *_blocks(raw[1:]), *_blocks(raw[2:]), *_blocks(raw[3:])}
        self.short = {secret} if 0 < len(secret) < LENGTH else set()

    def add(self, other: "Fragments") -> None:
        self.windows |= other.windows
        self.short |= other.short
        self.blocks |= other.blocks

    def find(self, text: str) -> list[tuple[int, int]]:
        spans = []
        if self.short:
            for secret in filter(text.__contains__, tuple(self.short)):
                spans += [match.span() for match in re.finditer(re.escape(secret), text)]
        if self.windows and not self.blocks.isdisjoint(blocks := _blocks(_one_byte_each(text))):
            spans += self._runs(text, blocks)
        return spans

    def _runs(self, text: str, blocks: memoryview) -> Iterator[tuple[int, int]]:
        start = end = 0
        windows = self.windows
        for block in compress(count(0, 4), map(self.blocks.__contains__, blocks)):
            for at in range(max(block - 3, 0), block + 1):
                if text[at : at + LENGTH] in windows:
                    if at >= end:
                        if end:
                            yield start, end
                        start = at
                    end = at + LENGTH
        if end:
            yield start, end


def reveals(text: str, start: int, end: int, secrets: Collection[str]) -> bool:
    """Whether a part gives a secret away. "postgres" does not, though the password is "postgres-4x9"."""
    part = text[start:end]
    if not re.fullmatch(_ORDINARY, part):
        return True
    if any(map(part.__contains__, secrets)):
        return True
    if text.endswith(_ELLIPSES, 0, start) and any(secret.endswith(part) for secret in secrets):
        return True
    is_cut = text.startswith(_ELLIPSES, end) or (len(part) >= _LONG and text[end : end + 1] in ("", "\n"))
    if is_cut and any(secret.startswith(part) for secret in secrets):
        return True
    return len(part) >= _LONG and any(part in secret and 2 * len(part) >= len(secret) for secret in secrets)


def _one_byte_each(text: str) -> bytes:
    return text.encode() if text.isascii() else text.encode("utf-32-le", "surrogatepass")[::4]


def _blocks(raw: bytes) -> memoryview:
    return memoryview(raw[: len(raw) & ~3]).cast("I")
