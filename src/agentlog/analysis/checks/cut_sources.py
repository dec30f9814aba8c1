"""A text that a tool gave, of which the program put only the start into a prompt."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.analysis.findings import Finding
from agentlog.analysis.origins.links import Origin
from agentlog.analysis.origins.sightings import leaves
from agentlog.journal.recording import Step
from agentlog.short_text import shared_start

_LEAST_PART = 100
_MOST_LEAVES = 50
_LAST_WORDS = re.compile(r"[A-Za-z\d]+(?: [A-Za-z\d]+){3}")
"""They are spelt alike however a prompt quotes or escapes the text."""


def cut_sources(call: Step, origins: Iterable[Origin]) -> Iterator[Finding]:
    """Programs cut documents on purpose, so this is a hint. A tool's own message has a check of its own."""
    tools = [one.step for one in origins if one.by == "request" and "asked_by" not in one.step.fields]
    prompt = "\n".join(exchanges.new_input(call)) if tools else ""
    for tool in tools:
        held = islice(leaves(tool.result.data), _MOST_LEAVES) if tool.result else ()
        texts = (text for _, text in held if type(text) is str)
        for text in texts:
            if length := _start_in(prompt, text):
                part = f"the first {length:,} of {len(text):,} characters from step {tool.number}"
                yield Finding(call, "source_cut", f"its prompt has only {part}", (tool,))
                break


def _start_in(prompt: str, text: str) -> int:
    """How much of it the prompt has, or 0 if that is none or all."""
    if len(text) <= 2 * _LEAST_PART or (at := prompt.find(text[:_LEAST_PART])) < 0:
        return 0
    length = shared_start(prompt[at:], text)
    rest = text[length:]
    if len(rest) < _LEAST_PART or prompt.startswith(("\\", "&"), at + length):
        return 0
    ending = _LAST_WORDS.findall(rest[-3 * _LEAST_PART :])
    return length if ending and ending[-1].lower() not in prompt[at + length :].lower() else 0
