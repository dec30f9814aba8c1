"""Reads a model's diff into edits of the real source. Its line numbers only break ties, being often wrong."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from agentlog.replay.fix.source import Declined, Edit, Source

Hunk = list[tuple[str, str]]
"""Each line's mark and text."""


def edits_in(reply: str, shown: Mapping[Source, str]) -> list[Edit]:
    """`shown` is each file as the model saw it, redacted."""
    edits: list[Edit] = []
    for name, line, hunk in _hunks(reply):
        source = next((one for one in shown if one.path in (name, re.sub(r"^[ab]/", "", name))), None)
        if source is None:
            raise Declined(f"it touches {name}, which is not one of the program's files that were shown")
        edits += _edits(source, shown[source], line, hunk)
    if not edits:
        raise Declined("it holds no unified diff")
    stretches = sorted((edit.source.path, edit.start, edit.end) for edit in edits)
    if any(one[0] == two[0] and one[2] > two[1] for one, two in pairwise(stretches)):
        raise Declined("its hunks overlap")
    return edits


def _hunks(reply: str) -> Iterator[tuple[str, int, Hunk]]:
    name, hunks, is_open = "", list[tuple[str, int, Hunk]](), False
    lines = re.split(r"\r?\n", reply)
    for text, following in zip(lines, [*lines[1:], ""], strict=True):
        if text.startswith("--- ") and following.startswith("+++ "):
            name, is_open = following[4:].partition("\t")[0].strip(), False
        elif name and (heading := re.match(r"@@(?: -(\d{1,9}))?", text)):
            hunks.append((name, int(heading[1] or 0), []))
            is_open = True
        elif is_open and text[:1] in ("", " ", "+", "-"):
            hunks[-1][2].append((text[:1] or " ", text[1:]))
        elif not text.startswith("\\"):
            is_open = False
    for name, line, hunk in hunks:
        while hunk and hunk[-1] == (" ", ""):
            hunk.pop()
        yield name, line, hunk


def _edits(source: Source, shown: str, line: int, hunk: Hunk) -> Iterator[Edit]:
    seen = re.split(r"\r\n?|\n", shown)
    # A secret of several lines is one marker, and then only the real lines can be counted on.
    lines = [
        text.rstrip() for text in (seen if shown.count("\n") == source.text.count("\n") else source.lines)
    ]
    old = [text.rstrip() for mark, text in hunk if mark != "+"]
    places = [at for at in range(len(source.lines) - len(old) + 1) if lines[at : at + len(old)] == old]
    if len(places) != 1 and line - 1 not in places:
        raise Declined(f"a hunk matches {source.path} in {len(places)} places, and must match in one")
    at = places[0] if len(places) == 1 else line - 1
    start, added = at, ""
    for mark, text in [*hunk, (" ", "")]:
        if mark == "+":
            added += text + source.newline
        elif mark == "-":
            at += 1
        else:
            if added or start < at:
                is_last = at == len(source.lines) and not source.text.endswith(("\n", "\r"))
                if is_last and added:
                    added = source.newline * (start == at) + added.removesuffix(source.newline)
                yield Edit(source, source.starts[start], source.starts[at], added)
            start = at = at + 1
            added = ""
