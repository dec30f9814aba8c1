"""Turns signs into chances, and a lead that is far ahead into a cause."""

from __future__ import annotations

import math
from dataclasses import dataclass

from agentlog.analysis.actions import gave_nothing
from agentlog.analysis.checks import call_checks, code_faults, rejections, sound_values
from agentlog.analysis.errors import is_own_check
from agentlog.analysis.findings import Finding, first_of_each
from agentlog.analysis.leads.scene import Scene
from agentlog.analysis.leads.signs import SIGNS
from agentlog.analysis.leads.weights import WEIGHTS
from agentlog.journal.recording import Step
from agentlog.journal.results import last_call

CLEAR = 0.8
WORTH_A_LOOK = 0.05
MOST_LEADS = 3
MOST_REASONS = 2
LEAST_IN_A_BATCH = 3

_GAVE_A_VALUE = {"source", "pointed_at", "not_sent", "last_turn"}
_IN_THE_ERROR = {"quoted", "pointed_at", "not_sent"}
_TIES = {*_GAVE_A_VALUE, "on_trail", "holds_a_source", "inside_the_raiser", "quoted", "named"}


@dataclass(frozen=True, slots=True)
class Lead:
    step: Step
    chance: float
    signs: list[str]
    note: str = ""
    """A reason that is no sign."""

    @property
    def is_tied(self) -> bool:
        return not _TIES.isdisjoint(self.signs)

    @property
    def reasons(self) -> list[str]:
        return list(filter(None, (self.note, *(SIGNS[name].reason for name in self.signs))))[:MOST_REASONS]


def signs_in(scene: Scene) -> dict[Step, list[str]]:
    return {step: [name for name, sign in SIGNS.items() if sign.shows(scene, step)] for step in scene.steps}


def leads_in(scene: Scene) -> list[Lead]:
    """The chances leave a share for the case that no step is to blame."""
    signs = signs_in(scene)
    odds = {step: math.exp(sum(WEIGHTS[name] for name in names)) for step, names in signs.items()}
    total = 1 + sum(odds.values())
    standing = (step for step in odds if step in scene.crossed or not scene.audit.was_retried(step))
    leads = (Lead(step, odds[step] / total, signs[step]) for step in standing)
    telling = (one for one in leads if one.step.tag != "span" or one.is_tied or one.reasons)
    likely = sorted((one for one in telling if one.chance >= WORTH_A_LOOK), key=lambda one: -one.chance)
    if any(one.is_tied for one in likely):
        return _with_its_writer(likely[:MOST_LEADS], scene)
    # With nothing traced, the weights of bare steps are noise, and a reader starts from the end.
    last = last_call(scene.case.steps) if likely and scene.incident.ended_run else None
    at_the_end = [Lead(last, 0, [], "it was the last call")] if last and last.status == "ok" else []
    return distinct(*(one for one in likely if one.reasons), *at_the_end, *likely)


def _with_its_writer(leads: list[Lead], scene: Scene) -> list[Lead]:
    """A lookup gives what is there, so the call that may have put it there comes next."""
    writer = scene.case.actions.last_to_write(leads[0].step) if leads and leads[0].is_tied else None
    if writer is None:
        return leads
    note = f"it may have changed what {leads[0].step.name} then read"
    return distinct(leads[0], Lead(writer, 0, ["on_trail"], note), *leads[1:])


def distinct(*leads: Lead) -> list[Lead]:
    return first_of_each(leads, key=lambda lead: lead.step)[:MOST_LEADS]


