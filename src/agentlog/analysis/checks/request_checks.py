"""The harness's faults: a request that was put together wrongly."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agentlog.analysis.actions import said_by_name
from agentlog.analysis.checks import call_checks, fidelity, pairing, templates
from agentlog.analysis.conversations import Conversations, last_turn
from agentlog.analysis.exchanges import was_refused
from agentlog.analysis.findings import Finding
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.short_text import clip
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import Prompt, ToolCall, ToolResult, parts_of

MAX_REWORDERS = 20

_OF_THE_CHAT_ITSELF = re.compile(
    r"(?i)\b(?:summar|recap|condense|compress|title).{0,60}\b(?:conversation|chat|above|so far)"
)
_DEFAULT_REPR = re.compile(r"""["\[]*<([\w.<> ]+) at 0x[\da-fA-F]+>(?:, <.*|["\]]*)""")


def request_faults(step: Step, conversations: Conversations) -> Iterator[Finding]:
    prompt, earlier = conversations.prompt(step), conversations.before(step)
    yield from _unanswered(step, earlier, conversations)
    if earlier is not None and conversations.carries_reply(step, earlier):
        yield from _system_gone(step, earlier, conversations)
        yield from _unfaithful(step, earlier, conversations)
    elif earlier is not None:
        yield from _never_added(step, earlier, conversations)
    texts = [("the system prompt", prompt.system)]
    texts += [("a user message", each.text) for each in last_turn(prompt)[1] if each.role == "user"]
    for where, text in texts:
        placeholder = templates.unfilled(text)
        if not placeholder or templates.was_meant(placeholder, text, conversations.reply(step).text):
            continue
        drafts = (conversations.reply(call).text.strip() for call in conversations.just_before(step))
        if not any(placeholder in draft and draft in text for draft in drafts):
            yield Finding(step, "template_unfilled", f"{placeholder} was left unfilled in {where}")


def _unanswered(step: Step, earlier: Step | None, conversations: Conversations) -> Iterator[Finding]:
    prompt = conversations.prompt(step)
    turn, after = last_turn(prompt)
    calls = parts_of(turn, ToolCall)
    if prompt.continues and earlier and not turn:
        calls = conversations.reply(earlier).tool_calls if conversations.carries_reply(step, earlier) else []
    # Older turns may have been trimmed on purpose, which is a fault only if the provider refused it.
    if was_refused(step) and not prompt.continues:
        calls, after = prompt.tool_calls, prompt.messages
        for found in [one for one in pairing.refused_for(step, prompt) if one.how != pairing.NO_RESULT][:1]:
            yield Finding(step, "tool_call_missing", f"the request has {found.text}")
    answered = {result.id for result in parts_of(after, ToolResult)}
    for call in calls:
        if call.id not in answered and (call.id or not answered):
            ran = _step_of(call, earlier, conversations) if earlier else None
            text = f"the result of {_named(call.name, ran)} is missing from the request"
            yield Finding(step, "result_missing", text, tuple(filter(None, (earlier, ran))))


def _never_added(step: Step, earlier: Step, conversations: Conversations) -> Iterator[Finding]:
    """The same messages were sent again, with neither the call nor its result."""
    prompt = conversations.prompt(step)
    for tool in conversations.tools_of(earlier):
        has_run = tool.end is not None and tool.end.ended <= step.started and tool.status == "ok"
        if (
            not has_run
            or tool.result is None
            or tool.fields.get("inferred")
            or _agent(step) != _agent(earlier)
        ):
            continue
        is_answered = any(result.id == tool.fields.get("call_id") for result in prompt.tool_results)
        added = prompt.messages[len(conversations.prompt(earlier).messages) :]
        if not is_answered and not added and not fidelity.is_within(tool.result, prompt.system):
            text = f"the result of {_named(tool.name, tool)} is missing from the request"
            # Twice may be the same question by chance; a third time is a loop that gets nowhere.
            again = conversations.after(step)
            if again is not None and conversations.prompt(again).messages == prompt.messages:
                yield Finding(step, "result_missing", text, (earlier, tool))


def _system_gone(step: Step, earlier: Step, conversations: Conversations) -> Iterator[Finding]:
    prompt, old = conversations.prompt(step), conversations.prompt(earlier)
    if prompt.inherits_setup:
        return
    # A provider that holds the history keeps its messages, but not the instructions beside them.
    lost = (wording(old.instructions) if prompt.continues else old.system).strip()
    if prompt.system.strip() or not lost or prompt.model != old.model or _agent(step) != _agent(earlier):
        return
    is_same_job = _tool_names(prompt) == _tool_names(old) or parts_of(last_turn(prompt)[1], ToolResult)
    is_a_summary = any(_OF_THE_CHAT_ITSELF.search(one.text[:300]) for one in prompt.messages[-1:])
    if is_same_job and not is_a_summary and not any(lost in message.text for message in prompt.messages):
        text = f'the system prompt of step {earlier.number} is gone: "{clip(lost, 60)}"'
        yield Finding(step, "system_prompt_gone", text, (earlier,))


def _unfaithful(step: Step, earlier: Step, conversations: Conversations) -> Iterator[Finding]:
    """Only a result's first showing counts: shortening it later is how histories are kept small."""
    sent = {result.id: result for result in parts_of(last_turn(conversations.prompt(step))[1], ToolResult)}
    for call in conversations.reply(earlier).tool_calls:
        if call.id not in sent:
            continue
        tool = _step_of(call, earlier, conversations)
        if address := _only_an_address(call, sent[call.id], tool):
            text = f"the result of {_named(call.name, tool)} is missing in the request: {address} was sent"
            yield Finding(step, "result_missing", text, tuple(filter(None, (earlier, tool))))
            continue
        if tool is None or tool.result is None or tool.status != "ok":
            continue
        if tool.fields.get("inferred") or tool.fields.get("kind") == "handoff" or sent[call.id].is_error:
            continue
        response = sent[call.id].response
        found = fidelity.difference(tool.result, response)
        if found and not _was_reworded(tool, step, response, conversations):
            text = f"the result of {_named(call.name, tool)} is {found.kind} in the request: {found.text}"
            yield Finding(step, f"result_{found.kind}", text, (earlier, tool))


