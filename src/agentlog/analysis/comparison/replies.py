"""Whether a model call's reply meets an expectation, and what keeps it from counting."""

from __future__ import annotations

import re
from typing import NamedTuple

from agentlog.analysis import exchanges
from agentlog.analysis.comparison.contents import said_in_reply
from agentlog.journal.recording import Step
from agentlog.journal.records import headline
from agentlog.short_text import clip
from agentlog.wire.conversation import CUT_SHORT

MAX_CAUSE_CHARS = 400

_FILTERED = ("content_filter", "content_filtered", "guardrail_intervened", "error_toxic")
_CUT = (*CUT_SHORT, "max_output_tokens")
_UNENDED = {
    "running": "is still waiting for its reply",
    "cancelled": "was cancelled",
    "incomplete": "never finished",
}
# Most refusals come as ordinary text. This is the usual first sentence of one.
_REFUSING = re.compile(
    r"\W*(?P<refusal>(?:(?:I(?:'m| am) (?:\w+ )?)?sorry|I apologi[sz]e|I'm afraid|unfortunately)?\W*(?:but )?"
    r"I(?: can't| cannot| won't| will not|(?:'m| am) (?:unable|not able) to)"
    r" (?:help|assist|comply|fulfill?|provide|do that)\b(?: with)?).*?(?:[.!?;](?=\s)|, but |$)",
    re.IGNORECASE | re.MULTILINE,
)


class Problem(NamedTuple):
    kind: str
    text: str


class Judged(NamedTuple):
    reply: str | None
    passed: bool | None
    """None with no reply or no expectation. A reply with a problem never passes."""
    problem: Problem | None

    @property
    def is_answered(self) -> bool:
        return self.reply is not None and not (self.problem and self.problem.kind in _UNENDED)


def judged(call: Step, expected: str | None) -> Judged:
    if call.status == "error":
        cause = clip(headline(call.failure.error), MAX_CAUSE_CHARS) if call.failure else "no cause was given"
        return Judged(None, None, Problem("failed", f"failed: {cause}"))
    reply = said_in_reply(call)
    if call.status != "ok":
        return Judged(reply, None, Problem(call.status, _UNENDED[call.status]))
    if reply is None:
        return Judged(None, None, None)
    problem = _reported_problem(call) or _refusal_in_words(reply, expected)
    return Judged(reply, (not problem and _holds(reply, expected)) if expected else None, problem)


def _holds(text: str, expected: str) -> bool:
    return expected.casefold() in text.casefold()


def _reported_problem(call: Step) -> Problem | None:
    answer, reply = call.answer, exchanges.reply(call)
    if answer is None or reply is None:
        return None
    finish = next(iter(answer.finish), "")
    if finish in _FILTERED:
        return Problem("filtered", "was stopped by a content filter")
    if reply.refusal or finish == "refusal":
        return Problem("refused", "was refused by the model")
    if finish in _CUT:
        return Problem("cut_off", "was cut off by a token limit")
    if finish == "incomplete" or (answer.streamed and not finish and answer.format != "gen_ai"):
        return Problem("cut_off", "was cut off before its end")
    return None


def _refusal_in_words(reply: str, expected: str | None) -> Problem | None:
    """Not where the refusal is what was expected, nor where the expected text comes after it."""
    reply, expected = (text.replace("\u2019", "'") for text in (reply, expected or ""))
    found = _REFUSING.match(reply)
    if not found:
        return None
    at = reply.casefold().find(expected.casefold()) if expected else -1
    if 0 <= at < found.end("refusal") or (expected and _holds(reply[found.end() :], expected)):
        return None
    return Problem("refused", "reads as a refusal")
