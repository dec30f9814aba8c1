"""Why an agent used up its turns."""

from __future__ import annotations

import re
from collections import Counter
from itertools import takewhile

from agentlog.analysis import exchanges
from agentlog.analysis.checks.result_checks import has_more
from agentlog.analysis.envelopes import record_of, steady_result
from agentlog.analysis.findings import Finding
from agentlog.journal.recording import Step
from agentlog.short_text import as_json, clip, compact, parsed

LEAST_TIMES = 3
LONGEST_ROUND = 3
NEWEST_CALLS = 200

_NOT_DONE = ("running", "queued", "processing", "in_progress", "in progress", "waiting")
_NOTHING = ("null", "None", "[]", "{}", '""')
NO_ANSWER = re.compile(r"(?i)\b(?:no|not|nothing|cannot|unable|error|failed|invalid|unknown|again|pending)\b")


def fruitless_tool(calls: list[Step]) -> Finding | None:
    """A tool of the last round kept giving the same result, and one that leaves nothing to go on."""
    tools = [step for step in calls[-NEWEST_CALLS:] if step.tag == "tool" and step.result]
    for name in dict.fromkeys(step.name for step in tools[::-1][:LONGEST_ROUND]):
        same = _newest_alike([step for step in reversed(tools) if step.name == name])
        last = same[0]
        if len(same) >= LEAST_TIMES and last.result and (says_no(last) or promises_more(last)):
            gave = clip(compact(steady_result(last)), 80)
            text = f"{last.name} returned {gave} at least {len(same)} times, until the turns ran out"
            return Finding(same[-1], "no_progress", text, (last,))
    return None


def says_no(tool: Step) -> bool:
    """Its result is empty, or has words such as "not" or "failed"."""
    data = tool.result.data if tool.result and tool.result.kept == "exact" else "?"
    return not data or data in _NOTHING or NO_ANSWER.search(as_json(data)[:120]) is not None


def promises_more(tool: Step) -> bool:
    """A next page, or a job that is not done yet."""
    data = parsed(tool.result and tool.result.data)
    state = data.get("status", data.get("state")) if type(data) is dict else data
    return state in _NOT_DONE or has_more(data)


def _newest_alike(newest_first: list[Step]) -> list[Step]:
    newest = newest_first[0]
    gist = steady_result(newest) if record_of(newest) else None
    return list(
        takewhile(
            lambda one: one.result == newest.result or (gist and steady_result(one) == gist), newest_first
        )
    )


def repeated_reply(calls: list[Step]) -> Finding | None:
    replies = [step for step in calls[-NEWEST_CALLS:] if step.answer and step.request]
    said = [_said(step) for step in replies]
    counts = Counter(said)
    most = max(counts.values(), default=0)
    # Of a round's replies in words, the last decides whether there is another, as a reviewer's does.
    in_words = not any(step.answer and step.answer.tool_calls for step in replies)
    of_a_round = [each for each in counts.items() if in_words and each[1] >= max(most - 1, 2)]
    for commonest, times in of_a_round[-1:] or counts.most_common(1):
        if len(said) - len(set(said)) >= LEAST_TIMES - 1 and commonest in said[-LEAST_TIMES:]:
            same = [step for step, one in zip(replies, said, strict=True) if one == commonest]
            text = f"it gave the same reply at least {times} times, until the turns ran out"
            if exchanges.forced_choice(same[-1]):
                text += "; the requests' tool_choice forced a tool call"
            return Finding(same[0], "no_progress", text, (same[-1],))
    return None


def _said(step: Step) -> str:
    asked = [(call.get("name"), call.get("args")) for call in step.answer.tool_calls] if step.answer else []
    return repr(asked or exchanges.reply_text(step))
