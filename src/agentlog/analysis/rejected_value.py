"""The step that made the value which the program could not use, if the error points at just one."""

from __future__ import annotations

from agentlog.analysis.checks import call_checks, rejections
from agentlog.analysis.findings import Finding
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.finder import Origin
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.journal.records import Error

_OF_FORM = ("TypeError", "AttributeError", "IndexError")


def rejected_value(case: Investigation, error: Error | None, standing: list[Finding]) -> Finding | None:
    """`standing` is what went wrong in the run and was not put right."""
    trail = case.trail
    # A traced function that returns what a call inside it gave is not another source.
    around = {trail.raised_in, *(outer for step in trail.sources for outer in lineage(step.parent))}
    sources = [step for step in trail.sources if step not in around and step.tag != "error"]
    judged = [origin for origin in trail.origins if origin.step not in around]
    if error and rejections.is_about_other_bytes(judged, error):
        return None
    for steps, is_sure in rejections.pointed_to(judged, error) if error else ():
        if len(steps := steps.intersection(sources) if is_sure else steps) == 1:
            return rejections.finding(steps.pop(), error, is_sure=is_sure)
    if len(sources) != 1:
        return None
    step = sources[0]
    origins = [origin for origin in trail.origins if origin.step is step]
    is_doubtful = (
        # A tool or a provider may refuse a sound value, and code may spoil one.
        trail.raised_in is not None
        or not any(origin.is_central and origin.by != "computed" for origin in origins)
        or _had_help(case, step, error)
        or _has_a_rival(case, step, standing)
        or (error is not None and _may_be_about_something_else(origins, error))
    )
    return None if is_doubtful else rejections.finding(step, error)


def _had_help(case: Investigation, step: Step, error: Error | None) -> bool:
    """What a model was shown may explain a wrong figure, but the form of its reply is its own."""
    is_of_form = step.tag == "llm" and error is not None and error.type in _OF_FORM
    return bool((case.trail.links.get(step) and not is_of_form) or case.origins.asker(step))


def _has_a_rival(case: Investigation, step: Step, standing: list[Finding]) -> bool:
    others = (one.step for one in standing if one.is_wrong and one.step not in (step, case.trail.raised_in))
    return any(other.name == step.name or other.tag == step.tag == "llm" for other in others)


def _may_be_about_something_else(origins: list[Origin], error: Error) -> bool:
    is_unexplained = rejections.is_on_purpose(error) and not rejections.quotes_a_value(error, origins)
    return is_unexplained or bool(call_checks.OUTAGE.search(error.type))
