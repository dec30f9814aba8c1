"""What filled a request that did not fit the model's window."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.analysis.checks.call_checks import NEWEST_RESULTS
from agentlog.analysis.findings import Finding
from agentlog.analysis.origins.sightings import leaves
from agentlog.journal.recording import Step
from agentlog.short_text import clip, counted
from agentlog.values import Value, plain
from agentlog.wire.content_blocks import wording, wording_of
from agentlog.wire.conversation import Message, Prompt, ToolResult, parts_of

_CHARS_OF_A_TOKEN = 4
_MOST_MESSAGES = 2_000
_WINDOWS = {2**power for power in range(11, 18)}


def overflow(call: Step, steps: list[Step]) -> Iterator[Finding]:
    """The room that was kept for the reply; else the result, or the kind of message, that took up most."""
    total, asked = len(call.request_body() or b""), exchanges.prompt(call)
    if asked is None:
        return
    kept = asked.settings.get("max_tokens")
    said = call.failure.error.message[:500].replace(",", "") if call.failure else ""
    counts = [int(count) for count in re.findall(r"\b\d{3,8}\b", said)]
    if type(kept) is int and kept in counts and 2 * kept > max(counts) and kept * _CHARS_OF_A_TOKEN > total:
        text = f"it kept {kept:,} tokens for the reply, beside a request of only {total:,} characters"
        yield Finding(call, "request_too_long", text)
    elif found := _largest_result(call, steps, total) or _largest_role(call, total):
        yield found


def cut_by_the_provider(call: Step, asked: Prompt) -> Iterator[Finding]:
    """Some servers, such as Ollama, drop what does not fit their window and answer all the same."""
    read = (call.answer and call.answer.usage and call.answer.usage.input) or 0
    if read in _WINDOWS or read + 1 in _WINDOWS:
        said = f"{wording(asked.instructions)} {wording_of(asked.messages)}"
        size = len(" ".join(said.split()))
        if size > 2 * _CHARS_OF_A_TOKEN * read:
            text = f"its request had {size:,} characters, and the model's window took only {read:,} tokens"
            yield Finding(call, "request_too_long", text)


def _largest_result(call: Step, steps: list[Step], total: int) -> Finding | None:
    earlier = [step for step in steps if step.tag == "tool" and step.started <= call.started]
    sizes = {step: _size(step.result) for step in earlier[-NEWEST_RESULTS:] if step.result}
    for step in sorted(sizes, key=lambda step: -sizes[step])[:1]:
        first = islice(leaves(step.result and plain(step.result.data)), 20)
        start = max((str(leaf) for _, leaf in first), key=len, default="")
        if total < 4 * sizes[step] < 8 * total and exchanges.was_shown(call, start[:40].partition("\n")[0]):
            added = min(sizes[step], total)  # The request may spell a record more tightly.
            text = f"{step.name} added {added:,} characters to the request of step {call.number}"
            return Finding(step, "request_too_long", f"{text}, which at {total:,} was too long", (call,))
    return None


def _size(result: Value) -> int:
    return max(len(str(plain(result.data))), result.d.get("n", 0) if result.d.get("t") == "str" else 0)


def _largest_role(call: Step, total: int) -> Finding | None:
    asked = exchanges.prompt(call, _MOST_MESSAGES) or Prompt()
    sizes, counts = Counter[str](), Counter[str]()
    for message in [Message("system", asked.instructions), *asked.messages]:
        role = "tool" if parts_of([message], ToolResult) else message.role
        sizes[role] += len(wording(message.parts))
        counts[role] += bool(message.parts)
    for role, size in sizes.most_common(1):
        if 2 * size > total:
            held = f"{counted(counts[role], f'{clip(role, 12)} message')} took up {min(size, total):,}"
            return Finding(
                call, "request_too_long", f"its request was too long: of {total:,} characters, {held}"
            )
    return None
