"""What speaks for or against a step. New evidence is one row here; the benchmark fits its weight."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from agentlog.analysis.actions import gave_nothing
from agentlog.analysis.agent_runs import last_turn
from agentlog.analysis.checks import call_checks, rejections
from agentlog.analysis.findings import Finding
from agentlog.analysis.leads.scene import Scene
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step

MOST_COMPARED = 5
LEAST_LENGTH = 16


class Sign(NamedTuple):
    shows: Callable[[Scene, Step], object]
    reason: str = ""
    """For the reader, if it is worth saying."""


def _gave_a_failing_value(scene: Scene, step: Step) -> bool:
    return any(one.step is step and one.is_as_given for one in scene.trail.origins)


def _answers_for_the_value(scene: Scene, step: Step) -> bool:
    """The program failed on just what it gave, and no other step had a part in that."""
    trail = scene.trail
    had_help = trail.links.get(step) or scene.case.origins.asker(step)
    return (
        scene.sources == [step] and _gave_a_failing_value(scene, step) and not (had_help or trail.raised_in)
    )


def _gave_the_arguments(scene: Scene, step: Step) -> bool:
    tool = scene.trail.raised_in
    if tool is None or tool.tag != "tool" or step not in scene.sources:
        return False
    if step is not scene.case.origins.asker(tool) and all(
        one.step is not step for one in scene.trail.origins
    ):
        return False
    return call_checks.may_be_the_requests_fault(tool) and call_checks.got_what_was_asked(tool, step)


def _was_superseded(scene: Scene, step: Step) -> bool:
    """A later call has its name, and nothing singles this one out."""
    is_followed = any(one.name == step.name and one.started > step.started for one in scene.steps)
    is_origin = any(one.step is step and one.is_central for one in scene.trail.origins)
    return is_followed and not (is_origin or any(not one.is_routine for one in scene.findings(step)))


def _is_a_bare_choice(scene: Scene, step: Step) -> bool:
    """A reply of a word or two, with no structure, has little to go wrong in its form."""
    is_text = step.status == "ok" and step.answer is not None and not step.answer.tool_calls
    said = scene.output(step)
    is_bare = is_text and len(said.split()) in (1, 2, 3) and not said.startswith(("{", "["))
    return is_bare and not (step is scene.pointed_at or scene.findings(step))


def _was_not_sent(scene: Scene, step: Step) -> bool:
    refused = scene.trail.refused
    return (refused is not None and step is refused.step) or rejections.cannot_be_serialised(
        step, scene.error
    )


def _is_far_longer(scene: Scene, step: Step) -> bool:
    earlier = [one for one in scene.steps if one.name == step.name and one.started < step.started]
    lengths = [len(scene.output(one)) for one in earlier[:MOST_COMPARED] if one.status == "ok"]
    return (
        bool(lengths) and step.status == "ok" and len(scene.output(step)) > 2.5 * max(*lengths, LEAST_LENGTH)
    )


def _is_empty(scene: Scene, step: Step) -> bool:
    if not gave_nothing(step):
        return False
    is_further_up = step not in scene.sources and step in scene.audit.upstream
    return is_further_up or scene.audit.bears_on_the_failure(Finding(step, "odd_empty", ""))


def _has_a_finding(scene: Scene, step: Step, *, is_wrong: bool) -> bool:
    found = (one for one in scene.findings(step) if not (one.is_routine or one.is_loop))
    return step.status != "error" and any(one.is_wrong == is_wrong for one in found)


def _was_caught(scene: Scene, step: Step) -> bool:
    return step.status == "error" and step not in scene.crossed and bool(scene.findings(step))


def _is_in_a_loop(scene: Scene, step: Step) -> bool:
    return any(one.covers(step) for one in scene.audit.standing)


def _refused_anothers_part(scene: Scene, step: Step) -> bool:
    return step is scene.trail.raised_in and any(_was_not_sent(scene, one) for one in scene.steps)


# In the order in which their reasons are given. `s` is the scene.
SIGNS = {
    "wrong": Sign(partial(_has_a_finding, is_wrong=True), "it has a fault of its own"),
    "not_sent": Sign(_was_not_sent, "it made what could not be sent or stored"),
    "caught": Sign(_was_caught, "it failed earlier, and was not put right"),
    "raised": Sign(lambda s, step: step is s.trail.raised_in, "the failure came out of it"),
    "empty": Sign(_is_empty, "its result is empty"),
    "odd": Sign(partial(_has_a_finding, is_wrong=False), "its result is odd"),
    "far_longer": Sign(_is_far_longer, "it gave far more than earlier calls"),
    "pointed_at": Sign(lambda s, step: step is s.pointed_at, "the error fits the value that it gave"),
    "gave_the_arguments": Sign(_gave_the_arguments, "it had a part in the arguments that a tool failed on"),
    "quoted": Sign(lambda s, step: step in s.quoted, "the error has a word that it gave"),
    "named": Sign(lambda s, step: step.name in s.message_words, "the error names it"),
    "looping": Sign(_is_in_a_loop, "it was repeated"),
    "inside_the_raiser": Sign(
        lambda s, step: s.trail.raised_in in set(lineage(step.parent)), "it ran inside the call that failed"
    ),
    "last_turn": Sign(lambda s, step: step in last_turn(s.trail.run), "the framework raised right after it"),
    "source": Sign(lambda s, step: step in s.sources, "a failing value may be from it"),
    "holds_a_source": Sign(
        lambda s, step: any(one.parent is step for one in s.sources), "a failing value passed through it"
    ),
    "handler": Sign(
        lambda s, step: step in s.trail.handlers and step not in s.sources, "it was given a failing value"
    ),
    "any": Sign(lambda s, step: True),
    "model_call": Sign(lambda s, step: step.tag == "llm"),
    "span": Sign(lambda s, step: step.tag == "span"),
    "node": Sign(lambda s, step: step.fields.get("kind") == "node"),
    "on_trail": Sign(lambda s, step: step in s.trail.causes),
    "first_source": Sign(lambda s, step: step in s.sources[:1]),
    "as_given": Sign(_gave_a_failing_value),
    "source_alone": Sign(_answers_for_the_value),
    "only_odd": Sign(lambda s, step: s.odd_tools == [step]),
    "raised_by_a_provider": Sign(lambda s, step: step is s.trail.raised_in and step.tag == "llm"),
    "refused_anothers_part": Sign(_refused_anothers_part),
    "routine": Sign(Scene.is_routine),
    "superseded": Sign(_was_superseded),
    "short_reply": Sign(_is_a_bare_choice),
}