def _only_an_address(call: ToolCall, sent: ToolResult, tool: Step | None) -> str | None:
    """`str` of a lookup's plain object, or of a coroutine that never ran. A handle is no record."""
    found = _DEFAULT_REPR.fullmatch(wording([ToolResult("", sent.response)])[:500].strip())
    was_returned = tool and tool.result and type(tool.result.data) is str and not tool.fields.get("inferred")
    if found is None or was_returned or re.search("Connection|Client|Session|Cursor", found[1]):
        return None
    never_ran = found[1].startswith("coroutine") and found[1].endswith(call.name)
    return f"<{found[1]}>" if never_ran or said_by_name(call.name) == "reads" else None


def _was_reworded(tool: Step, step: Step, sent: object, conversations: Conversations) -> bool:
    """Whether a step in between, such as a summary or a second try, produced what was sent."""
    if not sent or tool.end is None:
        return False
    between = [
        other
        for other in conversations.steps
        if other.end and tool.end.ended < other.end.ended <= step.started and "asked_by" not in other.fields
    ]
    text = wording([ToolResult("", sent)])
    for other in between[-MAX_REWORDERS:]:
        if other.tag == "llm" and (said := conversations.reply(other).text.strip()) and said in text:
            return True
        is_again = other.tag == "tool" and other.name == tool.name and other.result is not None
        if is_again and other.result and fidelity.difference(other.result, sent) is None:
            return True
    return False


def _step_of(call: ToolCall, asker: Step, conversations: Conversations) -> Step | None:
    """None where it could be the step of another call of the same reply."""
    ran = [tool for tool in conversations.tools_of(asker) if tool.fields.get("call_id") == call.id]
    namesakes = [other for other in conversations.reply(asker).tool_calls if other.name == call.name]
    if len(ran) != 1 or (len(namesakes) > 1 and not call_checks.agrees(call.arguments, ran[0].args)):
        return None
    return ran[0]


def _named(name: str, step: Step | None) -> str:
    return f"{name} (step {step.number})" if step else name


def _agent(step: Step) -> tuple[str | None, ...]:
    around = (outer for outer in lineage(step.parent) if outer.tag == "tool" or "kind" in outer.fields)
    return step.session.info.agent, *(outer.name for outer in around)


def _tool_names(prompt: Prompt) -> set[str]:
    return {tool.name for tool in prompt.tools}