def clear_cause(leads: list[Lead], scene: Scene) -> Finding | None:
    """Signs do not tell a wrong value from code that mishandles a sound one, so a party needs a finding."""
    if not leads or leads[0].chance < CLEAR or not _may_be_named(leads[0], scene):
        return None
    step, refused, call = leads[0].step, scene.trail.refused, scene.trail.raised_in
    plain = (one for one in scene.findings(step) if not one.is_hint)
    if own := min(plain, key=lambda one: not one.is_wrong, default=None):
        return own
    if refused and refused.step is step and call:
        what = f"what the provider refused at step {call.number} ({refused.var})"
        return rejections.by_call(step, what, call)
    if "gave_the_arguments" in leads[0].signs and call:
        what = f"the arguments that {call.name} failed on at step {call.number}"
        return rejections.by_call(step, what, call)
    is_unusable = _GAVE_A_VALUE.intersection(leads[0].signs) and not _may_be_a_true_report(step, scene)
    return rejections.finding(step, scene.error) if is_unusable else None


def _may_be_a_true_report(step: Step, scene: Scene) -> bool:
    """The program raised on purpose: at a model's no, a tool's words, or a value that others fed."""
    if not is_own_check(scene.error):
        return False
    held = (one.value.data for one in scene.trail.origins if one.step is step and one.value)
    is_a_report = any(
        type(data) is str and " " in data if step.tag == "tool" else data is False for data in held
    )
    others = (one.step for one in scene.trail.origins if one.is_central or one.step.name != step.name)
    is_later = any(one.started < step.started for one in others if one.tag != "span")
    return is_a_report or is_later or bool(scene.trail.links.get(step))


def _may_be_named(lead: Lead, scene: Scene) -> bool:
    """The weights know few failures that no step is behind, so a step needs more than to be the likeliest."""
    step, trail = lead.step, scene.trail
    is_near = step in scene.audit.upstream or any(one.name == step.name for one in scene.sources)
    if not is_near or scene.audit.is_untraced or scene.audit.was_answered_by_another(step):
        return False
    tool = trail.raised_in
    if tool and scene.case.origins.asker(tool) is step and not call_checks.got_what_was_asked(tool, step):
        return bool(scene.findings(step))
    if not scene.findings(step) and (
        sound_values.seems_sound(step, scene.case)
        or _is_only_the_newest(lead, scene)
        or _only_fed(step, scene)
        or _may_have_had_nothing(step)
        or scene.case.actions.last_to_write(step)
    ):
        return False
    is_of_the_system = scene.error.message.startswith("[Errno ") or (
        scene.error.type == "TimeoutError" and not trail.raised_in
    )
    is_of_the_code = code_faults.is_about_the_code(scene.error) or code_faults.quotes_its_line(scene.error)
    is_of_a_library = step.tag == "llm" and not (trail.raised_in or trail.run)
    is_of_a_library &= code_faults.is_a_librarys_refusal(scene.error)
    is_elsewhere = trail.is_a_guess or is_of_the_system or is_of_the_code or is_of_a_library
    is_in_the_error = _IN_THE_ERROR.intersection(lead.signs) and "not callable" not in scene.error.message
    return not is_elsewhere or bool(scene.findings(step) or is_in_the_error)


def _only_fed(step: Step, scene: Scene) -> bool:
    """The line failed on a later model call's reply, and this step did give that call something."""
    central = [one for one in scene.trail.origins if one.is_central]
    is_a_reply = (one.step.tag == "llm" and one.step.started > step.started for one in central)
    return bool(central) and not (scene.trail.raised_in or gave_nothing(step)) and all(is_a_reply)


def _may_have_had_nothing(step: Step) -> bool:
    """It gave nothing, but was given an empty list, or searched an index that other code had filled."""
    was_given_nothing = any(value.data == [] for value in step.args.values())
    return gave_nothing(step) and (was_given_nothing or step.fields.get("kind") == "retriever")


def _is_only_the_newest(lead: Lead, scene: Scene) -> bool:
    """The source allows any call of a batch, and no value was traced to this one."""
    step, trail = lead.step, scene.trail
    is_traced = any(one.step is step for one in trail.origins) or _IN_THE_ERROR.intersection(lead.signs)
    is_a_guess = step in scene.sources and not (is_traced or trail.raised_in or trail.run)
    return is_a_guess and len(scene.case.jobs.by_name[step.name]) >= LEAST_IN_A_BATCH
